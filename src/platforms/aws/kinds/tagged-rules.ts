import * as api from "@aws-sdk/client-ec2";
import { lastPart } from "../client/partitions.js";
import { type AwsKind, tagged } from "../context.js";
import { groups, ownVpcs, source } from "../listings/ec2.js";
import { entriesOfType } from "../listings/tag-index.js";
import { toRevoke } from "./security-group-rules/revoke.js";

const rules = source(api.DescribeSecurityGroupRulesCommand, (page) => page.SecurityGroupRules);

/** A rule with the owner tag in a group that is not the cluster's. Those in its own groups go with them. */
export const taggedRuleKind: AwsKind<api.SecurityGroupRule> = {
  name: "ec2:tagged-rule",
  category: "network",
  idPrefix: "sgr-",
  permissions: {
    list: ["ec2:DescribeSecurityGroupRules"],
    ...toRevoke<api.SecurityGroupRule>(({ IsEgress }) => IsEgress),
  },
  async list(aws) {
    const ids = (await entriesOfType(aws, "ec2:security-group-rule")).map(({ arn }) => lastPart(arn));
    if (ids.length === 0) return [];
    const [found, near, own] = await Promise.all([
      rules.where(aws, "security-group-rule-id", ids),
      groups.near(aws),
      ownVpcs(aws),
    ]);
    const ownGroups = near.filter(({ Tags, VpcId = "" }) => aws.ownership.marks(Tags) || own.includes(VpcId));
    return found
      .filter((rule) => !ownGroups.some(({ GroupId }) => GroupId === rule.GroupId))
      .map((rule) => ({ ...tagged(aws, rule.SecurityGroupRuleId, rule.Tags), data: rule }));
  },
  remove({ ec2 }, { id, data }) {
    const input = { GroupId: data?.GroupId, SecurityGroupRuleIds: [id] };
    return data?.IsEgress
      ? ec2.send(api.RevokeSecurityGroupEgressCommand, input)
      : ec2.send(api.RevokeSecurityGroupIngressCommand, input);
  },
};
