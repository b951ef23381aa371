/** Listings that a run can do without. It says what it could not see, and goes on. */
import { CloudError, isClass } from "../../../engine/errors.js";
import { hasStatus } from "../client/http.js";
import type { Context } from "../context.js";

function orWarning(passes: (error: unknown) => error is CloudError) {
  return <T>({ runtime }: Context, loss: string, listing: Promise<T[]>): Promise<T[]> =>
    listing.catch((error: unknown) => {
      if (!passes(error)) throw error;
      runtime.warn(`${loss}: ${error.message}.`);
      return [];
    });
}

/** For what is only named, and holds nothing. */
export const unlessFailed = orWarning((error) => error instanceof CloudError);

/** For what may show a foreign user, but is denied or lacking for good in some clouds. Any other failure counts. */
export const unlessRefused = orWarning((error) => isClass(error, "denied", "gone") || hasStatus(error, 405, 501));
