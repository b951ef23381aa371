import type { ErrorClass } from "./errors.js";
import type { Ref } from "./model.js";
import type { Entry, Kept, Related, Remaining, Unchecked } from "./report.js";
import type { Usage } from "./usage.js";

/** What one discovery found, and what follows from it. */
export interface Plan {
  readonly account?: string;
  readonly planned: readonly Entry[];
  readonly kept: readonly Kept[];
  readonly remaining: readonly Remaining[];
  readonly related: readonly Related[];
  readonly unchecked: readonly Unchecked[];
  /** Of what is planned. */
  readonly usage: readonly Usage[];
  /** Who uses or needs whom, foreign users included. */
  edges(): readonly { readonly from: Ref; readonly to: Ref }[];
}

export interface Progress {
  /** Grows when a later discovery finds more. */
  readonly total: number;
  readonly deleted: number;
  readonly remaining: number;
}

/** A resource whose end the run waits for. It may be foreign, if it is on its way out and uses one of the cluster's. */
export interface Lingerer extends Entry {
  readonly reason: string;
  /** For how long. */
  readonly ms: number;
}

/** The one stream that the terminal, the log, a resource's status and the metrics all read. */
export type RunEvent =
  | { readonly type: "connected"; readonly place: string; readonly account?: string }
  | { readonly type: "discovering"; readonly round: number }
  | {
      readonly type: "discovered";
      readonly round: number;
      readonly plan: Plan;
      readonly progress: Progress;
      /** What the run waits for at the moment of the call. */
      readonly lingering: () => Lingerer[];
    }
  /** The run has begun to delete this, or to wait for it. */
  | { readonly type: "deleting"; readonly resource: Entry }
  /** The cloud's word on why it is not gone yet has changed. */
  | { readonly type: "waiting"; readonly resource: Entry; readonly status: string }
  | { readonly type: "deleted"; readonly resource: Entry; readonly progress: Progress }
  /** Expected, and no error: it will be tried again. */
  | { readonly type: "retrying"; readonly resource: Entry; readonly reason: string }
  | { readonly type: "failed"; readonly resource: Entry; readonly reason: string }
  /** The next discovery waits for the cloud's listings to catch up. */
  | { readonly type: "settling"; readonly ms: number }
  | { readonly type: "warning"; readonly message: string }
  /** One attempt at one request. */
  | {
      readonly type: "call";
      readonly action: string;
      readonly write: boolean;
      readonly result: "ok" | ErrorClass;
      readonly ms: number;
    };
