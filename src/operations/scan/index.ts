import { clauseOf, messageOf, type Naming, outcomeOf } from "../../engine/errors.js";
import { isMarkedToStay } from "../../engine/keep.js";
import { counted, type Outcome, skipped } from "../../engine/report.js";
import { Runtime } from "../../engine/runtime.js";
import { sumUsage, usageOf } from "../../engine/usage.js";
import type { Site } from "../../platforms/shared/targets.js";
import { describeTarget } from "../../target/check.js";
import { checkOptions } from "../check-options.js";
import { type Estimator, estimatorFor } from "../cost/index.js";
import { SCAN_OPTIONS, type ScanOptions } from "../options.js";
import { countByKind, createdAt, judge, valuesOfTags } from "./clusters.js";
import { entrancesOf } from "./entrances.js";
import { aimAt, gapsHiding, type Remains, remainsIn } from "./remains.js";
import { emptyScan, type FoundCluster, type ScanReport } from "./report.js";
import { type Entrance, Search } from "./search.js";

/** Lists the clusters that have anything left at a site. It changes nothing, and never rejects. */
export async function scan(site: Site, asked: ScanOptions = {}): Promise<ScanReport> {
  let entrances: Entrance[];
  let options: ScanOptions & Naming;
  let estimate: Estimator | undefined;
  try {
    options = checkOptions(asked, SCAN_OPTIONS, ["signal", "onEvent"]);
    entrances = entrancesOf(site, options);
    estimate = await estimatorFor(site, options);
  } catch (error) {
    return emptyScan({ outcome: asked?.signal?.aborted ? "Cancelled" : "InvalidInput", message: messageOf(error) });
  }
  const runtime = new Runtime({ ...options, dryRun: true });
  const search = new Search(runtime, options);
  const report = (outcome: Outcome, message: string, clusters: readonly FoundCluster[] = []): ScanReport => ({
    outcome,
    message,
    target: { ...(entrances[0] && describeTarget(entrances[0].site)), account: search.accounts[0]?.home.account },
    clusters,
    unchecked: [...search.allGaps(), ...skipped(options.skipKinds)],
    warnings: [...runtime.warnings],
  });
  try {
    await search.carryOut(entrances);
    const all = search.accounts.flatMap(remainsIn);
    const chosen = all.filter((parts) => isChosen(parts, runtime, options));
    const clusters = await priced(chosen.flat(), options, estimate);
    const summary = `${chosen.length < all.length ? `${chosen.length} of ` : ""}${counted(all.length, "cluster")} in ${search.where()}.`;
    const [gap] = search.allGaps();
    if (gap)
      return report(
        "Incomplete",
        `${summary} There may be more. ${gap.account ?? gap.kind}: ${clauseOf(gap.reason)}.`,
        clusters,
      );
    if (all.length > 0) return report("Completed", summary, clusters);
    return report("NothingFound", `No cluster has anything in ${search.where()}.`);
  } catch (error) {
    return report(outcomeOf(error), messageOf(error));
  } finally {
    runtime.close();
  }
}

function isChosen([main]: readonly Remains[], runtime: Runtime, options: ScanOptions & Naming): boolean {
  const verdict = main && judge(main.infraID, main.all, options);
  if (verdict === "undated")
    runtime.warn(
      `${main?.infraID} is left out, since nothing of it has a date. ${options.optionName("includeUndated")} lists it.`,
    );
  return verdict === "chosen";
}

async function priced(
  parts: readonly Remains[],
  options: ScanOptions & Naming,
  estimate?: Estimator,
): Promise<FoundCluster[]> {
  const clusters = parts.map((remains) => ({ remains, cluster: describe(remains, options) }));
  const costs = await estimate?.(
    clusters.map(({ remains: { site, entrance }, cluster }) => ({
      usage: cluster.usage,
      site,
      access: entrance.access,
    })),
  );
  return clusters.map(({ cluster }, index) => (costs ? { ...cluster, cost: costs[index] } : cluster));
}

function describe(remains: Remains, options: ScanOptions & Naming): FoundCluster {
  const { infraID, region, found, all, account } = remains;
  const { showTags } = options;
  const aim = aimAt(remains, options);
  const blind = aim.target && gapsHiding(remains, options).length > 0;
  return {
    infraID,
    account: account.home.account ?? null,
    region,
    createdAt: createdAt(all)?.toISOString() ?? null,
    running: all.some(({ resource }) => resource.running),
    counts: countByKind(found),
    kept: countByKind(found.filter(({ resource }) => isMarkedToStay(resource))),
    usage: sumUsage(found.flatMap(usageOf)),
    ...(showTags && { tags: valuesOfTags(all, showTags) }),
    ...(blind ? { withheld: "a listing failed, which may hide a tag or a date that would leave it out" } : aim),
  };
}
