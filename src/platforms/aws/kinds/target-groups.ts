import { DeleteTargetGroupCommand } from "@aws-sdk/client-elastic-load-balancing-v2";
import { type AwsKind, listEach, refs, tagged, tiedTo } from "../context.js";
import { targetGroups, v2Balancers } from "../listings/balancers.js";
import { servedByGroup } from "../listings/targets.js";

export const targetGroupKind: AwsKind<string> = {
  name: "elbv2:target-group",
  category: "network",
  indexTypes: ["elasticloadbalancing:targetgroup"],
  permissions: {
    list: [
      "elasticloadbalancing:DescribeTags",
      "elasticloadbalancing:DescribeTargetGroups",
      "elasticloadbalancing:DescribeTargetHealth",
    ],
    delete: ["elasticloadbalancing:DeleteTargetGroup"],
    arn: ({ data }) => data,
  },
  // Only its targets show whom a load balancer serves.
  mayUse: ["elbv2:load-balancer"],
  async list(aws) {
    const [groups, existing, served] = await listEach(aws, targetGroups, v2Balancers, servedByGroup);
    // A group may go on naming a load balancer that an earlier run has deleted.
    const ids = new Set(existing.map(({ ref }) => ref.id));
    return groups
      .filter(({ Tags }) => Tags)
      .map((group) => {
        const { ref, name, handle, Tags, VpcId } = group;
        const usedBy = group.balancers.filter(({ id }) => ids.has(id));
        const homes = [...usedBy, ...refs("ec2:vpc", VpcId)];
        const tie = "it is behind a load balancer of the cluster, or in its VPC";
        const resource = tiedTo(tagged(aws, ref.id, Tags), homes, tie);
        return { ...resource, name, usedBy, neededBy: served.get(group), data: handle };
      });
  },
  remove: ({ elbv2 }, { data }) => elbv2.send(DeleteTargetGroupCommand, { TargetGroupArn: data }),
};
