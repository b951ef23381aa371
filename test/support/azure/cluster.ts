/** What the installer and a cluster's operators make, as their source has it. */
import { kindOf, ref, within } from "./store.js";

export const ownerTag = (infraID, value = "owned") => ({ [`kubernetes.io_cluster.${infraID}`]: value });
export const hex = (length) => crypto.randomUUID().replaceAll("-", "").slice(0, length);

/** As the disk driver tags it, with no mark of a cluster. */
export function volumeIn(group, tags = {}) {
  const name = `pvc-${crypto.randomUUID()}`;
  const own = {
    "k8s-azure-created-by": "kubernetes-azure-dd",
    "kubernetes.io-created-for-pv-name": name,
    "kubernetes.io-created-for-pvc-name": "orders",
    "kubernetes.io-created-for-pvc-namespace": "shop",
  };
  return group.with({ ...own, ...tags }).disk(name);
}

/** The network that the installer makes, or what it adds to the user's. */
function networkOf(azure, infraID, { installer, capz }, brought) {
  const nsg = capz.nsg(`${infraID}-nsg`, ["apiserver_in"]);
  const nat = capz.nat(`${infraID}-natgw-1`, installer.address(`pip-${infraID}-natgw-1`));
  if (brought) {
    const { tags, properties } = azure.store.get(azure.vnet);
    Object.assign(tags, ownerTag(infraID, "shared"));
    const [master, worker] = [
      properties.subnets[0],
      properties.subnets.find((subnet, index) => index > 0 && !subnet.properties.natGateway),
    ];
    worker.properties.natGateway = ref(nat);
    return { nsg, nat, vnet: azure.vnet, subnets: [master.id, worker.id] };
  }
  const networkSecurityGroup = ref(nsg);
  const routeTable = ref(capz.any("Microsoft.Network/routeTables", `${infraID}-node-routetable`));
  const subnets = {
    [`${infraID}-master-subnet`]: { networkSecurityGroup },
    [`${infraID}-worker-subnet`]: { networkSecurityGroup, routeTable, natGateway: ref(nat) },
  };
  const vnet = capz.vnet(`${infraID}-vnet`, subnets);
  return { nsg, nat, vnet, subnets: Object.keys(subnets).map((name) => `${vnet}/subnets/${name}`) };
}

function imagesOf(installer, infraID, old) {
  if (old) {
    installer.any("Microsoft.Compute/images", infraID);
    return installer.account(`cluster${hex(5)}`, ["vhd", "ignition"]);
  }
  const gallery = `gallery_${infraID.replaceAll("-", "_")}`;
  installer.any("Microsoft.Compute/galleries", gallery);
  for (const image of [infraID, `${infraID}-gen2`]) {
    installer.any("Microsoft.Compute/galleries", `${gallery}/images/${image}`);
    installer.any("Microsoft.Compute/galleries", `${gallery}/images/${image}/versions/9.6.20260101`);
  }
  return installer.account(`${infraID.replaceAll("-", "").slice(0, 22)}sa`, ["vhd", "ignition"]);
}

/** `brought` puts it in the user's group and network. An `old` one is Terraform's, which tags little: its masters have the tag that their user gave them. */
export function seedCluster(
  azure,
  infraID,
  { workers = 2, masters = 2, brought = false, old = false, subscription } = {},
) {
  const { store } = azure;
  const [name, K] = [infraID.replace(/-\w{5}$/, ""), ownerTag(infraID)];
  const groupName = brought ? `Team-${name}` : `${infraID}-rg`;
  const group = azure.group(groupName, K, subscription);
  const [marked, installer] = [group.with(K), group.with(old ? undefined : K)];
  const capz = old ? group : group.with({ [`sigs.k8s.io_cluster-api-provider-azure_cluster_${infraID}`]: "owned" });
  const network = networkOf(azure, infraID, { installer: marked, capz }, brought);
  const { subnets, vnet } = network;

  const api = installer.address(`${infraID}-pip-v4`, infraID);
  const ofService = { "k8s-azure-cluster-name": infraID, "k8s-azure-service": "openshift-ingress/router-default" };
  const ingress = group.with(ofService).address(`${infraID}-a${hex(31)}`);
  const balancers = [capz.balancer(infraID, [api, ingress]), capz.balancer(`${infraID}-internal`, [subnets[0]])];
  const identity = installer.identity(`${infraID}-identity`);
  for (const scope of [group.id, azure.zones.id]) group.assign(store.get(identity).properties.principalId, scope);
  const account = imagesOf(installer, infraID, old);
  const registry = marked.account(`${`imageregistry${infraID.replaceAll("-", "")}`.slice(0, 19)}${hex(5)}`);
  if (!old) marked.endpoint(`imageregistry-${hex(6)}`, subnets[0], registry);

  const zone = capz.any("Microsoft.Network/privateDnsZones", `${name}.example.com`, {}, { location: "global" });
  store.put(`${zone}/A/api-int`, { properties: { ttl: 300, aRecords: [{ ipv4Address: "10.0.0.100" }] } });
  capz.link(zone, old ? `${infraID}-network-link` : `${vnet.split("/").at(-1)}-link`, vnet);
  const publish = () => [
    group.record(azure.zone, `api.${name}`, store.get(api).properties.dnsSettings.fqdn),
    group.record(azure.zone, `*.apps.${name}`, store.get(ingress).properties.ipAddress, K),
  ];

  const set = installer.any("Microsoft.Compute/availabilitySets", `${infraID}-worker-eastus-as`, {
    provisioningState: undefined,
  });
  const ofMachineApi = old ? group.with({ [`kubernetes.io-cluster-${infraID}`]: "owned" }) : marked;
  let made = 0;
  const worker = () =>
    ofMachineApi.vm(`${infraID}-worker-eastus${++made}-b2c4d`, subnets[1], {
      identity,
      set,
      balancers: [balancers[0]],
    });
  const master = (_, index) =>
    marked.vm(`${infraID}-master-${index}`, subnets[0], { identity, balancers, partTags: capz.tags });
  const vms = [...Array.from({ length: masters }, master), ...Array.from({ length: workers }, worker)];
  marked.any("Microsoft.Compute/virtualMachines", `${infraID}-master-0/extensions/CAPZ.Linux.Bootstrapping`);
  const volumes = [group.attach(vms.at(-1), volumeIn(group)), volumeIn(group)];

  // While most masters run, the machine API replaces workers and the ingress operator its record.
  azure.deletions.listeners.set(infraID, ({ id }) => {
    const running = vms.slice(0, masters).filter((vm) => store.get(vm)?.properties.provisioningState === "Succeeded");
    if (running.length <= masters / 2) return;
    if (kindOf(id) === "virtualmachines" && within(id, group.id) && id.includes("-worker-")) worker();
    if (id.endsWith(`/*.apps.${name}`) && store.get(api) && store.get(ingress)) publish();
  });
  const block = {
    region: "eastus",
    cloudName: azure.server.cloudName,
    armEndpoint: "",
    resourceGroupName: brought ? groupName : "",
    baseDomainResourceGroupName: "DNS-Zones",
  };
  const dir = azure.metadata(infraID, old ? { region: "eastus" } : block);
  return {
    infraID,
    group,
    marked,
    ...network,
    api,
    ingress,
    balancers,
    identity,
    account,
    zone,
    records: publish(),
    vms,
    volumes,
    dir,
  };
}

/** Adds the bootstrap machine, and its ways in. */
export function addBootstrap({ store }, { infraID, marked, subnets, balancers, nsg }) {
  const rule = (parent, field, name = `${infraID}_ssh_in`, more = {}) => {
    const id = `${parent}/${field}/${name}`;
    store.get(parent).properties[field].push({ id, name, properties: { provisioningState: "Succeeded", ...more } });
    return id;
  };
  rule(nsg, "securityRules");
  rule(nsg, "securityRules", "allow_ssh", { destinationPortRange: "22", priority: 2200 });
  marked.address(`pip-${infraID}-bootstrap`);
  const ways = {
    natRule: rule(balancers[0], "inboundNatRules"),
    address: marked.address(`${infraID}-bootstrap-pip-v4`),
  };
  return marked.vm(`${infraID}-bootstrap`, subnets[0], { balancers, ...ways });
}
