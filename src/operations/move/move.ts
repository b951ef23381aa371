/**
 * Moves a Cluster out of the cluster that it describes. Each step can be repeated, and the copy stays paused, so at
 * no moment do two sets of controllers act on it.
 */
import { Failure } from "../../engine/errors.js";
import type { KubeClient } from "../../kube/client.js";
import { objectKey } from "../../kube/objects.js";
import { annotation, isCompleteCopy, MOVE, MOVED_FROM, SOURCE_AUTHORITY } from "../../platforms/clusterapi/marks.js";
import { CLUSTERCTL, type ClusterName, describe } from "../../platforms/clusterapi/objects.js";
import { identityOf } from "../../platforms/clusterapi/self-managed.js";
import { findCluster, type StoredCluster } from "../../platforms/clusterapi/types.js";
import { type Cargo, pack } from "./cargo.js";
import { type Manifest, providerComponents } from "./components.js";
import { Copier, findClash } from "./copy.js";
import { type Installation, install, planInstallation } from "./install.js";
import { portable, type Steps, waitFor, whenAccepted } from "./objects.js";
import { isPausedFor, pause, refuseOtherDestination } from "./source.js";

const BLOCK_MOVE = `${CLUSTERCTL}/block-move`;

export interface Move {
  readonly name: ClusterName;
  readonly cluster: StoredCluster;
  readonly source: KubeClient;
  readonly sourceAuthority?: string;
  readonly external: KubeClient;
  /** Of `--provider-components`. */
  readonly components?: readonly Manifest[];
  readonly steps: Steps;
}

export interface Checked extends Move {
  readonly identity: string;
  /** Absent if the copy is active already. */
  readonly installation?: Installation;
}

/** Refuses a move that could not be finished. It writes nothing. */
export async function checkMove(move: Move): Promise<Checked> {
  const { name, cluster, source, external } = move;
  const refusal = (cause: string): Failure =>
    new Failure(
      "Refused",
      `${describe(cluster)} cannot be moved to ${external.server}, which ${cause}. The Cluster was not changed.`,
    );
  const [own, identity, copy] = await Promise.all([
    identityOf(source),
    identityOf(external),
    findCluster(external, name),
  ]);
  if (own === identity) throw refusal("is that same cluster");
  refuseOtherDestination(cluster, identity);
  if (copy && annotation(copy, MOVED_FROM) !== cluster.metadata.uid)
    throw refusal(`has its own Cluster ${objectKey(name)}`);
  // A source that somebody unpaused may have changed, so a copy that is not active yet is made again.
  if (isCompleteCopy(copy) && !copy?.paused) return { ...move, identity };

  const cargo = await pack(source, cluster);
  const components = move.components ?? withCrds(await providerComponents(source), cargo);
  const installation = await planInstallation(source, external, components, cargo);
  const clash = await findClash(external, cargo, cluster.metadata.uid);
  if (clash) throw refusal(`has ${clash}`);
  if (!components.some(({ kind }) => kind === "Deployment")) {
    move.steps.runtime.warn(
      "The provider components have no Deployment, so the external cluster must run the controllers already.",
    );
  }
  return { ...move, identity, installation };
}

/** A CRD that was applied by hand lacks the provider's label. */
function withCrds(components: readonly Manifest[], { crds }: Cargo): Manifest[] {
  const unlabelled = crds.filter(
    (crd) => !components.some(({ kind, metadata }) => kind === crd.kind && metadata.name === crd.metadata.name),
  );
  return [...components, ...unlabelled.map((crd) => ({ ...portable(crd), status: undefined }))];
}

/** Ends with the source paused and a complete copy in the external cluster. */
export async function carryOut(move: Checked): Promise<void> {
  const { name, cluster, source, external, identity, installation, steps } = move;
  if (installation) await install(external, installation, steps);
  await pause(source, cluster, identity, steps);
  if (!installation) return;

  // A reconciliation that was under way may still add an object, so the copy is complete only once a listing adds none.
  const copier = new Copier(external, steps, cluster.metadata.uid);
  await waitFor(steps, async () => {
    for (;;) {
      const cargo = await pack(source, cluster);
      const blocker = cargo.parcels.find(({ object }) => annotation(object, BLOCK_MOVE) !== undefined);
      if (blocker) return `${describe(blocker.object)} has the annotation ${BLOCK_MOVE}`;
      steps.announce("copying its objects to the external cluster");
      if (!(await copier.copy(cargo))) return undefined;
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
