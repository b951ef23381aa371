import type { Platform } from "../../engine/model.js";
import type { Runtime } from "../../engine/runtime.js";
import type { OpenStackTarget } from "../../metadata/target.js";
import type { Connection, Survey } from "../connection.js";
import { Client } from "./client/client.js";
import type { Context } from "./context.js";
import { denialCheck } from "./inventory/swift.js";
import { KINDS } from "./kinds/index.js";
import { INSTALLER_KEYS, Owner } from "./owner.js";

/** Its connections close when the run ends. */
function platformOf(
  client: Client,
  owner: Owner,
  runtime: Runtime,
  withoutSwift?: Context["withoutSwift"],
): Platform<Context> {
  const { project, catalog } = client;
  return {
    kinds: KINDS[owner.scope],
    context: () => ({ client, owner, runtime, withoutSwift }),
    account: project.id,
    place: `OpenStack project ${project.name} (${project.id}), region ${catalog.region}`,
    lagMs: 0,
  };
}

export async function connect(target: OpenStackTarget, { runtime, scope, access }: Connection): Promise<Platform> {
  const client = await Client.open(target.cloud, runtime, access);
  const withoutSwift = access?.onSwiftDenied && denialCheck(client, runtime, access.onSwiftDenied);
  return platformOf(client, new Owner(client.project.id, scope, target), runtime, withoutSwift);
}

export async function survey(
  { cloud }: Pick<OpenStackTarget, "platform" | "cloud">,
  runtime: Runtime,
): Promise<Survey> {
  const client = await Client.open(cloud, runtime);
  return {
    ...platformOf(client, new Owner(client.project.id, "survey"), runtime),
    targetOf(infraID, found) {
      const used = INSTALLER_KEYS.filter((key) => found.some(({ resource }) => resource.tags?.[key] === infraID));
      const identifiers = used.length > 0 ? used.map((key) => ({ [key]: infraID })) : [{ openshiftClusterID: infraID }];
      return { platform: "openstack", cloud, infraID, identifiers };
    },
  };
}
