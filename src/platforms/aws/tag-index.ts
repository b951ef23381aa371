/** The tagging API. It lists what is long gone and misses what is new, so it only says where to look. */
import { GetResourcesCommand, type TagFilter } from "@aws-sdk/client-resource-groups-tagging-api";
import { perDiscovery } from "../../engine/discovery.js";
import { CloudError, isClass } from "../../engine/errors.js";
import type { Resource } from "../../engine/model.js";
import { type Arn, lastPart, parseArn } from "./sdk/partitions.js";
import type { Service } from "./sdk/service.js";
import { type Aws, type AwsKind, gather, orNone, tagged } from "./context.js";
import { readTags } from "./ec2-tags.js";
import { type Subject, type TagList, tagsOf, UUID_KEYS } from "./subject.js";

export interface Indexed extends Arn {
  readonly arn: string;
  /** "ec2:volume"; for a bucket or a queue, the service alone. */
  readonly type: string;
  readonly Tags: TagList;
}

function queries(subject: Subject): TagFilter[][] {
  if (!subject.target) return [[]];
  const valuesOf = (key: string): string[] => subject.identifiers.flatMap((tags) => tags[key] ?? []);
  return subject.searchKeys.map((Key) => [UUID_KEYS.includes(Key) ? { Key, Values: valuesOf(Key) } : { Key }]);
}

export async function searchIndex(tagging: Service, subject: Subject): Promise<Indexed[]> {
  const found = await gather(queries(subject), (TagFilters) =>
    tagging.all(GetResourcesCommand, { TagFilters, ResourcesPerPage: 100 }, (page) => page.ResourceTagMappingList),
  );
  return found.flatMap(({ ResourceARN: arn = "", Tags = [] }) => {
    const [parts, tags] = [parseArn(arn), tagsOf(Tags)];
    if (subject.target && !subject.marks(Tags) && subject.borrows(tags).length === 0) return [];
    const subtype = /^\/?([^/:]+)[/:]/.exec(parts.resource)?.[1];
    return [{ ...parts, arn, type: subtype ? `${parts.service}:${subtype}` : parts.service, Tags }];
  });
}

/** What the index has of the cluster, owned or borrowed, in its region and among the global services. */
export const index = perDiscovery(async (aws: Aws): Promise<Indexed[]> => {
  const { tagging, globalTagging, subject, region, runtime } = aws;
  const found = await gather([...new Set([tagging, globalTagging])], (service) => searchIndex(service, subject));
  const isHere = (one: Indexed): boolean => one.region === "" || one.region === region;
  const elsewhere = found.find((one) => !isHere(one) && subject.marks(one.Tags));
  if (elsewhere) runtime.warn(`Region ${elsewhere.region} has resources with this cluster's tag too. They are left.`);
  return [...new Map(found.filter(isHere).map((one) => [one.arn, one])).values()];
});

/** The index's entries of one type. None if it cannot be read, which the kind `aws:other` reports. */
export async function hints(aws: Aws, type: string): Promise<Indexed[]> {
  return (await orNone(index(aws))).filter((one) => one.type === type);
}

/** EC2 tells the present tags of any of its types, so the index need not be believed about those. */
export async function confirmed(aws: Aws, entries: readonly Indexed[]): Promise<Indexed[]> {
  const ids = entries.filter(({ service }) => service === "ec2").map(({ arn }) => lastPart(arn));
  const present = await readTags(aws, "resource-id", ids);
  return entries.flatMap((entry) => {
    if (entry.service !== "ec2") return [entry];
    const tags = present.get(lastPart(entry.arn));
    return tags ? [{ ...entry, Tags: Object.entries(tags).map(([Key, Value]) => ({ Key, Value })) }] : [];
  });
}

/** Whether the cloud says that it has no such call. */
export function isUnsupported(error: unknown): boolean {
  return error instanceof CloudError && /^(UnsupportedOperation|InvalidAction)$/.test(error.code ?? "");
}

const STAND_IN =
  "Some kinds could be found only through the tagging API, which misses what is new or untagged. With the shipped IAM policy they are listed directly.";

/**
 * For a kind that the installer's permissions cannot list: where its listing is denied, it is found as the installer
 * finds it, through the index. Outside EC2, only the deletion itself shows whether an entry was stale.
 */
export function orFromIndex<Data>(
  type: string,
  kind: AwsKind<Data> & Required<Pick<AwsKind<Data>, "remove">>,
  idOf: (entry: Indexed) => string = (entry) => lastPart(entry.arn),
): AwsKind<Data> {
  const key = (id: string): string => `${type} ${id}`;
  return {
    ...kind,
    async list(aws): Promise<readonly Resource<Data>[]> {
      try {
        return await kind.list(aws);
      } catch (error) {
        if (isUnsupported(error)) return [];
        // A region that lacks a service has no address for it.
        if (!isClass(error, "denied") && !(error instanceof CloudError && error.code === "ENOTFOUND")) throw error;
        const entries = await index(aws).catch(() => Promise.reject(error));
        aws.runtime.warn(STAND_IN);
        const ofType = entries.filter((entry) => entry.type === type && !aws.settled.has(key(idOf(entry))));
        return (await confirmed(aws, ofType)).map((entry) => tagged(aws, idOf(entry), entry.Tags));
      }
    },
    async remove(aws, resource) {
      try {
        await kind.remove(aws, resource);
      } catch (error) {
        if (!isClass(error, "gone")) throw error;
      }
      aws.settled.add(key(resource.id));
    },
  };
}
