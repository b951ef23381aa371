import { isDeepStrictEqual } from "node:util";
import { GROUP } from "../../api/definition.js";
import { PROVISIONINGS, type Provisioning } from "../../api/provisioning.js";
import type { RunEvent } from "../../engine/events.js";
import type { Report } from "../../engine/report.js";
import type { RuntimeOptions } from "../../engine/runtime.js";
import { hasFinalizer, setFinalizer } from "../../kube/finalizers.js";
import { CRDS } from "../../kube/objects.js";
import { cleanUp } from "../../operations/provisioning/index.js";
import type { ControllerContext } from "../controller.js";
import { cleanupState, isDone, previewState, type State, statusOf } from "./status.js";

const FINALIZER = `${GROUP}/cleanup`;
const ABANDON = `${GROUP}/abandon`;
/** The objects are not watched, which would mean watching every Secret. */
const PREVIEW_INTERVAL_MS = 15_000;
/** Short, since the status names what an attempt waits for only when it ends. */
const ATTEMPT_MS = 30_000;

export function isAbandoned({ metadata }: Provisioning): boolean {
  return metadata.annotations?.[ABANDON]?.trim().toLowerCase() === "true";
}

/** Brings one Provisioning up to date, and returns when to look again. `signal` says that it has changed since. */
export async function reconcile(
  context: ControllerContext,
  name: string,
  signal: AbortSignal,
): Promise<number | undefined> {
  const { client } = context.leadership;
  // What is about to be deleted is not decided from a cache.
  const object = await client.find<Provisioning>(PROVISIONINGS, { name });
  if (!object) return undefined;
  if (isAbandoned(object)) return release(context, object, `${ABANDON} is set`);
  if (!object.metadata.deletionTimestamp) return preview(context, object, signal);
  if (!hasFinalizer(object, FINALIZER)) return undefined;
  // Read after the object, so a deletion that came from the CRD's is always seen as such.
  const crd = await client.get(CRDS, { name: `${PROVISIONINGS.plural}.${GROUP}` }, { metadataOnly: true });
  if (crd.metadata.deletionTimestamp) return release(context, object, "The CRD is being deleted");
  // A CRD that was removed by force leaves its resources in storage, marked as deleted, until it is installed again.
  if (object.metadata.deletionTimestamp < crd.metadata.creationTimestamp) {
    return release(context, object, "The deletion dates from before the CRD was installed");
  }
  return finalize(context, object, signal);
}

async function preview(context: ControllerContext, found: Provisioning, signal: AbortSignal): Promise<number> {
  const object = await setFinalizer(context.leadership.client, PROVISIONINGS, found, FINALIZER, true);
  const report = await attempt(context, object, { signal, dryRun: true });
  if (report.outcome !== "Cancelled") await publish(context, object, previewState(report, object), report);
  return PREVIEW_INTERVAL_MS;
}

async function finalize(
  context: ControllerContext,
  found: Provisioning,
  signal: AbortSignal,
): Promise<number | undefined> {
  const { leadership, events, log } = context;
  const { name, generation, deletionTimestamp = "" } = found.metadata;
  const begun = found.status?.observedGeneration === generation;
  const object = begun
    ? found
    : await publish(context, found, { reason: "CleaningUp", message: "Deleting the objects." });
  let refused = false;
  const onEvent = (event: RunEvent): void => {
    if (event.type === "call" && (event.result === "denied" || event.result === "fatal")) refused = true;
    if (event.type === "retrying") refused = true;
    if (event.type === "deleted") log.info({ provisioning: name, ...event.resource }, "Deleted");
  };
  const report = await attempt(context, object, { signal, onEvent });
  if (report.outcome === "Cancelled") return 0;
  const state = cleanupState(report, refused);
  const updated = await publish(context, object, state, report);
  if (updated !== object)
    await events.record(object, isDone(report) ? "Normal" : "Warning", state.reason, state.message);
  if (!isDone(report)) return Math.min(30_000, Math.max(1000, (Date.now() - Date.parse(deletionTimestamp)) / 10));
  // A spec that was edited meanwhile may cover more.
  if (updated.metadata.generation !== generation) return 0;
  await setFinalizer(leadership.client, PROVISIONINGS, updated, FINALIZER, false);
  return undefined;
}

async function release(context: ControllerContext, object: Provisioning, cause: string): Promise<undefined> {
  const message = `${cause}, so the objects in namespace ${object.spec.targetNamespace} are left as they are.`;
  const updated = await publish(context, object, { reason: "Abandoned", message });
  if (!hasFinalizer(updated, FINALIZER)) return;
  if (updated !== object) await context.events.record(object, "Warning", "Abandoned", message);
  await setFinalizer(context.leadership.client, PROVISIONINGS, updated, FINALIZER, false);
  context.log.warn({ provisioning: object.metadata.name }, message);
}

function attempt(
  { leadership, namespace }: ControllerContext,
  { spec }: Provisioning,
  options: RuntimeOptions,
): Promise<Report> {
  return cleanUp(
    { client: leadership.client, selection: spec, operatorNamespaces: [namespace, leadership.client.namespace] },
    { ...options, beforeWrite: leadership.guard, timeoutMs: ATTEMPT_MS },
  );
}

/** Returns `object` itself if its status already says this. */
async function publish(
  { leadership }: ControllerContext,
  object: Provisioning,
  state: State,
  report?: Report,
): Promise<Provisioning> {
  const status = statusOf(object, state, report);
  if (isDeepStrictEqual(status, object.status)) return object;
  const { metadata } = object;
  return leadership.client.patchStatus(PROVISIONINGS, metadata, { metadata: { uid: metadata.uid }, status });
}
