import type { Platform } from "../../engine/model.js";
import type { Runtime } from "../../engine/runtime.js";
import type { AwsTarget } from "../../metadata/target.js";
import type { Connection, Survey } from "../connection.js";
import { type Account, openAccount, signIn } from "./sdk/account.js";
import { assumeRole, credentialsFor } from "./sdk/credentials.js";
import { Transport } from "./sdk/transport.js";
import { BOOTSTRAP_KINDS } from "./bootstrap.js";
import type { Aws } from "./context.js";
import { KINDS } from "./kinds/index.js";
import { recordKind } from "./kinds/records.js";
import { GLOBAL_KINDS, refuseWrongRegion, regionsOf } from "./regions.js";
import { Subject } from "./subject.js";
import { targetOf } from "./survey.js";

/** New EC2 resources may stay out of the listings for this long. */
const LAG_MS = 5000;

async function open(
  region: string,
  target: AwsTarget | undefined,
  connection: Connection,
): Promise<Omit<Platform<Aws>, "kinds">> {
  const { runtime, scope, access } = connection;
  const transport = new Transport(runtime);
  runtime.signal.addEventListener("abort", () => transport.destroy());
  const wire = { region, serviceEndpoints: target?.serviceEndpoints, runtime, transport };
  const credentials = credentialsFor(wire, access);
  const account = await signIn(wire, credentials);
  const zoneCredentials = target?.hostedZoneRole && assumeRole(wire, credentials, target.hostedZoneRole);
  let zoneAccount: Account | undefined;
  const aws: Aws = {
    ...account,
    scope,
    subject: new Subject(target),
    zoneAccount: zoneCredentials ? async () => (zoneAccount ??= await openAccount(wire, zoneCredentials)) : undefined,
    domains: new Set(target?.clusterDomain ? [target.clusterDomain] : []),
    settled: new Set(),
    orphanedAt: new Map(),
  };
  return {
    context: () => ({ ...aws }),
    account: account.id,
    place: `AWS account ${account.id}, region ${region}`,
    lagMs: LAG_MS,
  };
}

export async function connect(target: AwsTarget, connection: Connection): Promise<Platform> {
  const platform = await open(target.region, target, connection);
  const kinds = connection.scope === "bootstrap" ? BOOTSTRAP_KINDS : KINDS;
  return { ...platform, kinds, review: (owned, unlisted) => refuseWrongRegion(platform.context(), owned, unlisted) };
}

export async function survey({ region }: Pick<AwsTarget, "platform" | "region">, runtime: Runtime): Promise<Survey> {
  const platform = await open(region, undefined, { runtime, scope: "cluster" });
  return {
    ...platform,
    // A record has no tags, so it says nothing of a cluster that is not known yet.
    kinds: KINDS.filter((kind) => kind !== recordKind),
    globalKinds: GLOBAL_KINDS,
    targetOf: (cluster, found) => targetOf(region, cluster, found),
    regions: () => regionsOf(platform.context()),
  };
}
