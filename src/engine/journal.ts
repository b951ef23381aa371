/** What a run tells whoever keeps its record. Unlike an event, each of these arrives even after the run's end. */
import type { ErrorClass } from "./errors.js";
import type { Plan } from "./events.js";
import type { ConnectedPlatform } from "./model.js";
import type { Entry } from "./report.js";

/** What a write is sent for. */
export interface Purpose {
  /** `spare` takes survivors out of a cascade, `keep` tags a resource to stay, and `mark` one for a later sweep. */
  readonly step: "delete" | "stop" | "unprotect" | "spare" | "keep" | "mark";
  readonly resources: readonly (Entry & { readonly takes?: readonly Entry[] })[];
}

export interface Write extends Partial<Purpose> {
  readonly action: string;
  /** The object that the request addresses, where the transport can say. */
  readonly path?: string;
}

export interface WriteResult {
  /** `unknown`: no answer came in time, or before the run ended. */
  readonly result: "ok" | "unknown" | ErrorClass;
  readonly requestID?: string;
  readonly error?: string;
}

/** A method that throws ends the run, and nothing more is sent. */
export interface Journal {
  connected(platform: Pick<ConnectedPlatform, "account" | "caller" | "place">): void;
  /** The plan that is shown for approval, or that the run sets out with. */
  planned(plan: Plan): void;
  /** Called before each attempt at a write. What it returns is called with the result. */
  sending(write: Write): (result: WriteResult) => void;
  /** The cloud has confirmed that it is gone. */
  deleted(resource: Entry): void;
}
