import { DeleteTargetGroupCommand } from "@aws-sdk/client-elastic-load-balancing-v2";
import { targetGroups } from "../balancers.js";
import { type AwsKind, tagged } from "../context.js";

export const targetGroupKind: AwsKind<string> = {
  name: "elbv2:target-group",
  list: async (aws) =>
    (await targetGroups(aws))
      .filter(({ Tags }) => Tags)
      .map(({ ref, name, handle, Tags, balancers }) => ({
        ...tagged(aws, ref.id, Tags),
        name,
        usedBy: balancers,
        data: handle,
      })),
  remove: ({ elbv2 }, { data }) => elbv2.send(DeleteTargetGroupCommand, { TargetGroupArn: data }),
};
