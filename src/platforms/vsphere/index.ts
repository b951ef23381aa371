import { pluck } from "../../engine/lists.js";
import type { ConnectedPlatform } from "../../engine/model.js";
import type { Connection, Survey } from "../shared/connection.js";
import type { VSphereTarget } from "../shared/targets.js";
import { closeAll, openAll } from "./client/vcenter.js";
import type { Context } from "./context.js";
import { KINDS } from "./kinds/index.js";
import { review } from "./ownership/review.js";
import { refuseUntagged } from "./ownership/untagged.js";

async function open(
  hosts: readonly string[],
  { runtime, scope, access }: Connection,
  cluster?: string,
): Promise<ConnectedPlatform<Context>> {
  const vCenters = await openAll(hosts, runtime, access);
  const entered = pluck(vCenters, "host");
  let latest: Context = { vCenters, cluster, scope, runtime };
  return {
    kinds: KINDS[scope],
    context: () => (latest = { ...latest }),
    review: scope === "cluster" ? () => runtime.within(review(latest)) : undefined,
    account: entered.join(","),
    otherAccounts: [...entered, ...vCenters.map(({ vim }) => vim.about("instanceUuid"))],
    caller: [...new Set(pluck(vCenters, "username"))].join(", "),
    place: `vCenter ${entered.join(" and ")}`,
    lagMs: 0,
    close: () => closeAll(vCenters),
  };
}

export function connect(target: VSphereTarget, connection: Connection): Promise<ConnectedPlatform> {
  return open(target.vCenters, connection, target.infraID ?? target.clusterName);
}

export async function survey(
  { vCenters }: Pick<VSphereTarget, "platform" | "vCenters">,
  connection: Connection,
): Promise<Survey> {
  return {
    ...(await open(vCenters, connection)),
    targetOf(infraID, found) {
      refuseUntagged(found);
      return { platform: "vsphere", vCenters, infraID };
    },
  };
}
