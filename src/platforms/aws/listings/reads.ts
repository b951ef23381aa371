/** Reads that a run can do without. Each that is not made leaves a warning. */
import { CloudError, hasCode, isClass, orElse } from "../../../engine/errors.js";
import type { Aws } from "../context.js";

/** Whether the cloud says that it has no such call. */
export const isUnsupported = (error: unknown): boolean => hasCode(error, /^(UnsupportedOperation|InvalidAction)$/);

/** Whether the call is denied, or the region lacks the service and so has no address for it. */
export function isClosed(error: unknown): error is CloudError {
  return isClass(error, "denied") || hasCode(error, "ENOTFOUND");
}

/**
 * For a read that the installer's permissions, or an earlier policy of ours, do not allow: undefined if it is closed.
 * Any other failure is no answer, and is thrown.
 */
export async function ifAllowed<T>({ runtime }: Aws, what: string, read: Promise<T>): Promise<T | undefined> {
  try {
    return await read;
  } catch (error) {
    if (isUnsupported(error)) return undefined;
    if (!isClosed(error)) throw error;
    runtime.warn(`Did not check ${what}: ${error.message}.`);
    return undefined;
  }
}

/** For a read that can only add to what is named as related, and so never decides how a run ends. */
export function forRelated<T>({ runtime }: Aws, what: string, read: Promise<readonly T[]>): Promise<readonly T[]> {
  return orElse(read, (error) => {
    runtime.warn(`Did not look for ${what}: ${error.message}.`);
    return [];
  });
}
