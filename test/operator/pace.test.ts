import { expect, test } from "@jest/globals";
import { deletedSoFar } from "../../src/controllers/deprovision/findings.js";
import { Capacity, Pace } from "../../src/controllers/deprovision/pace.js";
import { StatusWriter } from "../../src/controllers/deprovision/status.js";
import { VirtualClock } from "../engine/clock.js";

const { signal } = new AbortController();

function setUp(concurrency) {
  const clock = new VirtualClock();
  const capacity = new Capacity(concurrency, clock);
  async function begin(patient = false) {
    const pace = new Pace(capacity, "tenant");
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

test("with 200 attempts under way, one that has long deleted nothing makes room for the next", async () => {
  const { capacity, begin, pass } = setUp(20);
  const paces = [];
  for (let i = 0; i < 200; i++) {
    paces.push(await begin());
    paces[i].see({ type: "discovered" });
    if (i % 20 === 19) await pass(1000);
  }
  await pass(300_000);
  paces[1].see({ type: "deleted" });
  expect(paces[0].crowdedOut).toBe(false);
  const next = begin();
  expect([paces[0].crowdedOut, paces[1].crowdedOut, capacity.queued]).toEqual([true, false, 1]);
  paces[0].end();
  await next;
  expect([paces[2].crowdedOut, capacity.underWay]).toEqual([false, 200]);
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
