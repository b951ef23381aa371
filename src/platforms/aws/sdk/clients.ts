import { AutoScalingClient } from "@aws-sdk/client-auto-scaling";
import { EC2Client } from "@aws-sdk/client-ec2";
import { EFSClient } from "@aws-sdk/client-efs";
import { ElasticLoadBalancingClient } from "@aws-sdk/client-elastic-load-balancing";
import { ElasticLoadBalancingV2Client } from "@aws-sdk/client-elastic-load-balancing-v2";
import { IAMClient } from "@aws-sdk/client-iam";
import { ResourceGroupsTaggingAPIClient } from "@aws-sdk/client-resource-groups-tagging-api";
import { Route53Client } from "@aws-sdk/client-route-53";
import { S3Client } from "@aws-sdk/client-s3";
import { STSClient } from "@aws-sdk/client-sts";
import type { Runtime } from "../../../engine/runtime.js";
import type { AwsTarget } from "../../../metadata/target.js";
import { globalRegionOf } from "./partitions.js";
import { type SdkClient, Service } from "./service.js";
import type { Transport } from "./transport.js";

// The SDK is bundled, so its advice to upgrade Node is nothing that a user can act on.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";

export type Credentials = () => Promise<{
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string;
  readonly expiration?: Date;
}>;

/** Where and how requests are sent. */
export interface Wire extends Pick<AwsTarget, "region" | "serviceEndpoints"> {
  readonly runtime: Runtime;
  readonly transport: Transport;
}

/** Each service's client, its prefix in IAM policies, and its other names in `serviceEndpoints`. */
const SERVICES = {
  autoscaling: [AutoScalingClient, "autoscaling", "auto scaling"],
  ec2: [EC2Client, "ec2"],
  efs: [EFSClient, "elasticfilesystem", "efs"],
  elb: [ElasticLoadBalancingClient, "elasticloadbalancing", "elastic load balancing"],
  elbv2: [ElasticLoadBalancingV2Client, "elasticloadbalancing", "elastic load balancing v2"],
  iam: [IAMClient, "iam"],
  route53: [Route53Client, "route53", "route 53"],
  s3: [S3Client, "s3"],
  sts: [STSClient, "sts"],
  tagging: [ResourceGroupsTaggingAPIClient, "tag", "tagging", "resource groups tagging api"],
} as const;

export interface Caller {
  readonly credentials: Credentials;
  /** Whose rate limits apply. */
  readonly account?: string;
  readonly attempts?: number;
}

export function openService(name: keyof typeof SERVICES, wire: Wire, caller: Caller): Service {
  const [Client, ...names] = SERVICES[name];
  const endpoint = wire.serviceEndpoints?.find((one) => names.some((known) => known === one.name))?.url;
  const region = name === "iam" || name === "route53" ? globalRegionOf(wire.region) : wire.region;
  const client: SdkClient = new Client({
    region,
    endpoint,
    credentials: caller.credentials,
    requestHandler: wire.transport,
    maxAttempts: 1,
    // Other modes ask the instance metadata service, or pace requests on their own.
    defaultsMode: "standard",
    retryMode: "standard",
    followRegionRedirects: true,
    forcePathStyle: Boolean(endpoint ?? process.env.AWS_ENDPOINT_URL_S3 ?? process.env.AWS_ENDPOINT_URL),
  });
  return new Service(names[0], client, wire.runtime, `${endpoint} ${caller.account} ${region}`, caller.attempts);
}
