import type { Kind, Resource } from "../../engine/model.js";
import type { Runtime } from "../../engine/runtime.js";
import type { VCenter } from "./client/vcenter.js";

export interface Context {
  readonly vCenters: readonly VCenter[];
  /** The infraID. A survey has none. */
  readonly cluster?: string;
  readonly scope: "cluster" | "bootstrap";
  readonly runtime: Pick<Runtime, "warn">;
}

/** Something in one vCenter. */
export interface Thing {
  readonly vCenter: VCenter;
  /** `HOST/KEY`, since `vm-42` is unique only in one vCenter. */
  readonly id: string;
  /** What its vCenter calls it. */
  readonly key: string;
  readonly name: string;
}

export const thingIn = (vCenter: VCenter, key: string, name: string): Thing => ({
  vCenter,
  id: `${vCenter.host}/${key}`,
  key,
  name,
});

/** The way to something that an earlier connection may have listed. */
export function vCenterOf({ vCenters }: Context, { vCenter: { host } }: Thing): VCenter {
  const found = vCenters.find((vCenter) => vCenter.host === host);
  if (!found) throw new Error(`the credentials no longer lead to ${host}`);
  return found;
}

/** What `list` gives in all vCenters. If one fails, so does the whole. */
export async function everywhere<T>({ vCenters }: Context, list: (vCenter: VCenter) => Promise<T[]>): Promise<T[]> {
  return (await Promise.all(vCenters.map(list))).flat();
}

type Found<Data> = Resource<Data> & { readonly data: Data };

export interface VSphereKind<Data> extends Kind<Context, Data> {
  list(context: Context): Promise<Found<Data>[]>;
  stop?(context: Context, resource: Found<Data>): Promise<unknown>;
  remove?(context: Context, resource: Found<Data>): Promise<unknown>;
  addTag?(context: Context, resource: Found<Data>, key: string, value: string): Promise<unknown>;
}

/** Each deletion waits for its task, and vCenter queues what its hosts cannot take. */
export const TASKS_AT_ONCE = 100;

export const VM = "vsphere:vm";
export const TEMPLATE = "vsphere:template";
export const FOLDER = "vsphere:folder";
export const VOLUME = "vsphere:volume";
export const POLICY = "vsphere:storage-policy";
export const GROUP = "vsphere:vm-group";
export const RULE = "vsphere:rule";
export const TAG = "vsphere:tag";
export const CATEGORY = "vsphere:tag-category";
