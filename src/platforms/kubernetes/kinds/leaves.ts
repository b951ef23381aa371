/** The kinds that use nothing. Only their metadata is read. */
import { CONFIG_MAPS, type ResourceType, SECRETS } from "../../../kube/objects.js";
import { lookUp, type ObjectKind, objectKind } from "../object-kind.js";

const leaf = (type: ResourceType): ObjectKind => objectKind({ type, list: (context) => lookUp(context, type, true) });
const monitoring = { apiVersion: "monitoring.coreos.com/v1", namespaced: true };

export const secrets = leaf(SECRETS);
export const configMaps = leaf(CONFIG_MAPS);
export const serviceMonitors = leaf({ ...monitoring, kind: "ServiceMonitor", plural: "servicemonitors" });
export const prometheusRules = leaf({ ...monitoring, kind: "PrometheusRule", plural: "prometheusrules" });
