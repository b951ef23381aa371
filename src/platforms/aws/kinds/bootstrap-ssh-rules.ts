import type { IpPermission } from "@aws-sdk/client-ec2";
import type { AwsKind } from "../context.js";
import { groups } from "../ec2-sources.js";
import { type Rules, revoke } from "./security-group-rules.js";

const DESCRIPTION = "Bootstrap SSH Access";

/** AWS lists all sources of one port together, so the installer's are picked out by their description. */
function bootstrapSources({
  IpProtocol,
  FromPort,
  ToPort,
  IpRanges = [],
  Ipv6Ranges = [],
}: IpPermission): IpPermission[] {
  if (IpProtocol !== "tcp" || FromPort !== 22 || ToPort !== 22) return [];
  const port = { IpProtocol, FromPort, ToPort };
  const isInstallers = ({ Description }: { Description?: string }): boolean => Description === DESCRIPTION;
  return [
    ...IpRanges.filter(isInstallers).map((range) => ({ ...port, IpRanges: [range] })),
    ...Ipv6Ranges.filter(isInstallers).map((range) => ({ ...port, Ipv6Ranges: [range] })),
  ];
}

/** With Cluster API the bootstrap machine has no group of its own, only this rule in the control plane's. */
export const bootstrapSshRuleKind: AwsKind<Rules> = {
  name: "ec2:bootstrap-ssh-rule",
  list: async (aws) =>
    (await groups.tagged(aws)).flatMap(({ GroupId, Tags, IpPermissions: all = [] }) => {
      const IpPermissions = aws.subject.marks(Tags) ? all.flatMap(bootstrapSources) : [];
      if (IpPermissions.length === 0) return [];
      const claims = [{ by: "us", evidence: `rule "${DESCRIPTION}" in the cluster's group ${GroupId}` }] as const;
      return [{ id: `${GroupId}/ssh`, claims, data: { GroupId, egress: false, IpPermissions } }];
    }),
  remove: async (aws, { data }) => data && revoke(aws, data),
};
