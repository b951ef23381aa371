/** The cases of approval, locks and checks whose exact outcome matters. promises.test.ts has the general rule. */
import { describe, expect, test } from "@jest/globals";
import { Retention } from "../../../src/engine/retain.js";
import { Cloud, withKind } from "./cloud.js";

const ids = (entries) => entries.map(({ id }) => id);
const CLUSTER = [
  { id: "vpc" },
  { id: "root", kind: "disk", boot: true },
  { id: "pv", kind: "disk" },
  { id: "vm", kind: "machine", uses: ["vpc", "pv"], takes: ["root"], slowMs: 5000 },
];
const PROTECT = { "teardown.dev/protect": "true" };

async function planned(things = CLUSTER, options = {}) {
  const cloud = new Cloud(things);
  const plan = await cloud.destroy({ ...options, dryRun: true });
  return { cloud, plan, apply: (more = {}) => cloud.destroy({ ...options, approved: () => plan, ...more }) };
}

function expectRefused(cloud, report, text) {
  expect(report).toMatchObject({ outcome: "Refused", message: expect.stringContaining(text) });
  expect(cloud.writes).toEqual([]);
}

describe("an approval", () => {
  test("is refused, with the difference, if data appears while the question is open", async () => {
    const cloud = new Cloud(CLUSTER);
    const approve = async () => {
      cloud.add({ id: "orders", kind: "disk" });
      await cloud.clock.wait(30_000);
    };
    const report = await cloud.destroy({ approve });
    expectRefused(cloud, report, "1 resource with data that the approved plan does not cover: disk orders.");
    expect(ids(report.unapproved)).toEqual(["orders"]);
  });

  test("leaves data that appears after the first write, and all else goes", async () => {
    const { cloud, apply } = await planned();
    cloud.onDelete = ({ id }) => id === "vm" && cloud.add({ id: "orders", kind: "disk" });
    const { outcome, remaining } = await apply();
    expect([outcome, cloud.left]).toEqual(["Incomplete", ["orders"]]);
    expect(remaining).toMatchObject([{ id: "orders", reason: expect.stringContaining("holds data and is not in") }]);
  });

  test("takes later data out of the cascade of a later machine", async () => {
    const { cloud, apply } = await planned();
    cloud.onDelete = ({ id }) => {
      if (id !== "vm") return;
      for (const disk of [{ id: "root2", boot: true }, { id: "orders" }]) cloud.add({ ...disk, kind: "disk" });
      cloud.add({ id: "vm2", kind: "machine", takes: ["root2", "orders"] });
    };
    expect([(await apply()).outcome, cloud.left]).toEqual(["Incomplete", ["orders"]]);
  });

  test("covers a replaced machine, also once its boot disk no longer looks like one", async () => {
    const { cloud, apply } = await planned();
    cloud.add({ id: "root2", kind: "disk", boot: true });
    cloud.add({ id: "vm2", kind: "machine", uses: ["root2"] });
    // A new machine ends the round before any disk has gone.
    cloud.onDelete = ({ id }) => {
      if (id === "vm2") cloud.add({ id: "vm3", kind: "machine" });
      cloud.things.get("root2").boot = false;
    };
    expect([(await apply()).outcome, cloud.left]).toEqual(["Completed", []]);
  });

  test("that is exact covers no new kind at all", async () => {
    const { cloud, apply } = await planned();
    cloud.add({ id: "api", kind: "record" });
    expectRefused(cloud, await apply({ exact: true }), "1 resource that the approved plan does not cover: record api.");
  });

  test("keeps what it kept, and what that uses, when the tag has gone", async () => {
    const { cloud, apply } = await planned([
      { id: "vpc" },
      { id: "pv", kind: "disk", keep: true, uses: ["vpc"] },
      { id: "lb" },
    ]);
    cloud.things.get("pv").keep = false;
    const { outcome, kept } = await apply();
    expect([outcome, cloud.left]).toEqual(["Completed", ["vpc", "pv"]]);
    expect(kept).toContainEqual(expect.objectContaining({ id: "pv", reason: "the approved plan keeps it" }));
  });

  test("is refused if what it kept would now go by itself with its parent", async () => {
    const { cloud, apply } = await planned([{ id: "secret", keep: true }, { id: "cluster" }]);
    Object.assign(cloud.things.get("secret"), { keep: false, passive: true });
    cloud.things.get("cluster").needs = ["secret"];
    expectRefused(cloud, await apply(), "net secret");
  });

  test("covers what was blocked, once that is free", async () => {
    const { cloud, plan, apply } = await planned([
      { id: "pv", kind: "disk" },
      { id: "theirs", owner: "none", uses: ["pv"] },
    ]);
    expect(ids(plan.remaining)).toEqual(["pv"]);
    cloud.vanish(cloud.things.get("theirs"));
    expect([(await apply()).outcome, cloud.left]).toEqual(["Completed", []]);
  });

  test("counts a kind that names no category as data", async () => {
    const { cloud, apply } = await planned();
    cloud.add({ id: "queue" });
    expectRefused(cloud, await apply({ adapt: withKind("net", () => ({ category: undefined })) }), "net queue");
  });

  test("is sought again for data that only refreshed listings show", async () => {
    const cloud = new Cloud(CLUSTER);
    const refreshListings = async () => (cloud.add({ id: "hidden", kind: "disk" }), true);
    const asked = [];
    const approve = async (plan) => (asked.push(ids(plan.planned).includes("hidden")) > 1 ? "No." : undefined);
    const report = await cloud.destroy({ approve, adapt: (platform) => ({ ...platform, refreshListings }) });
    expect(asked).toEqual([false, true]);
    expectRefused(cloud, report, "No.");
  });

  test.each([
    [false, "Completed", []],
    [true, "Incomplete", ["orders"]],
  ])("that nobody gave binds only with exact (%s)", async (exact, outcome, left) => {
    const cloud = new Cloud(CLUSTER);
    cloud.onDelete = ({ id }) => id === "vm" && cloud.add({ id: "orders", kind: "disk" });
    expect([(await cloud.destroy({ exact })).outcome, cloud.left]).toEqual([outcome, left]);
  });
});

describe("the lock", () => {
  test.each([PROTECT, { "Teardown.dev/Protect": "false" }])("%j refuses, even on what is kept", async (tags) => {
    const cloud = new Cloud([...CLUSTER, { id: "zone", kind: "record", keep: true, tags }]);
    for (const dryRun of [true, false])
      expectRefused(cloud, await cloud.destroy({ locks: true, liftProtection: true, dryRun }), "on record zone");
  });

  test("on an unmarked part that would go along refuses", async () => {
    const cloud = new Cloud([
      { id: "listener", owner: "none", tags: PROTECT },
      { id: "lb", unsure: true, takes: ["listener"] },
    ]);
    expectRefused(cloud, await cloud.destroy({ locks: true }), "on net listener");
  });

  test("on a neighbour's resource locks nothing", async () => {
    const cloud = new Cloud([...CLUSTER, { id: "theirs", owner: "other", tags: PROTECT }]);
    expect((await cloud.destroy({ locks: true })).outcome).toBe("Completed");
  });

  test("that is set while the question is open refuses", async () => {
    const cloud = new Cloud(CLUSTER);
    const approve = async () => {
      cloud.things.get("vpc").tags = PROTECT;
      await cloud.clock.wait(30_000);
    };
    expectRefused(cloud, await cloud.destroy({ locks: true, approve }), "locked");
  });

  test("that shows only later stops the run there", async () => {
    const cloud = new Cloud(CLUSTER);
    cloud.onDelete = ({ id }) => id === "vm" && cloud.add({ id: "late", tags: PROTECT });
    const { outcome, message } = await cloud.destroy({ locks: true });
    expect([outcome, cloud.left]).toEqual(["Incomplete", ["late"]]);
    expect(message).toContain("locked by teardown.dev/protect on net late");
  });

  test("is said to be unseen on a kind that is skipped or not listed", async () => {
    const cloud = new Cloud(CLUSTER);
    cloud.unlistable.add("tag");
    const { warnings } = await cloud.destroy({ locks: true, dryRun: true, skipKinds: ["record"] });
    expect(warnings).toEqual([expect.stringContaining("lock on tag, record would go unseen")]);
  });
});

test.each(["1234", "12-34", "001234"])("the denied account %s refuses before any listing", async (denied) => {
  const cloud = new Cloud(CLUSTER);
  expectRefused(cloud, await cloud.destroy({ denyAccounts: ["9", denied] }), "Account 1234 is on the list");
  expect(cloud.calls).toEqual([]);
  expect((await cloud.destroy({ denyAccounts: ["12345"] })).outcome).toBe("Completed");
});

test.each([
  ["blocked", [{ id: "theirs", owner: "none", uses: ["vpc"] }], {}],
  ["unchecked", [], { skipKinds: ["record"] }],
])("requireClean refuses what would be %s, and a dry run is then incomplete", async (flaw, more, options) => {
  const cloud = new Cloud([...CLUSTER, ...more]);
  const plan = await cloud.destroy({ ...options, requireClean: true, dryRun: true });
  expect(plan).toMatchObject({ outcome: "Incomplete", message: expect.stringContaining(flaw) });
  expect(ids(plan.planned)).toContain("vm");
  expectRefused(cloud, await cloud.destroy({ ...options, requireClean: true }), "--require-clean");
  expect((await new Cloud(CLUSTER).destroy({ requireClean: true })).outcome).toBe("Completed");
});

test("where permissions cannot be checked they are unknown, and the run goes on", async () => {
  const { outcome, permissions } = await new Cloud(CLUSTER).destroy({ checkPermissions: true });
  expect([outcome, permissions.lacking]).toEqual(["Completed", []]);
  expect(permissions.unknown.flatMap(({ kinds }) => kinds)).toEqual(["disk", "machine", "net"]);
});

describe("a tag rule to keep", () => {
  const disk = (id, tags, owner = "us") => ({ id, kind: "disk", tags, owner });

  test.each(["tag:backup=True", "tag:Backup=true", "tag:BACKUP"])("%s, which misses by case, refuses", async (rule) => {
    const cloud = new Cloud([
      disk("pv", { backup: "true" }),
      disk("theirs", { backup: "True", Backup: "true" }, "none"),
    ]);
    expectRefused(cloud, await cloud.destroy({ keep: [rule] }), "pv has backup");
  });

  test("that keeps some and misses others by case warns", async () => {
    const cloud = new Cloud([disk("a", { backup: "true" }), disk("b", { backup: "True" })]);
    const { warnings } = await cloud.destroy({ keep: ["tag:backup=True"], dryRun: true });
    expect(warnings).toEqual([expect.stringContaining("a has backup=true")]);
  });
});

describe("what the cluster retains", () => {
  const retain = (id = "pv") =>
    new Retention(
      async () =>
        ({ resource }) =>
          resource.id === id ? "it is retained" : undefined,
    );

  test("is tagged before any machine stops, and so outlives a run that knows nothing of it", async () => {
    const cloud = new Cloud(CLUSTER);
    await cloud.destroy({ retention: retain(), killAfter: 2 });
    expect(cloud.writes.map(({ action }) => action)).toEqual(["disk:Tag", "machine:Delete"]);
    expect([(await cloud.destroy()).outcome, cloud.left]).toEqual(["Completed", ["pv"]]);
  });

  test("is kept and tagged also if the cloud lists it late", async () => {
    const cloud = new Cloud([...CLUSTER, { id: "fresh", kind: "disk", visibleAt: 3000 }]);
    await cloud.destroy({ retention: retain("fresh") });
    expect([(await cloud.destroy()).outcome, cloud.left]).toEqual(["Completed", ["fresh"]]);
  });

  test("refuses the run if it cannot be tagged", async () => {
    const cloud = new Cloud(CLUSTER);
    const adapt = withKind("disk", () => ({ addTag: undefined }));
    expectRefused(cloud, await cloud.destroy({ retention: retain(), adapt }), "disk pv is retained");
  });
});
