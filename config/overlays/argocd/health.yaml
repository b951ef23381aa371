apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.teardown.dev_ClusterDeprovision: |
    if obj.status == nil or obj.status.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "The operator has not seen this spec yet." }
    end
    local conditions = {}
    for _, condition in ipairs(obj.status.conditions or {}) do
      conditions[condition.type] = condition
    end
    local ready, degraded = conditions.Ready or {}, conditions.Degraded or {}
    if ready.status == "True" then
      return { status = "Healthy", message = ready.message }
    elseif ready.reason == "Suspended" then
      return { status = "Suspended", message = ready.message }
    elseif degraded.status == "True" then
      return { status = "Degraded", message = degraded.message }
    end
    return { status = "Progressing", message = ready.message }
