/** The types of resource that a cluster makes, and what each says of itself. Any other type stays. */
import type { Category, Resource } from "../../../engine/model.js";
import { GIB, holding, oneOf } from "../../shared/amounts.js";
import { at, textAt, textsAt } from "../../shared/json.js";
import { type Body, linksAt } from "./body.js";

/** All that is kept of a body. Other resources are named by their paths, or by those of their parts. */
export interface Facts extends Pick<Resource, "usage" | "sizeBytes"> {
  readonly uses?: readonly string[];
  readonly needs?: readonly string[];
  /** Azure lists these even where the caller may not read them. */
  readonly usedBy?: readonly string[];
  readonly neededBy?: readonly string[];
  /** What its `deleteOption` takes along, or that of a user takes it. */
  readonly takes?: readonly string[];
  readonly goesWithVm?: boolean;
  /** The endpoint or service that Azure made this interface for, and deletes it with. */
  readonly madeFor?: string;
  /** The disk of a snapshot, or what a private endpoint leads to. */
  readonly source?: string;
  readonly isSystemDisk?: boolean;
  /** It was not made empty or from an image, whatever it is called. */
  readonly isCopy?: boolean;
  /** What a DNS record may point at. */
  readonly addresses?: readonly string[];
  readonly principal?: string;
  readonly peers?: readonly string[];
  readonly subnets?: readonly { readonly path: string; readonly nat?: string; readonly users: readonly string[] }[];
  /** Cluster API opens SSH with a rule of its own, where the installer has given it none. */
  readonly rules?: readonly {
    readonly path: string;
    readonly users: readonly string[];
    readonly isDefaultSsh: boolean;
  }[];
}

export interface ResourceType {
  readonly kind: string;
  readonly type: string;
  readonly version: string;
  readonly category: Category;
  /** It is listed under each of these. */
  readonly parent?: ResourceType;
  /** A cluster may have these outside its group, so they are listed in the whole subscription. */
  readonly anywhere?: true;
  /** The kinds, less `azure:`, that it may be the only one to say that it uses. */
  readonly mayUse?: readonly string[];
  read?(properties: unknown, body: Body): Facts;
}

type Rest = Omit<ResourceType, "kind" | "type" | "version" | "category">;
const of =
  (namespace: string, version: string) =>
  (kind: string, type: string, category: Category, rest: Rest = {}): ResourceType => ({
    kind: `azure:${kind}`,
    type: `Microsoft.${namespace}/${type}`,
    version,
    category,
    ...rest,
  });
const [compute, disks, galleries] = [
  of("Compute", "2022-08-01"),
  of("Compute", "2022-07-02"),
  of("Compute", "2022-03-03"),
];
const [network, privateDns] = [of("Network", "2022-07-01"), of("Network", "2020-06-01")];

/** The fields under each item of a list of parts. */
const inEach = (list: string, ...fields: string[]): string[] => fields.map((field) => `${list}.properties.${field}`);
const sku = (body: Body): string | undefined => textAt(body, "sku.name");
const counted = (_: unknown, body: Body): Facts => ({ usage: oneOf(sku(body)) });
const stored = (properties: unknown, body: Body): Facts =>
  holding(Number(at(properties, "diskSizeGB")[0]) * GIB || undefined, sku(body));
const rulesAt = (properties: unknown, list: string): Facts["rules"] =>
  at(properties, list).map((rule) => ({
    path: textAt(rule, "id")?.toLowerCase() ?? "",
    users: linksAt(rule, "properties.backendIPConfiguration"),
    isDefaultSsh:
      ["name", "properties.destinationPortRange", "properties.priority"].flatMap((field) => at(rule, field)).join() ===
      "allow_ssh,22,2200",
  }));

/** A VM's disks and interfaces, each with the object that has its `deleteOption`. */
export function attachmentsOf(properties: unknown): { path: string; holder: unknown }[] {
  const attached = [...at(properties, "storageProfile.osDisk"), ...at(properties, "storageProfile.dataDisks")];
  return [
    ...attached.flatMap((disk) => linksAt(disk, "managedDisk").map((path) => ({ path, holder: disk }))),
    ...at(properties, "networkProfile.networkInterfaces").flatMap((nic) =>
      textsAt(nic, "id").map((id) => ({ path: id.toLowerCase(), holder: at(nic, "properties")[0] })),
    ),
  ];
}
const deletes = (holder: unknown): boolean => textAt(holder, "deleteOption")?.toLowerCase() === "delete";

export const VM = compute("vm", "virtualMachines", "machines", {
  anywhere: true,
  mayUse: ["identity"],
  read(properties, body) {
    const attachments = attachmentsOf(properties);
    const identities = at(body, "identity.userAssignedIdentities").flatMap((map) => Object.keys(map as object));
    return {
      uses: [...attachments.map(({ path }) => path), ...linksAt(properties, "availabilitySet")],
      needs: identities.map((id) => id.toLowerCase()),
      takes: attachments.flatMap(({ path, holder }) => (deletes(holder) ? path : [])),
      isCopy: textAt(properties, "storageProfile.osDisk.createOption") !== "FromImage",
      usage: oneOf(textAt(properties, "hardwareProfile.vmSize")),
    };
  },
});

export const DISK = disks("disk", "disks", "data", {
  anywhere: true,
  read: (properties, body) => ({
    ...stored(properties, body),
    usedBy: textsAt(body, "managedBy", "managedByExtended").flatMap((id) => id.toLowerCase() || []),
    isCopy: !/^(Empty|FromImage)$/i.test(textAt(properties, "creationData.createOption") ?? ""),
    isSystemDisk: textAt(properties, "osType") !== undefined,
  }),
});
export const SNAPSHOT = disks("snapshot", "snapshots", "data", {
  read: (properties, body) => ({
    ...stored(properties, body),
    source: textAt(properties, "creationData.sourceResourceId")?.toLowerCase(),
  }),
});

export const NIC = network("network-interface", "networkInterfaces", "network", {
  read: (properties) => ({
    usedBy: linksAt(properties, "virtualMachine"),
    madeFor: linksAt(properties, "privateEndpoint", "privateLinkService")[0],
    uses: linksAt(properties, ...inEach("ipConfigurations", "publicIPAddress")),
  }),
});

export const ADDRESS = network("public-ip", "publicIPAddresses", "network", {
  anywhere: true,
  read: (properties, body) => ({
    ...counted(properties, body),
    usedBy: linksAt(properties, "ipConfiguration", "natGateway"),
    goesWithVm: deletes(properties),
    addresses: [...textsAt(properties, "ipAddress", "dnsSettings.fqdn"), body.id].map((text) => text.toLowerCase()),
  }),
});

export const BALANCER = network("load-balancer", "loadBalancers", "network", {
  read: (properties, body) => ({
    ...counted(properties, body),
    // Azure takes an interface out of the pools of one that it deletes.
    neededBy: linksAt(
      properties,
      ...inEach("backendAddressPools", "backendIPConfigurations"),
      ...inEach("inboundNatRules", "backendIPConfiguration"),
    ),
    addresses: textsAt(properties, ...inEach("frontendIPConfigurations", "privateIPAddress")),
    rules: rulesAt(properties, "inboundNatRules"),
  }),
});

const SUBNET_USERS = [
  "ipConfigurations",
  "privateEndpoints",
  "ipConfigurationProfiles",
  "applicationGatewayIpConfigurations",
  "applicationGatewayIPConfigurations",
];

const usersOf = (subnet: unknown): string[] =>
  textsAt(
    at(subnet, "properties")[0],
    ...SUBNET_USERS.map((field) => `${field}.id`),
    "serviceAssociationLinks.properties.link",
    "resourceNavigationLinks.properties.link",
  ).map((id) => id.toLowerCase());

export const VNET = network("virtual-network", "virtualNetworks", "network", {
  anywhere: true,
  read: (properties) => ({
    usedBy: at(properties, "subnets").flatMap(usersOf),
    peers: linksAt(properties, ...inEach("virtualNetworkPeerings", "remoteVirtualNetwork")),
    subnets: at(properties, "subnets").map((subnet) => ({
      path: textAt(subnet, "id")?.toLowerCase() ?? "",
      nat: linksAt(subnet, "properties.natGateway")[0],
      users: usersOf(subnet),
    })),
  }),
});

export const SECURITY_GROUP = network("security-group", "networkSecurityGroups", "network", {
  read: (properties) => ({
    usedBy: linksAt(properties, "subnets", "networkInterfaces"),
    rules: rulesAt(properties, "securityRules"),
  }),
});
export const ROUTE_TABLE = network("route-table", "routeTables", "network", {
  read: (properties) => ({ usedBy: linksAt(properties, "subnets") }),
});
export const NAT = network("nat-gateway", "natGateways", "network", {
  anywhere: true,
  read: (properties, body) => ({ ...counted(properties, body), usedBy: linksAt(properties, "subnets") }),
});

const ENDPOINTS = inEach("privateEndpointConnections", "privateEndpoint");
export const ENDPOINT = network("private-endpoint", "privateEndpoints", "network", {
  read: (properties, body) => ({
    ...counted(properties, body),
    source: textAt(properties, ...inEach("privateLinkServiceConnections", "privateLinkServiceId"))?.toLowerCase(),
  }),
});
export const LINK_SERVICE = network("private-link-service", "privateLinkServices", "network", {
  mayUse: ["load-balancer"],
  read: (properties) => ({
    uses: linksAt(properties, "loadBalancerFrontendIpConfigurations"),
    usedBy: linksAt(properties, ...ENDPOINTS),
  }),
});

export const PRIVATE_ZONE = privateDns("private-zone", "privateDnsZones", "dns", { read: counted });
export const ZONE_LINK = privateDns("private-zone-link", "privateDnsZones/virtualNetworkLinks", "dns", {
  parent: PRIVATE_ZONE,
  mayUse: ["private-zone"],
  read: (properties) => ({ peers: linksAt(properties, "virtualNetwork") }),
});

export const ACCOUNT = of("Storage", "2022-09-01")("storage-account", "storageAccounts", "data", {
  read: (properties, body) => ({ ...counted(properties, body), neededBy: linksAt(properties, ...ENDPOINTS) }),
});

export const IMAGE = compute("image", "images", "machines");
export const GALLERY = galleries("gallery", "galleries", "machines");
export const GALLERY_IMAGE = galleries("gallery-image", "galleries/images", "machines", {
  parent: GALLERY,
  mayUse: ["gallery"],
});
export const IMAGE_VERSION = galleries("gallery-image-version", "galleries/images/versions", "machines", {
  parent: GALLERY_IMAGE,
  mayUse: ["gallery-image"],
});
export const AVAILABILITY_SET = compute("availability-set", "availabilitySets", "machines", {
  read: (properties) => ({ usedBy: linksAt(properties, "virtualMachines") }),
});

export const IDENTITY = of("ManagedIdentity", "2018-11-30")("identity", "userAssignedIdentities", "identity", {
  read: (properties) => ({ principal: textAt(properties, "principalId") }),
});

export const TYPES = [
  VM,
  DISK,
  SNAPSHOT,
  NIC,
  ADDRESS,
  BALANCER,
  VNET,
  SECURITY_GROUP,
  ROUTE_TABLE,
  NAT,
  ENDPOINT,
  LINK_SERVICE,
  PRIVATE_ZONE,
  ZONE_LINK,
  ACCOUNT,
  IMAGE,
  GALLERY,
  GALLERY_IMAGE,
  IMAGE_VERSION,
  AVAILABILITY_SET,
  IDENTITY,
];

const BY_NAME = new Map(TYPES.map((one) => [one.type.toLowerCase(), one]));
export const typeNamed = (name: string): ResourceType | undefined => BY_NAME.get(name);
