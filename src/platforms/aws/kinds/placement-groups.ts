import { DeletePlacementGroupCommand, DescribePlacementGroupsCommand } from "@aws-sdk/client-ec2";
import { type Aws, listEach, orNone, pluck, refs, tagged } from "../context.js";
import { instances, notIn, source } from "../listings/ec2.js";
import { orFromIndex } from "../listings/tag-index.js";

const placements = source(DescribePlacementGroupsCommand, (page) => notIn(page.PlacementGroups, "deleted"));

async function nameOf(aws: Aws, id: string): Promise<string | undefined> {
  return (await aws.ec2.send(DescribePlacementGroupsCommand, { GroupIds: [id] })).PlacementGroups?.[0]?.GroupName;
}

/** A group is deleted by name. AWS refuses while it has an instance, so failing to list those costs only their names. */
export const placementGroupKind = orFromIndex({
  name: "ec2:placement-group",
  category: "machines",
  idPrefix: "pg-",
  permissions: { list: ["ec2:DescribePlacementGroups"], delete: ["ec2:DeletePlacementGroup"] },
  async list(aws) {
    const [found, owned] = await listEach(aws, placements.tagged, placements.marked);
    const members = await orNone(instances.where(aws, "placement-group-name", pluck(owned, "GroupName")));
    return found.map(({ GroupId, GroupName, Tags }) => ({
      ...tagged(aws, GroupId, Tags),
      name: GroupName,
      usedBy: members
        .filter(({ Placement, State }) => Placement?.GroupName === GroupName && State?.Name !== "terminated")
        .flatMap(({ InstanceId }) => refs("ec2:instance", InstanceId)),
    }));
  },
  remove: async (aws, { id }) => aws.ec2.send(DeletePlacementGroupCommand, { GroupName: await nameOf(aws, id) }),
});
