import { type AwsKind, tagged } from "../context.js";
import { confirmed, index } from "../tag-index.js";

/** The index's types that some kind confirms with the owning service. */
const KNOWN = new Set([
  ...`instance volume snapshot image elastic-ip natgateway nat-gateway internet-gateway egress-only-internet-gateway
    carrier-gateway route-table security-group network-interface subnet vpc dhcp-options vpc-endpoint
    vpc-endpoint-service vpc-peering-connection placement-group dedicated-host launch-template key-pair network-acl
    security-group-rule spot-instances-request`
    .split(/\s+/)
    .map((type) => `ec2:${type}`),
  ...["loadbalancer", "targetgroup", "listener", "listener-rule"].map((type) => `elasticloadbalancing:${type}`),
  ...["role", "user", "instance-profile", "oidc-provider", "policy"].map((type) => `iam:${type}`),
  "elasticfilesystem:file-system",
  "elasticfilesystem:access-point",
  "route53:hostedzone",
  "s3",
]);

const OBSTACLE =
  "teardown cannot delete this type; delete it yourself, or accept it with --keep (the tagging API may list it for hours after)";

/** Whatever else carries the owner tag. It cannot be deleted here, but it is never passed over. */
export const otherKind: AwsKind = {
  name: "aws:other",
  list: async (aws) =>
    (
      await confirmed(
        aws,
        (await index(aws)).filter(({ type }) => !KNOWN.has(type)),
      )
    ).map(({ service, resource, Tags }) => ({ ...tagged(aws, `${service}:${resource}`, Tags), obstacle: OBSTACLE })),
};
