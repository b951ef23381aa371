import { afterEach, beforeEach, expect, jest, test } from "@jest/globals";
import { setConditions } from "../../../src/kube/conditions.js";
import { WorkQueue } from "../../../src/kube/queue.js";

beforeEach(() => void jest.useFakeTimers({ now: 0, doNotFake: ["queueMicrotask"] }));
afterEach(() => void jest.useRealTimers());

function queueOf(work, options = {}) {
  const starts = [];
  const stop = new AbortController();
  const clock = {
    now: () => Date.now(),
    random: () => 0,
    after(ms, callback) {
      const timer = setTimeout(() => callback(), ms);
      return () => clearTimeout(timer);
    },
  };
  const record = (key) => work(starts.push(`${key}@${Date.now()}`));
  return { starts, stop, queue: new WorkQueue({ work: record, onError() {}, signal: stop.signal, clock, ...options }) };
}

const tenMs = () => new Promise((resolve) => setTimeout(resolve, 10));

test("a key added many times during its work runs once more, afterwards", async () => {
  const { queue, starts } = queueOf(tenMs, { concurrency: 2 });
  for (const key of "aabc") queue.add(key);
  await jest.advanceTimersByTimeAsync(1);
  for (const key of "aaa") queue.add(key);
  expect(starts).toEqual(["a@0", "b@0"]);
  await jest.advanceTimersByTimeAsync(100);
  expect(starts).toEqual(["a@0", "b@0", "c@10", "a@10"]);
});

test("failures back off up to the cap, and a success starts afresh", async () => {
  const { queue, starts } = queueOf(async (turn) => (turn === 5 ? 1 : Promise.reject(new Error("no"))), {
    backoffMs: [10, 40],
  });
  queue.add("a");
  await jest.advanceTimersByTimeAsync(121);
  expect(starts).toEqual(["a@0", "a@10", "a@30", "a@70", "a@110", "a@111", "a@121"]);
});

test("of several delays the soonest counts, and nothing starts after the stop", async () => {
  const { queue, starts, stop } = queueOf(async () => {});
  for (const delay of [50, 20, 30]) queue.add("a", delay);
  queue.add("b", 100);
  await jest.advanceTimersByTimeAsync(60);
  stop.abort();
  queue.add("c");
  await jest.advanceTimersByTimeAsync(100);
  expect(starts).toEqual(["a@20"]);
});

test("a condition's time moves only when its status does", () => {
  const ready = (status, reason) => [{ type: "Ready", status, reason, message: "" }];
  const first = setConditions([], ready(false, "One"));
  jest.setSystemTime(5000);
  expect(setConditions(first, ready(false, "Two"))).toMatchObject([
    { reason: "Two", lastTransitionTime: "1970-01-01T00:00:00Z" },
  ]);
  expect(setConditions(first, ready(true, "One"))).toMatchObject([{ lastTransitionTime: "1970-01-01T00:00:05Z" }]);
});
