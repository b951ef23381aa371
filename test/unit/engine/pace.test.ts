/** When a run asks the cloud, and which of several runs asks first. */
import { describe, expect, test } from "@jest/globals";
import { untilNextPoll } from "../../../src/engine/polling.js";
import { RateLimit } from "../../../src/engine/rate-limit.js";
import { Runtime } from "../../../src/engine/runtime.js";
import { Turns } from "../../../src/engine/turns.js";
import { VirtualClock } from "./clock.js";
import { Cloud, withKind } from "./cloud.js";

describe("polls", () => {
  /** Of a disk whose deletion takes `slowMs`: when it was polled, counted from its deletion, and how late its end was seen. */
  async function pollsOf(slowMs, usualMs) {
    const cloud = new Cloud([{ id: "disk", kind: "disk", slowMs }]);
    expect((await cloud.destroy({ adapt: withKind("disk", () => ({ usualMs })) })).outcome).toBe("Completed");
    const polls = cloud.calls.filter(({ action }) => action === "disk:Poll").map(({ at }) => at - cloud.writes[0].at);
    return { polls, lateMs: polls.at(-1) - slowMs };
  }
  const USUAL = [40_000, 120_000];

  test.each([40_500, 45_100, 50_000])("one that ends when first due, after %i ms, is seen at once", async (ms) => {
    expect((await pollsOf(ms, USUAL)).lateMs).toBeLessThan(500);
  });

  test("one that ends late in its usual time has cost less than twice the ordinary polls", async () => {
    const [usual, ordinary] = [await pollsOf(119_000, USUAL), await pollsOf(119_000)];
    expect(usual.polls.length).toBeLessThan(ordinary.polls.length * 2);
  });

  test("before that time it is polled less than a kind without one, and an early end is seen within a quarter", async () => {
    const [usual, ordinary] = [await pollsOf(39_000, USUAL), await pollsOf(39_000)];
    expect(usual.polls.length).toBeLessThan(ordinary.polls.length * 0.8);
    expect((await pollsOf(20_000, USUAL)).lateMs).toBeLessThan(5100);
  });

  test("many runs in a process poll no closer than usual, and the last of them closely again", async () => {
    const clock = new VirtualClock();
    const wait = async (runtime, began = clock.time) => {
      await untilNextPoll(runtime, { usualMs: USUAL }, 45_000);
      return clock.time - began;
    };
    const runs = [1, 2, 3, 4].map(() => new Runtime({ clock }));
    expect(await clock.drive(Promise.all(runs.map((run) => wait(run))))).toEqual([400, 1600, 2000, 2000]);
    expect(await clock.drive(Promise.all([wait(runs[0]), wait(runs[0])]))).toEqual([400, 400]);
  });

  test("one that is overdue is polled as seldom as any other", async () => {
    const overdue = async (usualMs) => (await pollsOf(400_000, usualMs)).polls.filter((at) => at > 120_000).length;
    expect(await overdue(USUAL)).toBeLessThanOrEqual((await overdue(undefined)) + 1);
  });
});

test("a machine that only the quick look shows is ended before anything else goes", async () => {
  const creates = [{ atMs: 60, kind: "machine" }];
  const cloud = new Cloud([{ id: "master", kind: "machine", slowMs: 5000, creates }, { id: "vpc" }]);
  let looks = 0;
  const quick = withKind("machine", ({ list }) => ({ listOwn: () => list(++looks) }));
  expect((await cloud.destroy({ adapt: quick })).outcome).toBe("Completed");
  expect(cloud.writes.map(({ ids }) => ids)).toEqual([["master"], ["master+0"], ["vpc"]]);
  expect(looks).toBe(2);
});

describe("runs on one account", () => {
  test("one that discovers goes before an earlier one that deletes, and only while it does", async () => {
    const [clock, limit, sent] = [new VirtualClock(), new RateLimit(1, 1), []];
    const ask = (runtime, name) => runtime.call({ action: "net:List", limit }, async () => sent.push(name));
    const early = new Runtime({ clock });
    await clock.drive(clock.wait(5000));
    const late = new Runtime({ clock });
    const deletions = [1, 2, 3].map((n) => ask(early, n));
    const discovery = late.urgently(() => ask(late, "discovery")).then(() => ask(late, "afterwards"));
    await clock.drive(Promise.all([...deletions, discovery]));
    expect(sent).toEqual([1, "discovery", 2, 3, "afterwards"]);
  });

  test("they discover in turns, which a failure gives back and a slow discovery loses", async () => {
    const [clock, began] = [new VirtualClock(), []];
    const turns = new Turns(1, clock);
    const discover = (ms, fails) =>
      new Runtime({ clock }).inTurn(turns, "", async () => {
        began.push(clock.time);
        await clock.wait(ms);
        if (fails) throw new Error("denied");
      });
    await clock.drive(Promise.allSettled([discover(1000), discover(1000, true), discover(60_000), discover(1000)]));
    expect([began, turns.active]).toEqual([[0, 1000, 2000, 7000], 0]);
  });

  test("a tenant's discovery does not queue behind all of another's", async () => {
    const cloud = new Cloud([{ id: "vpc" }]);
    const discoveries = new Turns(1, cloud.clock);
    for (let i = 0; i < 20; i++)
      void new Runtime({ clock: cloud.clock }).inTurn(discoveries, "", () => cloud.clock.wait(1000));
    const report = await cloud.destroy({ dryRun: true, tenant: "b", adapt: (one) => ({ ...one, discoveries }) });
    expect([report.outcome, cloud.calls[0].at]).toEqual(["Planned", 2000]);
  });

  test("one that is cancelled while it waits for its turn ends at once", async () => {
    const cloud = new Cloud([{ id: "vpc" }]);
    const [discoveries, stop] = [new Turns(1, cloud.clock), new AbortController()];
    await discoveries.take("", new AbortController().signal);
    cloud.clock.after(1000, () => stop.abort());
    const report = await cloud.destroy({ signal: stop.signal, adapt: (platform) => ({ ...platform, discoveries }) });
    expect([report.outcome, report.ms, cloud.calls, discoveries.depth]).toEqual(["Cancelled", 1000, [], 0]);
  });
});
