import type { IpPermission } from "@aws-sdk/client-ec2";
import type { AwsKind } from "../../context.js";
import { groups } from "../../listings/ec2.js";
import { type Rules, rangesOf, revoke, toRevoke } from "../security-group-rules/revoke.js";

const DESCRIPTION = "Bootstrap SSH Access";

function bootstrapSources(all: readonly IpPermission[]): IpPermission[] {
  return rangesOf(all)
    .filter(
      ({ rule, description }) =>
        description === DESCRIPTION && rule.IpProtocol === "tcp" && rule.FromPort === 22 && rule.ToPort === 22,
    )
    .map(({ rule }) => rule);
}

/** With Cluster API the bootstrap machine has no group of its own, only this rule in the control plane's. */
export const bootstrapSshRuleKind: AwsKind<Rules> = {
  name: "ec2:bootstrap-ssh-rule",
  category: "network",
  permissions: toRevoke(({ egress }) => egress),
  list: async (aws) =>
    (await groups.tagged(aws)).flatMap(({ GroupId, Tags, IpPermissions: all = [] }) => {
      const IpPermissions = aws.ownership.marks(Tags) ? bootstrapSources(all) : [];
      if (IpPermissions.length === 0) return [];
      const claims = [{ by: "us", evidence: `rule "${DESCRIPTION}" in the cluster's group ${GroupId}` }] as const;
      return [{ id: `${GroupId}/ssh`, claims, data: { GroupId, egress: false, IpPermissions } }];
    }),
  remove: async (aws, { data }) => data && revoke(aws, data),
};
