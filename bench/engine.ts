/** The engine alone, on a virtual clock: ten times the resources may cost at most twelve times the CPU. */
import { CloudError } from "../src/engine/errors.js";
import { run } from "../src/engine/run.js";
import { VirtualClock } from "../test/unit/engine/clock.js";
import { figure } from "./support/measure.js";

const US = [{ by: "us", evidence: "owner tag" }];
const OTHER = { by: "other", cluster: "prod-2", evidence: "owner tag of prod-2" };
const net = (index) => ({ kind: "net", id: `r-${index}` });

/** Each gives the resource at an index, and the outcome that the run must have. */
const SHAPES = {
  "machines and disks": [
    "Completed",
    (i) =>
      i < 10
        ? { uses: [net(0)] }
        : i % 2
          ? { kind: "machine", uses: [net(i % 10)], takes: [{ kind: "disk", id: `r-${i - 1}` }] }
          : { kind: "disk" },
  ],
  "one long chain of parts": [
    "Completed",
    (i, n) =>
      i === n - 1 ? {} : { uses: [net(i + 1)], claims: [{ by: "parent", parent: net(i + 1), evidence: "a part" }] },
  ],
  "one wide fan": ["Completed", (i, n) => ({ uses: i === 0 ? Array.from({ length: n }, (_, j) => net(j)) : [] })],
  "each refused once": ["Completed", () => ({ busy: true })],
  "many blockers of a chain": [
    "Incomplete",
    (i) => (i % 2 ? { claims: [], uses: [net(i - 1)] } : { uses: [net(i + 2)] }),
  ],
  "a chain that a rival claims": ["Incomplete", (i) => ({ claims: [...US, OTHER], uses: [net(i + 1)] })],
};

async function cpuMs([expected, shape], count) {
  const stores = { machine: new Map(), disk: new Map(), net: new Map() };
  for (let i = 0; i < count; i++) {
    const { kind = "net", ...rest } = shape(i, count);
    stores[kind].set(`r-${i}`, { id: `r-${i}`, claims: US, ...rest });
  }
  const kinds = Object.entries(stores).map(([name, store]) => ({
    name,
    list: async () => [...store.values()],
    async remove(_, resource) {
      if (!resource.busy) return store.delete(resource.id);
      resource.busy = false;
      throw new CloudError("inUse", "busy");
    },
    ...(name === "machine" && { role: "machine", poll: async () => [] }),
  }));
  const platform = { kinds, context: () => ({}), place: "memory", lagMs: 5000 };
  const clock = new VirtualClock();
  const onEvent = (event) => event.type === "discovered" && event.plan.edges();
  globalThis.gc();
  const before = process.cpuUsage();
  const { outcome, message } = await clock.drive(run({}, async () => platform, { clock, onEvent }));
  const { user, system } = process.cpuUsage(before);
  if (outcome !== expected) throw new Error(`${outcome}: ${message}`);
  return (user + system) / 1000;
}

async function median(shape, count) {
  const times = [];
  for (let i = 0; i < 3; i++) times.push(await cpuMs(shape, count));
  return times.sort((a, b) => a - b)[1];
}

for (const [name, shape] of Object.entries(SHAPES)) {
  const [small, large] = [await median(shape, 10_000), await median(shape, 100_000)];
  figure(`${name}, CPU ms of 10,000`, Math.round(small));
  figure("  times that for 100,000", large / small, 12);
}
