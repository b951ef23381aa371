/** Records outside the cluster's domain that lead to it. They are somebody's own names, so they are only ever named. */
import type { ResourceRecordSet } from "@aws-sdk/client-route-53";
import { type Aws, gather, listEach, perRun, pluck, type Resource } from "../../context.js";
import { isWithin, plain } from "../../listings/dns-names.js";
import { targetsOf } from "../../listings/record-sets.js";
import { pageCount, recordId, recordName, recordsOf } from "../../listings/zone-contents.js";
import { recentTags, type Zone, zones } from "../../listings/zones.js";
import { Prover } from "./proofs.js";

/** Route 53 cannot search by target and answers five calls a second, so the search has a budget. */
const MOST_CALLS = 50;

/** The zones that stay, the likeliest first. Another cluster's private zone leads only to that cluster. */
async function zonesToSearch(aws: Aws): Promise<Zone[]> {
  const { ownership, domains, runtime } = aws;
  const all = (await zones(aws)).filter(({ Tags }) => !ownership.marks(Tags));
  const unread = all.filter(({ isPrivate, Tags, route53 }) => isPrivate && !Tags && route53 === aws.route53);
  const tags = await recentTags(aws, pluck(unread, "id"));
  const rank = ({ name, Tags, isPrivate }: Zone): number =>
    ownership.has(Tags) || [...domains].some((domain) => isWithin(domain, name)) ? 0 : isPrivate ? 2 : 1;
  const wanted = all
    .filter(
      (zone) =>
        !zone.isPrivate || ownership.has(zone.Tags) || ownership.rivals(zone.Tags ?? tags.get(zone.id)).length === 0,
    )
    .sort((a, b) => rank(a) - rank(b) || a.size - b.size);
  let calls = 0;
  const skipped = new Set<Zone>();
  for (const zone of wanted) {
    if (calls + pageCount(zone) > MOST_CALLS) skipped.add(zone);
    else calls += pageCount(zone);
  }
  const [first] = skipped;
  if (first) {
    runtime.warn(
      `${skipped.size} of ${wanted.length} zones, such as ${first.name}, were too much to search for other names that lead to the cluster.`,
    );
  }
  return wanted.filter((zone) => !skipped.has(zone));
}

/** The owner that external-dns names in a record of its registry. */
function registryOwner({ Type, ResourceRecords = [] }: ResourceRecordSet): string | undefined {
  const text = Type === "TXT" ? pluck(ResourceRecords, "Value").join() : "";
  return /heritage=external-dns,.*?external-dns\/owner=([^,"]*)/.exec(text)?.[1];
}

/** Whether external-dns would give its registry record for `name` this name: with a prefix, a type, or neither. */
const registers = (registry: string, name: string): boolean =>
  registry === name || registry.endsWith(`-${name}`) || registry.endsWith(`.${name}`);

function straysIn(aws: Aws, zone: Zone, all: readonly ResourceRecordSet[], prover: Prover): Resource<never>[] {
  const isInside = (name: string): boolean => [...aws.domains].some((domain) => isWithin(name, domain));
  const records = all.filter(({ Name }) => !isInside(plain(Name)));
  const named = (record: ResourceRecordSet, reason: string): Resource<never> => ({
    id: recordId(record, zone),
    name: recordName(record),
    claims: [],
    related: { reason },
  });
  const leading = records.flatMap((record) => {
    const targets = record.Type === "TXT" ? [] : targetsOf(record);
    const target = targets.find((one) => prover.proofOf(one, record, zone) ?? (prover.isLive && isInside(one)));
    return target ? [{ record, target }] : [];
  });
  const registry = records.filter((record) => {
    const owner = registryOwner(record);
    if (owner === undefined) return false;
    return (
      aws.ownership.hints.isCalled(owner) ||
      leading.some((one) => registers(plain(record.Name), plain(one.record.Name)))
    );
  });
  return [
    ...leading.map(({ record, target }) =>
      named(record, `it leads to the cluster's ${target}, but is outside its domain; delete it, or point it elsewhere`),
    ),
    ...registry.map((record) =>
      named(record, "external-dns noted in it a name that it kept for the cluster; delete it"),
    ),
  ];
}

/** The first discovery still has the load balancers and addresses that they are known by. */
export const strayRecords = perRun(async (aws): Promise<Resource<never>[]> => {
  const [searched, prover] = await listEach(aws, zonesToSearch, Prover.gather);
  return gather(searched, async (zone) => straysIn(aws, zone, await recordsOf(aws, zone), prover));
});
