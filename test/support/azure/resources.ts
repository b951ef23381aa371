/** Makes single resources, in the shapes of the API's specification. */
import { ref } from "./store.js";

export const REGION = "eastus";
const [COMPUTE, NETWORK] = ["Microsoft.Compute", "Microsoft.Network"];
const DONE = { provisioningState: "Succeeded" };
const part = (parent, field, name, properties) => ({
  id: `${parent}/${field}/${name}`,
  name,
  properties: { ...DONE, ...properties },
});
let addresses = 0;

/** The makers for one resource group, whose resources get `tags` unless they have their own. */
export class Group {
  constructor(
    readonly store,
    readonly id,
    readonly tags?,
  ) {}

  with(tags) {
    return new Group(this.store, this.id, tags);
  }

  idOf(type, name) {
    return `${this.id}/providers/${type}/${name}`;
  }

  /** A resource of any type. */
  any(type, name, properties = {}, rest = {}) {
    const body = {
      location: REGION,
      tags: this.tags && { ...this.tags },
      ...rest,
      properties: { ...DONE, ...properties },
    };
    return this.store.put(this.idOf(type, name), body);
  }

  /** `subnets` has the properties of each by its name. */
  vnet(name, subnets) {
    const id = this.idOf(`${NETWORK}/virtualNetworks`, name);
    const list = Object.entries(subnets).map(([subnet, more], index) => ({
      ...part(id, "subnets", subnet, { addressPrefix: `10.0.${index}.0/24`, ...more }),
      etag: this.store.etag(),
    }));
    return this.any(`${NETWORK}/virtualNetworks`, name, {
      addressSpace: { addressPrefixes: ["10.0.0.0/16"] },
      subnets: list,
    });
  }

  nsg(name, rules = []) {
    const id = this.idOf(`${NETWORK}/networkSecurityGroups`, name);
    const securityRules = rules.map((rule) =>
      part(id, "securityRules", rule, { protocol: "Tcp", access: "Allow", direction: "Inbound" }),
    );
    return this.any(`${NETWORK}/networkSecurityGroups`, name, { securityRules });
  }

  address(name, label?) {
    const dnsSettings = label && { domainNameLabel: label, fqdn: `${label}.${REGION}.cloudapp.azure.com` };
    const ipAddress = `20.42.${++addresses >> 8}.${addresses % 256}`;
    return this.any(
      `${NETWORK}/publicIPAddresses`,
      name,
      { ipAddress, publicIPAllocationMethod: "Static", dnsSettings },
      { sku: { name: "Standard" } },
    );
  }

  nat(name, address) {
    return this.any(
      `${NETWORK}/natGateways`,
      name,
      { publicIpAddresses: [ref(address)] },
      { sku: { name: "Standard" } },
    );
  }

  /** Each frontend is an address or a subnet. Its one pool is `pool`. */
  balancer(name, frontends, natRules = []) {
    const id = this.idOf(`${NETWORK}/loadBalancers`, name);
    const frontend = (to) =>
      to.includes("/subnets/") ? { subnet: ref(to), privateIPAddress: "10.0.0.100" } : { publicIPAddress: ref(to) };
    return this.any(`${NETWORK}/loadBalancers`, name, {
      frontendIPConfigurations: frontends.map((to, index) =>
        part(id, "frontendIPConfigurations", `front-${index}`, frontend(to)),
      ),
      backendAddressPools: [part(id, "backendAddressPools", "pool", {})],
      inboundNatRules: natRules.map((rule) => part(id, "inboundNatRules", rule, { frontendPort: 22, backendPort: 22 })),
    });
  }

  nic(name, subnet, { balancers = [], address, natRule, ...more } = {}) {
    const id = this.idOf(`${NETWORK}/networkInterfaces`, name);
    const configuration = part(id, "ipConfigurations", "pipConfig", {
      subnet: ref(subnet),
      publicIPAddress: ref(address),
      loadBalancerBackendAddressPools: balancers.map((balancer: string) => ref(`${balancer}/backendAddressPools/pool`)),
      loadBalancerInboundNatRules: natRule && [ref(natRule)],
    });
    return this.any(`${NETWORK}/networkInterfaces`, name, { ipConfigurations: [configuration], ...more });
  }

  disk(name, properties = {}, type = "disks") {
    const usual = {
      diskSizeGB: 16,
      diskSizeBytes: 2 ** 34,
      timeCreated: new Date().toISOString(),
      creationData: { createOption: "Empty" },
    };
    return this.any(`${COMPUTE}/${type}`, name, { ...usual, ...properties }, { sku: { name: "Premium_LRS" } });
  }

  /** Its interface and its disk get `partTags`. */
  vm(name, subnet, { deleteOption = "Detach", identity, set, partTags, ...nicOptions } = {}) {
    const parts = this.with(partTags);
    const osDisk = {
      name: `${name}_OSDisk`,
      createOption: "FromImage",
      deleteOption,
      managedDisk: ref(parts.disk(`${name}_OSDisk`, { osType: "Linux" })),
    };
    const properties = {
      hardwareProfile: { vmSize: "Standard_D8s_v3" },
      storageProfile: { osDisk, dataDisks: [] },
      networkProfile: {
        networkInterfaces: [
          { id: parts.nic(`${name}-nic`, subnet, nicOptions), properties: { primary: true, deleteOption } },
        ],
      },
      availabilitySet: ref(set),
      timeCreated: new Date().toISOString(),
    };
    const rest = { identity: identity && { type: "UserAssigned", userAssignedIdentities: { [identity]: {} } } };
    return this.any(`${COMPUTE}/virtualMachines`, name, properties, rest);
  }

  attach(vm, disk, deleteOption = "Detach") {
    const { dataDisks } = this.store.get(vm).properties.storageProfile;
    dataDisks.push({
      lun: dataDisks.length,
      name: disk.split("/").at(-1),
      createOption: "Attach",
      deleteOption,
      managedDisk: ref(disk),
    });
    return disk;
  }

  account(name, containers: string[] = []) {
    const id = this.any(
      "Microsoft.Storage/storageAccounts",
      name,
      { creationTime: new Date().toISOString() },
      { kind: "StorageV2", sku: { name: "Standard_LRS" } },
    );
    for (const container of containers)
      this.store.put(`${id}/blobServices/default/containers/${container}`, { properties: { publicAccess: "None" } });
    return id;
  }

  /** Azure makes its interface, and deletes that with it. */
  endpoint(name, subnet, privateLinkServiceId) {
    const id = this.idOf(`${NETWORK}/privateEndpoints`, name);
    const nic = this.with(undefined).nic(`${name}.nic.${crypto.randomUUID()}`, subnet, { privateEndpoint: ref(id) });
    const privateLinkServiceConnections = [part(id, "privateLinkServiceConnections", name, { privateLinkServiceId })];
    return this.any(`${NETWORK}/privateEndpoints`, name, {
      subnet: ref(subnet),
      networkInterfaces: [ref(nic)],
      privateLinkServiceConnections,
    });
  }

  identity(name) {
    const properties = {
      principalId: crypto.randomUUID(),
      clientId: crypto.randomUUID(),
      provisioningState: undefined,
    };
    return this.any("Microsoft.ManagedIdentity/userAssignedIdentities", name, properties);
  }

  link(zone, name, vnet) {
    const path = `${zone.split("/").at(-1)}/virtualNetworkLinks/${name}`;
    return this.any(
      `${NETWORK}/privateDnsZones`,
      path,
      { virtualNetwork: ref(vnet), registrationEnabled: false },
      { location: "global" },
    );
  }

  /** `target` is an address or a name. */
  record(zone, name, target, metadata?) {
    const isAddress = /^[\d.]+$/.test(target);
    const data = isAddress ? { ARecords: [{ ipv4Address: target }] } : { CNAMERecord: { cname: target } };
    const properties = { ...DONE, metadata, TTL: 300, fqdn: `${name}.${zone.split("/").at(-1)}.`, ...data };
    return this.store.put(`${zone}/${isAddress ? "A" : "CNAME"}/${name}`, { etag: crypto.randomUUID(), properties });
  }

  /** Gives the principal a role on `scope`. */
  assign(principalId, scope = this.id) {
    const roleDefinitionId = "/providers/Microsoft.Authorization/roleDefinitions/b24988ac-6180-42a0-ab88-20f7382dd24c";
    const properties = { scope, principalId, principalType: "ServicePrincipal", roleDefinitionId };
    return this.store.put(`${scope}/providers/Microsoft.Authorization/roleAssignments/${crypto.randomUUID()}`, {
      properties,
    });
  }

  lock(scope = this.id, level = "CanNotDelete") {
    return this.store.put(`${scope}/providers/Microsoft.Authorization/locks/hands-off`, { properties: { level } });
  }
}
