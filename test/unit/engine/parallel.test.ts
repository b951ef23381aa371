import { setImmediate as turn } from "node:timers/promises";
import { expect, test } from "@jest/globals";
import { inParallel } from "../../../src/engine/parallel.js";

const ITEMS = Array.from({ length: 100 }, (_, index) => index);

test("a slow item holds up no other, no more than the limit run at once, and the results keep their order", async () => {
  let [running, most, release] = [0, 0, () => {}];
  const slow = new Promise<void>((resolve) => (release = resolve));
  async function work(item) {
    most = Math.max(most, ++running);
    if (item === 99) release();
    await (item === 0 ? slow : turn());
    running--;
    return -item;
  }
  expect(await inParallel(ITEMS, work, 3)).toEqual(ITEMS.map((item) => -item));
  expect(most).toBe(3);
}, 5000);

test("a failure rejects without waiting for the others, and nothing starts after it", async () => {
  const started = [];
  async function work(item) {
    started.push(item);
    if (item === 0) await new Promise(() => {});
    if (item === 2) throw new Error("refused");
    await turn();
  }
  await expect(inParallel(ITEMS, work, 3)).rejects.toThrow("refused");
  await turn();
  await turn();
  expect(started).toEqual([0, 1, 2]);
}, 5000);
