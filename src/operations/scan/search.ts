/** Lists what clusters have in some accounts and regions. One that cannot be entered costs only its own part. */

import { checkSkipKinds, discover, type Listed } from "../../engine/discovery.js";
import { Failure, messageOf, type Naming, outcomeOf } from "../../engine/errors.js";
import { partition, remember } from "../../engine/lists.js";
import { isAccount } from "../../engine/locks.js";
import { inParallel } from "../../engine/parallel.js";
import { counted } from "../../engine/report.js";
import type { Runtime } from "../../engine/runtime.js";
import { survey } from "../../platforms/registry.js";
import type { Access, Survey } from "../../platforms/shared/connection.js";
import type { Site } from "../../platforms/shared/targets.js";
import { groupByCluster } from "./clusters.js";
import type { Gap } from "./report.js";

const REGIONS_AT_ONCE = 6;
const ACCOUNTS_AT_ONCE = 4;

/** A way into one account. */
export interface Entrance {
  readonly site: Site;
  readonly access?: Access;
  /** For messages, until the account is known. */
  readonly label: string;
  /** Besides the site's. */
  readonly regions?: readonly string[];
  readonly allRegions?: boolean;
  /** The account must be one of these. */
  readonly expectAccounts?: readonly string[];
  /** Credentials that nobody named, and that need not exist. */
  readonly optional?: boolean;
}

/** What was found of one cluster in one region, or at a site that has none. */
export interface Sighting {
  /** Null for the global services too. */
  readonly region: string | null;
  readonly site: Site;
  readonly entrance: Entrance;
  readonly place: Survey;
  readonly found: readonly Listed[];
}

interface Entered {
  readonly entrance: Entrance;
  readonly home: Survey;
}

export const regionOf = (site: Site): string | undefined => ("region" in site ? site.region : undefined);

type Options = Naming & { readonly skipKinds?: readonly string[] };

/** All that was seen in one account, or at one site that has none. */
export class AccountSearch {
  readonly sightings = new Map<string, Sighting[]>();
  readonly gaps: Gap[] = [];
  /** The regions that were searched. */
  readonly regions = new Set<string | undefined>();
  everywhere = false;

  constructor(
    private readonly runtime: Runtime,
    private readonly options: Options,
    readonly home: Survey,
  ) {}

  async search({ entrance, home }: Entered): Promise<void> {
    const { site } = entrance;
    this.everywhere ||= entrance.allRegions === true;
    const [all] = await Promise.all([this.allRegions(entrance, home), this.list(home, site, entrance)]);
    const others = [...new Set([...(entrance.regions ?? []), ...all])].filter((region) => !this.regions.has(region));
    await inParallel(
      others,
      (region) => this.listRegion(Object.assign({}, site, { region }), entrance),
      REGIONS_AT_ONCE,
    );
  }

  private async allRegions({ allRegions }: Entrance, home: Survey): Promise<string[]> {
    try {
      return (allRegions && (await home.regions?.())) || [];
    } catch (error) {
      if (error instanceof Failure) throw error;
      this.gaps.push({ kind: "regions", reason: messageOf(error) });
      return [];
    }
  }

  private async listRegion(site: Site, entrance: Entrance): Promise<void> {
    const { runtime } = this;
    let place: Survey | undefined;
    try {
      place = await runtime.within(survey(site, { runtime, access: entrance.access }));
      await this.list(place, site, entrance);
    } catch (error) {
      if (outcomeOf(error) === "Cancelled") throw error;
      this.regions.add(regionOf(site));
      this.gaps.push({ kind: "*", region: regionOf(site), reason: messageOf(error) });
    } finally {
      await place?.close?.();
    }
  }

  private async list(place: Survey, site: Site, entrance: Entrance): Promise<void> {
    const { runtime, options, regions } = this;
    if (regions.has(regionOf(site))) return;
    const omitted = [...(regions.size > 0 ? (place.globalKinds ?? []) : []), ...(options.skipKinds ?? [])];
    regions.add(regionOf(site));
    runtime.emit({ type: "connected", place: place.place, account: place.account });
    const kinds = place.kinds.filter(({ name }) => !omitted.includes(name));
    const { found, failed } = await runtime.within(discover(kinds, place.context()));
    const regionFor = (kind: string): string | undefined =>
      place.globalKinds?.includes(kind) ? undefined : regionOf(site);
    for (const { kind, reason } of failed) this.gaps.push({ kind: kind.name, region: regionFor(kind.name), reason });
    for (const [cluster, owned] of groupByCluster(found)) {
      for (const some of partition(owned, ({ kind }) => regionFor(kind.name))) {
        const sighting = { region: regionFor(some[0].kind.name) ?? null, site, entrance, place, found: some };
        remember(this.sightings, cluster, () => []).push(sighting);
      }
    }
  }
}

export class Search {
  readonly accounts: AccountSearch[] = [];
  /** The entrances whose credentials were not accepted. */
  readonly rejected: Entrance[] = [];
  /** Of the entrances that led nowhere. */
  private readonly gaps: Gap[] = [];

  constructor(
    private readonly runtime: Runtime,
    private readonly options: Options,
  ) {}

  /** Throws if it is refused, or if no account at all can be searched. */
  async carryOut(entrances: readonly Entrance[]): Promise<void> {
    const { runtime, options } = this;
    const errors: unknown[] = [];
    const lost = (error: unknown, gap: Omit<Gap, "reason">): [] => {
      runtime.signal.throwIfAborted();
      errors.push(error);
      this.gaps.push({ ...gap, reason: messageOf(error) });
      return [];
    };
    const entered = await inParallel(entrances, (entrance) =>
      this.enter(entrance).catch((error: unknown) => lost(error, { kind: "*", account: entrance.label })),
    ).then((all) => all.flat());
    try {
      const sameAccount = partition(entered, ({ entrance, home }) =>
        home.regions ? `${entrance.site.platform} ${home.account}` : home.place,
      );
      for (const [{ home }] of sameAccount) this.accounts.push(new AccountSearch(runtime, options, home));
      for (const one of entered) refuseUnexpected(one);
      if (entered.length > 0)
        checkSkipKinds(
          entered.flatMap(({ home }) => home.kinds),
          options,
        );
      runtime.emit({ type: "discovering", round: 1 });
      let searched = 0;
      await inParallel(
        this.accounts.entries(),
        async ([index, account]) => {
          try {
            for (const one of sameAccount[index] ?? []) await account.search(one);
            searched++;
          } catch (error) {
            account.sightings.clear();
            lost(error, { kind: "*", account: account.home.account ?? account.home.place });
          }
        },
        ACCOUNTS_AT_ONCE,
      );
      if (searched > 0) return;
      // The error itself is then the result.
      this.gaps.length = 0;
      throw errors[0];
    } finally {
      await Promise.all(entered.map(async ({ home }) => home.close?.()));
    }
  }

  allGaps(): Gap[] {
    const several = this.accounts.length + this.gaps.length > 1;
    const inAccounts = this.accounts.flatMap(({ gaps, home }) =>
      gaps.map((gap) => (several ? { ...gap, account: home.account } : gap)),
    );
    return [...this.gaps, ...inAccounts];
  }

  /** "AWS account 123456789012, region us-east-1 and 2 more" */
  where(): string {
    const [first, ...others] = this.accounts;
    if (!first || others.length > 0) return counted(this.accounts.length, "account");
    return `${first.home.place}${first.regions.size > 1 ? ` and ${first.regions.size - 1} more` : ""}`;
  }

  private async enter(entrance: Entrance): Promise<Entered[]> {
    const { runtime } = this;
    try {
      return [{ entrance, home: await runtime.within(survey(entrance.site, { runtime, access: entrance.access })) }];
    } catch (error) {
      if (outcomeOf(error) !== "AuthenticationFailed") throw error;
      this.rejected.push(entrance);
      if (!entrance.optional) throw error;
      runtime.warn(`${entrance.label} were left out: ${messageOf(error)}`);
      return [];
    }
  }
}

function refuseUnexpected({ entrance: { expectAccounts = [] }, home: { account = "", place } }: Entered): void {
  if (expectAccounts.length === 0 || expectAccounts.some((one) => isAccount(one, account))) return;
  throw new Failure(
    "Refused",
    `Expected account ${expectAccounts.join(" or ")}, but this is ${place}. Nothing was changed.`,
  );
}
