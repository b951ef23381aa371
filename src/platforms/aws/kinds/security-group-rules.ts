import {
  type IpPermission,
  RevokeSecurityGroupEgressCommand,
  RevokeSecurityGroupIngressCommand,
  type SecurityGroup,
} from "@aws-sdk/client-ec2";
import { unless } from "../../../engine/errors.js";
import type { Resource } from "../../../engine/model.js";
import { type Aws, type AwsKind, gather, orNone, partOf, refs } from "../context.js";
import { groups, ownVpcs } from "../ec2-sources.js";

export interface Rules {
  readonly GroupId: string | undefined;
  readonly egress: boolean;
  readonly IpPermissions: IpPermission[];
}

export async function revoke({ ec2 }: Aws, { GroupId, egress, IpPermissions }: Rules): Promise<void> {
  const send = (permissions: IpPermission[]): Promise<unknown> =>
    egress
      ? ec2.send(RevokeSecurityGroupEgressCommand, { GroupId, IpPermissions: permissions })
      : ec2.send(RevokeSecurityGroupIngressCommand, { GroupId, IpPermissions: permissions });
  if ((await unless("gone", send(IpPermissions))) || IpPermissions.length === 1) return;
  // One rule that is gone already fails the call for all.
  for (const permission of IpPermissions) await unless("gone", send([permission]));
}

function rulesNaming(holder: SecurityGroup, named: string, egress: boolean): Resource<Rules>[] {
  const IpPermissions = ((egress ? holder.IpPermissionsEgress : holder.IpPermissions) ?? []).flatMap(
    ({ IpProtocol, FromPort, ToPort, UserIdGroupPairs = [] }) =>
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

/** A group cannot go while another group's rule names it. Those rules go with it, in survivors too, and no others. */
export const securityGroupRuleKind: AwsKind<Rules> = {
  name: "ec2:security-group-rule",
  mayUse: ["ec2:security-group"],
  async list(aws) {
    const [near, own] = await Promise.all([orNone(groups.near(aws)), ownVpcs(aws)]);
    const named = near.filter(({ Tags, VpcId = "", GroupName }) => {
      return GroupName !== "default" && (aws.subject.marks(Tags) || own.includes(VpcId));
    });
    const ids = [...new Set(named.flatMap(({ GroupId }) => GroupId ?? []))];
    return gather([false, true], async (egress) => {
      const holders = await groups.where(aws, `${egress ? "egress." : ""}ip-permission.group-id`, ids);
      return holders.flatMap((holder) => ids.flatMap((id) => rulesNaming(holder, id, egress)));
    });
  },
  remove: async (aws, { data }) => data && revoke(aws, data),
};
