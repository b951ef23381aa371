import { Failure, messageOf, type Naming } from "./errors.js";
import { remember } from "./lists.js";
import { type Kind, keyOf, type Resource } from "./model.js";

export interface Listed {
  readonly kind: Kind;
  readonly resource: Resource;
}

export const keyOfListed = ({ kind, resource: { id } }: Listed): string => keyOf({ kind: kind.name, id });

export interface Discovery {
  readonly found: readonly Listed[];
  /** A listing that failed is not an empty listing. */
  readonly failed: readonly { readonly kind: Kind; readonly reason: string }[];
}

/** Lists all these kinds at once. `onListed` hears of each that has answered, well or badly. */
export async function discover(
  kinds: readonly Kind[],
  context: unknown,
  onListed?: (kind: Kind) => void,
): Promise<Discovery> {
  const failed: { kind: Kind; reason: string }[] = [];
  const lists = await Promise.all(
    kinds.map(async (kind) => {
      let resources: readonly Resource[] = [];
      try {
        resources = await kind.list(context);
      } catch (error) {
        if (error instanceof Failure) throw error;
        failed.push({ kind, reason: messageOf(error) });
      }
      onListed?.(kind);
      // Overlapping queries and shifting pages may return a resource twice.
      return [...new Map(resources.map((resource) => [resource.id, { kind, resource }])).values()];
    }),
  );
  return { found: lists.flat(), failed: failed.sort((a, b) => a.kind.name.localeCompare(b.kind.name)) };
}

/** Makes a listing that several kinds need run once in each discovery. */
export function perDiscovery<Context extends object, T>(list: (context: Context) => T): (context: Context) => T {
  const results = new WeakMap<Context, T>();
  return (context) => remember(results, context, () => list(context));
}

/** `perDiscovery`, once for each key. */
export function perKey<Context extends object, Key, T>(
  read: (context: Context, key: Key) => T,
): (context: Context, key: Key) => T {
  const results = perDiscovery<Context, Map<Key, T>>(() => new Map());
  return (context, key) => remember(results(context), key, () => read(context, key));
}

/** Refuses to skip a kind that the platform does not have, since that is probably a typo. */
export function checkSkipKinds(
  kinds: readonly Kind[],
  { skipKinds = [], optionName }: Naming & { readonly skipKinds?: readonly string[] },
): void {
  const names = kinds.map(({ name }) => name);
  const unknown = skipKinds.find((name) => !names.includes(name));
  if (unknown !== undefined) {
    throw new Failure(
      "Refused",
      `${optionName("skipKinds")} ${unknown} is not a kind. The kinds are: ${names.join(", ")}.`,
    );
  }
}
