import type { Kind, Ref, Resource } from "../../engine/model.js";
import type { Runtime } from "../../engine/runtime.js";
import type { Virsh } from "./client/virsh.js";

export interface Context {
  readonly virsh: Virsh;
  /** What the cluster's names begin with. A survey has none. */
  readonly cluster?: string;
  readonly scope: "cluster" | "bootstrap";
  readonly runtime: Pick<Runtime, "warn" | "warnEach" | "undoAtEnd" | "optionName">;
  /** Outlives a discovery. */
  readonly seen: {
    /** A cluster that has had a pool of its own keeps nothing in `default`. */
    ownPool: boolean;
    /** By path, once the run has read the disks that no pool lists. */
    images?: ReadonlyMap<string, Image>;
  };
}

/** What is known of a file of the host. Of one that does not exist, nothing is. */
export interface Image {
  /** The path of its backing image. */
  readonly backing?: string;
  /** When its inode last changed, to the nanosecond. A copy cannot keep that. */
  readonly changedAt?: string;
  /** Why it could not be read. */
  readonly unreadable?: string;
}

type Found<Data> = Resource<Data> & { readonly data: Data };

export interface LibvirtKind<Data> extends Kind<Context, Data> {
  list(context: Context): Promise<Found<Data>[]>;
  remove(context: Context, resource: Found<Data>): Promise<unknown>;
}

export const DOMAIN = "libvirt:domain";
export const NETWORK = "libvirt:network";
export const POOL = "libvirt:pool";
export const VOLUME = "libvirt:volume";
export const DNS_HOST = "libvirt:dns-host";
export const DHCP_HOST = "libvirt:dhcp-host";

export function refsTo(kind: string, things: readonly { readonly id: string }[]): Ref[] {
  return things.map(({ id }) => ({ kind, id }));
}
