import type { Kind, Ref, Resource } from "../../engine/model.js";
import type { Runtime } from "../../engine/runtime.js";
import type { Virsh } from "./virsh.js";

export interface Context {
  readonly virsh: Virsh;
  /** What the cluster's names begin with. A survey has none. */
  readonly cluster?: string;
  readonly scope: "cluster" | "bootstrap";
  readonly warn: Runtime["warn"];
  readonly undoAtEnd: Runtime["undoAtEnd"];
  /** Outlives a discovery. A cluster that has had a pool of its own keeps nothing in `default`. */
  readonly seen: { ownPool: boolean };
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
