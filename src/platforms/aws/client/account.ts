import { CloudError, Failure, isClass } from "../../../engine/errors.js";
import { remember } from "../../../engine/lists.js";
import type { Runtime } from "../../../engine/runtime.js";
import { type Credentials, openService, type Wire } from "./clients.js";
import { callerWith, whoIs } from "./identity.js";
import { globalRegionOf, partitionOf } from "./partitions.js";
import type { Service } from "./service.js";

const PLAIN = ["autoscaling", "ec2", "efs", "elb", "elbv2", "iam", "route53", "s3"] as const;

const PRICING_REGIONS: Readonly<Record<string, string>> = { "": "us-east-1", cn: "cn-northwest-1" };

/** One identity's view of one region, and of the global services. */
export interface Account extends Readonly<Record<(typeof PLAIN)[number] | "tagging", Service>> {
  readonly id: string;
  readonly callerArn: string;
  /** Equal for runs that would get the same answers from IAM and Route 53. */
  readonly viewpoint: string;
  readonly region: string;
  readonly runtime: Runtime;
  /** Where the tagging API lists hosted zones. It is `tagging` itself in that region. */
  readonly globalTagging: Service;
  /** Where it lists IAM's resources, which is one of the two above except in China. */
  readonly iamTagging: Service;
  /** The Price List API, in a partition that has one. It gives up early too. */
  pricing(): Service | undefined;
  /** For a glance at another region, which gives up early. */
  ec2In(region: string): Service;
}

export async function openAccount(wire: Wire, credentials: Credentials): Promise<Account> {
  const { region, runtime, serviceEndpoints } = wire;
  const { Account: id, Arn: callerArn } = await whoIs(wire, credentials);
  if (!id || !callerArn) throw new CloudError("fatal", "sts:GetCallerIdentity named no account. Check the endpoint.");
  const caller = { ...callerWith(wire, credentials), account: id };
  const taggers = new Map<string, Service>();
  const taggingIn = (at: string): Service => remember(taggers, at, () => openService("tagging", wire, caller, at));
  const services = PLAIN.map((name) => [name, openService(name, wire, caller)]);
  return {
    id,
    callerArn,
    viewpoint: JSON.stringify([callerArn, serviceEndpoints]),
    region,
    runtime,
    ...(Object.fromEntries(services) as Record<(typeof PLAIN)[number], Service>),
    tagging: taggingIn(region),
    globalTagging: taggingIn(globalRegionOf(region, "route53")),
    iamTagging: taggingIn(globalRegionOf(region, "iam")),
    pricing() {
      const where = PRICING_REGIONS[partitionOf(region)];
      return where ? openService("pricing", wire, { ...caller, attempts: 3 }, where) : undefined;
    },
    ec2In: (other) => openService("ec2", wire, { ...caller, attempts: 5 }, other),
  };
}

/** The account of the run's own credentials. Nobody may be denied this call, so a denial came from getting them. */
export async function signIn(wire: Wire, credentials: Credentials): Promise<Account> {
  try {
    return await openAccount(wire, credentials);
  } catch (error) {
    if (!isClass(error, "denied")) throw error;
    throw new Failure("AuthenticationFailed", `AWS did not accept the credentials: ${error.message}.`);
  }
}
