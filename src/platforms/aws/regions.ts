import { DescribeInstancesCommand, DescribeRegionsCommand, DescribeVpcsCommand } from "@aws-sdk/client-ec2";
import { Failure, isClass, messageOf } from "../../engine/errors.js";
import type { Ref } from "../../engine/model.js";
import { type Aws, gather, orNone } from "./context.js";
import { partitionOf } from "./sdk/partitions.js";

/** The kinds that look the same from every region. */
export const GLOBAL_KINDS = [
  "iam:role",
  "iam:user",
  "iam:instance-profile",
  "iam:oidc-provider",
  "iam:policy",
  "route53:hosted-zone",
];

const AT_HOME = ["ec2:instance", "ec2:vpc", "ec2:subnet"];
const SEEN_FROM_AFAR = [...GLOBAL_KINDS, "route53:record", "s3:bucket", "aws:shared-tag"];

/** The regions in which the credentials work: those of their partition that the account has enabled. */
export async function regionsOf({ ec2, region }: Aws): Promise<string[]> {
  return (await ec2.all(DescribeRegionsCommand, {}, (page) => page.Regions))
    .filter(({ OptInStatus }) => OptInStatus !== "not-opted-in")
    .flatMap(({ RegionName }) => RegionName ?? [])
    .filter((other) => partitionOf(other) === partitionOf(region));
}

async function livesIn(aws: Aws, region: string): Promise<boolean> {
  const { subject, runtime } = aws;
  const ec2 = aws.ec2In(region);
  const Filters = [{ Name: "tag-key", Values: subject.searchKeys }];
  try {
    const [vpcs, machines] = await Promise.all([
      ec2.all(DescribeVpcsCommand, { Filters }, (page) => page.Vpcs),
      ec2.all(DescribeInstancesCommand, { Filters }, (page) =>
        page.Reservations?.flatMap(({ Instances = [] }) => Instances),
      ),
    ]);
    return [...vpcs, ...machines.filter(({ State }) => State?.Name !== "terminated")].some(({ Tags }) =>
      subject.marks(Tags),
    );
  } catch (error) {
    // A region that is not enabled rejects the credentials, and a policy may close any.
    runtime.signal.throwIfAborted();
    if (error instanceof Failure || isClass(error, "denied")) return false;
    runtime.warn(`Could not check whether the cluster lives in ${region}: ${messageOf(error)}.`);
    return false;
  }
}

/** With the wrong region, a run would take the roles, zone and buckets of a cluster that lives on elsewhere. */
export async function refuseWrongRegion(aws: Aws, owned: readonly Ref[]): Promise<void> {
  const has = (kinds: readonly string[]): boolean => owned.some(({ kind }) => kinds.includes(kind));
  if (has(AT_HOME) || !has(SEEN_FROM_AFAR)) return;
  const others = (await orNone(regionsOf(aws))).filter((region) => region !== aws.region);
  if (others.length === 0)
    aws.runtime.warn("The other regions could not be listed, so the cluster may still live in one.");
  const homes = await gather(others, async (region) => ((await livesIn(aws, region)) ? [region] : []));
  if (homes.length === 0) return;
  throw new Failure(
    "Refused",
    `The cluster has no machine or network in ${aws.region}, but it has in ${homes.join(" and ")}. Nothing was changed. Run again with that region.`,
  );
}
