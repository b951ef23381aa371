/** Deletes a resource, and follows its operation to the end. */
import { type CloudError, ifAnswered, isClass, orElse, unless } from "../../../engine/errors.js";
import type { Lingering } from "../../../engine/model.js";
import { inParallel } from "../../../engine/parallel.js";
import { textAt } from "../../shared/json.js";
import type { Request } from "../client/api.js";
import { begin, hasEnded, pathOf } from "../client/operations.js";
import type { Context, Found } from "../context.js";
import { projectOf } from "../listings/compute.js";

/** With more operations than this, one list says which have ended. */
const FEW = 3;

export interface Deletable {
  readonly path: string;
  /** Its methods, less their verb: "compute.disks". */
  readonly methods: Request["id"];
}

export async function remove(
  { api, memory }: Context,
  { path, methods }: Deletable,
  query?: Request["query"],
): Promise<void> {
  memory.pending.set(path, await begin(api, { id: `${methods}.delete`, method: "DELETE", path, query }));
}

async function running({ api }: Context, paths: readonly string[]): Promise<Set<string>> {
  const query = { filter: "status != DONE", returnPartialSuccess: "true" };
  const lists = await inParallel(new Set(paths.map(projectOf)), (project) => {
    const request = {
      id: "compute.operations.aggregatedList",
      path: `projects/${project}/aggregated/operations`,
      query,
    } as const;
    return ifAnswered(
      api.list(request, "operations", (one) => (one.status === "DONE" ? "" : pathOf(textAt(one, "selfLink") ?? ""))),
    );
  });
  return new Set(lists.flatMap((list) => list ?? []));
}

/** `of` says how each is addressed. */
export async function poll<Data>(
  context: Context,
  resources: readonly Found<Data>[],
  of: (data: Data) => Deletable,
): Promise<Lingering[]> {
  const { api, memory } = context;
  const operations = resources
    .flatMap(({ data }) => memory.pending.get(of(data).path) ?? [])
    .filter(({ id }) => id.startsWith("compute."));
  const busy =
    operations.length > FEW
      ? await running(
          context,
          operations.map(({ path }) => path),
        )
      : undefined;
  const all = await inParallel(resources, async ({ id, data }): Promise<Lingering[]> => {
    const { path, methods } = of(data);
    const pending = memory.pending.get(path);
    const look = async (): Promise<Lingering[]> => {
      const body = await unless("gone", api.send({ id: `${methods}.get`, path }));
      return body ? [{ id, idle: body.state !== "DELETING" }] : [];
    };
    if (!pending) return look();
    if (busy?.has(pending.path)) return [{ id }];
    const refused = async (error: CloudError): Promise<Lingering[]> => {
      memory.pending.delete(path);
      // That an operation is not found says nothing of its resource.
      if (!isClass(error, "gone")) return [{ id, refused: error }];
      return (await look()).map(() => ({ id, refused: Object.assign(error, { errorClass: "inUse" as const }) }));
    };
    return orElse(
      hasEnded(api, pending).then((ended) => (ended && memory.pending.delete(path) ? [] : [{ id }])),
      refused,
    );
  });
  return all.flat();
}
