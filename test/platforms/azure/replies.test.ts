/** Replies that look like success, and those that ask for patience. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { TYPES } from "../../../src/platforms/azure/listings/types.js";
import { addBootstrap, ownerTag, volumeIn } from "../../support/azure/cluster.js";
import { failure } from "../../support/azure/deletions.js";
import { shortID } from "../../support/azure/index.js";
import { CONTRIBUTOR, OWNER, READER } from "../../support/azure/rights.js";
import { STRANGE_HOST } from "../../support/azure/server.js";
import { ROOT } from "../../support/command.js";
import { blockers, expectEnd, ID, kinds, useAzure } from "./world.js";

const world = useAzure();
const { destroy, left, expectClean } = world;
const DATABASE = "Microsoft.DBforPostgreSQL/flexibleServers";
const grant = (...grants) => (world.azure.arm.grants = grants);
const allBut = (...notActions) => ({ scope: world.azure.scope, actions: ["*"], notActions });

test("a type that the caller may not read is unchecked, and the group is not deleted over it, even if it is skipped", async () => {
  const cluster = world.azure.cluster(ID);
  grant(allBut("Microsoft.Compute/disks/*"));
  const result = await destroy(cluster);
  expect([result.code, result.unchecked]).toEqual([
    3,
    expect.arrayContaining([
      { kind: "azure:disk", reason: expect.stringContaining("grant Microsoft.Compute/disks/read") },
    ]),
  ]);
  expectEnd(
    await destroy(cluster, "--skip-kind", "azure:disk", "--skip-kind", "azure:other-groups"),
    3,
    "could not be listed",
  );
  expect(cluster.volumes.filter((id) => world.azure.store.get(id))).toHaveLength(2);
});

test("a hidden type that the product does not know, or a skipped one, keeps the group too", async () => {
  const cluster = world.azure.cluster(ID);
  const database = cluster.group.any(DATABASE, "orders");
  grant(allBut("Microsoft.DBforPostgreSQL/*"));
  expectEnd(
    await destroy(cluster, "--skip-kind", "azure:other-groups"),
    3,
    "may hold types that the caller may not read",
  );
  grant(allBut());
  expectEnd(await destroy(cluster, "--skip-kind", "azure:other"), 3, "orders");
  expect(world.azure.store.get(database)).toBeDefined();
});

test("a caller that may read nothing of the cluster does not find it gone", async () => {
  const cluster = world.azure.cluster(ID);
  grant({ scope: world.azure.zones.id, ...OWNER });
  expectEnd(await destroy(cluster, "--skip-kind", "azure:other-groups"), 3, "AuthorizationFailed");
});

test("rights on the groups alone leave other groups unchecked, and then end with the group", async () => {
  const { azure } = world;
  const cluster = azure.cluster(ID, { brought: true });
  grant(...[cluster.group, azure.zones, azure.network].map(({ id }) => ({ scope: id, ...OWNER })));
  expect(await destroy(cluster)).toMatchObject({ code: 3, unchecked: [{ kind: "azure:other-groups" }] });
  expectEnd(await destroy(cluster, "--skip-kind", "azure:other-groups"), 0);
  expect(left()).toEqual([]);
});

test("a zone whose records are hidden is unchecked", async () => {
  const cluster = world.azure.cluster(ID);
  grant(allBut("Microsoft.Network/dnsZones/CNAME/read"));
  expect(kinds((await destroy(cluster, "--dry-run")).unchecked)).toEqual(["dns-record", "other-groups"]);
});

test("--check-permissions names each action that is lacking, and a Contributor needs none in its own group", async () => {
  const { azure } = world;
  const cluster = azure.cluster(ID, { brought: true });
  grant({ scope: azure.scope, ...READER }, { scope: cluster.group.id, ...CONTRIBUTOR });
  const refused = await destroy(cluster, "--check-permissions");
  expect([refused.code, world.writes()]).toEqual([5, []]);
  const lacking = refused.permissions.lacking.map(({ action }): string => action).sort();
  expect(lacking.map((action) => action.replace("Microsoft.", ""))).toEqual([
    "Authorization/roleAssignments/delete",
    "Network/dnsZones/A/delete",
    "Network/dnsZones/CNAME/delete",
    "Network/virtualNetworks/subnets/write",
    "Resources/tags/write",
  ]);
  azure.arm.grants.push(
    ...[azure.zones, azure.network].map(({ id }) => ({ scope: id, actions: lacking, notActions: [] })),
  );
  expectClean(await destroy(cluster, "--check-permissions"));
});

test("the shipped role is enough, and has the deletion of each known type", async () => {
  const { azure } = world;
  const { Actions: actions } = JSON.parse(readFileSync(join(ROOT, "config/azure/role.json"), "utf8"));
  expect(actions).toEqual(expect.arrayContaining(TYPES.map(({ type }) => `${type}/delete`)));
  grant({ scope: azure.scope, actions, notActions: [] });
  const cluster = azure.cluster(ID, { brought: true });
  addBootstrap(azure, cluster);
  expectEnd(await world.run(["destroy", "bootstrap", "--dir", cluster.dir, "--check-permissions"]), 0);
  const result = await destroy(cluster, "--check-permissions");
  expectClean(result);
  expect(result).toMatchObject({ warnings: [], permissions: { lacking: [], unknown: [] } });
});

test("the generic list neither holds the group with what has gone, nor hides what is new", async () => {
  const { azure } = world;
  const { store } = azure;
  const cluster = azure.cluster(ID);
  for (const id of [cluster.group.any(DATABASE, "orders"), cluster.group.disk("archive")]) store.remove(id);
  for (const id of [volumeIn(cluster.group), volumeIn(azure.network, ownerTag(ID)), cluster.group.disk("fresh")])
    store.unindexed.add(id);
  expect(blockers(await destroy(cluster))).toEqual([`${ID}-rg/fresh`]);
  store.remove(cluster.group.idOf("Microsoft.Compute/disks", "fresh"));
  expectClean(await destroy(cluster));
});

test("an operation that fails inside a 200 is a failure with its cause, and one that may pass is tried again", async () => {
  const { azure } = world;
  const cluster = azure.cluster(ID);
  const fail = (id, code, message = "No.") => azure.deletions.failures.set(id.toLowerCase(), [{ code, message }]);
  fail(cluster.volumes[1], "DiskBlobPendingCopyOperation", "The disk is <being> copied.");
  fail(cluster.vms[0], "InternalOperationError");
  fail(cluster.vnet, "InUseSubnetCannotBeDeleted");
  fail(cluster.group.id, "ResourceGroupDeletionBlocked");
  const result = await destroy(cluster);
  expectEnd(result, 3, "The disk is <being> copied");
  expect(result.deleted.map(({ id }) => id)).not.toContain(shortID(cluster.volumes[1]));
  expect(left()).toHaveLength(2);
  expectClean(await destroy(cluster));
  expect(world.writes().filter(({ path }) => path.endsWith("-rg"))).toHaveLength(2);
});

test("a deletion that Azure accepts and does not carry out is never a success", async () => {
  const { azure } = world;
  const cluster = azure.cluster(ID);
  azure.server.gate = ({ method, path }) =>
    method === "DELETE" && path === cluster.volumes[1].toLowerCase() && { status: 200 };
  expectEnd(await destroy(cluster, "--timeout", "12s"), 3);
  expect(left()).toHaveLength(2);
});

test.each([
  ["a proxy's 404", { status: 404, body: "<html>Not Found</html>" }],
  ["an object with no list", { status: 200, body: {} }],
  ["a subscription that is not found", failure(404, "SubscriptionNotFound", "No.")],
  ["a link to another host", { status: 200, body: { value: [], nextLink: `https://${STRANGE_HOST}/next` } }],
  ["a link to another port", { status: 200, body: { value: [], nextLink: "https://management.azure.com:8443/next" } }],
  [
    "a later page that is not found",
    ({ url }) => url.searchParams.has("$skiptoken") && failure(404, "ResourceNotFound", "No."),
  ],
  ["pages in a ring", ({ url }) => ({ status: 200, body: { value: [], nextLink: url.href } })],
])("%s is no empty list", async (_, reply) => {
  const { azure } = world;
  const cluster = azure.cluster(ID);
  azure.arm.page = 5;
  azure.server.gate = (call) => call.path.endsWith("/disks") && (typeof reply === "function" ? reply(call) : reply);
  const result = await destroy(cluster, "--dry-run");
  expect([result.code, kinds(result.unchecked)]).toEqual([3, ["disk"]]);
});

test("an operation's link to another host gets no token", async () => {
  const { azure } = world;
  const cluster = azure.cluster(ID);
  const headers = { "azure-asyncoperation": `https://${STRANGE_HOST}/operation` };
  azure.server.gate = ({ method, path }) =>
    method === "DELETE" && path === cluster.volumes[1].toLowerCase() && { status: 202, headers };
  expectEnd(await destroy(cluster), 3, "its token goes only to management.azure.com");
});

test("a reserved interface, lost replies, expiring tokens and throttling all pass, and Retry-After is obeyed", async () => {
  const { azure } = world;
  const cluster = azure.cluster(ID, { brought: true });
  azure.deletions.seconds.reserved = 4;
  const [lost, times] = [new Set(), []];
  azure.server.gate = ({ method, path, write }) => {
    if (path.endsWith("/snapshots") && times.push(performance.now()) === 1)
      return failure(429, "TooManyRequests", "Later.", { "retry-after": "2" });
    const sort = `${method} ${path.split("/").at(-2)}`;
    if (!write || lost.has(sort)) return undefined;
    // Once, since a new token that is refused too is rightly a denial.
    if (lost.add(sort).size === 5) setImmediate(() => azure.entra.tokens.clear());
    return "lose";
  };
  expectEnd(await destroy(cluster), 0);
  expect(left()).toEqual([]);
  expect(world.writes().map(({ code }) => code)).toContain("NicReservedForAnotherVm");
  expect(times[1] - times[0]).toBeGreaterThan(1990);
});

test("masters that still run bring back workers, and those go too", async () => {
  const { azure } = world;
  const cluster = azure.cluster(ID);
  let delay;
  azure.server.gate = async ({ method, path }) => {
    if (method === "DELETE" && path.includes("-master-"))
      await (delay ??= new Promise((resolve) => setTimeout(resolve, 1500)));
  };
  const result = await destroy(cluster);
  expectClean(result);
  expect(result.deleted.filter(({ kind }) => kind === "azure:vm").length).toBeGreaterThan(cluster.vms.length);
});
