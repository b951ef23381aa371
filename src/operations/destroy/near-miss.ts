/** When nothing of a cluster is found: whether the same place has one that may have been meant. */
import { discover } from "../../engine/discovery.js";
import { categoryOf } from "../../engine/model.js";
import { firstOf, type Report } from "../../engine/report.js";
import { Runtime } from "../../engine/runtime.js";
import { survey } from "../../platforms/registry.js";
import { RANDOM_END } from "../../platforms/shared/names.js";
import type { Target } from "../../platforms/shared/targets.js";
import type { DestroyOptions } from "../options.js";
import { groupByCluster } from "../scan/clusters.js";

/** The result stands without it. */
const PATIENCE_MS = 15_000;

/** One begins with the other, or they differ only in letter case or in the installer's random ending. */
function isNear(given: string, other: string): boolean {
  const [a, b] = [given.toLowerCase(), other.toLowerCase()];
  const stem = (name: string): string => name.replace(RANDOM_END, "");
  return given !== other && (a.startsWith(b) || b.startsWith(a) || stem(a) === stem(b));
}

export async function withNearMisses(report: Report, target: Target, options: DestroyOptions): Promise<Report> {
  const given = target.infraID ?? target.clusterName;
  if (given === undefined) return report;
  const { signal, clock, access, skipKinds = [], timeoutMs = PATIENCE_MS } = options;
  const runtime = new Runtime({ signal, clock, dryRun: true, timeoutMs: Math.min(timeoutMs, PATIENCE_MS) });
  const clusters = await runtime.within(clustersAt(target, runtime, skipKinds, access)).catch(() => []);
  runtime.close();
  const near = clusters.filter((other) => isNear(given, other)).sort();
  if (near.length === 0) return report;
  const hint = `The infraID must match exactly, and ${given} is not ${firstOf(near, 3)}, which ${near.length > 1 ? "are" : "is"} there.`;
  return { ...report, message: `${report.message} ${hint}` };
}

async function clustersAt(
  target: Target,
  runtime: Runtime,
  skipKinds: readonly string[],
  access: DestroyOptions["access"],
): Promise<string[]> {
  const place = await survey(target, { runtime, access });
  const kinds = place.kinds.filter(
    (kind) => ["machines", "network", "data"].includes(categoryOf(kind)) && !skipKinds.includes(kind.name),
  );
  const { found } = await discover(kinds, place.context()).finally(() => place.close?.());
  return [...groupByCluster(found).keys()];
}
