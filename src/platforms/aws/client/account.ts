import { CloudError, Failure, isClass } from "../../../engine/errors.js";
import type { Runtime } from "../../../engine/runtime.js";
import { type Credentials, openService, type Wire } from "./clients.js";
import { callerWith, whoIs } from "./identity.js";
import { globalRegionOf } from "./partitions.js";
import type { Service } from "./service.js";

/** One identity's view of one region, and of the global services. */
export interface Account {
  readonly id: string;
  readonly callerArn: string;
  /** Equal for runs that would get the same answers from IAM and Route 53. */
  readonly viewpoint: string;
  readonly region: string;
  readonly runtime: Runtime;
  readonly autoscaling: Service;
  readonly ec2: Service;
  readonly efs: Service;
  readonly elb: Service;
  readonly elbv2: Service;
  readonly iam: Service;
  readonly route53: Service;
  readonly s3: Service;
  readonly tagging: Service;
  /** Where the tagging API lists hosted zones. It is `tagging` itself in that region. */
  readonly globalTagging: Service;
  /** Where it lists IAM's resources, which is one of the two above except in China. */
  readonly iamTagging: Service;
  /** For a glance at another region, which gives up early. */
  ec2In(region: string): Service;
}

export async function openAccount(wire: Wire, credentials: Credentials): Promise<Account> {
  const { region, runtime, serviceEndpoints } = wire;
  const { Account: id, Arn: callerArn } = await whoIs(wire, credentials);
  if (!id || !callerArn) throw new CloudError("fatal", "sts:GetCallerIdentity named no account. Check the endpoint.");
  const caller = { ...callerWith(wire, credentials), account: id };
  const taggers = new Map<string, Service>();
  function taggingIn(where: string): Service {
    const service = taggers.get(where) ?? openService("tagging", wire, caller, where);
    taggers.set(where, service);
    return service;
  }
  return {
    id,
    callerArn,
    viewpoint: JSON.stringify([callerArn, serviceEndpoints]),
    region,
    runtime,
    autoscaling: openService("autoscaling", wire, caller),
    ec2: openService("ec2", wire, caller),
    efs: openService("efs", wire, caller),
    elb: openService("elb", wire, caller),
    elbv2: openService("elbv2", wire, caller),
    iam: openService("iam", wire, caller),
    route53: openService("route53", wire, caller),
    s3: openService("s3", wire, caller),
    tagging: taggingIn(region),
    globalTagging: taggingIn(globalRegionOf(region, "route53")),
    iamTagging: taggingIn(globalRegionOf(region, "iam")),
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
