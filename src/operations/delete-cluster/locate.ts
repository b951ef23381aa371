/** Works out where a Cluster is to be deleted, from what the source and the external cluster hold. */
import { CloudError, Failure, isClass } from "../../engine/errors.js";
import type { Runtime } from "../../engine/runtime.js";
import type { KubeClient } from "../../kube/client.js";
import { annotation, isCompleteCopy, MOVE, MOVED_FROM, MOVING_TO } from "../../platforms/clusterapi/marks.js";
import type { ClusterName } from "../../platforms/clusterapi/objects.js";
import { selfManagement } from "../../platforms/clusterapi/self-managed.js";
import { findCluster, type StoredCluster } from "../../platforms/clusterapi/types.js";
import type { External } from "./move/external.js";

const PROBE = { action: "kubernetes:get clusters", write: false, attempts: 3, timeoutMs: 10_000 };

interface Search {
  readonly name: ClusterName;
  readonly source: KubeClient;
  readonly external: External;
  readonly dryRun: boolean;
  readonly runtime: Runtime;
}

/** An earlier run finished a copy in the external cluster. `copy` is absent once it has gone there. */
type Resume = { step: "resume"; client: KubeClient; copy?: StoredCluster; original?: StoredCluster };

type Location =
  | { step: "inPlace" | "done"; cluster: StoredCluster }
  | { step: "move"; cluster: StoredCluster; evidence: string }
  | { step: "leftovers" }
  | Resume;

export async function locate(search: Search): Promise<Location> {
  const { name, external, runtime } = search;
  const source = search.source.during(runtime);
  let cluster = await probe(search);
  if (cluster instanceof CloudError) {
    const resume = await findCopy(search, { silence: cluster });
    if (resume) runtime.warn(`The source does not answer, so the deletion goes on in ${external.description}.`);
    if (resume) return resume;
    cluster = await findCluster(source, name);
  }
  if (!cluster) return (await findCopy(search, {})) ?? { step: "leftovers" };
  if (annotation(cluster, MOVE) === "deleted")
    return (await findCopy(search, { original: cluster })) ?? { step: "done", cluster };
  if (annotation(cluster, MOVING_TO)) {
    // A source that is losing its machines may answer no more than this, so nothing else is asked of it.
    const resume = cluster.paused && (await findCopy(search, { original: cluster }));
    return resume || { step: "move", cluster, evidence: "an earlier run began to move it" };
  }
  const evidence = await selfManagement(source, runtime, cluster);
  return evidence ? { step: "move", cluster, evidence } : { step: "inPlace", cluster };
}

/** The source's Cluster, or why it gives no answer. It is asked briefly, since a resumed run expects it to be gone. */
async function probe({ name, source, runtime }: Search): Promise<StoredCluster | undefined | CloudError> {
  const unguarded = (): void => {};
  try {
    return await runtime.call(PROBE, (signal) => findCluster(source.guarded(unguarded, signal), name));
  } catch (error) {
    if (isClass(error, "transient", "throttled", "fatal")) return error;
    throw error;
  }
}

async function findCopy(
  { name, external, dryRun, runtime }: Search,
  { silence, original }: { silence?: CloudError; original?: StoredCluster },
): Promise<Resume | undefined> {
  const client = await external.find(runtime, dryRun);
  if (!client) return undefined;
  const copy = await findCluster(client.during(runtime), name);
  if (silence && annotation(copy, MOVED_FROM) !== undefined && !isCompleteCopy(copy)) {
    throw new Failure(
      "Incomplete",
      `The source does not answer (${silence.message}), and the copy in ${external.description} is incomplete. Deleting it could leak what it lacks, so it stays paused. Bring the source back, then run again.`,
    );
  }
  const isOurs = original
    ? annotation(copy, MOVED_FROM) === original.metadata.uid
    : !external.isFromAnotherSource(copy);
  // A source that answers is believed over a receipt: moving again costs little, and proves the deletion.
  const mayBeGone = !original || annotation(original, MOVE) === "deleted";
  const goesOn = copy
    ? isOurs && isCompleteCopy(copy)
    : mayBeGone && (await external.hasReceipt(client.during(runtime)));
  return goesOn ? { step: "resume", client, copy, original } : undefined;
}
