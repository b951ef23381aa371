import type { KubeObject } from "../../../kube/objects.js";
import { lookUp, objectKind } from "../object-kind.js";
import { listServices, routesTo } from "./services.js";
import { listDeployments } from "./workloads.js";

const type = {
  apiVersion: "admissionregistration.k8s.io/v1",
  kind: "ValidatingWebhookConfiguration",
  plural: "validatingwebhookconfigurations",
  namespaced: false,
};

interface Configuration extends KubeObject {
  webhooks?: { clientConfig: { service?: { namespace: string; name: string } } }[];
}

/** A webhook that nothing answers refuses the writes that it guards, so it goes before its Service and Pods. */
export const webhooks = objectKind<Configuration>({
  type,
  mayUse: ["Service", "Deployment"],
  list: (context) => lookUp(context, type, false),
  async uses(configuration, context) {
    const names = (configuration.webhooks ?? []).flatMap(({ clientConfig: { service } }) =>
      service?.namespace === context.selection.targetNamespace ? [service.name] : [],
    );
    const called = (await listServices(context)).filter(({ metadata }) => names.includes(metadata.name));
    const behind = (await listDeployments(context)).filter(({ spec }) =>
      called.some((service) => routesTo(service, spec.template.metadata?.labels)),
    );
    return [...called, ...behind].map(({ kind, metadata }) => ({ kind, id: metadata.name }));
  },
});
