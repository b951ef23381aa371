/** Machines that must be off before they can go. */
import { expect, test } from "@jest/globals";
import { CloudError } from "../../../src/engine/errors.js";
import { Cloud, withKind } from "./cloud.js";

/** `stop` gets each machine's ID and the set of those that are off. */
async function destroy(stop, options = {}) {
  const cloud = new Cloud([
    { id: "m1", kind: "machine", uses: ["net"] },
    { id: "m2", kind: "machine", uses: ["net"] },
    { id: "net" },
    { id: "dns", kind: "record" },
  ]);
  const [off, offAtDeletions] = [new Set(), []];
  cloud.onDelete = () => offAtDeletions.push(off.size);
  const adapt = withKind("machine", ({ list }) => ({
    list: async () => (await list()).map((machine) => ({ ...machine, running: !off.has(machine.id) })),
    stop: async (_, { id }) => stop(id, off, cloud),
  }));
  return { ...(await cloud.destroy({ adapt, ...options })), off, offAtDeletions };
}

test("nothing goes until the slowest is off, even if its first stop fails in passing", async () => {
  let tries = 0;
  const run = await destroy(async (id, off, { clock }) => {
    if (id === "m2" && tries++ === 0) throw new CloudError("inUse", "busy");
    await clock.wait(id === "m2" ? 30_000 : 10);
    off.add(id);
  });
  expect(run).toMatchObject({ outcome: "Completed", offAtDeletions: [2, 2, 2, 2] });
});

test("a machine that is always started again ends the run, long before its timeout", async () => {
  const run = await destroy((id, off) => id === "m1" && off.add(id));
  expect(run).toMatchObject({ outcome: "Incomplete", deleted: [], offAtDeletions: [] });
  expect(run.remaining.find(({ id }) => id === "m2").reason).toContain("started again");
  expect(run.ms).toBeLessThan(600_000);
});

test("a dry run stops nothing, and neither is a kept machine stopped", async () => {
  const stop = (id, off) => off.add(id);
  expect((await destroy(stop, { dryRun: true })).off).toEqual(new Set());
  expect(await destroy(stop, { keep: ["m1"] })).toMatchObject({ outcome: "Completed", off: new Set(["m2"]) });
});
