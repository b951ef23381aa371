import { expect, test } from "@jest/globals";
import { CloudError } from "../../../src/engine/errors.js";
import { RateLimit } from "../../../src/engine/rate-limit.js";
import { Runtime } from "../../../src/engine/runtime.js";
import { VirtualClock } from "./clock.js";

const WRITE = { action: "net:Delete", write: true };

/** Makes one call that always ends as `send` does, and tells how it went. */
async function call(send, options = {}, request = WRITE) {
  const clock = new VirtualClock();
  const runtime = new Runtime({ clock, ...options });
  const signals = [];
  const sent = runtime.call(request, (signal) => send(signals.push(signal)));
  const result = await clock.drive(sent.catch((error) => error));
  runtime.close();
  return { result, signals, attempts: signals.length, ms: clock.time, timers: clock.pending };
}
const failing = (errorClass) => () => Promise.reject(new CloudError(errorClass, "no"));

test.each(["gone", "inUse", "denied", "fatal"])("a call that fails as %s is not repeated", async (errorClass) => {
  expect(await call(failing(errorClass))).toMatchObject({ result: { errorClass }, attempts: 1, timers: 0 });
});

test("bad credentials end the run at the first attempt", async () => {
  const expected = { result: { outcome: "AuthenticationFailed" }, attempts: 1 };
  expect(await call(failing("badCredentials"))).toMatchObject(expected);
});

test("a request that doubts a rejection is sent again until it believes it", async () => {
  let doubts = 2;
  const onRejected = async () => {
    if (doubts-- === 0) throw new Error("really");
  };
  const { result, attempts } = await call(failing("badCredentials"), {}, { ...WRITE, attempts: 1, onRejected });
  expect([result.message, attempts]).toEqual(["really", 3]);
});

test("a passing failure is retried for seconds, and throttling for minutes", async () => {
  const [transient, throttled] = [await call(failing("transient")), await call(failing("throttled"))];
  expect(transient.attempts).toBe(8);
  expect(transient.ms).toBeLessThan(15_000);
  expect(throttled.ms).toBeGreaterThan(60_000);
  expect(throttled.ms).toBeLessThan(180_000);
});

test("a request that gets no answer is aborted and sent again", async () => {
  const { result, signals, ms } = await call((attempt) => new Promise((resolve) => attempt > 1 && resolve("ok")));
  expect([result, signals.map((signal) => signal.aborted)]).toEqual(["ok", [true, false]]);
  expect(ms).toBeLessThan(31_000);
});

test("a dry run sends no write", async () => {
  const { result, attempts } = await call(async () => "ok", { dryRun: true });
  expect([result.message, attempts]).toEqual(["A dry run tried to send net:Delete", 0]);
});

test("the right to write is checked before each attempt", async () => {
  let checks = 0;
  const beforeWrite = () => {
    if (++checks === 3) throw new Error("The lease has lapsed.");
  };
  const { result, attempts } = await call(failing("transient"), { beforeWrite });
  expect([result.outcome, result.message, attempts]).toEqual(["Cancelled", "The lease has lapsed.", 2]);
});

test("runs that share a rate limit stay under it together", async () => {
  const [clock, limit, times] = [new VirtualClock(), new RateLimit(4, 2), []];
  const runtimes = [new Runtime({ clock }), new Runtime({ clock })];
  const send = async () => times.push(clock.time);
  const calls = runtimes.flatMap((runtime) => [1, 2, 3, 4].map(() => runtime.call({ ...WRITE, limit }, send)));
  await clock.drive(Promise.all(calls));
  expect(times).toEqual([0, 0, 0, 0, 500, 1000, 1500, 2000]);
});

test("at a rate limit an earlier run goes first, but for half a minute at most, and an ended one not at all", async () => {
  const [clock, limit, sent] = [new VirtualClock(), new RateLimit(1, 1), []];
  const ask = (runtime, name) => runtime.call({ ...WRITE, limit }, async () => sent.push(name));
  const early = new Runtime({ clock });
  await clock.drive(clock.wait(1));
  const [late, ended] = [new Runtime({ clock }), new Runtime({ clock })];
  const calls = [ask(late, "first"), ask(ended, "ended").catch(() => {}), ask(late, "late")];
  ended.close();
  const busy = async () => {
    for (let i = 0; i < 30; i++) await ask(early, "early");
  };
  await clock.drive(Promise.all([...calls, busy(), busy()]));
  expect(sent.filter((name) => name !== "early")).toEqual(["first", "late"]);
  expect(sent.indexOf("late")).toBe(32);
});
