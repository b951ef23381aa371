import { describe, expect, test } from "@jest/globals";
import { CloudError, Failure } from "../../../src/engine/errors.js";
import { Cloud, withKind } from "./cloud.js";

const ids = (entries) => entries.map((entry) => entry.id).sort();
const firstWrite = (cloud, id) => cloud.writes.find((call) => call.ids.includes(id)).at;
const reasonOf = (report, id) => report.remaining.find((entry) => entry.id === id).reason;

const cluster = (more = [], weather = {}) =>
  new Cloud(
    [
      { id: "vpc" },
      { id: "subnet", uses: ["vpc"] },
      { id: "root", kind: "disk" },
      { id: "master", kind: "machine", uses: ["subnet"], takes: ["root"], slowMs: 40_000 },
      { id: "api", kind: "record" },
      { id: "vpc-of-prod-2", owner: "other" },
      ...more,
    ],
    weather,
  );

describe("order and speed", () => {
  test("a cluster goes with no refused call, within a few percent of its slowest deletion", async () => {
    const cloud = cluster();
    const report = await cloud.destroy();
    expect(report).toMatchObject({
      outcome: "Completed",
      message: "5 resources deleted.",
      target: { account: "1234" },
    });
    expect(cloud.left).toEqual(["vpc-of-prod-2"]);
    expect(report.events.filter(({ type, result }) => type === "call" && result !== "ok")).toEqual([]);
    expect(report.ms).toBeLessThan(43_000);
    expect(firstWrite(cloud, "api")).toBeLessThan(1000);
    const progress = report.events.findLast(({ type }) => type === "deleted").progress;
    expect(progress).toEqual({ total: 5, deleted: 5, remaining: 0 });
    expect(await cloud.destroy()).toMatchObject({
      outcome: "NothingFound",
      warnings: [expect.stringContaining("the model cloud")],
    });
  });

  test("what is only needed does not wait for a doomed user", async () => {
    const cloud = new Cloud([{ id: "gateway" }, { id: "slow", kind: "disk", slowMs: 60_000, needs: ["gateway"] }]);
    await cloud.destroy();
    expect(firstWrite(cloud, "gateway")).toBeLessThan(1000);
  });

  test("one poll covers a whole kind", async () => {
    const cloud = new Cloud(Array.from({ length: 60 }, (_, i) => ({ id: `m${i}`, kind: "machine", slowMs: 50_000 })));
    await cloud.destroy();
    expect(cloud.calls.filter(({ action }) => action === "machine:Poll").length).toBeLessThan(40);
  });

  test("a passive resource and a foreign one on its way out are waited for, and sent nothing", async () => {
    const cloud = new Cloud([
      { id: "subnet" },
      { id: "interface", kind: "disk", passive: true, uses: ["subnet"], slowMs: 9000 },
      { id: "balancer", uses: ["interface"] },
      { id: "leaving", kind: "disk", owner: "none", deleting: true, uses: ["subnet"] },
    ]);
    cloud.clock.after(20_000, () => cloud.vanish(cloud.things.get("leaving")));
    const report = await cloud.destroy();
    expect([report.outcome, ids(report.deleted)]).toEqual(["Completed", ["balancer", "interface", "subnet"]]);
    expect(cloud.writes.flatMap((call) => call.ids)).toEqual(["balancer", "subnet"]);
  });
});

describe("trouble", () => {
  test("a use that no listing shows is retried until it ends", async () => {
    const cloud = new Cloud([{ id: "group" }, { id: "slow", kind: "disk", slowMs: 300_000, secretlyUses: ["group"] }]);
    expect((await cloud.destroy()).outcome).toBe("Completed");
    expect(cloud.writes.length).toBeLessThan(60);
  });

  test("one that never ends is given up after minutes, in the cloud's words", async () => {
    const report = await new Cloud([{ id: "group" }, { id: "x", owner: "none", secretlyUses: ["group"] }]).destroy();
    expect([report.outcome, reasonOf(report, "group")]).toEqual(["Incomplete", "group has a dependent"]);
    expect(report.ms).toBeLessThan(180_000);
  });

  test("a ring of users ends the run at once", async () => {
    const cloud = new Cloud([{ id: "a", uses: ["b"] }, { id: "b", uses: ["a"] }, { id: "c" }]);
    const report = await cloud.destroy();
    expect([report.outcome, cloud.left, reasonOf(report, "a")]).toEqual(["Incomplete", ["a", "b"], "waits for b"]);
    expect(report.message).toContain("ring");
    expect(report.ms).toBeLessThan(1000);
  });

  test("a denial in a batch costs only the denied resource and what it uses", async () => {
    const records = ["a", "b", "c"].map((id) => ({ id, kind: "record", uses: ["zone"], denied: id === "b" }));
    const cloud = new Cloud([{ id: "zone" }, ...records]);
    const report = await cloud.destroy();
    expect([cloud.left, reasonOf(report, "b")]).toEqual([["zone", "b"], "grant record:Delete"]);
    expect(reasonOf(report, "zone")).toContain("held by b");
  });

  test("a deletion that never finishes ends at the deadline, with the cloud's status", async () => {
    const report = await new Cloud([{ id: "stuck", kind: "disk", slowMs: Infinity }]).destroy({ timeoutMs: 600_000 });
    expect([report.outcome, report.ms, reasonOf(report, "stuck")]).toEqual(["Incomplete", 600_000, "busy"]);
  });

  test("a deletion that the cloud reports as failed is not waited for", async () => {
    const adapt = withKind("disk", () => ({ poll: async () => [{ id: "stuck", failed: "error_deleting" }] }));
    const report = await new Cloud([{ id: "stuck", kind: "disk", slowMs: Infinity }]).destroy({ adapt });
    expect([report.outcome, reasonOf(report, "stuck")]).toEqual(["Incomplete", "error_deleting"]);
    expect(report.ms).toBeLessThan(5000);
  });

  test("a listing that is still out at the deadline is unchecked", async () => {
    const adapt = withKind("net", () => ({ list: () => new Promise(() => {}) }));
    const report = await cluster().destroy({ adapt, timeoutMs: 9000 });
    expect(report).toMatchObject({ outcome: "Incomplete", unchecked: [{ kind: "net" }] });
  });

  test("credentials that expire end the run, and the report keeps what was done", async () => {
    const adapt = withKind("net", () => ({ remove: () => Promise.reject(new Failure("AuthenticationFailed", "No.")) }));
    const report = await cluster().destroy({ adapt });
    expect([report.outcome, ids(report.deleted)]).toEqual(["AuthenticationFailed", ["api", "master"]]);
  });

  test("a part is still ours when the run has deleted its parent", async () => {
    const cloud = new Cloud([{ id: "image" }, { id: "snapshot", owner: "part", parent: "image", denied: true }]);
    const adapt = withKind("net", ({ list }) => ({
      list: async () => (await list()).filter(({ id }) => id === "image" || !cloud.left.includes("image")),
    }));
    const report = await cloud.destroy({ adapt });
    expect([report.outcome, ids(report.remaining)]).toEqual(["Incomplete", ["snapshot"]]);
  });

  test("a ring of parents proves nothing", async () => {
    const cloud = new Cloud([
      { id: "a", owner: "part", parent: "b" },
      { id: "b", owner: "part", parent: "a" },
    ]);
    expect([(await cloud.destroy()).outcome, cloud.writes]).toEqual(["NothingFound", []]);
  });

  test("a user that no kind lists is foreign, unless this run has deleted it", async () => {
    const claim = (id) =>
      withKind("net", ({ list }) => ({
        list: async () => (await list()).map((one) => ({ ...one, usedBy: [{ kind: "record", id }] })),
      }));
    const things = [
      { id: "zone", staleMs: 3000 },
      { id: "api", kind: "record" },
    ];
    const { remaining } = await new Cloud(things).destroy({ adapt: claim("unknown") });
    expect(remaining).toMatchObject([{ id: "zone", blockedBy: [{ id: "unknown" }] }]);
    expect((await new Cloud(things).destroy({ adapt: claim("api") })).outcome).toBe("Completed");
  });

  test("the lag is waited out even if the machine ended while it could not be listed", async () => {
    const creates = [{ atMs: 900, kind: "record" }];
    const slow = { id: "slow", kind: "disk", deleting: true };
    const cloud = new Cloud([{ id: "m", kind: "machine", slowMs: 1000, creates }, slow], { lagMs: 60_000 });
    cloud.clock.after(3000, () => cloud.vanish(cloud.things.get("slow")));
    const refuse = () => Promise.reject(new CloudError("fatal", "no"));
    let listings = 0;
    const blindMachines = withKind("machine", ({ list }) => ({
      poll: refuse,
      list: async () => (++listings === 3 ? refuse() : (await list()).filter(({ state }) => state !== "gone")),
    }));
    const adapt = (platform) => withKind("disk", () => ({ poll: refuse }))(blindMachines(platform));
    expect([(await cloud.destroy({ adapt })).outcome, cloud.left]).toEqual(["Completed", []]);
  });
});

describe("blockers", () => {
  test("the workload is named rather than its interface, and another cluster by its ID", async () => {
    const report = await cluster([
      { id: "interface", owner: "none", uses: ["subnet"] },
      { id: "jenkins", kind: "machine", owner: "none", uses: ["interface"] },
      { id: "zone", owner: "contested" },
    ]).destroy();
    const blockers = Object.fromEntries(report.remaining.map(({ id, blockedBy }) => [id, ids(blockedBy)]));
    expect(blockers).toEqual({ vpc: ["jenkins"], subnet: ["jenkins"], zone: ["prod-2"] });
    expect(report.message).toMatch(/^3 of 6 resources deleted, 3 left\. .*used by jenkins/);
  });

  test("a protected machine holds everything until the protection is lifted", async () => {
    const cloud = cluster([{ id: "guarded", kind: "machine", protected: true }]);
    expect(reasonOf(await cloud.destroy(), "api")).toContain("--lift-protection");
    expect(cloud.writes).toEqual([]);
    expect((await cloud.destroy({ liftProtection: true })).outcome).toBe("Completed");
  });

  test("a cascade is not set off while what it takes cannot be listed", async () => {
    const cloud = cluster();
    cloud.unlistable.add("disk");
    expect(reasonOf(await cloud.destroy(), "master")).toContain("would take disk along");
    expect(cloud.writes).toEqual([]);
  });

  test("of the unclaimed things that a cascade may take, only a kept one is spared", async () => {
    const cloud = new Cloud([
      { id: "wanted", kind: "disk", owner: "none" },
      { id: "scratch", kind: "disk", owner: "none" },
      { id: "m", kind: "machine", takes: ["wanted", "scratch"], unsure: true },
    ]);
    expect([(await cloud.destroy({ keep: ["wanted"] })).outcome, cloud.left]).toEqual(["Completed", ["wanted"]]);
  });

  test("a cascade spares a survivor two levels down", async () => {
    const cloud = new Cloud([
      { id: "inner", kind: "disk", keep: true },
      { id: "outer", kind: "disk", takes: ["inner"] },
      { id: "m", kind: "machine", takes: ["outer"] },
    ]);
    expect([(await cloud.destroy()).outcome, cloud.left]).toEqual(["Completed", ["inner"]]);
  });
});

describe("options", () => {
  test.each([
    ["subnet", ["subnet", "vpc"]],
    ["disk", ["root"]],
    ["master", ["master", "root", "subnet", "vpc"]],
    ["tag:team", ["data"]],
    ["tag:team=a=b", ["data"]],
    ["tag:team=a", []],
    ["tag:constructor", []],
  ])("--keep %s keeps %j", async (rule, expected) => {
    const cloud = cluster([{ id: "data", tags: { team: "a=b" } }]);
    const report = await cloud.destroy({ keep: [rule] });
    expect([report.outcome, ids(report.kept)]).toEqual(["Completed", expected]);
    expect(ids(cloud.alive)).toEqual([...expected, "vpc-of-prod-2"]);
    expect(report.warnings).toEqual(expected.length > 0 ? [] : [`--keep ${rule} matches nothing.`]);
  });

  test.each([
    ["an unknown ID to keep", { keep: ["subent"] }, "subent"],
    ["an unknown kind to skip", { skipKinds: ["dsik"] }, "dsik"],
    ["another account", { expectAccount: "999" }, "999"],
    ["a plan that is not approved", { approve: async () => "Declined." }, "Declined."],
  ])("%s is refused before any write", async (_, options, cause) => {
    const cloud = cluster();
    const { outcome, message } = await cloud.destroy(options);
    expect([outcome, message, cloud.writes]).toEqual(["Refused", expect.stringContaining(cause), []]);
  });

  test("a plan that waited for its approval is made again", async () => {
    const cloud = cluster([], { lax: true });
    const approve = async () => {
      await cloud.clock.wait(60_000);
      cloud.add({ id: "jenkins", owner: "none", uses: ["subnet"] });
    };
    expect(ids((await cloud.destroy({ approve })).remaining)).toEqual(["subnet", "vpc"]);
  });

  test("what only a write can reveal is deleted too, but neither a dry nor a refused run makes that write", async () => {
    const cloud = new Cloud([]);
    const refreshListings = async () => {
      cloud.add({ id: "hidden" });
      return true;
    };
    const adapt = (platform) => ({ ...platform, refreshListings });
    await cloud.destroy({ adapt, dryRun: true });
    await cloud.destroy({ adapt, approve: async () => "Declined." });
    expect(cloud.left).toEqual([]);
    expect(ids((await cloud.destroy({ adapt })).deleted)).toEqual(["hidden"]);
  });

  test("the approval of an empty plan does not cover what is revealed after it", async () => {
    const cloud = new Cloud([]);
    const adapt = (platform) => ({ ...platform, refreshListings: async () => (cloud.add({ id: "hidden" }), true) });
    const approve = async ({ planned }) => (planned.length > 0 ? "Declined." : undefined);
    expect([(await cloud.destroy({ adapt, approve })).outcome, cloud.left]).toEqual(["Refused", ["hidden"]]);
  });

  test("what a failed listing kept from being revealed is revealed by the next", async () => {
    const cloud = new Cloud([{ id: "api", kind: "record" }]);
    cloud.unlistable.add("net");
    const refreshListings = async () => {
      if (cloud.unlistable.delete("net")) return false;
      cloud.add({ id: "hidden" });
      return true;
    };
    const report = await cloud.destroy({ adapt: (platform) => ({ ...platform, refreshListings }) });
    expect([report.outcome, ids(report.deleted)]).toEqual(["Completed", ["api", "hidden"]]);
  });

  test("a skipped kind is neither listed nor taken along, and is reported", async () => {
    const cloud = cluster();
    cloud.unlistable.add("disk");
    const report = await cloud.destroy({ skipKinds: ["disk"] });
    expect(report).toMatchObject({ outcome: "Completed", unchecked: [{ kind: "disk" }] });
    expect(cloud.left).toEqual(["root", "vpc-of-prod-2"]);
  });

  test("a backup is kept with a warning, unless backups are to go", async () => {
    const cloud = new Cloud([{ id: "snap", kind: "disk", backup: "velero.io/backup" }]);
    expect(await cloud.destroy()).toMatchObject({
      kept: [{ id: "snap" }],
      warnings: [expect.stringContaining("snap")],
    });
    expect(ids((await cloud.destroy({ deleteBackups: true })).deleted)).toEqual(["snap"]);
  });
});
