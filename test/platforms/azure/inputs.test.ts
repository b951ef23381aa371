/** Each way to name a cluster. */
import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "@jest/globals";
import { addBootstrap, hex } from "../../support/azure/cluster.js";
import { PRINCIPAL, SUBSCRIPTION } from "../../support/azure/index.js";
import { ROOT, SEALED_ENV } from "../../support/command.js";
import { expectEnd, ID, kinds, useAzure } from "./world.js";

const world = useAzure();
const { run, destroy, expectClean } = world;
const FLAGS = ["destroy", "cluster", "--platform", "azure", "--infra-id", ID];

test("each form of metadata.json and the flags give one plan, which shows what is in the group", async () => {
  const { azure } = world;
  const cluster = azure.cluster(ID, { brought: true });
  const { planned } = await destroy(cluster, "--dry-run");
  const members = azure.store
    .under(cluster.group.id)
    .filter(({ location, id }) => location && !/\.nic\.|\/extensions\//.test(id));
  expect(planned.filter(({ id }) => id.startsWith("team-alpha/"))).toHaveLength(members.length);
  for (const block of [{ region: "eastus" }, { CloudName: "", resourceGroupName: " TEAM-ALPHA ", armEndpoint: null }])
    expect((await destroy({ dir: azure.metadata(ID, block) }, "--dry-run")).planned).toEqual(planned);
  expectEnd(await run(FLAGS), 5);
  const more = [
    "--resource-group",
    "Team-alpha",
    "--base-domain-resource-group",
    "dns-zones",
    "--expect-account",
    SUBSCRIPTION.toUpperCase(),
  ];
  const result = await run([...FLAGS, ...more, "--yes"]);
  expectClean(result);
  expect(result).toMatchObject({
    planned,
    target: { platform: "azure", cloudName: "AzurePublicCloud", account: SUBSCRIPTION },
  });
});

test("bad input names its cause, and calls nothing", async () => {
  const file = (block) => ["destroy", "cluster", "--dir", world.azure.metadata(ID, block)];
  const cases = [
    [file({ cloudName: "AzureStackCloud" }), "azure.cloudName is not one of the supported clouds"],
    [file({ armEndpoint: "https://127.0.0.1:1" }), "azure.armEndpoint is for Azure Stack Hub"],
    [file({ resourceGroupName: "../other" }), "not the name of a resource group"],
    [file({ identifier: [{ "kubernetes.io_cluster.beta-b4c5d": "owned" }] }), "names the cluster beta-b4c5d"],
    [[...file({}), "--cloud", "AzureChinaCloud"], "--cloud gives AzureChinaCloud"],
    [[...FLAGS, "--region", "eastus"], "--region is for aws"],
    [FLAGS.slice(0, -2), "--infra-id"],
  ];
  for (const [args, cause] of cases) {
    expectEnd(await run(args), 2, cause);
    expect(world.azure.server.calls).toEqual([]);
  }
});

test("the subscription can be denied by its ID or its name", async () => {
  const cluster = world.azure.cluster(ID);
  for (const account of [SUBSCRIPTION, "Fleet"])
    expectEnd(await destroy(cluster, "--deny-account", account), 5, "denied");
});

test("scan lists OpenShift's clusters and not AKS's, and its metadata.json destroys one", async () => {
  const { azure } = world;
  azure.network.with({ "k8s-azure-cluster-name": "kubernetes" }).address(`kubernetes-a${hex(31)}`);
  world.settle();
  const cluster = azure.cluster(ID, { brought: true });
  azure.arm.stopped.add(world.neighbour.vms[0]);
  const out = join(azure.dir, "scanned");
  const { clusters } = await run(["scan", "--platform", "azure", "--write-metadata", out]);
  expect(readdirSync(out).sort()).toEqual([ID, `${ID}-b4n9q`]);
  expect(clusters.map(({ running }) => running)).toEqual([true, false]);
  const { planned } = await destroy(cluster, "--dry-run");
  const counted = planned.filter(({ kind }) => kind !== "azure:role-assignment").length;
  expect(Object.values(clusters[0].counts).reduce((a, b) => a + b)).toBe(counted);
  expect(JSON.parse(readFileSync(join(out, ID, "metadata.json"), "utf8")).expectAccount).toBe(SUBSCRIPTION);
  expectClean(await destroy({ dir: join(out, ID) }));
});

test("destroy bootstrap takes the machine, its ways in and its Ignition data, and the rest stays", async () => {
  const { azure } = world;
  const cluster = azure.cluster(ID);
  addBootstrap(azure, world.neighbour);
  world.before = world.settle().filter((line) => !(line.startsWith(`${ID}-rg/`) && line.endsWith("/ignition")));
  addBootstrap(azure, cluster);
  const result = await run(["destroy", "bootstrap", "--dir", cluster.dir]);
  expectClean(result);
  expect(kinds(result.deleted)).toEqual([
    "blob-container",
    "disk",
    "inbound-nat-rule",
    "network-interface",
    "public-ip",
    "security-rule",
    "vm",
  ]);
  expect((await run(["destroy", "bootstrap", "--dir", cluster.dir])).outcome).toBe("NothingFound");
});

test("a program destroys a cluster with the library, whose access is trusted as little as a tenant's", async () => {
  const { azure } = world;
  azure.cluster(ID);
  async function destroyAs(principal, more = {}) {
    const target = {
      platform: "azure",
      infraID: ID,
      identifiers: [
        { [`kubernetes.io_cluster.${ID}`]: "owned" },
        { [`sigs.k8s.io_cluster-api-provider-azure_cluster_${ID}`]: "owned" },
      ],
      ...more,
    };
    const access = {
      secret: principal && { "osServicePrincipal.json": JSON.stringify(principal) },
      ambient: Boolean(principal),
    };
    const program = `import { destroy } from "${join(ROOT, "dist/index.js")}"; const { outcome, message } = await destroy(...${JSON.stringify([target, { access }])}); console.log(outcome, message);`;
    const options = { env: { ...SEALED_ENV, ...azure.env } };
    return (await promisify(execFile)(process.execPath, ["--input-type=module", "-e", program], options)).stdout;
  }
  expect(await destroyAs({ ...PRINCIPAL, clientCertificate: join(azure.dir, "server.pem") })).toMatch(
    /^Refused .*local file/,
  );
  expect(await destroyAs({ ...PRINCIPAL, clientSecret: " " })).toMatch(/^Refused .*own identity/);
  expect(await destroyAs({ ...PRINCIPAL, armEndpoint: "https://127.0.0.1:1" })).toMatch(/^Refused .*armEndpoint/);
  expect(await destroyAs(PRINCIPAL, { armEndpoint: "https://127.0.0.1:1" })).toMatch(/^InvalidInput armEndpoint/);
  expect(await destroyAs(undefined)).toMatch(/^AuthenticationFailed .*Secret/);
  expect(azure.server.calls).toEqual([]);
  expect(await destroyAs(PRINCIPAL)).toMatch(/^Completed/);
  expect(world.left()).toEqual([]);
});
