/** The types of Compute Engine that a cluster makes, or that can hold one of its resources. */
import type { Category } from "../../../engine/model.js";

export interface ComputeType {
  readonly kind: string;
  readonly collection: string;
  readonly category: Category;
  /** One list has all of them, with no zones or regions. */
  readonly global?: true;
  /** They are in the project of the cluster's network too. */
  readonly inHost?: true;
  /** The fields with the links that hold another resource. */
  readonly links?: readonly string[];
  /** Each gives the infraID as its first group. */
  readonly names?: readonly RegExp[];
  /** The kinds, less `gcp:`, that are the evidence for it or that it may be the only one to name. */
  readonly mayUse?: readonly string[];
  /** The part of its permissions' names, by scope, where that is not its collection. */
  readonly rights?: Readonly<Record<string, string>>;
}

const type = (kind: string, collection: string, category: Category, rest: Partial<ComputeType> = {}): ComputeType => ({
  kind: `gcp:${kind}`,
  collection,
  category,
  ...rest,
});
const named = (...ends: string[]): RegExp[] => ends.map((end) => new RegExp(`^(.+)-${end}$`));
const API = named("apiserver", "api-internal");
const OF_SERVICE = ["firewall", "target-pool", "backend-service"];

export const INSTANCE = type("instance", "instances", "machines", {
  links: ["disks.source", "networkInterfaces.network", "networkInterfaces.subnetwork"],
});
export const DISK = type("disk", "disks", "data");
export const SNAPSHOT = type("snapshot", "snapshots", "data", { global: true, mayUse: ["disk"] });
export const IMAGE = type("image", "images", "data", {
  global: true,
  names: named("rhcos(?:-image)?"),
  mayUse: ["disk"],
});

export const NETWORK = type("network", "networks", "network", { global: true, names: named("network") });
export const SUBNET = type("subnet", "subnetworks", "network", {
  inHost: true,
  links: ["network"],
  names: named("master-subnet", "worker-subnet", "psc"),
});
export const ROUTER = type("router", "routers", "network", {
  links: ["network", "nats.subnetworks.name"],
  names: named("router", "network-router"),
});
export const ROUTE = type("route", "routes", "network", { global: true, links: ["network", "nextHopIlb"] });
export const FIREWALL = type("firewall", "firewalls", "network", {
  global: true,
  inHost: true,
  links: ["network"],
  names: [
    ...named(
      "api",
      "control-plane",
      "etcd",
      "health-checks",
      "internal-cluster",
      "internal-network",
      "psc",
      "bootstrap-in-ssh",
    ),
    /^allow-(.+)-(?:cluster|healthchecks)$/,
  ],
});

export const ADDRESS = type("address", "addresses", "network", {
  links: ["subnetwork", "network"],
  names: [...API, ...named("cluster-ip", "cluster-public-ip", "bootstrap-ip", "bootstrap-public-ip", "psc")],
  mayUse: OF_SERVICE,
  rights: { global: "globalAddresses" },
});
export const RULE = type("forwarding-rule", "forwardingRules", "network", {
  links: ["target", "backendService", "subnetwork", "network"],
  names: [...API, ...named("api", "psc")],
  mayUse: OF_SERVICE,
  rights: { global: "globalForwardingRules" },
});
export const PROXY = type("target-tcp-proxy", "targetTcpProxies", "network", {
  links: ["service"],
  names: API,
  rights: { regions: "regionTargetTcpProxies" },
});
export const TARGET_POOL = type("target-pool", "targetPools", "network", {
  links: ["healthChecks", "backupPool"],
  names: named("api"),
  mayUse: ["firewall"],
});
export const BACKEND = type("backend-service", "backendServices", "network", {
  links: ["healthChecks", "backends.group", "network"],
  names: API,
  mayUse: ["firewall"],
  rights: { regions: "regionBackendServices" },
});
export const CHECK = type("health-check", "healthChecks", "network", {
  names: API,
  mayUse: OF_SERVICE,
  rights: { regions: "regionHealthChecks" },
});
export const HTTP_CHECK = type("http-health-check", "httpHealthChecks", "network", {
  global: true,
  names: named("api"),
  mayUse: OF_SERVICE,
});
export const GROUP = type("instance-group", "instanceGroups", "network", {
  links: ["network", "subnetwork"],
  names: named("(?:master|apiserver)-[a-z]+-[a-z]+\\d+-[a-z]", "bootstrap"),
});
const ATTACHMENT = type("service-attachment", "serviceAttachments", "network", {
  links: ["targetService", "natSubnets"],
  names: [/^(.+)psc$/],
});

export const TYPES = [
  INSTANCE,
  DISK,
  SNAPSHOT,
  IMAGE,
  NETWORK,
  SUBNET,
  ROUTER,
  ROUTE,
  FIREWALL,
  ADDRESS,
  RULE,
  PROXY,
  TARGET_POOL,
  BACKEND,
  CHECK,
  HTTP_CHECK,
  GROUP,
  ATTACHMENT,
];

export const typeAt = (path: string): ComputeType | undefined =>
  TYPES.find(({ collection }) => collection === path.split("/").at(-2));
