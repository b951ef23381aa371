/** What follows when a request is deleted before it has completed. */
import { LEASES, objectKey } from "../../kube/objects.js";
import { LEASE_NAME } from "../controller.js";
import { namespaceIsDeleted } from "./request.js";
import type { Shared } from "./shared.js";
import type { Worker } from "./worker.js";

/** Stops the worker, or lets its attempt end if the whole namespace goes. The events outlive that namespace. */
export async function abandon(worker: Worker, { events, namespace, log, metrics, leadership }: Shared): Promise<void> {
  const { object, spec } = worker.request;
  if (worker.status.completed || spec.dryRun) return worker.stop();
  const withNamespace = await namespaceIsDeleted(leadership.client, worker.request).catch(() => false);
  worker.orphaned = withNamespace && worker.underWay;
  if (!worker.orphaned) worker.stop();
  if (worker.status.completed) return;

  const subject = { ...LEASES, metadata: { namespace, name: LEASE_NAME } };
  const tell = (reason: "Abandoned" | "Completed", text: string): Promise<void> => {
    const message = `${object.kind} ${objectKey(object.metadata)} ${text}`;
    log.warn({ reason }, message);
    return events.record(subject, reason === "Abandoned" ? "Warning" : "Normal", reason, message);
  };
  const how = withNamespace ? "was deleted with its namespace" : "was deleted before it had completed";
  metrics.abandoned(withNamespace ? "NamespaceDeleted" : "ResourceDeleted");
  await tell(
    "Abandoned",
    `${how}.${worker.orphaned ? " The attempt under way runs to its end." : ""} ${worker.remains()}`,
  );
  if (!worker.orphaned) return;
  void worker.done.then(() => {
    if (leadership.signal.aborted) return;
    return tell(
      worker.status.completed ? "Completed" : "Abandoned",
      `${how}, and its last attempt has ended. ${worker.remains()}`,
    );
  });
}
