/** Taking rules out of a security group that may stay. */
import * as api from "@aws-sdk/client-ec2";
import { unless } from "../../../../engine/errors.js";
import type { Aws } from "../../context.js";

export interface Rules {
  readonly GroupId: string | undefined;
  readonly egress: boolean;
  readonly IpPermissions: api.IpPermission[];
}

export async function revoke({ ec2 }: Aws, { GroupId, egress, IpPermissions }: Rules): Promise<void> {
  const send = (permissions: api.IpPermission[]): Promise<unknown> =>
    egress
      ? ec2.send(api.RevokeSecurityGroupEgressCommand, { GroupId, IpPermissions: permissions })
      : ec2.send(api.RevokeSecurityGroupIngressCommand, { GroupId, IpPermissions: permissions });
  if ((await unless("gone", send(IpPermissions))) || IpPermissions.length === 1) return;
  // One rule that is gone already fails the call for all.
  for (const permission of IpPermissions) await unless("gone", send([permission]));
}

/** AWS lists all sources of one port together. This gives each address range as a rule of its own. */
export function rangesOf(
  all: readonly api.IpPermission[] = [],
): { rule: api.IpPermission; range: string; description: string }[] {
  return all.flatMap(({ IpProtocol, FromPort, ToPort, IpRanges = [], Ipv6Ranges = [] }) => {
    const port = { IpProtocol, FromPort, ToPort };
    return [
      ...IpRanges.map((one) => ({
        rule: { ...port, IpRanges: [one] },
        range: one.CidrIp ?? "",
        description: one.Description ?? "",
      })),
      ...Ipv6Ranges.map((one) => ({
        rule: { ...port, Ipv6Ranges: [one] },
        range: one.CidrIpv6 ?? "",
        description: one.Description ?? "",
      })),
    ];
  });
}
