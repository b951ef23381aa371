/** The six promises, on seeded random clouds with faults. SEED and RUNS search further. */
import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { Cloud, KINDS } from "./cloud.js";
import { fateOf, worlds } from "./worlds.js";

const settings = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 100) };
const kills = fc.array(fc.integer({ min: 1, max: 4 }), { maxLength: 5 });
const unlistable = fc.subarray(Object.keys(KINDS), { maxLength: 2 });
const ids = (entries) => entries.map((entry) => entry.id);

function holds(name, arbitraries, check) {
  const property = fc.asyncProperty(fc.record(arbitraries), ({ world: { things, weather, options }, ...rest }) =>
    check({ things, options, cloud: new Cloud(things, weather), fate: fateOf(things, options), ...rest }),
  );
  test(name, () => fc.assert(property, settings));
}

/** Runs that are killed, and then one that is not. Returns all their reports. */
async function killAndFinish(cloud, options, killPoints) {
  const reports = [];
  for (const killAfter of killPoints) reports.push(await cloud.destroy({ ...options, killAfter }));
  if (killPoints.length > 0) await cloud.pass(30_000);
  return [...reports, await cloud.destroy(options)];
}

describe("1. nothing foreign is touched", () => {
  holds(
    "no write names a resource without evidence, and no cascade takes one",
    { world: worlds({ denials: true, rings: true }), kills, unlistable },
    async ({ things, cloud, options, fate, kills, unlistable }) => {
      cloud.unlistable = new Set(unlistable);
      const reports = await killAndFinish(cloud, options, kills);
      await cloud.pass(1e6);
      const foreign = ids(things).filter((id) => !fate.ours.has(id));
      expect(cloud.writes.flatMap((call) => call.ids).filter((id) => foreign.includes(id))).toEqual([]);
      expect(cloud.left).toEqual(expect.arrayContaining(foreign));
      expect(reports.flatMap((report) => report.deleted).filter((entry) => !entry.evidence)).toEqual([]);
    },
  );

  const cascades = {
    kind: fc.constantFrom("disk", "disk", "machine"),
    owner: fc.constantFrom("us", "us", "none", "other", "contested"),
    uses: fc.constant([]),
    takes: fc.array(fc.nat(99), { minLength: 1, maxLength: 2 }),
  };
  holds(
    "a cascade takes nothing that is foreign, kept or claimed by another cluster",
    { world: worlds({ bias: cascades, maxLength: 5 }), kills },
    async ({ cloud, options, fate, kills }) => {
      await killAndFinish(cloud, options, kills);
      await cloud.pass(1e6);
      expect(cloud.left).toEqual(expect.arrayContaining([...fate.stays]));
    },
  );

  holds("a dry run writes nothing, and plans what a real run deletes", { world: worlds() }, async (world) => {
    const { cloud, options, fate } = world;
    const { planned, unchecked } = await cloud.destroy({ ...options, dryRun: true });
    const listed = planned.filter(({ id, kind }) => kind !== "tag" && !id.includes("+"));
    expect(cloud.writes).toEqual([]);
    fc.pre(unchecked.length === 0); // bad luck may use up a listing's attempts
    expect(ids(listed).sort()).toEqual(fate.goes.filter((id) => !id.startsWith("tag")).sort());
  });
});

describe("2. a foreign user is a blocker, not a casualty", () => {
  holds(
    "whatever a survivor uses, needs or is made of survives",
    { world: worlds({ denials: true, rings: true }), kills, unlistable },
    async ({ cloud, options, fate, kills, unlistable }) => {
      cloud.unlistable = new Set(unlistable);
      await killAndFinish(cloud, options, kills);
      await cloud.pass(1e6);
      expect([...fate.stays].filter((id) => !cloud.left.includes(id))).toEqual([]);
    },
  );

  holds("the rest goes, though some deletions are denied", { world: worlds({ denials: true }) }, async (world) => {
    await world.cloud.destroy(world.options);
    expect(world.fate.goes.filter((id) => world.cloud.left.includes(id))).toEqual([]);
  });

  holds("the report names a true blocker of all that is blocked", { world: worlds() }, async (world) => {
    const { cloud, options, fate } = world;
    const { outcome, remaining } = await cloud.destroy(options);
    expect(outcome === "Incomplete").toBe(fate.stuck.length > 0);
    for (const thing of fate.stuck) {
      const { blockedBy } = remaining.find(({ id }) => id === thing.id);
      if (!thing.protected) expect(blockedBy).not.toEqual([]);
      expect(ids(blockedBy).filter((id) => id !== "prod-2" && !fate.stays.has(id))).toEqual([]);
    }
  });
});

describe("3. done means verified", () => {
  holds(
    "after a success nothing is left but what is kept, whatever the machines made as they died",
    { world: worlds({ denials: true, rings: true }), kills },
    async ({ cloud, options, fate, kills }) => {
      for (const killAfter of [...kills, undefined]) {
        const { outcome } = await cloud.destroy({ ...options, killAfter });
        if (outcome !== "Completed" && outcome !== "NothingFound") continue;
        expect(cloud.left.filter((id) => (fate.ours.has(id) || id.includes("+")) && !fate.kept.has(id))).toEqual([]);
      }
    },
  );

  const slowMachines = {
    kind: fc.constant("machine"),
    slowMs: fc.constant(20_000),
    creates: fc.constant([{ atMs: 19_000, kind: "disk" }]),
  };
  holds(
    "a run that begins just as the last machine has ended still waits for what that made",
    { world: worlds({ bias: slowMachines, maxLength: 2 }), pauseMs: fc.integer({ min: 19_000, max: 25_000 }) },
    async ({ cloud, options, fate, pauseMs }) => {
      await cloud.destroy({ ...options, killAfter: 1 });
      await cloud.pass(pauseMs);
      await cloud.destroy(options);
      if (fate.stuck.length === 0) expect(cloud.left.filter((id) => id.includes("+"))).toEqual([]);
    },
  );

  holds(
    "a listing that fails at any time is reported, and is no success",
    { world: worlds(), kind: fc.constantFrom(...Object.keys(KINDS)), from: fc.integer({ min: 1, max: 3 }) },
    async ({ cloud, options, kind, from }) => {
      const onEvent = ({ type, round }) => type === "discovering" && round === from && cloud.unlistable.add(kind);
      const { outcome, unchecked } = await cloud.destroy({ ...options, onEvent });
      fc.pre(cloud.unlistable.size > 0);
      expect(outcome).toBe("Incomplete");
      expect(unchecked).toContainEqual({ kind, reason: `grant ${kind}:List` });
    },
  );
});

describe("4. any run can be killed and run again", () => {
  holds("killed runs and a last one do all that one run does", { world: worlds(), kills }, async (world) => {
    const { cloud, options, fate, kills } = world;
    const { outcome } = (await killAndFinish(cloud, options, kills)).at(-1);
    expect(fate.goes.filter((id) => cloud.left.includes(id))).toEqual([]);
    expect(outcome).toMatch(fate.stuck.length > 0 ? /Incomplete/ : /Completed|NothingFound/);
  });

  holds(
    "what is used goes after its users, and evidence after everything",
    { world: worlds({ denials: true }), kills },
    async ({ cloud, options, fate, kills }) => {
      const tooEarly = [];
      const isRest = ({ id, kind }) => kind !== "tag" && (fate.ours.has(id) || id.includes("+")) && !fate.kept.has(id);
      cloud.onDelete = (thing) => {
        const first = thing.kind === "tag" ? cloud.alive.filter(isRest) : cloud.usersOf(thing);
        if (first.length > 0) tooEarly.push(`${thing.id} before ${ids(first).join()}`);
      };
      await killAndFinish(cloud, options, kills);
      expect(tooEarly).toEqual([]);
    },
  );
});

describe("5. creators stop first", () => {
  holds(
    "until every machine that can be seen is told to stop, only what uses a machine goes",
    { world: worlds({ denials: true }), kills },
    async ({ things, cloud, options, fate, kills }) => {
      const early = new Set(ids(things.filter((thing) => thing.kind === "machine")));
      for (const id of early) for (const user of cloud.usersOf({ id })) early.add(user.id);
      const isCreator = ({ id, kind, deleting }) =>
        kind === "machine" &&
        !deleting &&
        (id.includes("+") ? cloud.lagMs === 0 : fate.ours.has(id) && !fate.kept.has(id));
      const tooEarly = [];
      cloud.onDelete = ({ id, kind }) => {
        const creators = cloud.alive.filter(isCreator);
        if (kind !== "machine" && !early.has(id) && creators.length > 0)
          tooEarly.push(`${id} before ${creators[0].id}`);
      };
      await killAndFinish(cloud, options, kills);
      expect(tooEarly).toEqual([]);
    },
  );

  holds("a machine that is protected or blocked holds back everything", { world: worlds() }, async (world) => {
    fc.pre(world.fate.creatorLives);
    await world.cloud.destroy(world.options);
    expect(world.cloud.writes).toEqual([]);
  });
});

describe("an approval binds", () => {
  const newcomers = fc.array(
    fc.record({
      kind: fc.constantFrom("disk", "disk", "net", "record"),
      boot: fc.boolean(),
      atMs: fc.constantFrom(0, 100, 1000, 30_000),
    }),
    { maxLength: 3 },
  );
  const arbitraries = { world: worlds({ denials: true }), kills, newcomers, exact: fc.boolean(), untag: fc.boolean() };
  const listedIn = ({ planned, remaining }) => ids([...planned, ...remaining]);

  /** Changes the cloud behind the reviewer's back, and watches what is deleted. */
  function drift({ cloud, newcomers, untag }) {
    for (const [index, { kind, boot, atMs }] of newcomers.entries()) {
      const add = () => cloud.add({ id: `new-${index}`, kind, boot: boot && kind === "disk" });
      if (atMs === 0) add();
      else cloud.clock.after(atMs, add);
    }
    if (untag) for (const thing of cloud.alive) thing.keep = false;
  }

  function expectBound({ cloud, exact }, plan) {
    const gone = [...cloud.things.values()].filter(({ goneAt, deleting }) => goneAt !== undefined || deleting);
    const unlisted = gone.filter(({ id }) => !listedIn(plan).includes(id));
    expect(ids(unlisted.filter(({ kind, boot }) => exact || (kind === "disk" && !boot)))).toEqual([]);
    expect(ids(gone).filter((id) => ids(plan.kept).includes(id))).toEqual([]);
  }

  holds(
    "a saved plan, however often it is run, loses no data that it lacks and nothing that it kept",
    arbitraries,
    async (world) => {
      const { cloud, options, kills, exact } = world;
      const plan = await cloud.destroy({ ...options, dryRun: true });
      drift(world);
      for (const killAfter of [...kills, undefined]) {
        const writes = cloud.writes.length;
        const { outcome } = await cloud.destroy({ ...options, exact, killAfter, approved: () => plan });
        if (outcome === "Refused") expect(cloud.writes).toHaveLength(writes);
        await cloud.pass(1000);
      }
      await cloud.pass(1e6);
      expectBound(world, plan);
    },
  );

  holds(
    "so does an answer, however long it took",
    { ...arbitraries, ms: fc.constantFrom(0, 500, 60_000) },
    async (world) => {
      const { cloud, options, exact, ms } = world;
      let plan;
      const approve = async (shown) => {
        plan = shown;
        drift(world);
        await cloud.clock.wait(ms);
      };
      const { outcome } = await cloud.destroy({ ...options, exact, approve });
      if (outcome === "Refused") expect(cloud.writes).toEqual([]);
      await cloud.pass(1e6);
      expectBound(world, plan);
    },
  );

  holds(
    "it stands in the way of nothing else",
    { world: worlds({ bias: { creates: fc.constant([]) } }) },
    async ({ cloud, options, fate }) => {
      const plan = await cloud.destroy({ ...options, dryRun: true });
      for (const thing of [
        { id: "lb", kind: "net" },
        { id: "root", kind: "disk", boot: true },
      ])
        cloud.add(thing);
      const { outcome } = await cloud.destroy({ ...options, approved: () => plan });
      expect(outcome).toBe(fate.stuck.length > 0 ? "Incomplete" : "Completed");
      expect(
        [...fate.goes, ...(fate.creatorLives ? [] : ["lb", "root"])].filter((id) => cloud.left.includes(id)),
      ).toEqual([]);
    },
  );

  holds("a plan is no evidence", { world: worlds() }, async ({ things, cloud, options, fate }) => {
    const forged = { planned: things, remaining: [], kept: [] };
    await cloud.destroy({ ...options, approved: () => forged });
    await cloud.pass(1e6);
    expect([...fate.stays].filter((id) => !cloud.left.includes(id))).toEqual([]);
  });
});

describe("the record is whole", () => {
  const journalOf = (sending) => ({ connected() {}, planned() {}, deleted() {}, sending });

  holds(
    "it has each write, with its resources, before the cloud does",
    { world: worlds({ denials: true }), kills },
    async (world) => {
      const { cloud, options, kills } = world;
      const told = [];
      const journal = journalOf(({ action, resources }) => {
        told.push({ action, ids: ids(resources), before: cloud.writes.length });
        return () => {};
      });
      await killAndFinish(cloud, { ...options, journal }, kills);
      expect(told).toEqual(cloud.writes.map(({ action, ids }, before) => ({ action, ids, before })));
    },
  );

  holds(
    "nothing is sent once it cannot be written",
    { world: worlds(), room: fc.nat(4) },
    async ({ cloud, options, room }) => {
      let lines = 0;
      const journal = journalOf(() => {
        if (++lines > room) throw new Error("The disk is full.");
        return () => {};
      });
      const { outcome, message } = await cloud.destroy({ ...options, journal });
      fc.pre(lines > room);
      expect([outcome, cloud.writes.length]).toEqual(["Incomplete", room]);
      expect(message).toContain("The disk is full. Nothing more was deleted.");
    },
  );
});

describe("6. it never hangs", () => {
  holds(
    "it ends by itself long before the deadline, explains all that is left, and then is silent",
    { world: worlds({ denials: true, rings: true }), unlistable },
    async ({ cloud, options, fate, unlistable }) => {
      cloud.unlistable = new Set(unlistable);
      const { outcome, ms, remaining, unchecked } = await cloud.destroy({ ...options, timeoutMs: 1e8 });
      expect(outcome).not.toBe("Error");
      expect(ms).toBeLessThan(5e6);
      const explained = [...fate.kept, ...ids(remaining.filter((entry) => entry.reason))];
      const left = cloud.alive.filter(({ id }) => fate.ours.has(id) && !explained.includes(id));
      if (unchecked.length === 0) expect(ids(left)).toEqual([]);
      const calls = cloud.calls.length;
      await cloud.pass(1e6);
      expect([cloud.calls.length, cloud.clock.pending]).toEqual([calls, 0]);
    },
  );

  holds(
    "it ends at the deadline or the signal, whatever is in flight, and sends nothing more",
    {
      world: worlds({ denials: true }),
      ms: fc.constantFrom(1, 40, 150, 3000, 50_000),
      by: fc.constantFrom("timeout", "signal"),
    },
    async ({ cloud, options, ms, by }) => {
      const stop = new AbortController();
      cloud.clock.after(ms, () => stop.abort());
      const report = await cloud.destroy({
        ...options,
        ...(by === "timeout" ? { timeoutMs: ms } : { signal: stop.signal }),
      });
      expect(report.ms).toBeLessThanOrEqual(ms);
      const calls = cloud.calls.length;
      await cloud.pass(1e6);
      expect([cloud.calls.length, cloud.clock.pending]).toEqual([calls, 0]);
    },
  );
});
