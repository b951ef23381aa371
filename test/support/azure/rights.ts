/** Role-based access, and the limits of rate. */
import { lower, within } from "./store.js";

export const OWNER = { actions: ["*"], notActions: [] };
export const READER = { actions: ["*/read"], notActions: [] };
export const CONTRIBUTOR = {
  actions: ["*"],
  notActions: [
    "Microsoft.Authorization/*/Delete",
    "Microsoft.Authorization/*/Write",
    "Microsoft.Authorization/elevateAccess/Action",
  ],
};

const fits = (action) => (pattern) =>
  new RegExp(`^${lower(pattern).replaceAll(".", "\\.").replaceAll("*", ".*")}$`).test(lower(action));

/** Each grant is a role with a `scope`. */
export const allows = (grants, action, id) =>
  grants.some(
    ({ scope, actions, notActions }) =>
      within(id, scope) && actions.some(fits(action)) && !notActions.some(fits(action)),
  );

/** The burst, and the refill a second. */
const RATES = { read: [250, 25], write: [200, 10], delete: [200, 10] };

export class Buckets {
  private readonly levels = new Map();

  /** Whether there was a token. */
  take(verb) {
    const [burst, refill] = RATES[verb];
    const { tokens, at } = this.levels.get(verb) ?? { tokens: burst, at: performance.now() };
    const now = Math.min(burst, tokens + ((performance.now() - at) * refill) / 1000);
    this.levels.set(verb, { tokens: now >= 1 ? now - 1 : now, at: performance.now() });
    return now >= 1;
  }
}
