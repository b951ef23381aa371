/** What goes, what stays, and what holds the group. */
import { expect, test } from "@jest/globals";
import { hex, ownerTag, volumeIn } from "../../support/azure/cluster.js";
import { shortID } from "../../support/azure/index.js";
import { blockers, expectEnd, ID, ids, kinds, useAzure } from "./world.js";

const world = useAzure();
const { destroy, left, settle, expectClean } = world;
const DATABASE = "Microsoft.DBforPostgreSQL/flexibleServers";
const COPY = { creationData: { createOption: "Copy" } };
const office = () => `${world.azure.vnet}/subnets/office`;

test("an old cluster's untagged members go, each with its evidence, and so do the storage drivers'", async () => {
  const cluster = world.azure.cluster(ID, { old: true });
  const { group } = cluster;
  group
    .with({ "K8S-Azure-Created-By": "kubernetes-azure-dd" })
    .disk(`snapshot-${crypto.randomUUID()}`, {}, "snapshots");
  group.with({ storageClassName: "azurefile-csi" }).account(`f${hex(22)}`);
  group.attach(cluster.vms[0], group.disk(`${ID}-master-0_etcd`), "Delete");
  const inTree = group.with({ "created-by": "kubernetes-azure-dd" }).disk(`${ID}-dynamic-pvc-${crypto.randomUUID()}`);
  group.disk(
    `snapshot-${crypto.randomUUID()}`,
    { creationData: { createOption: "Copy", sourceResourceId: inTree } },
    "snapshots",
  );
  const share = group.with({ "created-by": "azure" }).account(`f${hex(22)}`);
  group.endpoint(`${share.split("/").at(-1)}-pvtendpoint`, cluster.subnets[1], share);
  group.link(
    group.any("Microsoft.Network/privateDnsZones", "privatelink.file.core.windows.net"),
    `${ID}-vnet-vnetlink`,
    cluster.vnet,
  );
  cluster.marked.vm("infra1", cluster.subnets[1], { deleteOption: "Delete" });
  const result = await destroy(cluster);
  expectClean(result);
  const data = result.deleted.filter(({ category }) => category === "data");
  expect([data.length, kinds(data)]).toEqual([10, ["disk", "snapshot", "storage-account"]]);
  expect(data).toContainEqual(
    expect.objectContaining({ id: shortID(cluster.volumes[0]), pvc: "shop/orders", sizeBytes: 2 ** 34 }),
  );
});

test("a user's workloads and unknown types in the group stay and hold it, and the members go one by one", async () => {
  const { azure } = world;
  const cluster = azure.cluster(ID);
  const { group, marked } = cluster;
  const seeded = azure.inventory();
  group.vm(`${ID}-master-0-clone`, office());
  group.any(DATABASE, "orders");
  marked.any(DATABASE, "tagged");
  group.disk("archive");
  group.any("Microsoft.Network/natGateways", `${ID}-finance-nat`);
  group.any("Microsoft.Network/privateDnsZones", "alpha.corp.internal");
  group.disk(`${ID}-master-0_OSDisk-backup`, COPY);
  group.with({ "created-by": "azure" }).account("reports");
  group.disk(
    "before-upgrade",
    { creationData: { createOption: "Copy", sourceResourceId: cluster.volumes[0] } },
    "snapshots",
  );
  group.account("clusterdata1", ["reports"]);
  group.address(`${ID}-bastion-ip`);
  group.with(ownerTag("beta-b4c5d")).disk(`${ID}-master-7_OSDisk`);
  const theirs = azure.inventory().filter((line) => !seeded.includes(line));
  const result = await destroy(cluster);
  expectEnd(result, 3, "does not know the type");
  expect(left()).toEqual([`${ID}-rg`, ...theirs]);
  expect(blockers(result)).toEqual(
    expect.arrayContaining([
      `${ID}-rg/${ID}-master-0-clone`,
      `${ID}-rg/${DATABASE.toLowerCase()}/orders`,
      `${ID}-rg/archive`,
    ]),
  );
});

test("one foreign VM alone keeps the group from being deleted over it", async () => {
  const cluster = world.azure.cluster(ID);
  const vm = cluster.group.vm("payroll", office());
  expect(blockers(await destroy(cluster))).toEqual([shortID(vm)]);
  expect(left()).toHaveLength(4);
});

test("an untagged VM with a master's name is never deleted, and nothing goes while it could run", async () => {
  const { azure } = world;
  const cluster = azure.cluster(ID, { old: true });
  azure.store.get(cluster.vms[0]).tags = undefined;
  expectEnd(await destroy(cluster), 3, "az tag update");
  expect(world.writes()).toEqual([]);
});

test("--keep names the user's group in any letter case, and its members still go", async () => {
  const result = await destroy(world.azure.cluster(ID, { brought: true }), "--keep", "Team-Alpha");
  expect([result.code, ids(result.kept), left()]).toEqual([0, ["team-alpha"], ["Team-alpha"]]);
});

test("what is kept or foreign is taken out of a VM's cascade, and kept data holds the group and is marked", async () => {
  const { azure } = world;
  const outside = volumeIn(azure.network);
  settle();
  const cluster = azure.cluster(ID);
  const { group, vms } = cluster;
  const volumes = [{ Backup: "true" }, { "teardown.dev_keep": "" }, {}, {}].map((tags) =>
    group.attach(vms[0], volumeIn(group, tags), "Delete"),
  );
  group.attach(vms[1], outside, "Delete");
  const snapshot = cluster.marked
    .with({ ...ownerTag(ID), "velero.io-backup": "daily" })
    .disk("daily-1", {}, "snapshots");
  const result = await destroy(cluster, "--keep", "tag:backup=true", "--keep", volumes[2]);
  expectEnd(result, 0);
  expect(ids(result.kept)).toEqual([`${ID}-rg`, ...[...volumes.slice(0, 3), snapshot].map(shortID)].sort());
  expect([left().length, ids(result.related)]).toEqual([5, [shortID(outside)]]);
  expect(azure.store.get(volumes[0]).tags).toMatchObject({ "teardown.dev_kept": "true" });
});

test("a copy in another group stays although it has the tag", async () => {
  const { azure } = world;
  const copies = azure.group("Recovery").with(ownerTag(ID));
  copies.disk("before-upgrade", {}, "snapshots");
  copies.disk(`${ID}-master-0_OSDisk-ASRReplica`, COPY);
  copies.with({ ...ownerTag(ID), "k8s-azure-created-by": "kubernetes-azure-dd" }).disk("orders-restored", COPY);
  for (const name of ["master-0", "master-0-test"]) copies.vm(`${ID}-${name}`, office(), { partTags: ownerTag(ID) });
  azure.store.get(copies.vm(`${ID}-worker-eastus1-b2c4d`, office())).properties.storageProfile.osDisk.createOption =
    "Attach";
  settle();
  const result = await destroy(azure.cluster(ID));
  expectClean(result);
  expect(kinds(result.related)).toEqual(["disk", "network-interface", "snapshot", "vm"]);
});

test.each([
  ["a disk", ({ network }, { volumes }) => network.attach(network.vm("user", office()), volumes[1]), "disk"],
  [
    "the identity",
    ({ network }, { identity }) => network.vm("user", office(), { identity }),
    "identity,resource-group,role-assignment",
  ],
  [
    "a pool",
    ({ network }, { balancers }) => network.vm("user", office(), { balancers: [balancers[0]] }),
    "load-balancer,public-ip",
  ],
  [
    "an account",
    ({ network }, { account }) => network.endpoint("user", office(), account),
    "resource-group,storage-account",
  ],
])("%s that is used from outside stays", async (_, use, held) => {
  const cluster = world.azure.cluster(ID);
  use(world.azure, cluster);
  const result = await destroy(cluster);
  expect([result.code, blockers(result), kinds(result.remaining)]).toEqual([
    3,
    ["corp-network/user"],
    [...new Set([...held.split(","), "resource-group"])].sort(),
  ]);
});

test("a user's link holds the private zone, and a user's image the gallery", async () => {
  const { azure } = world;
  const cluster = azure.cluster(ID);
  cluster.group.link(cluster.zone, "office", azure.vnet);
  cluster.group.any("Microsoft.Compute/galleries", "gallery_alpha_x7k2p/images/golden");
  cluster.group.any("Microsoft.Compute/galleries", "gallery_alpha_x7k2p/images/golden/versions/1.0.0");
  const result = await destroy(cluster);
  expect([result.code, kinds(result.remaining)]).toEqual([3, ["gallery", "private-zone", "resource-group"]]);
  expect(left()).toHaveLength(7);
});

test("a lock on a member holds it and the group, and one on the group or the subscription holds everything", async () => {
  const { azure } = world;
  const cluster = azure.cluster(ID);
  for (const scope of [azure.scope, cluster.group.id]) {
    const lock = cluster.group.lock(scope);
    expectEnd(await destroy(cluster), 3, "lock hands-off");
    expect(world.writes()).toEqual([]);
    azure.store.remove(lock);
  }
  cluster.group.lock(cluster.volumes[1]);
  expect(ids((await destroy(cluster)).remaining)).toEqual([`${ID}-rg`, shortID(cluster.volumes[1])]);
});

test.each(["owned", "shared"])(
  "a group that another cluster has tagged as %s loses only what has this one's tag",
  async (value) => {
    const { azure } = world;
    const cluster = azure.cluster(ID);
    Object.assign(azure.store.get(cluster.group.id).tags, ownerTag("beta-b4c5d", value));
    const result = await destroy(cluster);
    expectEnd(result, 3);
    expect(cluster.volumes.filter((id) => azure.store.get(id))).toHaveLength(2);
    expect(cluster.vms.filter((id) => azure.store.get(id))).toEqual([]);
  },
);

test.each([
  ["a second group has the tag", (azure) => azure.group("Backup", ownerTag(ID)), "a cluster has one group"],
  ["a service manages the group", (_, group) => (group.managedBy = "/aro"), "delete that instead"],
  ["the group has lost its tag", (_, group) => (group.tags = {}), "is in the group team-alpha, which lacks the tag"],
])("a run is refused where %s", async (_, change, cause) => {
  const { azure } = world;
  change(azure, azure.store.get(azure.cluster(ID, { brought: true }).group.id));
  expectEnd(await destroy({ dir: azure.metadata(ID, {}) }), 5, cause);
  expect(world.writes()).toEqual([]);
});

test("a VM stays while it would take a user's address along, even if addresses cannot be listed", async () => {
  const { azure } = world;
  const address = azure.network.address("allow-listed");
  azure.store.get(address).properties.deleteOption = "Delete";
  settle();
  const cluster = azure.cluster(ID);
  cluster.marked.vm(`${ID}-edge-b2c4d`, cluster.subnets[1], { address });
  expectEnd(await destroy(cluster), 3, "deleteOption to Detach");
  azure.server.gate = ({ path }) => path.endsWith("/publicipaddresses") && "page";
  expectEnd(await destroy(cluster), 3, "would take azure:public-ip along");
  expect(left()).toContain(`${ID}-rg/virtualMachines/${ID}-edge-b2c4d`);
});

test("a delegated service in the user's subnet holds the NAT gateway", async () => {
  const { azure } = world;
  const cluster = azure.cluster(ID, { brought: true });
  const link = azure.network.any(DATABASE, "orders");
  azure.store.embedded(cluster.subnets[1]).item.properties.serviceAssociationLinks = [{ properties: { link } }];
  expect(blockers(await destroy(cluster))).toEqual([`corp-network/${DATABASE.toLowerCase()}/orders`]);
  expect(azure.store.get(cluster.nat)).toBeDefined();
});

test("a sweep leaves a kept group, a group with only data, and the records of a cluster that is elsewhere", async () => {
  const { azure } = world;
  expectEnd(await destroy(azure.cluster(ID, { brought: true }), "--keep", "team-alpha"), 0);
  volumeIn(azure.group("alpha-b4c5d-rg", ownerTag("alpha-b4c5d")));
  azure.zones.record(azure.zone, "api.alpha", "alpha-c5d6f.eastus.cloudapp.azure.com");
  const result = await world.run([
    "sweep",
    "--platform",
    "azure",
    "--match",
    "alpha-?????",
    "--older-than",
    "1ms",
    "--include-undated",
    "--yes",
  ]);
  expect([result.clusters.map(({ decision }) => decision), world.writes()]).toEqual([["spared", "spared"], []]);
});

test("another cluster on the user's network keeps its tag and its gateway", async () => {
  world.azure.cluster("beta-b4c5d", { brought: true });
  settle();
  expectClean(await destroy(world.azure.cluster(ID, { brought: true })));
});

test("ccoctl's group is named, and goes with an owner tag", async () => {
  const { azure } = world;
  const tag = "openshift.io_cloud-credential-operator_alpha";
  const cluster = azure.cluster(ID);
  azure.store.get(cluster.group.id).tags[tag] = "owned";
  const oidc = azure.group("alpha-oidc", { [tag]: "owned" }).with({ [tag]: "owned" });
  oidc.account("alphaoidc");
  azure.zones.assign(azure.store.get(oidc.identity("alpha-ingress")).properties.principalId);
  expect((await destroy(cluster, "--dry-run")).related).toMatchObject([
    { id: "alpha-oidc", reason: expect.stringContaining(`--owner-tag ${tag}=owned`) },
  ]);
  expectEnd(await destroy(cluster, "--owner-tag", "team=network"), 2, "identifies a cluster");
  expectClean(await destroy(cluster, "--owner-tag", `${tag}=owned`));
});
