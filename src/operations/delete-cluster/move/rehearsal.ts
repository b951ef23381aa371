/** Server-side dry runs, by which the external cluster says what it would refuse while nothing is at stake. */
import { CloudError, type Failure, isClass, messageOf } from "../../../engine/errors.js";
import { inParallel } from "../../../engine/parallel.js";
import type { Runtime } from "../../../engine/runtime.js";
import type { KubeClient } from "../../../kube/client.js";
import { hasStatus } from "../../../kube/errors.js";
import { NAMESPACES } from "../../../kube/objects.js";
import type { ApiObject } from "../../../platforms/clusterapi/objects.js";
import { nameOf } from "./components.js";
import type { Copier } from "./copy.js";
import { type Item, isDue, placed } from "./install.js";
import type { MovedObject, MoveSet } from "./move-set.js";
import { refusal, type Steps, whenAccepted } from "./objects.js";

/** A dry run stores nothing, so a webhook that looks up another object of the move does not find it. */
const LOOKS_ELSEWHERE = /not found|(failed|unable) to (find|get|fetch)/i;

const refused = (what: string, error: CloudError): Failure =>
  refusal(`The external cluster would refuse ${what}: ${error.message}`);

/** For the plan: tries what the external cluster can judge as it is. `external` does not retry, and nothing waits. */
export async function rehearsePlan(
  external: KubeClient,
  items: readonly Item[],
  copies: { moveSet: MoveSet; copier: Copier } | undefined,
  runtime: Runtime,
): Promise<void> {
  const present = new Set(
    (await external.list(NAMESPACES, { metadataOnly: true })).map(({ metadata }) => metadata.name),
  );
  /** What has no namespace there yet is tried in `default`, where a refusal that is about the namespace proves nothing. */
  async function attempt<T extends { metadata: { namespace?: string } }>(
    what: string,
    object: T,
    send: (object: T) => Promise<unknown>,
  ): Promise<void> {
    const { namespace } = object.metadata;
    const absent = namespace !== undefined && !present.has(namespace);
    const relocate = (key: string, value: unknown): unknown =>
      key === "namespace" && value === namespace ? "default" : value;
    try {
      await send(absent ? (JSON.parse(JSON.stringify(object, relocate)) as T) : object);
    } catch (error) {
      if (!(error instanceof CloudError)) throw error;
      const provesNothing = LOOKS_ELSEWHERE.test(error.message) || (absent && /namespace|quota/i.test(error.message));
      if (provesNothing || hasStatus(error, 404, 409)) return;
      if (isClass(error, "fatal", "denied")) throw refused(what, error);
      runtime.warn(`The external cluster does not accept every write yet: ${messageOf(error)}`);
    }
  }
  await inParallel(items.filter(isDue), async ({ type, manifest }) => {
    if (!type) return;
    await attempt(nameOf(manifest), placed(type, manifest), (draft) => external.create(type, draft, { dryRun: true }));
  });
  await inParallel(copies?.moveSet.objects ?? [], (moved) =>
    attempt(nameOf(moved.object), moved.object, async (object) => {
      const stored = await copies?.copier.rehearse({ ...moved, object }, external, object !== moved.object);
      warnOfLoss(moved, stored, runtime);
    }),
  );
}

/** With the providers running: tries every copy, and waits for webhooks that are still starting. */
export async function rehearseCopies(
  external: KubeClient,
  { objects }: MoveSet,
  copier: Copier,
  steps: Steps,
): Promise<void> {
  steps.announce("trying its objects in the external cluster");
  await inParallel(objects, async (moved) => {
    const attempt = (): Promise<ApiObject | undefined> =>
      copier.rehearse(moved, external).catch((error: unknown) => {
        const denial = error instanceof CloudError && /denied the request/.test(error.message);
        if (denial && LOOKS_ELSEWHERE.test(error.message)) {
          steps.runtime.warn(`A ${moved.object.kind} cannot be tried before the objects that it refers to exist.`);
          return undefined;
        }
        throw isClass(error, "fatal", "denied") ? refused(nameOf(moved.object), error) : error;
      });
    warnOfLoss(moved, await whenAccepted(steps, attempt), steps.runtime);
  });
}

/** An older CRD drops the fields that it does not know, without a word. */
function warnOfLoss({ object }: MovedObject, stored: ApiObject | undefined, runtime: Runtime): void {
  const lost = stored && firstLost(object.spec, stored.spec, "spec");
  if (lost)
    runtime.warn(
      `The external cluster drops ${lost} from a ${object.kind}. Its provider may be older than the source's.`,
    );
}

function firstLost(given: unknown, stored: unknown, path: string): string | undefined {
  if (typeof given !== "object" || given === null) return given && stored === undefined ? path : undefined;
  for (const [key, value] of Object.entries(given)) {
    const lost = firstLost(value, (stored as Record<string, unknown> | undefined)?.[key], `${path}.${key}`);
    if (lost) return lost;
  }
  return undefined;
}
