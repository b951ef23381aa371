/**
 * What a stand-in for Azure holds, in the shapes of the API's specification. Only forward references are stored. The
 * read-only ones that lead back, such as a subnet's `ipConfigurations`, are worked out for each reply.
 */
export const lower = (text) => text.toLowerCase();
export const same = (a, b) => a !== undefined && b !== undefined && lower(a) === lower(b);
export const within = (id, scope) => `${lower(id)}/`.startsWith(`${lower(scope)}/`);
export const ref = (id) => id && { id };

/** "Microsoft.Compute/galleries/images" */
export function typeOf(id) {
  const at = lower(id).lastIndexOf("/providers/");
  if (at < 0) return "Microsoft.Resources/resourceGroups";
  const [namespace, ...rest] = id.slice(at + "/providers/".length).split("/");
  return [namespace, ...rest.filter((_, index) => index % 2 === 0)].join("/");
}
/** "images" */
export const kindOf = (id) => lower(typeOf(id).split("/").at(-1));

/** Compute gives a group's name in capitals. */
export const shouted = (id) => id.replace(/(?<=\/resourceGroups\/)[^/]+/i, (name) => name.toUpperCase());
const some = (list) => (list.length > 0 ? list.map(({ id }) => ({ id })) : undefined);
export const disksOf = ({ properties: { storageProfile } }) => [storageProfile.osDisk, ...storageProfile.dataDisks];

export class Store {
  items = new Map();
  /** What has been deleted, and the generic list still shows. */
  stale = new Map();
  /** The IDs that the generic list does not show yet. */
  unindexed = new Set();
  private version = 0;

  etag() {
    return `W/"00000000-0000-0000-0000-${String(++this.version).padStart(12, "0")}"`;
  }

  put(id, { properties, ...rest } = {}) {
    const head = { id, name: id.split("/").at(-1), type: typeOf(id) };
    this.items.set(lower(id), { ...head, ...rest, properties });
    return id;
  }

  get(id) {
    return this.items.get(lower(id));
  }

  all(kind?) {
    const all = [...this.items.values()];
    return kind ? all.filter(({ type }) => lower(type).endsWith(`/${kind}`)) : all;
  }

  under(scope) {
    return this.all().filter(({ id }) => within(id, scope) && !same(id, scope));
  }

  /** With all that is below it. */
  remove(id) {
    for (const item of [this.get(id) ?? [], this.under(id)].flat()) {
      this.items.delete(lower(item.id));
      this.stale.set(lower(item.id), item);
    }
  }

  subnets() {
    return this.all("virtualnetworks").flatMap(({ properties }) => properties.subnets);
  }

  private ipConfigurations(pick, id) {
    return [...this.all("networkinterfaces"), ...this.all("loadbalancers")]
      .flatMap(({ properties }) => properties.ipConfigurations ?? properties.frontendIPConfigurations)
      .filter(({ properties }) => [properties[pick] ?? []].flat().some((one) => same(one.id, id)));
  }

  /** As a GET gives it. */
  view(item) {
    const copy = structuredClone(item);
    const { id, properties } = copy;
    const having = (list, pick) => list.filter((one) => [pick(one) ?? []].flat().some((to) => same(to?.id, id)));
    const subnetsBy = (field) => some(having(this.subnets(), (subnet) => subnet.properties[field]));
    const vms = (pick) => having(this.all("virtualmachines"), pick).map((vm) => ({ id: shouted(vm.id) }));
    switch (kindOf(id)) {
      case "virtualnetworks":
        properties.subnets = properties.subnets.map((subnet) => this.view(subnet));
        break;
      case "subnets":
        properties.ipConfigurations = some(this.ipConfigurations("subnet", id));
        properties.privateEndpoints = some(having(this.all("privateendpoints"), (one) => one.properties.subnet));
        break;
      case "networkinterfaces":
        [properties.virtualMachine] = vms((vm) => vm.properties.networkProfile.networkInterfaces);
        break;
      case "disks":
        copy.managedBy = vms((vm) => disksOf(vm).map((disk) => disk.managedDisk))[0]?.id;
        properties.diskState = copy.managedBy ? "Attached" : "Unattached";
        break;
      case "availabilitysets":
        properties.virtualMachines = vms((vm) => vm.properties.availabilitySet);
        break;
      case "publicipaddresses":
        properties.ipConfiguration = some(this.ipConfigurations("publicIPAddress", id))?.[0];
        properties.natGateway = some(having(this.all("natgateways"), (nat) => nat.properties.publicIpAddresses))?.[0];
        break;
      case "networksecuritygroups":
        properties.subnets = subnetsBy("networkSecurityGroup");
        break;
      case "routetables":
        properties.subnets = subnetsBy("routeTable");
        break;
      case "natgateways":
        properties.subnets = subnetsBy("natGateway");
        break;
      case "loadbalancers":
        for (const pool of properties.backendAddressPools)
          pool.properties.backendIPConfigurations = some(
            this.ipConfigurations("loadBalancerBackendAddressPools", pool.id),
          );
        properties.inboundNatRules = properties.inboundNatRules.map((rule) => this.view(rule));
        break;
      case "inboundnatrules":
        properties.backendIPConfiguration = some(this.ipConfigurations("loadBalancerInboundNatRules", id))?.[0];
        break;
      case "storageaccounts": {
        const linked = ({ properties: { privateLinkServiceConnections: links } }) =>
          links.map((link) => ref(link.properties.privateLinkServiceId));
        properties.privateEndpointConnections = having(this.all("privateendpoints"), linked).map((endpoint) => ({
          id: `${id}/privateEndpointConnections/${endpoint.name}`,
          properties: { privateEndpoint: ref(endpoint.id) },
        }));
        break;
      }
    }
    return copy;
  }

  /** A subnet or a rule, which lies in its parent's body, with the list that holds it. */
  embedded(id) {
    const [, parent, field] = /^(.*)\/(subnets|securityRules|inboundNatRules)\/[^/]+$/i.exec(id) ?? [];
    const properties = (parent && this.get(parent)?.properties) ?? {};
    const list = Object.entries(properties).find(([name]) => same(name, field))?.[1];
    return { list, item: list?.find((one) => same(one.id, id)) };
  }
}
