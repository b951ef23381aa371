import type { Kind, Resource } from "../../engine/model.js";
import type { Runtime } from "../../engine/runtime.js";
import type { AzureTarget } from "../shared/targets.js";
import type { Subscription } from "./client/subscription.js";

/** What a run has seen, and its later discoveries can no longer see. */
export class Memory {
  /** The paths of what it has seen go, and the generic list may still show. */
  readonly gone = new Set<string>();
  /** The addresses that were the cluster's, as text. */
  readonly addresses = new Set<string>();
  /** The names of the cluster's private zones. */
  readonly domains = new Set<string>();
  /** The groups of public zones that the cluster's group has named. */
  readonly zoneGroups = new Set<string>();
  sawGroup = false;
}

export interface Context extends Subscription {
  /** A survey has none. */
  readonly target?: AzureTarget & { readonly infraID: string };
  readonly scope: "cluster" | "bootstrap";
  readonly runtime: Runtime;
  readonly memory: Memory;
}

/** Something with a path in Resource Manager. */
export interface Addressed {
  /** `/subscriptions/…`, in lower case, since replies vary in that. */
  readonly path: string;
  /** In its own letter case, which a write would replace with that of its URL. */
  readonly spelling?: string;
  /** "Microsoft.Compute/disks" */
  readonly type: string;
  readonly version: string;
  /** The action that removes it, where that is not `TYPE/delete`. */
  readonly action?: string;
}

export type Found<Data> = Resource<Data> & { readonly data: Data };

export interface AzureKind<Data = Addressed> extends Kind<Context, Data> {
  list(context: Context): Promise<Found<Data>[]>;
  remove?(context: Context, resource: Found<Data>): Promise<unknown>;
  poll?(context: Context, resources: readonly Found<Data>[]): ReturnType<NonNullable<Kind["poll"]>>;
  addTag?(context: Context, resource: Found<Data>, key: string, value: string): Promise<unknown>;
  spare?(context: Context, resource: Found<Data>, survivors: NonNullable<Resource["takes"]>): Promise<unknown>;
}

export const GROUP = "azure:resource-group";
export const OTHER = "azure:other";
export const NAT_ASSOCIATION = "azure:nat-association";
