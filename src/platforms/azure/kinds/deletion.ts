/** Deletes a resource, and follows that to its end. */
import * as z from "zod";
import { CloudError, isClass, orElse, unless } from "../../../engine/errors.js";
import { partition, remember } from "../../../engine/lists.js";
import type { Lingering } from "../../../engine/model.js";
import { inParallel } from "../../../engine/parallel.js";
import { Operation } from "../client/operations.js";
import type { Sending } from "../client/service.js";
import type { Addressed, Context, Found, Memory } from "../context.js";
import { textAt } from "../../shared/json.js";
import { azureKey } from "../ownership/tags.js";

/** A resource that says it is being deleted is believed for this long. Then its operation is asked too. */
const TRUST_MS = 30_000;
/** Each is one deletion's wait for its reply. */
export const DELETIONS_AT_ONCE = 24;

const STATE = z
  .looseObject({ id: z.string() })
  .transform((body) => [body.id.toLowerCase(), textAt(body, "properties.provisioningState") ?? ""] as const);

interface Deletion {
  /** Absent if it was done at once. */
  readonly operation?: Operation;
  askedAt: number;
}

const deletions = new WeakMap<Memory, Map<string, Deletion>>();
const deletionsOf = ({ memory }: Context): Map<string, Deletion> => remember(deletions, memory, () => new Map());

export async function remove(context: Context, { data }: Found<Addressed & Pick<Sending, "etag">>): Promise<void> {
  const { arm, runtime } = context;
  const operation = await Operation.begin(arm, runtime, data, { method: "DELETE", etag: data.etag });
  deletionsOf(context).set(data.path, { operation, askedAt: runtime.clock.now() });
}

/** Sends a write, and waits for its end. */
export async function change({ arm, runtime }: Context, address: Addressed, sending: Sending): Promise<void> {
  await (await Operation.begin(arm, runtime, address, sending))?.end();
}

export function patchTags(
  context: Context,
  path: string,
  operation: "Merge" | "Delete",
  key: string,
  value: string,
): Promise<void> {
  const address = {
    type: "Microsoft.Resources/tags",
    path: `${path}/providers/Microsoft.Resources/tags/default`,
    version: "2021-04-01",
  };
  return change(context, address, {
    method: "PATCH",
    body: { operation, properties: { tags: { [azureKey(key)]: value } } },
  });
}

export const addTag = (context: Context, { data }: Found<Addressed>, key: string, value: string): Promise<void> =>
  patchTags(context, data.spelling ?? data.path, "Merge", key, value);

/** The states of those that still exist, by path. Several in one collection cost one list. */
async function statesOf({ arm }: Context, all: readonly Addressed[]): Promise<Map<string, string>> {
  const collectionOf = ({ path }: Addressed): string => path.slice(0, path.lastIndexOf("/"));
  const states = await inParallel(partition(all, collectionOf), async ([first, ...others]) => {
    if (others.length > 0) return unless("gone", arm.list({ ...first, path: collectionOf(first) }, STATE));
    return unless(
      "gone",
      arm.get(first, STATE).then((state) => [state]),
    );
  });
  return new Map(states.flatMap((some) => some ?? []));
}

async function lingering(context: Context, { id, data }: Found<Addressed>, state: string): Promise<Lingering> {
  const [deletion, now] = [deletionsOf(context).get(data.path), context.runtime.clock.now()];
  if (!deletion) return { id, idle: state !== "Deleting" };
  if (!deletion.operation?.isDue || (state === "Deleting" && now - deletion.askedAt < TRUST_MS)) return { id };
  deletion.askedAt = now;
  const refused = (error: CloudError): Lingering => {
    deletionsOf(context).delete(data.path);
    // The resource has just been seen, so only the operation can be what is gone.
    return { id, refused: isClass(error, "gone") ? new CloudError("transient", error.message) : error };
  };
  const ended = deletion.operation.hasEnded().then(async (done) => {
    const [stays] = done ? await statesOf(context, [data]) : [];
    return stays ? refused(new CloudError("inUse", "Azure says that it has deleted it, yet it is there")) : { id };
  });
  return orElse(ended, refused);
}

export async function poll(context: Context, resources: readonly Found<Addressed>[]): Promise<Lingering[]> {
  const begun = deletionsOf(context);
  const open = resources.filter(({ data }) => !begun.has(data.path) || begun.get(data.path)?.operation);
  const states = await orElse(
    statesOf(
      context,
      open.map(({ data }) => data),
    ),
    async (error) => {
      // Rights on a group end with it, so then only the operation can tell.
      const ends = isClass(error, "denied")
        ? await Promise.all(open.map(async ({ data }) => begun.get(data.path)?.operation?.hasEnded()))
        : [];
      if (!ends.every(Boolean) || ends.length === 0) throw error;
      return new Map<string, string>();
    },
  );
  for (const { data } of resources.filter((one) => !states.has(one.data.path))) {
    begun.delete(data.path);
    context.memory.gone.add(data.path);
  }
  const left = open.filter(({ data }) => states.has(data.path));
  return inParallel(left, (resource) => lingering(context, resource, states.get(resource.data.path) ?? ""));
}
