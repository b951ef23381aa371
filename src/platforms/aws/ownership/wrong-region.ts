import * as api from "@aws-sdk/client-ec2";
import { GetHostedZoneCommand } from "@aws-sdk/client-route-53";
import { CloudError, Failure, orElse, unless } from "../../../engine/errors.js";
import { firstOf } from "../../../engine/report.js";
import { namesMadeUpHost } from "../client/endpoints.js";
import { REJECTED_ALONE } from "../client/errors.js";
import { partitionOf } from "../client/partitions.js";
import { type Aws, gather, type Ref, type TagList } from "../context.js";
import { kindsWithReach } from "../kinds/all.js";
import { groups, instances, volumes, vpcs } from "../listings/ec2.js";
import { isLive } from "../listings/machines.js";

const AT_HOME = kindsWithReach("home");
const SEEN_FROM_AFAR = kindsWithReach("global", "anyRegion");

/** Names the regions that need no search, or `all`. */
const SKIP = "TEARDOWN_SKIP_REGIONS";

/** The regions in which the credentials work: those of their partition that the account has enabled. */
export async function regionsOf({ ec2, region }: Aws): Promise<string[]> {
  return (await ec2.all(api.DescribeRegionsCommand, {}, (page) => page.Regions))
    .filter(({ OptInStatus }) => OptInStatus !== "not-opted-in")
    .flatMap(({ RegionName }) => RegionName ?? [])
    .filter((other) => partitionOf(other) === partitionOf(region));
}

type Listing = (aws: Aws, filter: string, keys: readonly string[]) => Promise<{ readonly Tags?: TagList }[]>;

/** Stopped machines count too, and those that a service manages. */
const LIFE: readonly Listing[] = [vpcs.where, async (...asked) => (await instances.where(...asked)).filter(isLive)];

/** What a cluster in a user's VPC leaves. Images and snapshots say nothing, since they are copied between regions. */
const LEFTOVERS: readonly Listing[] = [groups.where, volumes.where];

/** `closed`: these credentials cannot work there, today or later. An error may pass, or hide the cluster. */
type Finding = "found" | "absent" | "closed" | CloudError;

async function search(aws: Aws, region: string, listings: readonly Listing[]): Promise<Finding> {
  const { ownership } = aws;
  const there = { ...aws, ec2: aws.ec2In(region) };
  const look = async (list: Listing): Promise<Finding> =>
    (await list(there, "tag-key", ownership.searchKeys)).some(({ Tags }) => ownership.marks(Tags)) ? "found" : "absent";
  // A region that is not enabled rejects credentials that hold elsewhere, and a policy may close any.
  const judge = (error: CloudError): Finding =>
    error.errorClass === "denied" || error.code === REJECTED_ALONE || namesMadeUpHost(error.message) ? "closed" : error;
  const findings = await Promise.all(listings.map((list) => orElse(look(list), judge)));
  if (findings.includes("found")) return "found";
  return findings.find((one) => one instanceof CloudError) ?? (findings.includes("closed") ? "closed" : "absent");
}

/** The regions of the VPCs that the cluster's private zones serve. */
async function regionsOfZones({ route53 }: Aws, owned: readonly Ref[]): Promise<(string | undefined)[]> {
  const zones = owned.filter(({ kind }) => kind === "route53:hosted-zone");
  return gather(zones, async ({ id: Id }) => {
    const zone = await unless(["gone", "denied"], route53.send(GetHostedZoneCommand, { Id }));
    return zone?.VPCs?.map(({ VPCRegion }) => VPCRegion) ?? [];
  });
}

function unsure({ region }: Aws, cause: string, skip: string): Failure {
  return new Failure(
    "Incomplete",
    `The cluster has no machine or network in ${region}, and may live in another region, but ${cause}. Nothing was changed. Run again, or set ${SKIP}=${skip} if ${region} is right.`,
  );
}

const wrongRegion = ({ region }: Aws, but: string): Failure =>
  new Failure("Refused", `The cluster has no machine or network in ${region}, but ${but}`);

async function regionsToSearch(aws: Aws): Promise<string[]> {
  const skipped = (process.env[SKIP] ?? "").toLowerCase().split(/[\s,]+/);
  if (skipped.includes("all")) return [];
  try {
    return (await regionsOf(aws)).filter((region) => region !== aws.region && !skipped.includes(region));
  } catch (error) {
    throw error instanceof CloudError ? unsure(aws, `the regions could not be listed: ${error.message}`, "all") : error;
  }
}

/** With the wrong region, a run would take the roles, zone and buckets of a cluster that lives on elsewhere. */
export async function refuseWrongRegion(aws: Aws, owned: readonly Ref[], unlisted: readonly string[]): Promise<void> {
  const isHome = ({ kind, id }: Ref): boolean =>
    AT_HOME.includes(kind) || (kind === "aws:shared-tag" && id.startsWith("subnet-"));
  const fromAfar = owned.filter(({ kind }) => SEEN_FROM_AFAR.includes(kind));
  // With anything to delete there will be another discovery, in which a failed listing may answer.
  const mayFindMore = owned.length > 0 && unlisted.some((kind) => SEEN_FROM_AFAR.includes(kind));
  if (owned.some(isHome) || (fromAfar.length === 0 && !mayFindMore)) return;
  // The living cluster is no part of what a bootstrap run owns.
  if (aws.scope === "bootstrap" && (await search(aws, aws.region, LIFE)) === "found") return;

  // Two regions that both have only leftovers must not each send the user to the other.
  const listings = fromAfar.length === owned.length ? [...LIFE, ...LEFTOVERS] : LIFE;
  const others = await regionsToSearch(aws);
  const findings = await Promise.all(others.map((region) => search(aws, region, listings)));
  const homes = others.filter((_, n) => findings[n] === "found");
  if (homes.length > 0) {
    throw wrongRegion(
      aws,
      `it has resources in ${homes.join(" and ")}. Nothing was changed. Run again with that region.`,
    );
  }

  const failed = others.filter((_, n) => findings[n] instanceof CloudError);
  const error = findings.find((one) => one instanceof CloudError);
  if (error) {
    const cause = `${firstOf(failed)} could not be searched: ${error.message}`;
    throw unsure(aws, cause, failed.length > 1 ? "all" : firstOf(failed));
  }

  const closed = others.filter((_, n) => findings[n] === "closed");
  if (closed.length === 0) return;
  const served = await regionsOfZones(aws, owned);
  const likely = served.includes(aws.region) ? undefined : closed.find((region) => served.includes(region));
  if (likely) {
    throw wrongRegion(
      aws,
      `its zone serves a VPC in ${likely}, which is closed to these credentials. Nothing was changed. Run again with that region and others, or set ${SKIP}=${likely} if ${aws.region} is right.`,
    );
  }
  aws.runtime.warn(`These regions are closed to this run, so the cluster was not sought there: ${closed.join(", ")}.`);
}
