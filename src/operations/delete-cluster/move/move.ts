/**
 * Moves a Cluster out of the cluster that it describes. Each step can be repeated, and the copy stays paused, so at
 * no moment do two sets of controllers act on it.
 */
import { Failure } from "../../../engine/errors.js";
import type { KubeClient } from "../../../kube/client.js";
import { groupOf, NAMESPACES, objectKey } from "../../../kube/objects.js";
import { annotation, isCompleteCopy, MOVE, MOVED_FROM, SOURCE_AUTHORITY } from "../../../platforms/clusterapi/marks.js";
import { CLUSTERCTL, type ClusterName, describe, GROUP } from "../../../platforms/clusterapi/objects.js";
import { identityOf } from "../../../platforms/clusterapi/self-managed.js";
import { findCluster, type StoredCluster } from "../../../platforms/clusterapi/types.js";
import { isDeployment, type Manifest } from "./components.js";
import { Copier, findClash, findResourceSet } from "./copy.js";
import { type Installation, type Item, install, isDue } from "./install.js";
import { itemsOf, planInstallation } from "./installation.js";
import { collect, type MoveSet } from "./move-set.js";
import { type Steps, waitFor, whenAccepted } from "./objects.js";
import { reviewInstallation } from "./obstacles.js";
import { Ownership } from "./ownership.js";
import { rehearseCopies, rehearsePlan } from "./rehearsal.js";
import { isPausedFor, pause, refuseOtherDestination } from "./source.js";

const BLOCK_MOVE = `${CLUSTERCTL}/block-move`;

export interface Move {
  readonly name: ClusterName;
  readonly cluster: StoredCluster;
  readonly source: KubeClient;
  readonly sourceAuthority?: string;
  /** Of `--provider-components`. */
  readonly components?: readonly Manifest[];
  readonly steps: Steps;
}

export interface Work {
  readonly moveSet: MoveSet;
  readonly installation: Installation;
  readonly ownership: Ownership;
}

/**
 * Refuses a move that could not be finished. It changes nothing. `ungated` is absent for a temporary cluster that is
 * not started. There is no work if the copy is active already.
 */
export async function checkMove(move: Move, ungated: KubeClient | undefined): Promise<Work | undefined> {
  const { name, cluster, source, steps } = move;
  const { runtime } = steps;
  const external = ungated?.during(runtime);
  const refusal = (cause: string): Failure =>
    new Failure(
      "Refused",
      `${describe(cluster)} cannot be moved to ${external?.server}, which ${cause}. The Cluster was not changed.`,
    );
  const [own, identity, copy] = await Promise.all([
    identityOf(source),
    external && identityOf(external),
    external && findCluster(external, name),
  ]);
  if (own === identity) throw refusal("is that same cluster");
  refuseOtherDestination(cluster, identity);
  if (copy && annotation(copy, MOVED_FROM) !== cluster.metadata.uid)
    throw refusal(`has its own Cluster ${objectKey(name)}`);
  // A source that somebody unpaused may have changed, so a copy that is not active yet is made again.
  if (isCompleteCopy(copy) && !copy?.paused) return undefined;

  const moveSet = await collect(source, cluster);
  const ownership = await Ownership.of(external, name, cluster.metadata.uid);
  const survey = { ...move, external, moveSet, ownership };
  const installation = await planInstallation(survey);
  await reviewInstallation(survey, installation, runtime);
  if (ungated && external) {
    const clash = (await findClash(external, moveSet, ownership)) ?? (await findResourceSet(external, cluster));
    if (clash) throw refusal(`has ${clash}`);
    // Webhooks that are about to be installed or corrected cannot judge the copies yet, nor any object of their kinds.
    const changes = changesOf(installation);
    const copies = changes.length > 0 ? undefined : { moveSet, copier: new Copier(external, steps, ownership) };
    const restarts = changes.some(({ manifest }) => isDeployment(manifest));
    const judged = itemsOf(installation).filter(({ manifest }) => !(restarts && groupOf(manifest).endsWith(GROUP)));
    await rehearsePlan(ungated.until(runtime.signal), judged, copies, runtime);
  }
  return { moveSet, installation, ownership };
}

/** What a move does before the pause, as a sentence for its plan. */
export function describeWork({ installation }: Work): string {
  const changes = changesOf(installation);
  const controllers = changes.filter(({ manifest }) => isDeployment(manifest));
  const among =
    controllers.length > 0 ? ` (${controllers.map(({ manifest }) => manifest.metadata.name).join(", ")})` : "";
  const sentences = [
    changes.length > 0 &&
      `First ${changes.length} object${changes.length === 1 ? " is" : "s are"} installed or updated there${among}. Only then can its webhooks try the copies, which they do before the pause.`,
    ...installation.hooks.map((hook) => `The BeforeClusterDelete hook of ${describe(hook)} is called from there.`),
  ];
  return sentences.filter(Boolean).join(" ");
}

function changesOf(installation: Installation): Item[] {
  return itemsOf(installation).filter((item) => isDue(item) && item.manifest.kind !== NAMESPACES.kind);
}

/** Ends with the source paused and a complete copy in the external cluster. */
export async function carryOut(move: Move, external: KubeClient, work: Work | undefined): Promise<void> {
  const { name, cluster, source, steps } = move;
  const identity = await identityOf(external);
  if (!work) return pause(source, cluster, identity, steps);
  const copier = new Copier(external, steps, work.ownership);
  await install(external, work.installation, steps);
  await rehearseCopies(external, work.moveSet, copier, steps);
  await pause(source, cluster, identity, steps);

  // A reconciliation that was under way may still add an object, so the copy is complete only once a listing adds none.
  await waitFor(steps, async () => {
    for (;;) {
      const moveSet = await collect(source, cluster);
      const blocker = moveSet.objects.find(({ object }) => annotation(object, BLOCK_MOVE) !== undefined);
      if (blocker) return `${describe(blocker.object)} has the annotation ${BLOCK_MOVE}`;
      steps.announce("copying its objects to the external cluster");
      if (await copier.copy(moveSet)) continue;
      await copier.resumeDeletions(moveSet);
      return undefined;
    }
  });

  if (!isPausedFor(await source.get(cluster.type, name), identity)) {
    throw new Failure(
      "Incomplete",
      `Something unpaused ${describe(cluster)} in the source during the move, so the copy stays paused. If a GitOps tool applies it, suspend that, then run again.`,
    );
  }
  const copy = await findCluster(external, name);
  if (!copy) throw new Failure("Incomplete", `Something deleted the copy of ${describe(cluster)} during the move.`);
  const annotations = { [MOVE]: "complete", [SOURCE_AUTHORITY]: move.sourceAuthority };
  const metadata = { uid: copy.metadata.uid, annotations };
  await whenAccepted(steps, () => external.patch(copy.type, name, { metadata }));
}
