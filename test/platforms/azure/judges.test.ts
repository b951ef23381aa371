/** The stand-in and the client, before a client and a specification that Microsoft wrote. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { addBootstrap, volumeIn } from "../../support/azure/cluster.js";
import { ROOT } from "../../support/command.js";
import { describeOn } from "../../support/rigs.js";
import { signIn } from "./az.js";
import { expectEnd, ID, useAzure } from "./world.js";

describeOn("azure", "Microsoft's judges", () => {
  const world = useAzure();

  test("az sees the same before a cluster and after its destruction, for which its login serves", async () => {
    const { azure } = world;
    const az = await signIn(azure);
    async function inventory() {
      azure.store.stale.clear();
      azure.rest();
      const lists = [
        await az("resource", "list"),
        await az("group", "list"),
        // Debian's `az network` does not start, so the network and the zone are read by their IDs.
        (await az("resource", "show", `--ids=${azure.vnet}`)).properties.subnets.map(({ id, properties }) => ({
          id,
          ...properties,
        })),
        (await az("rest", `--url=${azure.zone}/all?api-version=2018-05-01`)).value,
      ];
      return lists
        .flat()
        .map(({ id, tags, natGateway }): string => JSON.stringify([id, tags, natGateway?.id]))
        .sort();
    }
    const before = await inventory();
    const { dir } = azure.cluster(ID, { brought: true });
    expect((await az("resource", "list")).map(({ name }) => name)).toContain(`${ID}-master-0`);
    const result = await world.run(["destroy", "cluster", "--dir", dir], { env: az.env });
    world.expectClean(result);
    expect(await inventory()).toEqual(before);
  }, 400_000);

  test("a wrong order, and a bare deletion of the group beside a foreign VM, each fail the check that teardown passes", async () => {
    const { azure } = world;
    const az = await signIn(azure);
    const cluster = azure.cluster(ID);
    await expect(az("resource", "delete", `--ids=${cluster.nsg}`, "--debug")).rejects.toThrow(
      "InUseNetworkSecurityGroupCannotBeDeleted",
    );
    expect(() => world.expectClean({ code: 0, message: "" })).toThrow("InUseNetworkSecurityGroupCannotBeDeleted");

    const inside = cluster.group.vm("payroll", `${azure.vnet}/subnets/office`);
    azure.network.vm("jenkins", cluster.subnets[1]);
    world.before.push(...azure.inventory().filter((line) => line.includes("payroll")));
    expectEnd(await world.destroy(cluster), 3);
    expect(world.left()).toContain(`${ID}-rg`);
    await expect(az("group", "delete", `--name=${ID}-rg`, "--yes")).rejects.toThrow("ResourceGroupDeletionBlocked");
    expect(azure.store.get(inside)).toBeUndefined();
    expect(() => world.left()).toThrow("payroll");
  }, 400_000);

  test("every route that teardown calls, and every field that the stand-in gives, is in the specification", async () => {
    const { azure } = world;
    const cluster = azure.cluster(ID, { brought: true });
    const old = azure.cluster("beta-b4c5d", { old: true });
    addBootstrap(azure, cluster);
    const kept = cluster.group.attach(cluster.vms[0], volumeIn(cluster.group), "Delete");
    azure.network.lock(azure.network.idOf("Microsoft.Network/networkSecurityGroups", "corp-nsg"));
    const bodies = azure.store.all().map((item) => azure.store.view(item));
    const calls = [];
    azure.server.gate = ({ method, url }) =>
      void calls.push([method, decodeURIComponent(url.pathname), url.searchParams.get("api-version")]);
    const runs = [
      ["scan", "--platform", "azure"],
      ["destroy", "bootstrap", "--dir", cluster.dir],
      ["destroy", "cluster", "--dir", cluster.dir, "--keep", kept],
      ["destroy", "cluster", "--dir", old.dir],
    ];
    for (const args of runs) expectEnd(await world.run(args), 0);

    // Operations are reached by links. This SDK is older than the version in which a subnet is written.
    const own = calls
      .filter(([, path, version]) => version && !path.includes("/operation"))
      .map((call) => call.with(2, call[2].replace("2024-05-01", "2022-07-01")));
    const input = JSON.stringify({
      calls: [...own, ["PUT", "/subscriptions", "2021-01-01"]],
      bodies: [...bodies, { ...bodies.at(-1), colour: 1 }],
    });
    const faults = execFileSync("/usr/bin/python3", [join(ROOT, "test/rigs/azure/specification.py")], {
      input,
      encoding: "utf8",
    });
    expect(faults.trim().split("\n")).toEqual([
      // The specification has this for groups and resources. Azure answers it for a subscription too.
      `GET ${azure.scope}/providers/Microsoft.Authorization/permissions is not a route of 2022-04-01`,
      "ManagementLockObject.colour is not a field",
      "PUT /subscriptions is not a route of 2021-01-01",
    ]);
  }, 400_000);
});
