/** Taking rules out of a security group that may stay. */
import * as api from "@aws-sdk/client-ec2";
import { unless } from "../../../../engine/errors.js";
import { type Aws, type AwsKind, arnOf } from "../../context.js";

export interface Rules {
  readonly GroupId: string | undefined;
  readonly egress: boolean;
  readonly IpPermissions: api.IpPermission[];
}

/** The `permissions` of a kind of rule, given how it tells a rule's direction. */
export function toRevoke<Data extends Pick<Partial<Rules>, "GroupId">>(
  isEgress: (data: Data) => boolean | undefined,
): AwsKind<Data>["permissions"] {
  return {
    delete: ["ec2:RevokeSecurityGroupEgress", "ec2:RevokeSecurityGroupIngress"],
    when: ({ data }) => ({ [`ec2:RevokeSecurityGroup${data && isEgress(data) ? "Ingress" : "Egress"}`]: false }),
    arn: ({ data }, aws) => arnOf(aws, "ec2", `security-group/${data?.GroupId}`),
  };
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

export type Range = { readonly rule: api.IpPermission; readonly range: string; readonly description: string };

/** AWS lists all sources of one port together. This gives each address range as a rule of its own. */
export function rangesOf(all: readonly api.IpPermission[] = []): Range[] {
  return all.flatMap(({ IpProtocol, FromPort, ToPort, IpRanges = [], Ipv6Ranges = [] }) =>
    [...IpRanges, ...Ipv6Ranges].map((one: api.IpRange & api.Ipv6Range) => ({
      rule: { IpProtocol, FromPort, ToPort, [one.CidrIpv6 ? "Ipv6Ranges" : "IpRanges"]: [one] },
      range: one.CidrIpv6 ?? one.CidrIp ?? "",
      description: one.Description ?? "",
    })),
  );
}
