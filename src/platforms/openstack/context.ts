import type { Kind, Ref } from "../../engine/model.js";
import type { Runtime } from "../../engine/runtime.js";
import { refs as anyRefs } from "../shared/listing.js";
import type { Client } from "./client/client.js";
import type { OwnershipReader } from "./ownership/index.js";

export interface Context {
  readonly client: Client;
  readonly ownership: OwnershipReader;
  readonly runtime: Runtime;
  /** Whether the user has no role in Swift, if the run may go on without one. */
  readonly withoutSwift?: () => Promise<boolean>;
}

export type KindName =
  | `nova:${"server" | "server-group"}`
  | `neutron:${"network" | "subnet" | "port" | "trunk" | "router" | "router-interface" | "route" | "tag"}`
  | `neutron:${"floating-ip" | "floating-ip-association" | "security-group" | "security-group-membership"}`
  | `cinder:${"volume" | "snapshot" | "backup"}`
  | `manila:${"share" | "snapshot"}`
  | `swift:${"container" | "object"}`
  | `octavia:${"load-balancer" | "listener" | "pool" | "tag"}`
  | "glance:image";

export interface OpenStackKind<Data = unknown> extends Kind<Context, Data> {
  readonly name: KindName;
  readonly mayUse?: readonly KindName[];
}

export const ref = (kind: KindName, id: string): Ref => ({ kind, id });
export const refs: (kind: KindName, ...ids: readonly (string | undefined)[]) => Ref[] = anyRefs;
