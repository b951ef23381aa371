import { type AwsKind, tagged } from "../context.js";
import { lastPart } from "../sdk/partitions.js";
import { confirmed, type Indexed, widerIndex } from "../tag-index.js";

/** How the IDs begin of those EC2 types that have a kind. */
const KNOWN_IN_EC2 =
  /^(i|vol|snap|ami|eipalloc|nat|igw|eigw|cagw|rtb|sg|sgr|eni|subnet|vpc|dopt|vpce|pcx|pg|h|lt|key|acl|sir|fleet|sfr)-/;

/** The other types that some kind confirms with the owning service. */
const KNOWN = new Set([
  ...["loadbalancer", "targetgroup", "listener", "listener-rule"].map((type) => `elasticloadbalancing:${type}`),
  ...["role", "user", "instance-profile", "oidc-provider", "policy"].map((type) => `iam:${type}`),
  "autoscaling:autoScalingGroup",
  "elasticfilesystem:file-system",
  "elasticfilesystem:access-point",
  "route53:hostedzone",
  "s3",
]);

const isKnown = ({ service, type, arn }: Indexed): boolean =>
  service === "ec2" ? KNOWN_IN_EC2.test(lastPart(arn)) : KNOWN.has(type);

const OBSTACLE =
  "teardown cannot delete this type; delete it yourself, or accept it with --keep (the tagging API may list it for hours after)";
const RECORD = "only the record of a task, which cannot be deleted and costs nothing";

/** Whatever else carries the owner tag. It cannot be deleted here, but it is never passed over. */
export const otherKind: AwsKind = {
  name: "aws:other",
  async list(aws) {
    const entries = (await widerIndex(aws)).filter((entry) => !isKnown(entry));
    return (await confirmed(aws, entries)).map(({ service, resource, type, Tags }) => ({
      ...tagged(aws, `${service}:${resource}`, Tags),
      ...(/^ec2:.*-task$/.test(type) ? { keep: RECORD } : { obstacle: OBSTACLE }),
    }));
  },
};
