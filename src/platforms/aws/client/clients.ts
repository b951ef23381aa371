import { AutoScalingClient } from "@aws-sdk/client-auto-scaling";
import { EC2Client } from "@aws-sdk/client-ec2";
import { EFSClient } from "@aws-sdk/client-efs";
import { ElasticLoadBalancingClient } from "@aws-sdk/client-elastic-load-balancing";
import { ElasticLoadBalancingV2Client } from "@aws-sdk/client-elastic-load-balancing-v2";
import { IAMClient } from "@aws-sdk/client-iam";
import { PricingClient } from "@aws-sdk/client-pricing";
import { ResourceGroupsTaggingAPIClient } from "@aws-sdk/client-resource-groups-tagging-api";
import { Route53Client } from "@aws-sdk/client-route-53";
import { S3Client } from "@aws-sdk/client-s3";
import { STSClient } from "@aws-sdk/client-sts";
import { remember } from "../../../engine/lists.js";
import type { Runtime } from "../../../engine/runtime.js";
import { corrected, entryFor, type Home, type Question } from "./endpoints.js";
import { globalRegionOf } from "./partitions.js";
import { type Format, ownRepliesOnly, type Plugin } from "./replies.js";
import { type OnRejected, type SdkClient, Service } from "./service.js";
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
export interface Wire extends Home {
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
  pricing: [PricingClient, "pricing"],
  route53: [Route53Client, "route53", "route 53"],
  s3: [S3Client, "s3"],
  sts: [STSClient, "sts"],
  tagging: [ResourceGroupsTaggingAPIClient, "tag", "tagging", "resource groups tagging api"],
} as const;

const FORMATS: Partial<Record<keyof typeof SERVICES, Format>> = {
  efs: "json",
  pricing: "json",
  s3: "s3",
  tagging: "json",
};

export interface Caller {
  readonly credentials: Credentials;
  readonly onRejected: OnRejected;
  /** Whose rate limits apply. */
  readonly account?: string;
  readonly attempts?: number;
}

interface Adjustable extends SdkClient {
  readonly config: { endpointProvider(this: void, asked: Question, context?: object): unknown };
  readonly middlewareStack: { use(plugin: never): void };
}

/** A service in the cluster's region, or in another. */
export function openService(name: keyof typeof SERVICES, wire: Wire, caller: Caller, where?: string): Service {
  const [Client, ...names] = SERVICES[name];
  const isGlobal = name === "iam" || name === "route53";
  const region = isGlobal ? globalRegionOf(wire.region, name) : (where ?? wire.region);
  const endpoint = entryFor(wire, names, isGlobal ? undefined : region);
  const client: Adjustable = new Client({
    region,
    endpoint,
    credentials: caller.credentials,
    requestHandler: wire.transport,
    maxAttempts: 1,
    // Other modes ask the instance metadata service, or pace requests on their own.
    defaultsMode: "standard",
    retryMode: "standard",
  });
  const rules = client.config.endpointProvider;
  const away = !isGlobal && region !== wire.region;
  client.config.endpointProvider = (asked, context) => rules(corrected(asked, name, away), context);
  client.middlewareStack.use(ownRepliesOnly(FORMATS[name] ?? "xml") as never);

  // The SDK would follow a redirect by changing the client's region, under every other call in flight.
  const others = new Map<string, Service>();
  const movedTo = (other: string): Service => remember(others, other, () => openService(name, wire, caller, other));
  return new Service(client, {
    prefix: names[0],
    runtime: wire.runtime,
    scope: `${endpoint} ${caller.account} ${region}`,
    attempts: caller.attempts,
    onRejected: caller.onRejected,
    movedTo: where ? undefined : movedTo,
  });
}

/** The settings of the clients that the SDK's credential providers make for themselves. */
export function providerClients({ region, transport }: Wire): { clientConfig: object; clientPlugins: Plugin[] } {
  const { config } = new STSClient({ region, defaultsMode: "standard", requestHandler: transport });
  const unlessCustom = (variant: () => Promise<boolean>) => async (): Promise<boolean> =>
    !(await config.serviceConfiguredEndpoint?.()) && variant();
  const clientConfig = {
    region,
    requestHandler: transport,
    useFipsEndpoint: unlessCustom(config.useFipsEndpoint),
    useDualstackEndpoint: unlessCustom(config.useDualstackEndpoint),
  };
  return { clientConfig, clientPlugins: [ownRepliesOnly("xml")] };
}
