import type { Tags } from "../../engine/model.js";
import type { Fields, PlatformDefinition } from "../shared/definition.js";
import { CLUSTER_PREFIXES } from "../shared/identifiers.js";
import type { ClusterNames } from "../shared/names.js";
import type { AwsTarget } from "../shared/targets.js";

export function defaultIdentifiers({ infraID, clusterID }: ClusterNames): Tags[] {
  const owned = infraID ? CLUSTER_PREFIXES.map((prefix) => ({ [prefix + infraID]: "owned" })) : [];
  return clusterID ? [...owned, { openshiftClusterID: clusterID }] : owned;
}

export const aws: PlatformDefinition = {
  name: "aws",
  title: "AWS",
  fields: {
    region: {
      check: (is) =>
        is.text
          .toLowerCase()
          .regex(/^[a-z][a-z0-9-]{0,62}$/, "is not the name of a region, such as us-east-1")
          .refine((region) => !/-\d+[a-z]$/.test(region), "is an availability zone; leave out its last letter"),
      site: true,
      live: "Infrastructure.status.platformStatus.aws.region",
      flag: { usage: "--region <region>", help: "the region" },
      spec: { help: "Optional with metadata." },
    },
    identifiers: { check: (is) => is.identifiers },
    clusterDomain: { check: (is) => is.optional(is.domain) },
    hostedZoneRole: {
      check: (is) => is.optional(is.text.regex(/^arn:[\w-]+:iam::\d+:role\/\S+$/, "is not the ARN of an IAM role")),
      route: true,
      live: "DNS.spec.platform.aws.privateZoneIAMRole",
      flag: { usage: "--hosted-zone-role <arn>", help: "the role for a private zone in another account" },
      spec: { help: "The role through which a private zone in another account is reached.", max: 2048 },
    },
    serviceEndpoints: {
      check: (is) => is.optional(is.list(is.object({ name: is.text.toLowerCase().min(1, "is empty"), url: is.url }))),
      live: "Infrastructure.status.platformStatus.aws.serviceEndpoints",
      metadata: { members: ["name", "url"] },
    },
  } satisfies Fields<AwsTarget>,
  tags: { of: defaultIdentifiers },
  regions: { env: ["AWS_REGION", "AWS_DEFAULT_REGION"], first: "us-east-1" },
  access: {
    credentials: "A Secret with aws_access_key_id and aws_secret_access_key, or with aws_config.",
    assumeRole: "A role that the operator's own identity assumes. It applies when no Secret is named.",
    profiles: true,
  },
  priceList: true,
  hive: true,
};
