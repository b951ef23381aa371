/** The tagging API. It lists what is long gone and misses what is new, so it only says where to look. */
import { GetResourcesCommand, type TagFilter } from "@aws-sdk/client-resource-groups-tagging-api";
import { unless } from "../../../engine/errors.js";
import type { Resource } from "../../../engine/model.js";
import { type Arn, lastPart, parseArn } from "../client/partitions.js";
import type { Service } from "../client/service.js";
import { type Aws, type AwsKind, gather, orNone, perDiscovery, perRun, type TagList, tagged } from "../context.js";
import { listOf, type OwnershipReader } from "../ownership/index.js";
import { clusterTags, readTags } from "./ec2-tags.js";
import { forRelated, isClosed, isUnsupported } from "./reads.js";

export interface Indexed extends Arn {
  readonly arn: string;
  /** "ec2:volume"; for a bucket or a queue, the service alone. */
  readonly type: string;
  readonly Tags: TagList;
}

function queries(ownership: OwnershipReader): TagFilter[][] {
  if (!ownership.target) return [[]];
  const hinted = (key: string): readonly string[] =>
    ownership.hints.searched.find((one) => one.key === key)?.values ?? [];
  const valuesOf = (key: string): string[] => [
    ...new Set([...ownership.identifiers.flatMap((tags) => tags[key] ?? []), ...hinted(key)]),
  ];
  return ownership.searchKeys.map((Key) => [
    ownership.sharedKeys.includes(Key) ? { Key } : { Key, Values: valuesOf(Key) },
  ]);
}

function entryOf(arn: string, Tags: TagList): Indexed {
  const parts = parseArn(arn);
  const subtype = /^\/?([^/:]+)[/:]/.exec(parts.resource)?.[1];
  return { ...parts, arn, type: subtype ? `${parts.service}:${subtype}` : parts.service, Tags };
}

export async function searchIndex(
  tagging: Service,
  ownership: OwnershipReader,
  asked = queries(ownership),
): Promise<Indexed[]> {
  const found = await gather(asked, (TagFilters) =>
    tagging.all(GetResourcesCommand, { TagFilters, ResourcesPerPage: 100 }, (page) => page.ResourceTagMappingList),
  );
  return found.flatMap(({ ResourceARN = "", Tags = [] }) =>
    ownership.concerns(Tags) ? [entryOf(ResourceARN, Tags)] : [],
  );
}

function searchEverywhere(
  { tagging, globalTagging, iamTagging, ownership }: Aws,
  asked: TagFilter[][],
): Promise<Indexed[]> {
  return gather([...new Set([tagging, globalTagging, iamTagging])], (service) =>
    searchIndex(service, ownership, asked),
  );
}

const isHere = ({ region }: Aws, one: Indexed): boolean => one.region === "" || one.region === region;

/** What the index has under the cluster's own keys, in its region and among the global services. */
export const ownIndex = perDiscovery(async (aws): Promise<Indexed[]> => {
  const { ownership, runtime } = aws;
  const found = await searchEverywhere(aws, queries(ownership));
  const elsewhere = found.find((one) => !isHere(aws, one) && ownership.marks(one.Tags));
  if (elsewhere) runtime.warn(`Region ${elsewhere.region} has resources with this cluster's tag too. They are left.`);
  return found.filter((one) => isHere(aws, one));
});

/** What only points at the cluster, under other keys. The run changes none of it, so one search is enough. */
const pointers = perRun(async (aws): Promise<Indexed[]> => {
  const { ownership, scope } = aws;
  const wanted = ownership.hints.searched.filter(
    ({ key }) => scope === "cluster" && !ownership.searchKeys.includes(key),
  );
  const asked = wanted.map(({ key, values }) => [{ Key: key, Values: [...values] }]);
  const found = await searchEverywhere(aws, asked);
  return found.filter((one) => isHere(aws, one) && !ownership.has(one.Tags));
});

/** Both. The pointers are sought second, since load balancers and zones wait only for the first, and are slow to read. */
export const index = perDiscovery(async (aws): Promise<Indexed[]> => {
  const own = await ownIndex(aws);
  const found = [...(await forRelated(aws, "what other tools made for the cluster", pointers(aws))), ...own];
  return [...new Map(found.map((one) => [one.arn, one])).values()];
});

/** The index, and what EC2 itself lists with the cluster's mark. Those entries lack their other tags. */
export const widerIndex = perDiscovery(async (aws): Promise<Indexed[]> => {
  const [indexed, marked] = await Promise.all([index(aws), clusterTags(aws)]);
  const known = new Set(indexed.map(({ arn }) => lastPart(arn)));
  const prefix = `arn:${aws.callerArn.split(":")[1]}:ec2:${aws.region}:${aws.id}`;
  const omitted = [...marked].filter(([id, { tags }]) => !known.has(id) && aws.ownership.matching(tags).length > 0);
  return [...indexed, ...omitted.map(([id, { type, tags }]) => entryOf(`${prefix}:${type}/${id}`, listOf(tags)))];
});

/** The index's entries of one type. None if it cannot be read, which the kind `aws:other` reports. */
export async function entriesOfType(aws: Aws, type: string): Promise<Indexed[]> {
  const entries = await orNone(type.startsWith("ec2:") ? widerIndex(aws) : index(aws));
  return entries.filter((one) => one.type === type);
}

/** EC2 tells the present tags of any of its types, so the index need not be believed about those. */
export async function confirmed(aws: Aws, entries: readonly Indexed[]): Promise<Indexed[]> {
  const ids = entries.filter(({ service }) => service === "ec2").map(({ arn }) => lastPart(arn));
  const present = await readTags(aws, "resource-id", ids);
  return entries.flatMap((entry) => {
    if (entry.service !== "ec2") return [entry];
    const tags = present.get(lastPart(entry.arn))?.tags;
    return tags ? [{ ...entry, Tags: listOf(tags) }] : [];
  });
}

const STAND_IN =
  "Some kinds could be found only through the tagging API, which misses what is new or untagged. With the shipped IAM policy they are listed directly.";

/**
 * For a kind that the installer's permissions cannot list: where its listing is denied, it is found as the installer
 * finds it, through the index. Outside EC2, only the deletion itself shows whether an entry was stale.
 */
export function orFromIndex<Data = undefined>(
  kind: AwsKind<Data> & Required<Pick<AwsKind<Data>, "remove">>,
  idOf: (entry: Indexed) => string = (entry) => lastPart(entry.arn),
): AwsKind<Data> {
  const [type = kind.name] = kind.indexTypes ?? [];
  const key = (id: string): string => `${type} ${id}`;
  return {
    ...kind,
    async list(aws): Promise<readonly Resource<Data>[]> {
      try {
        return await kind.list(aws);
      } catch (error) {
        if (isUnsupported(error)) return [];
        if (!isClosed(error)) throw error;
        const entries = await index(aws).catch(() => Promise.reject(error));
        aws.runtime.warn(STAND_IN);
        const ofType = entries.filter((entry) => entry.type === type && !aws.settled.has(key(idOf(entry))));
        return (await confirmed(aws, ofType)).map((entry) => tagged(aws, idOf(entry), entry.Tags));
      }
    },
    async remove(aws, resource) {
      await unless("gone", kind.remove(aws, resource));
      aws.settled.add(key(resource.id));
    },
  };
}
