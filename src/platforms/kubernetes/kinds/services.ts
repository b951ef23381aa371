import { perDiscovery } from "../../../engine/discovery.js";
import { type KubeObject, SERVICES } from "../../../kube/objects.js";
import { selects } from "../../../kube/selector.js";
import { lookUp, objectKind } from "../object-kind.js";
import type { Context } from "../selection.js";

const SERVING_CERT = "service.beta.openshift.io/serving-cert-secret-name";

export interface Service extends KubeObject {
  spec: { selector?: Record<string, string> };
}

export const listServices = perDiscovery((context: Context) => lookUp<Service>(context, SERVICES, false));

export function routesTo({ spec: { selector = {} } }: Service, podLabels?: Record<string, string>): boolean {
  return Object.keys(selector).length > 0 && selects({ matchLabels: selector }, podLabels);
}

/** OpenShift issues a Service's certificate again for as long as the Service exists. */
export const services = objectKind({
  type: SERVICES,
  mayUse: ["Secret"],
  list: listServices,
  uses({ metadata }) {
    const id = metadata.annotations?.[SERVING_CERT];
    return id ? [{ kind: "Secret", id }] : [];
  },
});
