import type { ConnectedPlatform } from "../../engine/model.js";
import { label } from "../../engine/report.js";
import type { Connection, Survey } from "../shared/connection.js";
import type { OpenStackTarget } from "../shared/targets.js";
import { Client } from "./client/client.js";
import type { Context } from "./context.js";
import { KINDS } from "./kinds/index.js";
import { denialCheck } from "./listings/swift.js";
import { INSTALLER_KEYS, OwnershipReader } from "./ownership/index.js";

/** Its connections close when the run ends. */
function platformOf(context: Context): ConnectedPlatform<Context> {
  const { client, ownership } = context;
  const { project, user, catalog } = client;
  return {
    kinds: KINDS[ownership.scope],
    context: () => ({ ...context }),
    account: project.id,
    otherAccounts: [project.name],
    caller: user && label(user),
    place: `OpenStack project ${project.name} (${project.id}), region ${catalog.region}`,
    lagMs: 0,
  };
}

export async function connect(
  target: OpenStackTarget,
  { runtime, scope, access }: Connection,
): Promise<ConnectedPlatform> {
  const client = await Client.open(target.cloud, runtime, access);
  const withoutSwift = access?.onSwiftDenied && denialCheck(client, runtime, access.onSwiftDenied);
  return platformOf({
    client,
    ownership: new OwnershipReader(client.project.id, scope, target),
    runtime,
    withoutSwift,
  });
}

export async function survey(
  { cloud }: Pick<OpenStackTarget, "platform" | "cloud">,
  { runtime, access }: Connection,
): Promise<Survey> {
  const client = await Client.open(cloud, runtime, access);
  return {
    ...platformOf({ client, ownership: new OwnershipReader(client.project.id, "survey"), runtime }),
    targetOf(infraID, found) {
      const used = INSTALLER_KEYS.filter((key) => found.some(({ resource }) => resource.tags?.[key] === infraID));
      const identifiers = used.length > 0 ? used.map((key) => ({ [key]: infraID })) : [{ openshiftClusterID: infraID }];
      return { platform: "openstack", cloud, infraID, identifiers };
    },
  };
}
