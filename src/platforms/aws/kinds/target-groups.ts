import { DeleteTargetGroupCommand } from "@aws-sdk/client-elastic-load-balancing-v2";
import { targetGroups, v2Balancers } from "../balancers.js";
import { type AwsKind, tagged } from "../context.js";

export const targetGroupKind: AwsKind<string> = {
  name: "elbv2:target-group",
  async list(aws) {
    const [groups, existing] = await Promise.all([targetGroups(aws), v2Balancers(aws)]);
    // A group may go on naming a load balancer that an earlier run has deleted.
    const ids = new Set(existing.map(({ ref }) => ref.id));
    return groups
      .filter(({ Tags }) => Tags)
      .map(({ ref, name, handle, Tags, balancers }) => ({
        ...tagged(aws, ref.id, Tags),
        name,
        usedBy: balancers.filter(({ id }) => ids.has(id)),
        data: handle,
      }));
  },
  remove: ({ elbv2 }, { data }) => elbv2.send(DeleteTargetGroupCommand, { TargetGroupArn: data }),
};
