import type { ConnectedPlatform } from "../../engine/model.js";
import type { Connection, Survey } from "../shared/connection.js";
import type { PriceList } from "../shared/prices.js";
import type { AwsTarget } from "../shared/targets.js";
import { type Account, openAccount, signIn } from "./client/account.js";
import { assumeRole, credentialsFor } from "./client/credentials.js";
import { discoveriesIn } from "./client/limits.js";
import { Transport } from "./client/transport.js";
import type { Aws } from "./context.js";
import { KINDS, kindsWithReach } from "./kinds/all.js";
import { BOOTSTRAP_KINDS } from "./kinds/bootstrap/index.js";
import { checkPermissions } from "./kinds/permissions/index.js";
import { recordKind } from "./kinds/records/index.js";
import { priceOf } from "./listings/prices.js";
import { OwnershipReader } from "./ownership/index.js";
import { targetOf } from "./ownership/survey.js";
import { refuseWrongRegion, regionsOf } from "./ownership/wrong-region.js";

/** New EC2 resources may stay out of the listings for this long. */
const LAG_MS = 5000;

type AwsSite = Pick<AwsTarget, "platform" | "region" | "serviceEndpoints">;

async function open(
  { region, serviceEndpoints }: AwsSite,
  target: AwsTarget | undefined,
  connection: Connection,
): Promise<Omit<ConnectedPlatform<Aws>, "kinds">> {
  const { runtime, scope, access } = connection;
  const transport = new Transport(runtime);
  runtime.signal.addEventListener("abort", () => transport.destroy());
  const wire = { region, serviceEndpoints, runtime, transport };
  const credentials = credentialsFor(wire, access);
  const account = await signIn(wire, credentials);
  const zoneCredentials = target?.hostedZoneRole && assumeRole(wire, credentials, target.hostedZoneRole);
  let zoneAccount: Account | undefined;
  const aws: Aws = {
    ...account,
    scope,
    ownership: new OwnershipReader(target, runtime),
    zoneAccount: zoneCredentials ? async () => (zoneAccount ??= await openAccount(wire, zoneCredentials)) : undefined,
    domains: new Set(target?.clusterDomain ? [target.clusterDomain] : []),
    settled: new Set(),
    orphanedAt: new Map(),
  };
  return {
    context: () => ({ ...aws }),
    account: account.id,
    otherAccounts: target?.hostedZoneRole?.split(":").slice(4, 5),
    caller: account.callerArn,
    place: `AWS account ${account.id}, region ${region}`,
    lagMs: LAG_MS,
    discoveries: discoveriesIn(JSON.stringify([account.id, serviceEndpoints])),
  };
}

export async function connect(target: AwsTarget, connection: Connection): Promise<ConnectedPlatform> {
  const platform = await open(target, target, connection);
  const kinds = connection.scope === "bootstrap" ? BOOTSTRAP_KINDS : KINDS;
  return {
    ...platform,
    kinds,
    review: (owned, unlisted) => refuseWrongRegion(platform.context(), owned, unlisted),
    checkPermissions,
  } satisfies ConnectedPlatform<Aws>;
}

export async function survey(site: AwsSite, connection: Connection): Promise<Survey> {
  const platform = await open(site, undefined, connection);
  return {
    ...platform,
    // A record has no tags, so it says nothing of a cluster that is not known yet.
    kinds: KINDS.filter((kind) => kind !== recordKind),
    globalKinds: kindsWithReach("global"),
    targetOf: (cluster, found) => targetOf(site.region, cluster, found),
    regions: () => regionsOf(platform.context()),
  };
}

export async function priceList(site: AwsSite, connection: Connection): Promise<PriceList> {
  const pricing = (await open(site, undefined, connection)).context().pricing();
  return async (usage) =>
    pricing ? priceOf(pricing, site.region, usage) : { unknown: "this partition has no Price List API" };
}
