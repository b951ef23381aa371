// The engine's real events from a model cloud, and what a status makes of them over many minutes.
import { expect, test } from "@jest/globals";
import { resultOf } from "../../../src/controllers/deprovision/attempt.js";
import { Reporter } from "../../../src/controllers/deprovision/reporter.js";
import { StatusWriter } from "../../../src/controllers/deprovision/status.js";
import { Cloud, withKind } from "../engine/cloud.js";

function serve(things) {
  const [cloud, events, messages] = [new Cloud(things), [], new Set()];
  const spec = { platform: { aws: {} } };
  const request = { object: { metadata: { generation: 1 } }, spec, status: {}, save: () => {} };
  const writer = new StatusWriter(request, new AbortController().signal);
  const shared = { logEvent() {}, metrics: { see() {} }, events: { record: (_, __, reason) => events.push(reason) } };
  async function attempt(options) {
    const reporter = new Reporter(request, writer, shared);
    let cancel;
    const tick = () => {
      reporter.tick();
      const { reason, message } = writer.status.conditions.find(({ type }) => type === "Ready") ?? {};
      if (reason) messages.add(`${reason}: ${message.replace(/since \S+/, "since TIME")}`);
      cancel = cloud.clock.after(2000, tick);
    };
    tick();
    const approve = (plan) => reporter.announce(plan.planned.length);
    const report = await cloud.destroy({ onEvent: (event) => reporter.see(event), approve, ...options });
    cancel();
    reporter.tick(true);
    writer.end(resultOf(report, { spec, deletedBefore: reporter.deletedBefore }));
    await writer.save();
    return writer.status;
  }
  return { cloud, events, messages, attempt };
}

test("a retry whose deletion is now accepted stops showing the denial while it waits", async () => {
  const { cloud, events, messages, attempt } = serve([{ id: "data", kind: "disk", denied: true, slowMs: 600_000 }]);
  await attempt();
  await attempt();
  expect(events).toEqual(["Deleting"]);
  cloud.things.get("data").denied = false;
  expect(await attempt()).toMatchObject({ phase: "Completed", progress: { total: 1, deleted: 1 } });
  expect([...messages].at(-1)).toBe("Deleting: Deleting 1 resource. Waiting since TIME for disk data: busy.");
  expect(events).toEqual(["Deleting", "Deleting", "Waiting"]);
});

test("a wait for somebody else's resource that is on its way out is named", async () => {
  const { messages, attempt } = serve([
    { id: "subnet" },
    { id: "guest", kind: "disk", owner: "none", uses: ["subnet"], deleting: true },
  ]);
  expect((await attempt({ timeoutMs: 60_000 })).awaiting).toMatchObject([{ id: "guest" }]);
  expect([...messages].at(-1)).toContain("since TIME for disk guest: it is not the cluster's, but is being deleted.");
});

test("what a platform reveals only at a second look is not counted as deleted at each retry", async () => {
  const { attempt } = serve([{ id: "free" }, { id: "hidden", kind: "disk", denied: true }]);
  const adapt = (platform) => {
    let shown = false;
    const hiding = withKind("disk", (kind) => ({ list: async () => (shown ? kind.list() : []) }));
    return { ...hiding(platform), refreshListings: async () => !shown && (shown = true) };
  };
  await attempt({ adapt });
  expect((await attempt({ adapt })).progress).toEqual({ total: 2, deleted: 1, remaining: 1 });
});

test("a name from the cloud that looks like a flag stays as it is, beside advice that names the spec's field", async () => {
  const { attempt } = serve([{ id: "--keep --lift-protection", kind: "disk", protected: true }]);
  const { blockers } = await attempt({ optionName: (name) => `spec.${name}` });
  expect(blockers).toMatchObject([{ id: "--keep --lift-protection", reason: expect.stringContaining("spec.lift") }]);
});
