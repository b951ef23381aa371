import { CreateTagsCommand, DescribeTagsCommand, type TagDescription } from "@aws-sdk/client-ec2";
import type { Tags } from "../../../engine/model.js";
import { type Aws, perDiscovery, pluck, type Ref } from "../context.js";
import { listOf } from "../ownership/index.js";
import { PAGED, source } from "./ec2.js";

const tags = source(DescribeTagsCommand, (page): (TagDescription & { Tags?: undefined })[] => page.Tags ?? [], {
  input: PAGED,
});

interface Tagged {
  /** As in its ARN: "vpn-gateway". */
  readonly type: string;
  readonly tags: Tags;
}

/** The tags with one of these keys or on one of these resources, by resource ID. */
export async function readTags(
  aws: Aws,
  filter: "key" | "resource-id",
  values: string[],
): Promise<Map<string, Tagged>> {
  const byResource = new Map<string, Tagged>();
  for (const { ResourceId = "", ResourceType = "", Key = "", Value = "" } of await tags.where(aws, filter, values)) {
    byResource.set(ResourceId, { type: ResourceType, tags: { ...byResource.get(ResourceId)?.tags, [Key]: Value } });
  }
  return byResource;
}

/** The cluster's own tags on EC2's resources of every type. Unlike the tagging API, this omits no type and is not late. */
export const clusterTags = perDiscovery((aws) => {
  const { identifiers, sharedKeys } = aws.ownership;
  return readTags(aws, "key", [...sharedKeys, ...identifiers.flatMap((pairs) => Object.keys(pairs))]);
});

/** The `addTag` of a kind of EC2's. */
export const tagInEc2 = ({ ec2 }: Aws, { id }: Pick<Ref, "id">, Key: string, Value: string): Promise<unknown> =>
  ec2.send(CreateTagsCommand, { Resources: [id], Tags: [{ Key, Value }] });

/**
 * Gives the owner tag to those of `parts` that nobody claims, so that a later run finds them once their parent is gone.
 * `parentTags` say which of the cluster's identifiers to use.
 */
export async function markAsOwned(aws: Aws, parts: readonly Ref[], parentTags: Tags = {}): Promise<void> {
  const { ownership, ec2 } = aws;
  if (parts.length === 0) return;
  const ids = pluck(parts, "id");
  const present = await readTags(aws, "resource-id", ids);
  const Resources = ids.filter((id) => ownership.claims(present.get(id)?.tags ?? {}).length === 0);
  const [mark = {}] = [...ownership.matching(parentTags), ...ownership.identifiers];
  if (Resources.length > 0) await ec2.send(CreateTagsCommand, { Resources, Tags: [...listOf(mark)] });
}
