import { Failure } from "../../engine/errors.js";
import type { ConnectedPlatform } from "../../engine/model.js";
import type { Connection, Survey } from "../shared/connection.js";
import type { AzureTarget } from "../shared/targets.js";
import { openSubscription } from "./client/subscription.js";
import { type Context, Memory } from "./context.js";
import { identifiersFor, PUBLIC_CLOUD } from "./definition.js";
import { KINDS } from "./kinds/index.js";
import { checkPermissions } from "./listings/rights.js";
import { review } from "./ownership/review.js";

async function open(
  cloudName: AzureTarget["cloudName"] = PUBLIC_CLOUD,
  { runtime, scope, access }: Connection,
  target?: Context["target"],
): Promise<ConnectedPlatform<Context>> {
  const subscription = await openSubscription(cloudName, runtime, access);
  let latest: Context = { ...subscription, target, scope, runtime, memory: new Memory() };
  return {
    kinds: KINDS[scope],
    context: () => (latest = { ...latest }),
    account: subscription.id,
    otherAccounts: subscription.aliases,
    caller: subscription.caller,
    place: `Azure subscription ${subscription.id}${cloudName === PUBLIC_CLOUD ? "" : ` of ${cloudName}`}`,
    lagMs: 0,
    review: () => runtime.within(review(latest)),
    checkPermissions,
  };
}

export async function connect(target: AzureTarget, connection: Connection): Promise<ConnectedPlatform> {
  const { infraID } = target;
  if (!infraID) throw new Failure("InvalidInput", "A cluster on Azure needs its infraID.");
  return open(target.cloudName, connection, { ...target, infraID });
}

export async function survey(
  { cloudName }: Pick<AzureTarget, "platform" | "cloudName">,
  connection: Connection,
): Promise<Survey> {
  return {
    ...(await open(cloudName, connection)),
    targetOf: (infraID) => ({ platform: "azure", cloudName, infraID, identifiers: identifiersFor(infraID) }),
  };
}
