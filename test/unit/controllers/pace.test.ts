import { expect, test } from "@jest/globals";
import { deletedSoFar } from "../../../src/controllers/deprovision/findings.js";
import { Capacity, Pace } from "../../../src/controllers/deprovision/pace.js";
import { StatusWriter } from "../../../src/controllers/deprovision/status.js";
import { VirtualClock } from "../engine/clock.js";

const { signal } = new AbortController();

function setUp(concurrency) {
  const clock = new VirtualClock();
  const capacity = new Capacity(concurrency, clock);
  async function begin(patient = false, namespace = "tenant", isLast = false) {
    const pace = new Pace(capacity, namespace, () => isLast);
    await pace.begin(patient, signal);
    return pace;
  }
  return { clock, capacity, begin, pass: (ms) => clock.drive(clock.wait(ms)) };
}

test("a turn lasts while the attempt changes something, and half a minute at most", async () => {
  const { capacity, begin, pass } = setUp(1);
  const pace = await begin();
  await pass(10_000);
  pace.see({ type: "discovered" });
  for (const result of ["ok", "ok", "inUse"]) {
    await pass(900);
    expect(capacity.turns.active).toBe(1);
    pace.see({ type: "call", write: true, result });
  }
  await pass(200);
  expect(capacity.turns.active).toBe(0);
  await pace.lookAgain();
  await pass(29_000);
  expect(capacity.turns.active).toBe(1);
  await pass(1000);
  expect([capacity.turns.active, capacity.underWay]).toEqual([0, 1]);
});

test("an attempt that is getting on goes before a new request, and that before a retry", async () => {
  const { begin, pass, clock } = setUp(1);
  const old = await begin();
  await pass(30_000);
  old.see({ type: "deleted" });
  const holder = await begin();
  const order = [];
  const all = [begin(true), begin(), old.lookAgain()].map((turn, index) => turn.then(() => order.push(index)));
  await pass(1);
  holder.end();
  await clock.drive(Promise.all(all));
  expect(order).toEqual([2, 1, 0]);
});

/** Attempts that have made their first discovery, and wait. */
async function waiting({ begin, pass }, count, ...args) {
  const paces = [];
  for (let i = 0; i < count; i++) {
    paces.push(await begin(false, ...args));
    paces[i].see({ type: "discovered" });
    await pass(1000);
  }
  return paces;
}

test("one namespace cannot fill the room, and its stuck attempts alone make way for its next", async () => {
  const world = setUp(20);
  const { capacity, begin, pass } = world;
  const [stuck, busy, other] = await waiting(world, 79, "a");
  const [orphan] = await waiting(world, 1, "a", true);
  await pass(300_000);
  busy.see({ type: "call", write: true, result: "ok" });
  expect(stuck.crowdedOut).toBe(false);
  const next = begin(false, "a");
  for (let i = 0; i < 30; i++) (await begin(false, "b")).end();
  const [stranger] = await waiting(world, 1, "b");
  await pass(300_000);
  busy.see({ type: "deleted" });
  expect([capacity.underWay, capacity.queued]).toEqual([81, 1]);
  expect([stuck, busy, orphan, stranger].map((pace) => pace.crowdedOut)).toEqual([true, false, false, false]);
  stuck.end();
  await next;
  expect([other.crowdedOut, capacity.underWay]).toEqual([false, 81]);
});

test("in a full room, a stuck attempt makes way for a namespace that has no more than its own", async () => {
  const world = setUp(1);
  const [[many], [few]] = [await waiting(world, 39, "a"), await waiting(world, 10, "b")];
  const discovering = await world.begin(false, "a");
  await world.pass(300_001);
  void world.begin(false, "a");
  expect([many, few, discovering].map((pace) => pace.crowdedOut)).toEqual([true, false, false]);
  void world.begin(false, "c");
  expect([few.crowdedOut, world.capacity.underWay]).toEqual([true, 50]);
});

test("what is missing since the last attempt counts as deleted, unless it is only kept or out of sight", () => {
  const planned = { progress: { total: 10, deleted: 0, remaining: 10 } };
  const begun = { ...planned, startedAt: "2026-01-05T09:30:00Z" };
  const unchecked = [{ kind: "ec2:volume" }];
  expect(deletedSoFar(begun, {}, 6)).toBe(4);
  expect(deletedSoFar({ progress: { total: 10, deleted: 1, remaining: 9 } }, {}, 6)).toBe(4);
  expect(deletedSoFar(planned, {}, 6)).toBe(0);
  expect(deletedSoFar(begun, {}, 12)).toBe(0);
  expect(deletedSoFar(begun, { kept: [{ count: 3 }] }, 6)).toBe(1);
  expect(deletedSoFar(begun, { unchecked }, 6)).toBe(0);
  expect(deletedSoFar({ ...begun, unchecked }, { unchecked }, 6)).toBe(4);
});

test.each([
  ["(req-0b1f3c52-6d0e-4a55-9d2b-1c3e5f7a9b0d)", "(req-77aa3c52-6d0e-4a55-9d2b-1c3e5f7a9b0d)", true],
  ["Request ID: 4442587FB7D0A2F9", "Request ID: 0A49CE4060975EAC", true],
  ["expired at 2026-01-05T09:30:00Z", "expired at 2026-01-05T09:35:12Z", true],
  ["connect ECONNREFUSED 192.0.2.1:443", "connect ECONNREFUSED 192.0.2.2:443", true],
  ["connect ECONNREFUSED 192.0.2.1:443", "connect ETIMEDOUT 192.0.2.1:443", false],
  ["port 0b1f3c52-6d0e-4a55-9d2b-1c3e5f7a9b0d", "port 77aa3c52-6d0e-4a55-9d2b-1c3e5f7a9b0d", false],
  ["Expected 1234", "Expected 5678", false],
])("after a failure with %s, one with %s is a repeat: %s", async (first, second, repeat) => {
  const saved = [];
  const request = { object: { metadata: { generation: 1 } }, spec: {}, status: {}, save: (one) => saved.push(one) };
  const writer = new StatusWriter(request, signal);
  for (const message of [first, second]) {
    writer.end({ outcome: "Incomplete", message, unchecked: [{ kind: "port", reason: message }] });
    await writer.save();
  }
  expect(saved.map(({ unchecked }) => unchecked[0].reason)).toEqual(repeat ? [first] : [first, second]);
});
