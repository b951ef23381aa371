import { GetCallerIdentityCommand } from "@aws-sdk/client-sts";
import { CloudError, Failure, isClass } from "../../../engine/errors.js";
import type { Runtime } from "../../../engine/runtime.js";
import { type Credentials, openService, type Wire } from "./clients.js";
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
  readonly globalTagging: Service;
  /** For a glance at another region, which gives up early. */
  ec2In(region: string): Service;
}

export async function openAccount(wire: Wire, credentials: Credentials): Promise<Account> {
  const { region, runtime, serviceEndpoints } = wire;
  const identity = await openService("sts", wire, { credentials }).send(GetCallerIdentityCommand, {});
  const { Account: id, Arn: callerArn } = identity;
  if (!id || !callerArn) throw new CloudError("fatal", "sts:GetCallerIdentity named no account. Check the endpoint.");
  const caller = { credentials, account: id };
  const tagging = openService("tagging", wire, caller);
  const globalWire = { ...wire, region: globalRegionOf(region) };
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
    tagging,
    globalTagging: globalWire.region === region ? tagging : openService("tagging", globalWire, caller),
    ec2In: (other) => openService("ec2", { ...wire, region: other }, { ...caller, attempts: 3 }),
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
