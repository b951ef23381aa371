/** Faults, wherever vCenter puts them. */
import { expect, test } from "@jest/globals";
import { describeOn } from "../../support/rigs.js";
import { answer, fault } from "../../support/vsphere/front.js";
import { failed, localized, volumeFault } from "../../support/vsphere/refusals.js";
import { expectEnd, ID, kinds, useVCenter } from "./world.js";

describeOn("vsphere", "vCenter's faults", () => {
  const world = useVCenter();
  const { destroy, left } = world;

  test("a fault inside a reply of CNS that has succeeded is a fault", async () => {
    const { vc } = world;
    const cluster = await vc.cluster(ID);
    const [id] = cluster.volumes;
    const info = volumeFault(id, "CnsFault", "The datastore is <full>.");
    vc.front.gate = ({ method, body }) => method === "CnsDeleteVolume" && body.includes(id) && { info };
    const result = await destroy(cluster);
    expect([result.code, kinds(result.remaining)]).toEqual([3, ["storage-policy", "tag", "tag-category", "volume"]]);
    expect(result.remaining[0]).toMatchObject({ id, reason: expect.stringContaining("The datastore is <full>") });
  });

  test("a fault inside a reply of PBM that has succeeded is a fault", async () => {
    const { vc } = world;
    const cluster = await vc.cluster(ID);
    const outcome = `<profileId><uniqueId>${cluster.policy}</uniqueId></profileId>${localized("fault", "PbmFault", "It is the default of a datastore.")}`;
    vc.front.gate = ({ method }) => method === "PbmDelete" && answer(method, `<returnval>${outcome}</returnval>`);
    const result = await destroy(cluster);
    expect([result.code, kinds(result.remaining)]).toEqual([3, ["storage-policy", "tag", "tag-category"]]);
    expect(result.message).toContain("It is the default of a datastore");
  });

  test("a volume of which CNS says NotFound, but which it still lists, has not gone", async () => {
    const { vc } = world;
    const cluster = await vc.cluster(ID);
    const [id] = cluster.volumes;
    const info = volumeFault(id, "NotFound", "The object or item referred to could not be found.");
    vc.front.gate = ({ method, body }) => method === "CnsDeleteVolume" && body.includes(id) && { info };
    const result = await destroy(cluster, "--timeout", "6s");
    expectEnd(result, 3);
    expect(result.deleted.map((entry) => entry.id)).not.toContain(id);
    expect(await left()).toContainEqual(expect.stringMatching(/^tag /));
  });

  test.each(["TaskInProgress", "HostNotConnected", "InvalidState"])("%s passes", async (type) => {
    const { vc } = world;
    const cluster = await vc.cluster(ID);
    const seen = new Set();
    vc.front.gate = ({ method }) =>
      method.endsWith("_Task") && !seen.has(method) && seen.add(method) && { info: failed(type, "Later.") };
    expectEnd(await destroy(cluster), 0);
    expect([seen.size, await left()]).toEqual([4, []]);
  });

  test.each([
    ["CnsQueryVolume", fault("NoPermission", "Denied.", "<privilegeId>Cns.Searchable</privilegeId>"), "volume"],
    ["CnsQueryVolume", { status: 404, body: "<html>Not Found</html>" }, "volume"],
    ["CnsQueryVolume", answer("CnsQueryVolume", "<returnval></returnval>"), "volume"],
    ["PbmQueryProfile", "page", "storage-policy"],
    ["GET /tagging/category", { status: 404, body: "" }, "vm"],
    ["GET /tagging/category", { status: 200, body: "{}" }, "vm"],
    ["GET /tagging/tag", { status: 404, body: "" }, "vm"],
    ["POST /tagging/tag-association?~action=list-attached-objects-on-tags", "page", "vm"],
    ["ContinueRetrievePropertiesEx", "page", "vm"],
  ])("a failure of %s is no empty listing (%#)", async (failing, reply, kind) => {
    const { vc } = world;
    const cluster = await vc.cluster(ID);
    vc.front.gate = ({ method }) => method === failing && reply;
    const result = await destroy(cluster, "--timeout", "15s");
    expectEnd(result, 3);
    expect(kinds(result.unchecked)).toContain(kind);
    expect(await left()).toContainEqual(expect.stringMatching(/^tag /));
    expect((await left()).filter((line) => line.startsWith("file "))).toHaveLength(kind === "storage-policy" ? 0 : 2);
  });

  test("a reply that is lost after its task began costs nothing", async () => {
    const { vc } = world;
    const cluster = await vc.cluster(ID);
    const seen = new Set();
    vc.front.seconds = { PowerOffVM_Task: 0.5, Destroy_Task: 0.5, CnsDeleteVolume: 0.5 };
    vc.front.gate = ({ method, write }) => write && !seen.has(method) && seen.add(method) && "lose";
    expectEnd(await destroy(cluster), 0);
    expect([seen.size, await left()]).toEqual([8, []]);
  });

  test("every page of volumes is read, and filtered here", async () => {
    const { vc } = world;
    for (let n = 0; n < 9; n++) await vc.volume(`${ID}2`);
    await world.settle();
    const cluster = await vc.cluster(ID);
    for (let n = 0; n < 9; n++) await vc.volume(ID);
    vc.front.page = 2;
    expectEnd(await destroy(cluster), 0);
    expect(await left()).toEqual([]);
  });
});
