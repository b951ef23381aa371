import { CreateTagsCommand, DescribeTagsCommand, type TagDescription } from "@aws-sdk/client-ec2";
import type { Ref, Tags } from "../../engine/model.js";
import type { Aws } from "./context.js";
import { source } from "./ec2-sources.js";

const tags = source<TagDescription & { Tags?: undefined }>((ec2, Filters) =>
  ec2.all(DescribeTagsCommand, { Filters, MaxResults: 1000 }, (page) => page.Tags),
);

/** The tags with one of these keys or on one of these resources, by resource ID. */
export async function readTags(aws: Aws, filter: "key" | "resource-id", values: string[]): Promise<Map<string, Tags>> {
  const byResource = new Map<string, Tags>();
  for (const { ResourceId = "", Key = "", Value = "" } of await tags.where(aws, filter, values)) {
    byResource.set(ResourceId, { ...byResource.get(ResourceId), [Key]: Value });
  }
  return byResource;
}

/**
 * Gives the owner tag to those of `parts` that nobody claims, so that a later run finds them once their parent is gone.
 * `parentTags` say which of the cluster's identifiers to use.
 */
export async function markAsOwned(aws: Aws, parts: readonly Ref[], parentTags: Tags = {}): Promise<void> {
  const { subject, ec2 } = aws;
  if (parts.length === 0) return;
  const ids = parts.map(({ id }) => id);
  const present = await readTags(aws, "resource-id", ids);
  const Resources = ids.filter((id) => subject.claims(present.get(id) ?? {}).length === 0);
  const [mark = {}] = [...subject.matching(parentTags), ...subject.identifiers];
  const Tags = Object.entries(mark).map(([Key, Value]) => ({ Key, Value }));
  if (Resources.length > 0) await ec2.send(CreateTagsCommand, { Resources, Tags });
}
