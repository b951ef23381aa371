apiVersion: apps/v1
kind: Deployment
metadata:
  name: teardown
  namespace: teardown-system
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: teardown
      app.kubernetes.io/component: operator
  template:
    metadata:
      labels:
        app.kubernetes.io/name: teardown
        app.kubernetes.io/component: operator
    spec:
      serviceAccountName: teardown
      # No runAsUser: the image names one, and OpenShift assigns its own.
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: teardown
              app.kubernetes.io/component: operator
      containers:
        - name: operator
          image: teardown:0.1.0
          args:
            - operator
            - --namespace=$(POD_NAMESPACE)
            - --health-address=:8081
            - --metrics-address=:8080
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            initialDelaySeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 50m, memory: 192Mi}
            limits: {memory: 1Gi}
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        # A libvirt run writes its SSH key or certificates here, so this stays off the node's disk.
        - name: tmp
          emptyDir: {medium: Memory, sizeLimit: 16Mi}
