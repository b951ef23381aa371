/** Azure's locks. They are read only to show them in the plan: Azure refuses a locked deletion in any case. */
import * as z from "zod";
import { perDiscovery } from "../../../engine/discovery.js";
import { clauseOf, ifAnswered, orElse } from "../../../engine/errors.js";
import type { Context } from "../context.js";
import { homesOf } from "./groups.js";
import { isWithin, lastOf } from "./paths.js";

const TYPE = "Microsoft.Authorization/locks";
const LOCK = z
  .object({ id: z.string(), properties: z.object({ level: z.string() }) })
  .transform(({ id, properties: { level } }) => ({
    id,
    level,
    scope: id.toLowerCase().replace(/\/providers\/microsoft\.authorization\/locks\/[^/]*$/, ""),
  }));

export interface Locks {
  /** Why it cannot be deleted. A lock on a part holds the whole, unless `parts` is false. */
  against(path: string, parts?: boolean): string | undefined;
  againstChanging(path: string): string | undefined;
}

export const locksOf = perDiscovery(async (context: Context): Promise<Locks> => {
  const { arm, root, runtime, target } = context;
  const under = (scope: string): Promise<z.infer<typeof LOCK>[]> =>
    arm.list({ type: TYPE, path: `${scope}/providers/${TYPE}`, version: "2016-09-01" }, LOCK);
  const inHomes = async (): ReturnType<typeof under> =>
    (await Promise.all([...(await homesOf(context)).keys()].map(under))).flat();
  const unseen = (error: unknown): [] => {
    runtime.warn(`The plan does not show Azure's locks: ${clauseOf(error)}.`);
    return [];
  };
  const all = target ? ((await ifAnswered(under(root))) ?? (await orElse(inHomes(), unseen))) : [];
  const reason = (lock?: (typeof all)[number]): string | undefined =>
    lock &&
    `the ${lock.level} lock ${lastOf(lock.id)} on ${lastOf(lock.scope)} holds it; remove that with az lock delete --ids ${lock.id}, then run again`;
  return {
    against: (path, parts = true) =>
      reason(all.find(({ scope }) => isWithin(path, scope) || (parts && isWithin(scope, path)))),
    againstChanging: (path) => reason(all.find(({ scope, level }) => level === "ReadOnly" && isWithin(path, scope))),
  };
});
