import type { Field, Fields, PlatformDefinition } from "../shared/definition.js";
import type { AzureTarget } from "../shared/targets.js";

/** The hosts of Resource Manager, of the login service and of Microsoft Graph. No token goes anywhere else. */
export const CLOUDS = {
  AzurePublicCloud: { arm: "management.azure.com", login: "login.microsoftonline.com", graph: "graph.microsoft.com" },
  AzureUSGovernmentCloud: {
    arm: "management.usgovcloudapi.net",
    login: "login.microsoftonline.us",
    graph: "graph.microsoft.us",
  },
  AzureChinaCloud: {
    arm: "management.chinacloudapi.cn",
    login: "login.chinacloudapi.cn",
    graph: "microsoftgraph.chinacloudapi.cn",
  },
};
export const PUBLIC_CLOUD = "AzurePublicCloud";
const NAMES = Object.keys(CLOUDS);

/** Each is followed by a cluster's ID. Azure allows no slash in a tag's key. */
export const CLUSTER_PREFIXES = [
  "kubernetes.io_cluster.",
  "sigs.k8s.io_cluster-api-provider-azure_cluster_",
  // The machine API's, before OpenShift 4.13.
  "kubernetes.io-cluster-",
];
export const CCOCTL_PREFIX = "openshift.io_cloud-credential-operator_";

export const identifiersFor = (infraID: string | undefined): Record<string, string>[] =>
  infraID ? CLUSTER_PREFIXES.map((prefix) => ({ [prefix + infraID]: "owned" })) : [];

const group: Field<string | undefined>["check"] = (is) =>
  is.optional(is.text.toLowerCase().regex(/^[\p{L}\p{N}_.()-]{1,90}(?<!\.)$/u, "is not the name of a resource group"));

export const azure: PlatformDefinition = {
  name: "azure",
  title: "Azure",
  fields: {
    cloudName: {
      check: (is) =>
        is
          .optional(is.text)
          .transform((text = PUBLIC_CLOUD) => NAMES.find((name) => name.toLowerCase() === text.toLowerCase()))
          .refine((name) => name, `is not one of the supported clouds: ${NAMES.join(", ")}`)
          .transform((name) => name as AzureTarget["cloudName"]),
      site: true,
      implied: true,
      live: "Infrastructure.status.platformStatus.azure.cloudName",
      flag: { usage: "--cloud <name>", help: `${NAMES.join(", ")}; default the first` },
      spec: { help: `One of ${NAMES.join(", ")}. Default the first.` },
    },
    armEndpoint: {
      check: (is) =>
        is
          .optional(
            is.text.refine(
              () => false,
              "is for Azure Stack Hub, which is not supported. Tokens go only to the hosts of cloudName",
            ),
          )
          .transform(() => undefined),
    },
    identifiers: { check: (is) => is.identifiers },
    resourceGroupName: {
      check: group,
      live: "Infrastructure.status.platformStatus.azure.resourceGroupName",
      flag: { usage: "--resource-group <name>", help: "the cluster's group (default: the one with its tag)" },
      spec: { help: "The cluster's resource group. Default: the one with its tag." },
    },
    baseDomainResourceGroupName: {
      check: group,
      route: true,
      flag: { usage: "--base-domain-resource-group <name>", help: "the group of the public zone" },
      spec: { help: "The resource group of the public zone." },
    },
  } satisfies Fields<AzureTarget>,
  tags: {
    of: ({ infraID }) => identifiersFor(infraID),
    prefixes: { cluster: CLUSTER_PREFIXES, other: [CCOCTL_PREFIX] },
  },
  access: { credentials: "A Secret with osServicePrincipal.json, which has a clientSecret." },
  hive: true,
};
