/** Turns the paths in a body into references. */
import { orElse } from "../../../engine/errors.js";
import type { Ref } from "../../../engine/model.js";
import { inParallel } from "../../../engine/parallel.js";
import { ifListed } from "../../shared/listing.js";
import { type Context, OTHER } from "../context.js";
import { anyAt } from "./catalog.js";
import { indexOf, itemAt } from "./items.js";
import { partsOf, shortID, wholeOf } from "./paths.js";
import { NIC, typeNamed } from "./types.js";

export function refTo({ id }: Context, path: string): Ref {
  const { type, names } = partsOf(path);
  const known = typeNamed(type);
  if (known) return { kind: known.kind, id: shortID(id, path) };
  return {
    kind: OTHER,
    id: names.length > 0 ? shortID(id, path).replace(/^[^/]+(?=(\/[^/]+)+$)/, `$&/${type}`) : path,
  };
}

/** The resources of which these are parts. */
export const refsTo = (context: Context, paths: readonly string[] = []): Ref[] =>
  [...new Set(paths.map(wholeOf))].map((path) => refTo(context, path));

/**
 * What stands for one user. Lists are not read at one moment, so one that none has may just have gone. An interface in
 * another group stands for its VM, which is what its owner knows. One that cannot be read stands for itself.
 */
async function userAt(context: Context, path: string): Promise<readonly string[]> {
  const of = typeNamed(partsOf(path).type);
  const known = of && (await ifListed(indexOf(context, of)))?.get(path);
  if (known || !context.target) return [known?.madeFor ?? path];
  async function ask(): Promise<readonly string[]> {
    if (!of) return (await anyAt(context, path)) ? [path] : [];
    const item = await itemAt(context, path);
    return item ? [item.madeFor ?? (of === NIC ? item.usedBy?.[0] : undefined) ?? path] : [];
  }
  return orElse(ask(), () => [path]);
}

export async function usersAt(context: Context, paths: readonly string[] = []): Promise<Ref[]> {
  return refsTo(context, (await inParallel(new Set(paths.map(wholeOf)), (path) => userAt(context, path))).flat());
}
