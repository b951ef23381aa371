/** The order of a run, over two vCenters. */
import { beforeEach, expect, test } from "@jest/globals";
import { describeOn } from "../../support/rigs.js";
import { failed } from "../../support/vsphere/refusals.js";
import { expectEnd, ID, useVCenter } from "./world.js";

describeOn("vsphere", "a cluster in two vCenters", () => {
  const world = useVCenter();
  const { destroy, left, writes } = world;
  let first, second, cluster;
  beforeEach(async () => {
    [first, second] = [world.vc, await world.another()];
    const seeded = [await first.cluster(ID), await second.cluster(ID)];
    cluster = { ...seeded[1], dir: first.metadata(ID, { VCenters: [first.entry, second.entry] }) };
  });
  const both = async () => [...(await left(first)), ...(await left(second))];
  const deletions = () => [...writes(first), ...writes(second)].filter(({ method }) => method !== "PowerOffVM_Task");

  test("all machines are off before anything goes, and the tags go last", async () => {
    second.front.seconds = { PowerOffVM_Task: 1.5, Destroy_Task: 0.5, CnsDeleteVolume: 0.5 };
    let atFirst: Promise<string[]>, atTag: Promise<string[]>;
    first.front.gate = second.front.gate = async ({ method, write }) => {
      if (write && method !== "PowerOffVM_Task") await (atFirst ??= both());
      if (method.startsWith("DELETE /tagging")) await (atTag ??= both());
    };
    expectEnd(await destroy(cluster), 0);
    expect((await atFirst).filter((line) => line.endsWith("poweredOn"))).toEqual([]);
    expect((await atTag).map((line) => line.split(" ")[0])).toEqual(["category", "tag", "category", "tag"]);
    expect(await both()).toEqual([]);
  });

  test("a machine that is made while the others stop is stopped too, before anything goes", async () => {
    let making, atFirst: Promise<string[]>;
    first.front.gate = second.front.gate = async ({ method, write }) => {
      if (method === "PowerOffVM_Task")
        await (making ??= second.vm(`${ID}-worker-0-z9x8w`, { folder: cluster.folders[0] }));
      else if (write) await (atFirst ??= both());
    };
    expectEnd(await destroy(cluster), 0);
    expect((await atFirst).filter((line) => line.endsWith("poweredOn"))).toEqual([]);
    expect(await both()).toEqual([]);
  });

  test("a machine that may not be powered off holds everything, and the privilege is named", async () => {
    const privilege = "<privilegeId>VirtualMachine.Interact.PowerOff</privilegeId>";
    const info = failed("NoPermission", "Permission to perform this operation was denied.", privilege);
    second.front.gate = ({ method, on }) => method === "PowerOffVM_Task" && on === cluster.vms[0] && { info };
    const result = await destroy(cluster);
    expect(result).toMatchObject({ code: 3, deleted: [] });
    expect(result.message).toContain("grant the privilege VirtualMachine.Interact.PowerOff");
    expect(deletions()).toEqual([]);
  });

  test("while one is away nothing changes, and the message names it", async () => {
    second.front.close();
    const result = await destroy(cluster, "--timeout", "5s");
    expect(result).toMatchObject({ code: 3, message: expect.stringContaining(second.host) });
    expect(writes(first)).toEqual([]);
  });

  test("a deadline that passes while one is being entered leaves no session in the other", async () => {
    second.front.gate = () => "drop";
    expect(await destroy(cluster, "--timeout", "2s")).toMatchObject({ code: 3, deleted: [] });
    expect([...first.front.sessions]).toEqual([]);
  });

  test("if one goes away during the run, the tags stay, and a later run ends it", async () => {
    let away = false;
    second.front.gate = ({ method }) => {
      away ||= method === "CnsDeleteVolume";
      return away && "drop";
    };
    const result = await world.run(["destroy", "cluster", "--dir", cluster.dir, "--timeout", "8s"], { leaves: true });
    expect([result.code, away]).toEqual([3, true]);
    expect((await both()).filter((line) => line.startsWith("tag "))).toHaveLength(2);
    second.front.reset();
    expectEnd(await destroy(cluster), 0);
    expect(await both()).toEqual([]);
  });

  test("a vCenter with nothing of the cluster hides nothing in the other, whose keys it also uses", async () => {
    expectEnd(await destroy({ dir: first.metadata(ID, first.entry) }), 0);
    await first.cluster("beta-b4c5d");
    await world.settle(first);
    expectEnd(await destroy(cluster), 0);
    expect(await both()).toEqual([]);
  });

  test("either can be denied", async () => {
    expectEnd(await destroy(cluster, "--deny-account", second.host), 5);
    expect([...writes(first), ...writes(second)]).toEqual([]);
  });
});
