import { Failure } from "../../engine/errors.js";
import type { ConnectedPlatform } from "../../engine/model.js";
import type { Connection, Survey } from "../shared/connection.js";
import type { GcpTarget } from "../shared/targets.js";
import { openSession } from "./client/session.js";
import { type Context, Memory } from "./context.js";
import { KINDS } from "./kinds/index.js";
import { checkPermissions } from "./listings/permissions.js";

const IN_HOST = ["firewall", "subnet", "private-zone", "dns-record", "shared-label"].map((kind) => `gcp:${kind}`);

async function open(
  site: GcpTarget,
  { runtime, scope, access }: Connection,
  target?: Context["target"],
): Promise<ConnectedPlatform<Context>> {
  const session = await openSession(site, runtime, access);
  const { project, number, caller } = session;
  const others = [number, site.networkProjectID ?? [], site.privateZoneProjectID ?? []].flat();
  const context = { ...session, target, scope, runtime, memory: new Memory(others) };
  return {
    kinds: KINDS[scope],
    context: () => ({ ...context }),
    account: project,
    otherAccounts: others,
    caller,
    place: `GCP project ${project}`,
    lagMs: 0,
    checkPermissions,
    async review(owned, _, isAccountExpected) {
      const isHost = owned.length > 0 && owned.every(({ kind }) => IN_HOST.includes(kind));
      if (isHost && scope === "cluster" && !site.projectID && !isAccountExpected)
        throw new Failure(
          "Refused",
          `Only what a cluster has in the host project of a shared VPC was found, so its machines may be in another project than ${project}, which is that of the credentials. Name the cluster's project, or expect this one. Nothing was changed.`,
        );
    },
  };
}

export async function connect(target: GcpTarget, connection: Connection): Promise<ConnectedPlatform> {
  const infraID = target.infraID?.toLowerCase();
  if (!infraID) throw new Failure("InvalidInput", "A cluster on GCP needs its infraID.");
  return open(target, connection, { ...target, infraID });
}

export async function survey(site: Pick<GcpTarget, "platform" | "projectID">, connection: Connection): Promise<Survey> {
  return {
    ...(await open(site, connection)),
    targetOf: (infraID) => ({ platform: "gcp", projectID: site.projectID, infraID }),
  };
}
