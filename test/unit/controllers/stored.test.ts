/** Plans and summaries that are too long for one ConfigMap. */
import { expect, test } from "@jest/globals";
import { terminationMessage } from "../../../src/controllers/deprovision/jobs/files.js";
import { loadPlan, storePlan } from "../../../src/controllers/deprovision/stored/plans.js";
import { deletionsIn, Summary } from "../../../src/controllers/deprovision/stored/summary.js";
import { savedPlanOf } from "../../../src/operations/plan/format.js";

const object = { apiVersion: "teardown.dev/v1alpha1", metadata: { namespace: "ops", name: "demo", uid: "7f3a" } };
const target = { platform: "aws", region: "us-east-1", identifiers: [{ "kubernetes.io/cluster/demo-x7k2p": "owned" }] };
const volumes = (count, prefix = "vol") =>
  Array.from({ length: count }, (_, index) => ({
    kind: "ec2:volume",
    id: `${prefix}-${index.toString(16).padStart(17, "0")}`,
    name: "データ".repeat(20),
    evidence: "tag kubernetes.io/cluster/demo-x7k2p=owned",
  }));
const planOf = (planned) => ({ planned, kept: [], remaining: [], related: [], unchecked: [], usage: [] });

/** Holds ConfigMaps, and refuses one over the API server's limit. */
function server() {
  const maps = new Map();
  function put({ metadata, data }) {
    if (Buffer.byteLength(Object.values(data).join("")) > 2 ** 20) throw new Error("Too long");
    maps.set(metadata.name, { metadata, data });
  }
  return {
    texts: () =>
      [...maps.keys()].sort((a, b) => a.localeCompare(b)).flatMap((name) => Object.values(maps.get(name).data)),
    find: async (_, { name }) => maps.get(name),
    create: async (_, map) => put(map),
    patch: async (_, { name }, { data }) => put({ ...maps.get(name), data }),
  };
}

test("a plan of 10,000 resources is stored in parts that make up its file", async () => {
  const client = server();
  const plan = savedPlanOf({ target, options: {} }, "there", planOf(volumes(10_000)));
  const { ref } = await storePlan(client, object, plan);
  expect(ref.parts).toBeGreaterThan(2);
  expect(JSON.parse(client.texts().join("")).planned).toHaveLength(10_000);
  expect(await loadPlan(client, object, plan.id)).toEqual({ plan, ref });
});

test("a Job tells of 5,000 deletions in its 4 KiB, and counts what it cannot name", async () => {
  const [client, planned, late] = [server(), volumes(5000), volumes(500, "late")];
  const before = await Summary.open(client, { object, spec: {} });
  before.see(planOf(planned));
  await before.save();
  const deleted = [...planned.toSpliced(1234, 1), ...late];
  const message = terminationMessage({ outcome: "Incomplete", message: "" }, deletionsIn(client.texts(), deleted));
  expect(Buffer.byteLength(message)).toBeLessThanOrEqual(4096);

  const after = await Summary.open(client, { object, spec: {} });
  after.deletedByJob(JSON.parse(message).deletions);
  await after.save();
  const parts = client.texts().map((text) => JSON.parse(text));
  const stored = parts.flatMap(({ resources }) => resources);
  expect(stored.filter(({ state }) => state !== "deleted")).toMatchObject([{ id: planned[1234].id, state: "planned" }]);
  expect(stored.length + parts[0].unnamed).toBe(5500);
});
