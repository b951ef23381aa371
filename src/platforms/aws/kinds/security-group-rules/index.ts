import type { IpPermission, SecurityGroup } from "@aws-sdk/client-ec2";
import { type Aws, type AwsKind, gather, orNone, partOf, pluck, type Resource, refs } from "../../context.js";
import { groups, ownVpcs } from "../../listings/ec2.js";
import { allowListRules, balancerRules } from "./by-address.js";
import { type Rules, revoke, toRevoke } from "./revoke.js";

const rulesOf = (holder: SecurityGroup, egress: boolean): IpPermission[] =>
  (egress ? holder.IpPermissionsEgress : holder.IpPermissions) ?? [];

function rulesNaming(holder: SecurityGroup, named: string, egress: boolean): Resource<Rules>[] {
  const IpPermissions = rulesOf(holder, egress).flatMap(({ IpProtocol, FromPort, ToPort, UserIdGroupPairs = [] }) =>
    UserIdGroupPairs.filter(({ GroupId }) => GroupId === named).map(({ GroupId, UserId }) => ({
      IpProtocol,
      FromPort,
      ToPort,
      UserIdGroupPairs: [{ GroupId, UserId }],
    })),
  );
  if (IpPermissions.length === 0 || holder.GroupId === named) return [];
  const uses = refs("ec2:security-group", named);
  const id = `${holder.GroupId}/${egress ? "to" : "from"}/${named}`;
  return [{ id, claims: partOf(uses, "names"), uses, data: { GroupId: holder.GroupId, egress, IpPermissions } }];
}

/** A group cannot go while another group's rule names it. Those rules go with it, in survivors too. */
async function groupRules(aws: Aws): Promise<Resource<Rules>[]> {
  const [near, own] = await Promise.all([orNone(groups.near(aws)), ownVpcs(aws)]);
  const named = near.filter(({ Tags, VpcId = "", GroupName }) => {
    return GroupName !== "default" && (aws.ownership.marks(Tags) || own.includes(VpcId));
  });
  const ids = new Set(pluck(named, "GroupId"));
  return gather([false, true], async (egress) => {
    const holders = await groups.where(aws, `${egress ? "egress." : ""}ip-permission.group-id`, [...ids]);
    return holders.flatMap((holder) => {
      const peers = rulesOf(holder, egress).flatMap(({ UserIdGroupPairs = [] }) =>
        UserIdGroupPairs.flatMap(({ GroupId }) => GroupId ?? []),
      );
      return [...new Set(peers)].filter((id) => ids.has(id)).flatMap((id) => rulesNaming(holder, id, egress));
    });
  });
}

export const securityGroupRuleKind: AwsKind<Rules> = {
  name: "ec2:security-group-rule",
  category: "network",
  permissions: toRevoke(({ egress }) => egress),
  mayUse: ["ec2:security-group", "elbv2:load-balancer"],
  list: (aws) =>
    gather(aws.scope === "cluster" ? [groupRules, balancerRules, allowListRules] : [groupRules], (list) => list(aws)),
  remove: async (aws, { data }) => data && revoke(aws, data),
};
