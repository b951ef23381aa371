import { checkSkipKinds, discover, type Listed } from "../../engine/discovery.js";
import { clauseOf, Failure, messageOf, type Naming, outcomeOf } from "../../engine/errors.js";
import { pluck } from "../../engine/lists.js";
import { inParallel } from "../../engine/parallel.js";
import { counted, type Outcome, type ReportTarget, skipped } from "../../engine/report.js";
import { Runtime } from "../../engine/runtime.js";
import { survey } from "../../platforms/registry.js";
import type { Survey } from "../../platforms/shared/connection.js";
import type { Site } from "../../platforms/shared/targets.js";
import { checkSite, checkTarget } from "../../target/check.js";
import { checkOptions } from "../check-options.js";
import { SCAN_OPTIONS, type ScanOptions } from "../options.js";
import { countByKind, createdAt, groupByCluster, judge } from "./clusters.js";
import { emptyScan, type FoundCluster, type ScanReport } from "./report.js";

const REGIONS_AT_ONCE = 6;

/** Lists the clusters that have anything left at a site. It changes nothing, and never rejects. */
export async function scan(site: Site, asked: ScanOptions = {}): Promise<ScanReport> {
  let checked: Site;
  let options: ScanOptions & Naming;
  try {
    checked = checkSite(site);
    options = checkOptions(asked, SCAN_OPTIONS, ["signal", "onEvent"]);
  } catch (error) {
    return emptyScan({ outcome: "InvalidInput", message: messageOf(error) });
  }
  const runtime = new Runtime({ ...options, dryRun: true });
  const search = new Search(runtime, options);
  try {
    return await search.carryOut(checked);
  } catch (error) {
    return search.report(outcomeOf(error), messageOf(error), []);
  } finally {
    runtime.close();
  }
}

/** What was found in one region, or at a site that has none. */
interface Sighting {
  readonly region: string | null;
  readonly place: Survey;
  readonly found: readonly Listed[];
}

const regionOf = (site: Site): string | undefined => ("region" in site ? site.region : undefined);
const machinesIn = ({ found }: Sighting): number => found.filter(({ kind }) => kind.role === "machine").length;

class Search {
  private target: ReportTarget = {};
  private readonly sightings = new Map<string, Sighting[]>();
  private readonly failed: ScanReport["unchecked"][number][] = [];

  constructor(
    private readonly runtime: Runtime,
    private readonly options: ScanOptions & Naming,
  ) {}

  async carryOut(site: Site): Promise<ScanReport> {
    const { runtime, options } = this;
    this.target = site;
    const home = await runtime.within(survey(site, { runtime }));
    this.target = { ...site, account: home.account };
    let regions: string[];
    try {
      checkSkipKinds(home.kinds, options);
      runtime.emit({ type: "discovering", round: 1 });
      [regions] = await Promise.all([this.otherRegions(home, site), this.list(home, site, [])]);
    } finally {
      home.close?.();
    }
    await inParallel(regions, (region) => this.listRegion(Object.assign({}, site, { region })), REGIONS_AT_ONCE);
    return this.conclude(home, regions.length);
  }

  private async otherRegions(home: Survey, site: Site): Promise<string[]> {
    if (!this.options.allRegions || !home.regions) return [];
    try {
      return (await home.regions()).filter((region) => region !== regionOf(site));
    } catch (error) {
      if (error instanceof Failure) throw error;
      this.failed.push({ kind: "regions", reason: messageOf(error) });
      return [];
    }
  }

  /** A region that cannot be entered costs only its own part of the result. */
  private async listRegion(site: Site): Promise<void> {
    let place: Survey | undefined;
    try {
      place = await this.runtime.within(survey(site, { runtime: this.runtime }));
      await this.list(place, site, place.globalKinds ?? []);
    } catch (error) {
      if (outcomeOf(error) === "Cancelled") throw error;
      this.failed.push({ kind: "*", region: regionOf(site), reason: messageOf(error) });
    } finally {
      place?.close?.();
    }
  }

  private async list(place: Survey, site: Site, listedAlready: readonly string[]): Promise<void> {
    const { runtime, options } = this;
    runtime.emit({ type: "connected", place: place.place, account: place.account });
    const omitted = [...listedAlready, ...(options.skipKinds ?? [])];
    const kinds = place.kinds.filter(({ name }) => !omitted.includes(name));
    const { found, failed } = await runtime.within(discover(kinds, place.context()));
    const regionFor = (kind: string): string | undefined =>
      place.globalKinds?.includes(kind) ? undefined : regionOf(site);
    for (const { kind, reason } of failed) this.failed.push({ kind: kind.name, region: regionFor(kind.name), reason });
    for (const [cluster, owned] of groupByCluster(found)) {
      const sightings = [...new Set(owned.map(({ kind }) => regionFor(kind.name)))].map((region) => ({
        region: region ?? null,
        place,
        found: owned.filter(({ kind }) => regionFor(kind.name) === region),
      }));
      this.sightings.set(cluster, [...(this.sightings.get(cluster) ?? []), ...sightings]);
    }
  }

  private conclude(home: Survey, otherRegions: number): ScanReport {
    const { runtime, options, sightings, failed } = this;
    const clusters: FoundCluster[] = [];
    for (const infraID of [...sightings.keys()].sort()) {
      const seen = sightings.get(infraID) ?? [];
      const verdict = judge(infraID, pluck(seen, "found").flat(), options);
      if (verdict === "chosen") clusters.push(...this.describe(infraID, seen));
      if (verdict === "undated")
        runtime.warn(
          `${infraID} is left out, since nothing of it has a date. ${options.optionName("includeUndated")} lists it.`,
        );
    }
    const where = `${home.place}${otherRegions > 0 ? ` and ${otherRegions} more` : ""}`;
    const chosen = new Set(clusters.map(({ infraID }) => infraID)).size;
    const share = chosen < sightings.size ? `${chosen} of ` : "";
    const summary = `${share}${counted(sightings.size, "cluster")} in ${where}.`;
    const [gap] = failed;
    if (gap)
      return this.report("Incomplete", `${summary} There may be more. ${gap.kind}: ${clauseOf(gap.reason)}.`, clusters);
    if (sightings.size > 0) return this.report("Completed", summary, clusters);
    return this.report("NothingFound", `No cluster has anything in ${where}.`, clusters);
  }

  /** Global resources count with the region that has the most machines, or else the most resources. */
  private describe(infraID: string, seen: readonly Sighting[]): FoundCluster[] {
    const all = seen.flatMap(({ found }) => found);
    const regional = seen
      .filter(({ region }) => region !== null)
      .sort((a, b) => machinesIn(b) - machinesIn(a) || b.found.length - a.found.length);
    const global = seen.filter(({ region }) => region === null);
    return (regional.length > 0 ? regional : global).map(({ region, place, found }, rank) => {
      const own = rank === 0 && region !== null ? [...found, ...global.flatMap((one) => one.found)] : found;
      const cluster = {
        infraID,
        region,
        createdAt: createdAt(all)?.toISOString() ?? null,
        running: all.some(({ resource }) => resource.running),
        counts: countByKind(own),
      };
      const withheld = this.doubt(region === null && place.regions !== undefined);
      if (withheld) return { ...cluster, withheld };
      try {
        return { ...cluster, target: checkTarget(place.targetOf(infraID, own)) };
      } catch (error) {
        return { ...cluster, withheld: `it cannot be named safely: ${clauseOf(error)}` };
      }
    });
  }

  /** Why what was not seen could make it wrong to destroy a cluster. */
  private doubt(onlyGlobal: boolean): string | undefined {
    const { allRegions, excludeTags = [], includeUndated, skipKinds = [] } = this.options;
    const gaps = this.failed.length > 0;
    if (onlyGlobal && (!allRegions || gaps || skipKinds.length > 0)) {
      const cure = allRegions
        ? "not every region was searched in full"
        : `${this.options.optionName("allRegions")} searches the others`;
      return `it was seen only in global services, and may be alive in another region; ${cure}`;
    }
    if (gaps && (excludeTags.length > 0 || includeUndated)) {
      return "a listing failed, which may hide a tag or a date that would leave it out";
    }
    return undefined;
  }

  report(outcome: Outcome, message: string, clusters: readonly FoundCluster[]): ScanReport {
    const unchecked = [...this.failed, ...skipped(this.options.skipKinds)];
    return { outcome, message, target: this.target, clusters, unchecked, warnings: [...this.runtime.warnings] };
  }
}
