/** The source's side of a move. Nothing is deleted there: it goes with its machines. */

import { Failure, ifAnswered, unless } from "../../../engine/errors.js";
import { firstOf } from "../../../engine/report.js";
import type { KubeClient } from "../../../kube/client.js";
import { objectKey } from "../../../kube/objects.js";
import { annotation, MOVE, MOVING_TO } from "../../../platforms/clusterapi/marks.js";
import { type ApiObject, conditionsOf, describe } from "../../../platforms/clusterapi/objects.js";
import { kubectl, unpauseCommand } from "../../../platforms/clusterapi/refusals.js";
import type { StoredCluster } from "../../../platforms/clusterapi/types.js";
import { type Steps, waitFor } from "./objects.js";

/** Controllers that have not answered by then are taken to be down, which stops them as well. */
const ACKNOWLEDGEMENT_MS = 10_000;
const FAREWELL_MS = 5000;

export async function refuseIfManagingOthers(source: KubeClient, cluster: StoredCluster): Promise<void> {
  const all = await unless("denied", source.list(cluster.type, { metadataOnly: true }));
  if (!all) {
    throw new Failure(
      "Refused",
      `${describe(cluster)} manages itself, so it must be moved, which takes the rights of a cluster admin. Nothing was changed.`,
    );
  }
  const others = all
    .filter(({ metadata }) => metadata.uid !== cluster.metadata.uid)
    .map(({ metadata }) => objectKey(metadata));
  if (others.length === 0) return;
  throw new Failure(
    "Refused",
    `${describe(cluster)} manages itself, and also manages ${firstOf(others, 5)}, which would be left without controllers. Nothing was changed. Delete those, or move them with clusterctl move.`,
  );
}

/** A second external cluster would make two active copies. */
export function refuseOtherDestination(cluster: StoredCluster, identity: string | undefined): void {
  const destination = annotation(cluster, MOVING_TO);
  if (destination === undefined || destination === identity) return;
  throw new Failure(
    "Refused",
    `${describe(cluster)} is being moved to another external cluster, whose kube-system has the UID ${destination}. Nothing was changed. Name that one with --to-kubeconfig. Only if it is lost, start afresh: ${kubectl("annotate", cluster)} ${MOVING_TO}- && ${unpauseCommand(cluster)}`,
  );
}

export function isPausedFor(cluster: ApiObject, identity: string): boolean {
  return cluster.spec?.paused === true && annotation(cluster, MOVING_TO) === identity;
}

/** Pauses and marks in one write, and gives the controllers a moment to say that they have seen it. */
export async function pause(source: KubeClient, cluster: StoredCluster, identity: string, steps: Steps): Promise<void> {
  const { type, metadata } = cluster;
  steps.announce("pausing it in the source");
  await source.patch(type, metadata, {
    metadata: { uid: metadata.uid, annotations: { [MOVING_TO]: identity } },
    spec: { paused: true },
  });
  const { clock } = steps.runtime;
  const deadline = clock.now() + ACKNOWLEDGEMENT_MS;
  await waitFor(steps, async () => {
    const running = conditionsOf(await source.get(type, metadata)).some(
      (one) => one.type === "Paused" && one.status === "False",
    );
    if (running && clock.now() < deadline) return "the source's controllers have not confirmed the pause";
    if (running) steps.runtime.warn("The source's controllers did not confirm the pause, and are taken to be down.");
    return undefined;
  });
}

/** For the report of a move that did not finish. False if the source does not answer. */
export async function isLeftPaused(source: KubeClient, { type, metadata }: StoredCluster): Promise<boolean> {
  const cluster = await ifAnswered(source.get<ApiObject>(type, metadata, { timeoutMs: FAREWELL_MS }));
  return cluster?.spec?.paused === true;
}

/** Keeps a later run from moving it again. It rejects unless the source still answers. */
export function markDeleted(source: KubeClient, { type, metadata }: StoredCluster): Promise<unknown> {
  const mark = { metadata: { uid: metadata.uid, annotations: { [MOVE]: "deleted" } } };
  return source.patch(type, metadata, mark, { timeoutMs: FAREWELL_MS });
}
