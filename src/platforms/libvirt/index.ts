import { CloudError } from "../../engine/errors.js";
import type { Platform } from "../../engine/model.js";
import type { Runtime } from "../../engine/runtime.js";
import type { LibvirtTarget } from "../../metadata/target.js";
import type { Connection, Survey } from "../connection.js";
import type { Context } from "./context.js";
import { openEndpoint } from "./endpoint.js";
import { bootstrapDhcpHosts, dhcpHosts } from "./kinds/dhcp-host.js";
import { bootstrapDnsHosts, dnsHosts } from "./kinds/dns-host.js";
import { domains } from "./kinds/domain.js";
import { networks } from "./kinds/network.js";
import { pools } from "./kinds/pool.js";
import { volumes } from "./kinds/volume.js";
import { reveal } from "./reveal.js";
import { Virsh } from "./virsh.js";

const KINDS: Record<Connection["scope"], Platform<Context>["kinds"]> = {
  cluster: [domains, dnsHosts, dhcpHosts, networks, volumes, pools],
  bootstrap: [bootstrapDnsHosts, domains, bootstrapDhcpHosts, volumes],
};

async function open(uri: string, { runtime, scope, access }: Connection, cluster?: string): Promise<Platform<Context>> {
  const virsh = new Virsh(runtime, openEndpoint(uri, access, runtime.signal));
  await virsh.check().catch((error: unknown) => {
    if (!(error instanceof CloudError)) throw error;
    throw new CloudError(error.errorClass, `Cannot reach libvirt at ${uri}: ${error.message}.`);
  });
  const seen = { ownPool: false };
  function context(): Context {
    virsh.beginDiscovery();
    return { virsh, cluster, scope, runtime, seen };
  }
  return { kinds: KINDS[scope], context, place: `libvirt at ${uri}`, lagMs: 0, reveal };
}

/** A cluster from 2018 has no infraID, and its names begin with its cluster name. */
export function connect(target: LibvirtTarget, connection: Connection): Promise<Platform> {
  return open(target.uri, connection, target.infraID ?? target.clusterName);
}

export async function survey({ uri }: Pick<LibvirtTarget, "platform" | "uri">, runtime: Runtime): Promise<Survey> {
  const platform = await open(uri, { runtime, scope: "cluster" });
  return { ...platform, targetOf: (infraID) => ({ platform: "libvirt", uri, infraID }) };
}
