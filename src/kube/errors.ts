import { CloudError, type ErrorClass } from "../engine/errors.js";

const CLASSES: Readonly<Record<number, ErrorClass>> = {
  401: "badCredentials",
  403: "denied",
  404: "gone",
  408: "transient",
  409: "inUse",
  429: "throttled",
};

/** The `code` of the error for a reply that is not the API's. */
export const NOT_THE_API = "NotTheApi";

export const classOf = (status: number): ErrorClass => CLASSES[status] ?? (status >= 500 ? "transient" : "fatal");

/** A refusal by the API server. `code` is its reason: "NotFound", "Conflict", "AlreadyExists", "Invalid", ... */
export class KubeError extends CloudError {
  constructor(
    readonly status: number,
    message: string,
    reason?: string,
  ) {
    super(classOf(status), message, reason);
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is KubeError {
  return error instanceof KubeError && statuses.includes(error.status);
}
