/** What every cloud platform offers to the operations. */

import type { Listed } from "../../engine/discovery.js";
import type { ConnectedPlatform } from "../../engine/model.js";
import type { Runtime } from "../../engine/runtime.js";
import type { PriceList } from "./prices.js";
import type { Site, Target } from "./targets.js";

/**
 * Credentials that a tenant supplies, in place of the platform's usual places. They are not trusted: a platform
 * refuses whatever in them would run a command or read a local file.
 */
export interface Access {
  /** The keys of the credentials Secret, in Hive's layout. */
  readonly secret?: Readonly<Record<string, string>>;
  /** The keys of the certificates Secret. */
  readonly certificates?: Readonly<Record<string, string>>;
  /**
   * For the credentials that the cluster itself ran with, which made no container if Swift denies them the
   * account. With this, such a denial is a warning, and not an unchecked kind. It is called at each listing, with nothing
   * once the denial has ended.
   */
  readonly onSwiftDenied?: (warning?: string) => void;
  /** A role to assume first. */
  readonly assumeRole?: { readonly roleARN: string; readonly externalID?: string };
  /** The profile of this process's configuration to use, in place of its default. */
  readonly profile?: string;
  /** Whether this process's own identity may be used. It never is against an endpoint that the target supplies. */
  readonly ambient: boolean;
}

export interface Connection {
  readonly runtime: Runtime;
  /** The whole cluster, or only its bootstrap resources. */
  readonly scope: "cluster" | "bootstrap";
  /** Absent: the platform's usual places. */
  readonly access?: Access;
}

/** A platform opened for no cluster: every owner's mark is a claim by `other`, which names the cluster. */
export interface Survey extends ConnectedPlatform {
  /** The kinds that belong to no one region. */
  readonly globalKinds?: readonly string[];
  /** The target that destroys this cluster, given what was found of it. */
  targetOf(cluster: string, found: readonly Listed[]): Target;
  /** The regions that the account may use. */
  regions?(): Promise<string[]>;
}

/** The exports of a platform's `index.ts`, each of which takes that platform's own kind of target or site. */
export interface PlatformModule {
  connect(target: Target, connection: Connection): Promise<ConnectedPlatform>;
  survey(site: Site, connection: Connection): Promise<Survey>;
  /** Where the definition has `priceList`. */
  priceList?(site: Site, connection: Connection): Promise<PriceList>;
}
