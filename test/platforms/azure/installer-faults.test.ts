/** Each way in which the installer's destroyer harms, leaks, hangs or claims a false success. */
import { describe, expect, test } from "@jest/globals";
import { hex, ownerTag, volumeIn } from "../../support/azure/cluster.js";
import { failure } from "../../support/azure/deletions.js";
import { PRINCIPAL, SUBSCRIPTION } from "../../support/azure/index.js";
import { blockers, expectEnd, ID, ids, kinds, useAzure } from "./world.js";

const world = useAzure();
const { destroy, left, settle, expectClean } = world;
const OTHER_SUBSCRIPTION = "0c4e7d21-6b9a-4c55-8e03-a1f2b3c4d5e6";

describe("harm", () => {
  test("stale metadata takes nothing of the next cluster in a reused group, nor its records", async () => {
    const { azure } = world;
    const first = azure.cluster(ID, { brought: true });
    expectClean(await destroy(first));
    azure.cluster("alpha-c5d6f", { brought: true });
    expectEnd(await destroy(first), 5, "is now of the cluster alpha-c5d6f");
    expect(world.writes()).toEqual([]);
  });

  test("a group with the installer's name and no tag is not deleted", async () => {
    const { azure } = world;
    volumeIn(azure.group(`${ID}-rg`));
    expectEnd(await destroy({ dir: azure.metadata(ID, { region: "eastus" }) }), 5, "lacks the tag");
    expect(world.writes()).toEqual([]);
  });

  test("a public record does not go for its name alone, in any zone, nor for its target alone", async () => {
    const { azure } = world;
    const { zones, store } = azure;
    const cluster = azure.cluster(ID);
    const ingress = store.get(cluster.ingress).properties.ipAddress;
    const above = zones.any("Microsoft.Network/dnszones", "com");
    const stay = [
      zones.record(azure.zone, "api.alpha", "192.0.2.7"),
      zones.record(azure.zone, "*.apps.alpha", "192.0.2.8", ownerTag(ID)),
      zones.record(azure.zone, "v6-api.alpha", "10.0.0.100"),
      zones.record(azure.zone, "shop", ingress),
      zones.record(azure.zone, "api.shop", ingress),
      zones.record(above, "api.alpha.example", "192.0.2.9"),
    ];
    zones.record(azure.zone, "*.shard", ingress, ownerTag(ID));
    for (const outcome of ["Completed", "NothingFound"]) {
      const result = await destroy(cluster);
      expect(result.outcome).toBe(outcome);
      expect(stay.filter((id) => !store.get(id))).toEqual([]);
      expect(left()).toHaveLength(stay.length + 1);
      if (outcome === "Completed")
        expect(ids(result.related).map((id) => id.split("/").at(-1))).toEqual([
          "*.apps.alpha",
          "api.alpha",
          "api.shop",
          "shop",
          "v6-api.alpha",
        ]);
    }
  });
});

describe("false success", () => {
  const as = (subscriptionId) => ({
    env: {
      ...world.azure.route,
      AZURE_AUTH_LOCATION: world.azure.file("other.json", JSON.stringify({ ...PRINCIPAL, subscriptionId })),
    },
  });

  test("a wrong group is refused, and the right one is named", async () => {
    const { azure } = world;
    azure.cluster(ID, { brought: true });
    for (const resourceGroupName of [`${ID}-rg`, "Corp-Network"]) {
      expectEnd(await destroy({ dir: azure.metadata(ID, { resourceGroupName }) }), 5, "is on the group Team-alpha");
      expect(world.writes()).toEqual([]);
    }
  });

  test("a wrong subscription is no success, whether it is unknown, beside the right one, or all that the caller sees", async () => {
    const { azure } = world;
    const args = ["destroy", "cluster", "--dir", azure.cluster(ID).dir];
    azure.entra.applications.push({
      id: "1",
      appId: "2",
      principal: "3",
      displayName: ID,
      tags: [`kubernetes.io_cluster.${ID}=owned`],
    });
    expectEnd(await world.run(args, as(OTHER_SUBSCRIPTION)), 4, `They can see: ${SUBSCRIPTION}`);
    azure.subscription(OTHER_SUBSCRIPTION, "Sandbox");
    expectEnd(await world.run(args, as(OTHER_SUBSCRIPTION)), 5, `is in the subscription ${SUBSCRIPTION}`);
    expectEnd(
      await world.run([...args, "--expect-account", SUBSCRIPTION], as(OTHER_SUBSCRIPTION)),
      5,
      "Expected account",
    );
    azure.arm.grants.shift();
    expectEnd(await world.run(args, as(OTHER_SUBSCRIPTION)), 3, "may be the wrong one");
    expect(azure.entra.applications).toHaveLength(1);
  });

  test("records go although the base domain's group is given wrongly", async () => {
    expectClean(await destroy(world.azure.cluster(ID), "--base-domain-resource-group", "Corp-Network"));
  });

  test.each([/\/dnszones$/, /\/recordsets$/])(
    "a failed first page of %s is not an empty one, and the addresses wait",
    async (path) => {
      const { azure } = world;
      const cluster = azure.cluster(ID);
      azure.server.gate = (call) => path.test(call.path) && failure(400, "BadRequest", "No.");
      const result = await destroy(cluster);
      expect([result.code, kinds(result.unchecked)]).toEqual([3, ["dns-record"]]);
      expect(kinds(result.remaining)).toEqual(["public-ip", "resource-group"]);
      azure.server.gate = undefined;
      expectClean(await destroy(cluster));
    },
  );
});

describe("leaks", () => {
  test.each([
    ["the private zone", (cluster) => cluster.zone],
    ["the whole group", (cluster) => cluster.group.id],
  ])("records go once %s has gone, with no base domain in the metadata", async (_, gone) => {
    const { azure } = world;
    const cluster = azure.cluster(ID, { old: true });
    azure.store.remove(gone(cluster));
    const result = await destroy(cluster);
    expectEnd(result, 0);
    expect(result.deleted.filter(({ kind }) => kind === "azure:dns-record")).toHaveLength(2);
    expect(left().filter((line) => !line.includes("roleAssignments"))).toEqual([]);
  });

  test("what is marked in other groups goes, with the identity's roles there and the old applications", async () => {
    const { azure } = world;
    const { network, entra, store } = azure;
    const application = (displayName, infraID) => ({
      id: hex(8),
      appId: hex(8),
      principal: hex(8),
      displayName,
      tags: [`kubernetes.io_cluster.${infraID}=owned`],
    });
    entra.applications.push(application(`${ID}-b4n9q-ingress`, `${ID}-b4n9q`), {
      ...application(`${ID}-mine`),
      tags: [],
    });
    network.assign(hex(8));
    const supplied = network.with({ "k8s-azure-cluster-name": ID }).address("shop-address");
    settle();
    const cluster = azure.cluster(ID, { old: true });
    const made = network.with({ "k8s-azure-cluster-name": ID }).address(`${ID}-a${hex(31)}`);
    const frontends = store.get(cluster.balancers[0]).properties.frontendIPConfigurations;
    for (const id of [supplied, made])
      frontends.push({
        id: `${cluster.balancers[0]}/frontendIPConfigurations/${hex(8)}`,
        properties: { publicIPAddress: { id } },
      });
    volumeIn(network, ownerTag(ID));
    network.with(ownerTag(ID)).vm(`${ID}-edge-b2c4d`, cluster.subnets[1], { partTags: ownerTag(ID) });
    entra.applications.push(application(`${ID}-ingress`, ID), application(`${ID}-registry`, ID));
    for (const principal of [store.get(cluster.identity).properties.principalId, entra.applications[2].principal])
      network.assign(principal, azure.vnet);
    const result = await destroy(cluster);
    expectClean(result);
    expect(ids(result.related)).toEqual(["corp-network/shop-address"]);
  });
});

describe("hangs", () => {
  test("a lock on the base zone ends the run at once, is named, and holds the records' addresses", async () => {
    const { azure } = world;
    const cluster = azure.cluster(ID);
    const lock = azure.zones.lock(azure.zone);
    const result = await destroy(cluster);
    expectEnd(result, 3, `az lock delete --ids ${lock}`);
    expect(kinds(result.remaining)).toEqual(["dns-record", "public-ip", "resource-group"]);
    azure.store.remove(lock);
    expectClean(await destroy(cluster));
  });

  test("a denial by Graph is a warning, and unchecked only for a cluster that is old enough for mint mode", async () => {
    const { azure } = world;
    azure.entra.graphAllowed = false;
    const modern = await destroy(azure.cluster(ID));
    expectClean(modern);
    expect(modern.warnings).toEqual([expect.stringContaining("Entra applications were not checked")]);
    const cluster = azure.cluster(ID, { old: true });
    for (let run = 0; run < 2; run++)
      expect(await destroy(cluster)).toMatchObject({ code: 3, unchecked: [{ kind: "azure:application" }] });
    expectClean(await destroy(cluster, "--skip-kind", "azure:application"));
  });

  test("a user in another group is named at once, even one that the caller may not read", async () => {
    const { azure } = world;
    const cluster = azure.cluster(ID);
    azure.network.vm("jenkins", cluster.subnets[1]);
    const result = await destroy(cluster);
    expect([result.code, blockers(result)]).toEqual([3, ["corp-network/jenkins"]]);
    expect(kinds(result.remaining)).toEqual([
      "nat-gateway",
      "public-ip",
      "resource-group",
      "route-table",
      "security-group",
      "virtual-network",
    ]);
    expect(world.writes().filter(({ status }) => status >= 400)).toEqual([]);
    azure.server.gate = ({ path }) => path.includes("jenkins") && failure(403, "AuthorizationFailed", "No.");
    expect(blockers(await destroy(cluster))).toEqual(["corp-network/jenkins-nic"]);
  });

  test("a NAT gateway leaves a user's subnet whatever its group is called, and a concurrent change there survives", async () => {
    const { azure } = world;
    const cluster = azure.cluster(ID, { brought: true });
    const { item: subnet } = azure.store.embedded(cluster.subnets[1]);
    azure.server.gate = ({ method }) => {
      if (method !== "PUT" || subnet.properties.defaultOutboundAccess === false) return;
      subnet.properties.defaultOutboundAccess = false;
      subnet.etag = azure.store.etag();
    };
    expectEnd(await destroy(cluster), 0);
    expect(left()).toEqual([expect.stringMatching(/compute-1 defaultOutboundAccess$/)]);
    expect(
      world
        .writes()
        .filter(({ method }) => method === "PUT")
        .map(({ status }) => status),
    ).toEqual([412, 200]);
  });
});
