import { CloudError, orElse } from "../../engine/errors.js";
import type { ConnectedPlatform } from "../../engine/model.js";
import type { Connection, Survey } from "../shared/connection.js";
import type { LibvirtTarget } from "../shared/targets.js";
import { openEndpoint } from "./client/endpoint.js";
import { Virsh } from "./client/virsh.js";
import type { Context } from "./context.js";
import { KINDS } from "./kinds/index.js";
import { refreshListings } from "./listings/refresh.js";

async function open(
  uri: string,
  { runtime, scope, access }: Connection,
  cluster?: string,
): Promise<ConnectedPlatform<Context>> {
  const virsh = new Virsh(runtime, openEndpoint(uri, access, runtime.signal));
  await orElse(virsh.check(), (error) => {
    throw new CloudError(error.errorClass, `Cannot reach libvirt at ${uri}: ${error.message}.`);
  });
  const seen = { ownPool: false };
  function context(): Context {
    virsh.beginDiscovery();
    return { virsh, cluster, scope, runtime, seen };
  }
  return { kinds: KINDS[scope], context, place: `libvirt at ${uri}`, lagMs: 0, refreshListings };
}

/** A cluster from 2018 has no infraID, and its names begin with its cluster name. */
export function connect(target: LibvirtTarget, connection: Connection): Promise<ConnectedPlatform> {
  return open(target.uri, connection, target.infraID ?? target.clusterName);
}

export async function survey(
  { uri }: Pick<LibvirtTarget, "platform" | "uri">,
  connection: Connection,
): Promise<Survey> {
  const platform = await open(uri, connection);
  return { ...platform, targetOf: (infraID) => ({ platform: "libvirt", uri, infraID }) };
}
