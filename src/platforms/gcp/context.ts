import type { Kind, Resource } from "../../engine/model.js";
import type { Runtime } from "../../engine/runtime.js";
import type { GcpTarget } from "../shared/targets.js";
import type { Pending } from "./client/operations.js";
import type { Session } from "./client/session.js";

/** What a run has seen, and its later discoveries can no longer see. */
export class Memory {
  /** The deletions that are under way, by path. */
  readonly pending = new Map<string, Pending>();
  /** For each of the cluster's Services, what proved it. */
  readonly services = new Map<string, string>();
  /** The addresses that were the cluster's. */
  readonly addresses = new Set<string>();
  /** The projects in which the cluster's network is. */
  readonly hosts = new Set<string>();
  readonly domains = new Set<string>();
  /** The numeric IDs of the cluster's disks. A name can be used again. */
  readonly disks = new Set<string>();

  /** `accounts` is what a list of denied accounts is compared with. */
  constructor(private readonly accounts: string[]) {}

  addHost(project: string): void {
    if (!this.hosts.has(project)) this.accounts.push(project);
    this.hosts.add(project);
  }
}

export interface Context extends Session {
  /** A survey has none. */
  readonly target?: GcpTarget & { readonly infraID: string };
  readonly scope: "cluster" | "bootstrap";
  readonly runtime: Runtime;
  readonly memory: Memory;
}

export interface Owned {
  readonly project: string;
  /** What its deletion needs. */
  readonly permissions: readonly string[];
}

export type Found<Data> = Resource<Data> & { readonly data: Data };

export interface GcpKind<Data extends Owned> extends Kind<Context, Data> {
  list(context: Context): Promise<Found<Data>[]>;
  remove?(context: Context, resource: Found<Data>): Promise<unknown>;
  removeAll?(context: Context, resources: readonly Found<Data>[]): Promise<unknown>;
  poll?(context: Context, resources: readonly Found<Data>[]): ReturnType<NonNullable<Kind["poll"]>>;
  unprotect?(context: Context, resource: Found<Data>): Promise<unknown>;
  addTag?(context: Context, resource: Found<Data>, key: string, value: string): Promise<unknown>;
  spare?(context: Context, resource: Found<Data>, survivors: NonNullable<Resource["takes"]>): Promise<unknown>;
}

/** A resource that an earlier run has begun to delete is only "not ready", for as long as that takes. */
export const PATIENCE_MS = 300_000;

export const ACCOUNT = "gcp:service-account";
export const POOL = "gcp:identity-pool";
