import { DescribeTagsCommand, type TagDescription } from "@aws-sdk/client-ec2";
import { type Aws, chunks, gather, perRun } from "../context.js";
import { forRelated } from "./reads.js";

async function keysWithInfraID({ ec2, ownership }: Aws, infraID: string): Promise<string[]> {
  const read = (Name: string, Values: string[]): Promise<TagDescription[]> =>
    ec2.all(DescribeTagsCommand, { Filters: [{ Name, Values }], MaxResults: 1000 }, (page) => page.Tags);
  const pointing = (await read("value", [infraID])).filter(
    ({ Key = "", Value }) => Value === infraID && !ownership.searchKeys.includes(Key),
  );
  const ids = [...new Set(pointing.flatMap(({ ResourceId }) => ResourceId ?? []))];
  const all = await gather(chunks(ids, 200), (batch) => read("resource-id", batch));
  const found = new Set(
    all.filter(({ Key = "" }) => ownership.searchKeys.includes(Key)).map(({ ResourceId }) => ResourceId),
  );
  return [...new Set(pointing.filter(({ ResourceId }) => !found.has(ResourceId)).flatMap(({ Key }) => Key ?? []))];
}

/**
 * The keys, such as `KubernetesCluster`, under which EC2 has the infraID on something that no other search would find.
 * There are usually none. Searching for such keys outright would list the resources of every cluster.
 */
export const pointingKeys = perRun(async (aws): Promise<readonly string[]> => {
  const infraID = aws.scope === "cluster" ? aws.ownership.target?.infraID : undefined;
  return infraID ? forRelated(aws, "other tags with the infraID", keysWithInfraID(aws, infraID)) : [];
});
