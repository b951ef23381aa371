/** What the caller may do. A list leaves out, with no error, what it may not read, so an empty one proves nothing alone. */
import * as z from "zod";
import { perKey } from "../../../engine/discovery.js";
import { CloudError, clauseOf, orElse, unless } from "../../../engine/errors.js";
import { partition } from "../../../engine/lists.js";
import type { Intent, Permission, Permissions } from "../../../engine/model.js";
import { inParallel } from "../../../engine/parallel.js";
import type { Addressed, Context } from "../context.js";
import { groupPathOf, lastOf } from "./paths.js";

const PATTERNS = z
  .array(z.string().toLowerCase())
  .nullish()
  .transform((all) => all ?? []);
const ROLE = z.object({ actions: PATTERNS, notActions: PATTERNS });

const rolesAt = perKey(async ({ arm }: Context, scope: string) => {
  const path = `${scope}/providers/Microsoft.Authorization/permissions`;
  return (
    (await unless(
      "denied",
      arm.list({ type: "Microsoft.Authorization/permissions", path, version: "2022-04-01" }, ROLE),
    )) ?? []
  );
});

function fits(action: string, pattern: string): boolean {
  const [start = "", ...pieces] = pattern.split("*");
  let from = start.length;
  for (const piece of pieces)
    from = from < 0 || !action.includes(piece, from) ? -1 : action.indexOf(piece, from) + piece.length;
  return pieces.length === 0
    ? action === start
    : from >= 0 && action.startsWith(start) && action.endsWith(pieces.at(-1) ?? "");
}

export async function may(context: Context, action: string, scope: string): Promise<boolean> {
  const matches = (pattern: string): boolean => fits(action.toLowerCase(), pattern);
  return (await rolesAt(context, scope)).some(
    ({ actions, notActions }) => actions.some(matches) && !notActions.some(matches),
  );
}

/** Whether no type at all is hidden there. */
export async function readsAll(context: Context, scope: string): Promise<boolean> {
  const hides = (pattern: string): boolean => /(\*|\/read)$/.test(pattern);
  return (await rolesAt(context, scope)).some(
    ({ actions, notActions }) =>
      actions.some((pattern) => ["*", "*/read"].includes(pattern)) && !notActions.some(hides),
  );
}

export const placeOf = ({ root }: Context, scope: string): string =>
  scope === root ? "the subscription" : `the group ${lastOf(scope)}`;

export async function requireRead(context: Context, type: string, scope: string): Promise<void> {
  if (await may(context, `${type}/read`, scope)) return;
  throw new CloudError(
    "denied",
    `Azure would leave them out of its list; grant ${type}/read on ${placeOf(context, scope)}`,
  );
}

export const actionOf = ({ action, type }: Addressed): string => action ?? `${type}/delete`;

export async function checkPermissions(context: Context, intents: readonly Intent<Context>[]): Promise<Permissions> {
  const verdicts = await inParallel(intents, async ({ kind, resource, survivors }) => {
    const data = resource.data as Addressed;
    const actions = [actionOf(data), ...(survivors.length > 0 ? [`${data.type}/write`] : [])];
    return inParallel(actions, async (action) => {
      const verdict = (lacking: boolean, reason: string): Permission & { lacking: boolean } => ({
        lacking,
        action,
        kinds: [kind.name],
        reason,
      });
      if (!data.path.startsWith(context.root)) return verdict(false, "Microsoft Graph has no way to ask");
      const scope = data.path.replace(/\/providers\/microsoft\.authorization\/.*/, "");
      const ask = async (): Promise<boolean> =>
        (await may(context, action, groupPathOf(scope))) || may(context, action, scope);
      return orElse(
        ask().then((allowed) =>
          allowed ? undefined : verdict(true, `no role of the caller allows it on ${resource.id}`),
        ),
        (error) => verdict(false, clauseOf(error)),
      );
    });
  });
  const all = verdicts.flat().filter((one) => one !== undefined);
  const those = (wanted: boolean): Permission[] =>
    partition(
      all.filter(({ lacking }) => lacking === wanted),
      ({ action }) => action,
    ).map(([{ action, kinds, reason }]) => ({ action, kinds, reason }));
  return { lacking: those(true), unknown: those(false) };
}
