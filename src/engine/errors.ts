/** How a platform sorts a failed call. The engine alone decides what follows. */
export type ErrorClass = "gone" | "inUse" | "throttled" | "transient" | "denied" | "badCredentials" | "fatal";

/** A failed call. The message is shown to users: it holds no secret, and a denial names what to grant. */
export class CloudError extends Error {
  constructor(
    readonly errorClass: ErrorClass,
    message: string,
    /** The cloud's own code, for a kind that reads one differently. */
    readonly code?: string,
    /** How long the cloud has asked to be left alone. */
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

/** Ends the whole run with this outcome. */
export class Failure extends Error {
  constructor(
    readonly outcome: "InvalidInput" | "Refused" | "AuthenticationFailed" | "Cancelled" | "Incomplete",
    message: string,
  ) {
    super(message);
  }
}

export const cancelled = (): Failure => new Failure("Cancelled", "The run was cancelled.");

export interface Naming {
  /** What the user calls an option, for advice in a message: "--skip-kind" or "spec.skipKinds" for `skipKinds`. */
  readonly optionName: (option: string) => string;
}

export function isClass(error: unknown, ...classes: ErrorClass[]): error is CloudError {
  return error instanceof CloudError && classes.includes(error.errorClass);
}

export function hasCode(error: unknown, code: string | RegExp): error is CloudError {
  return error instanceof CloudError && (code instanceof RegExp ? code.test(error.code ?? "") : code === error.code);
}

/** The result of a call, or what `instead` makes of its failure. A cancellation or a bug is no such failure. */
export function orElse<T, R>(call: Promise<T>, instead: (error: CloudError) => R | Promise<R>): Promise<T | R> {
  return call.catch(async (error: unknown) => (error instanceof CloudError ? instead(error) : Promise.reject(error)));
}

export const ifAnswered = <T>(call: Promise<T>): Promise<T | undefined> => orElse(call, () => undefined);

/** The result of a call, or undefined if it fails in one of these ways. */
export function unless<T>(classes: ErrorClass | ErrorClass[], call: Promise<T>): Promise<T | undefined> {
  return orElse(call, (error) => ([classes].flat().includes(error.errorClass) ? undefined : Promise.reject(error)));
}

/** How a run that this error ended has ended. */
export function outcomeOf(error: unknown): Failure["outcome"] | "Error" {
  return error instanceof Failure ? error.outcome : error instanceof CloudError ? "Incomplete" : "Error";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A message without its full stop, to stand inside another sentence. */
export const clauseOf = (error: unknown): string => messageOf(error).replace(/\.$/, "");
