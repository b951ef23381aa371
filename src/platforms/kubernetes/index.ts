/** Objects in one namespace of a Kubernetes cluster, as a platform. */
import { Failure } from "../../engine/errors.js";
import type { ConnectedPlatform } from "../../engine/model.js";
import { requiresLabel } from "../../kube/selector.js";
import { cronJobs, statefulSets } from "./kinds/bystanders.js";
import { configMaps, prometheusRules, secrets, serviceMonitors } from "./kinds/leaves.js";
import { pods } from "./kinds/pods.js";
import { services } from "./kinds/services.js";
import { webhooks } from "./kinds/webhooks.js";
import { daemonSets, deployments } from "./kinds/workloads.js";
import { METAL3_NAMESPACE, metal3Provisioning } from "./metal3.js";
import type { Context } from "./selection.js";

/** The CRD checks the selection too, but what could match too much is not left to one check. */
export function connect(context: Context): ConnectedPlatform<Context> {
  const { targetNamespace, preset, selector } = context.selection;
  if (selector && !requiresLabel(selector)) {
    throw new Failure("InvalidInput", "spec.selector requires no label, so it would match unrelated objects.");
  }
  if (preset && targetNamespace !== METAL3_NAMESPACE) {
    throw new Failure("InvalidInput", `The metal3 preset is valid only in ${METAL3_NAMESPACE}.`);
  }
  const presetKinds = preset ? [webhooks, configMaps, serviceMonitors, prometheusRules] : [];
  return {
    kinds: [deployments, daemonSets, services, secrets, ...presetKinds, statefulSets, cronJobs, pods],
    context: () => ({ ...context }),
    place: `namespace ${targetNamespace}`,
    lagMs: 0,
    async review() {
      const rival = preset && (await metal3Provisioning(context.client));
      if (!rival) return;
      throw new Failure(
        "Refused",
        `The cleanup waits until provisioning.metal3.io/${rival} is deleted, since its operator would create everything again.`,
      );
    },
  };
}
