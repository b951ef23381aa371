import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { Turns } from "../../../src/engine/turns.js";
import { VirtualClock } from "./clock.js";

const { signal } = new AbortController();

/** Runs tasks of [party, lateMs] that each last a second, and gives the order in which they began. */
async function order(size, tasks) {
  const clock = new VirtualClock();
  const turns = new Turns(size, clock);
  const began = [];
  const work = tasks.map(async ([name, lateMs], index) => {
    const end = await turns.take(name, signal, lateMs);
    began.push(index);
    expect(turns.active).toBeLessThanOrEqual(size);
    await clock.wait(1000);
    end();
    end();
  });
  await clock.drive(Promise.all(work));
  expect([turns.active, turns.depth]).toEqual([0, 0]);
  return began;
}

test("parties alternate, however many tasks one has queued", async () => {
  expect(await order(1, [["a"], ["a"], ["a"], ["a"], ["b"], ["b"], ["c"]])).toEqual([0, 1, 4, 6, 2, 5, 3]);
  expect(await order(2, [["a"], ["a"], ["a"], ["a"], ["a"], ["b"]])).toEqual([0, 1, 5, 2, 3, 4]);
});

test("a late task lets others go first, but not for ever", async () => {
  const busy = Array.from({ length: 8 }, () => ["a"]);
  expect(await order(1, [["a"], ["a", 500], ["a"]])).toEqual([0, 2, 1]);
  expect((await order(1, [...busy, ["b", 3500]])).indexOf(8)).toBe(5);
});

test("every task gets exactly one turn", async () => {
  const task = fc.tuple(fc.constantFrom("a", "b", "c"), fc.integer({ min: -3000, max: 3000 }));
  const property = fc.asyncProperty(fc.integer({ min: 1, max: 4 }), fc.array(task), async (size, tasks) => {
    expect((await order(size, tasks)).sort((a, b) => a - b)).toEqual([...tasks.keys()]);
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test("an abort gives up the place in the queue", async () => {
  const [turns, quitter] = [new Turns(1), new AbortController()];
  const end = await turns.take("a", signal);
  const [second, third] = [turns.take("a", quitter.signal), turns.take("a", signal)];
  quitter.abort(new Error("no more"));
  await expect(second).rejects.toThrow("no more");
  end();
  await third;
  expect([turns.active, turns.depth]).toEqual([1, 0]);
});

test("a claim takes a turn from a party that has several, and never its last", async () => {
  const turns = new Turns(2);
  await Promise.all([turns.claim("a", signal), turns.claim("a", signal)]);
  void turns.claim("a", signal);
  await turns.claim("b", signal, 60_000);
  void turns.claim("c", signal);
  expect([turns.active, turns.depth]).toEqual([2, 2]);
});
