/** Gives the external cluster the controllers that it lacks, and updates those that a move gave it. */
import { Failure, isClass, unless } from "../../../engine/errors.js";
import { inParallel } from "../../../engine/parallel.js";
import type { KubeClient } from "../../../kube/client.js";
import { type ServedType, typesIn } from "../../../kube/discovery.js";
import { hasStatus } from "../../../kube/errors.js";
import { DEPLOYMENTS, type KubeObject, type ObjectName, objectKey } from "../../../kube/objects.js";
import { inputsOf } from "../../../kube/pod-spec.js";
import { annotation } from "../../../platforms/clusterapi/marks.js";
import type { Condition } from "../../../platforms/clusterapi/objects.js";
import { isDeployment, type Manifest, nameOf, podTemplateOf } from "./components.js";
import { awaitDiscovery, type Extension } from "./hooks.js";
import { digest, portable, type Steps, waitFor, whenAccepted } from "./objects.js";
import { INSTALLED, type Ownership } from "./ownership.js";

/** On a Pod template, so that new credentials or settings start new Pods. */
const INPUTS = "teardown.dev/inputs";

/** What goes in before the rest, and what after: a webhook must not be asked about its own Deployment. */
const FIRST = [["Namespace"], ["CustomResourceDefinition"], ["Secret", "ConfigMap", "ServiceAccount"]];
const LAST = [
  ["Deployment", "StatefulSet", "DaemonSet"],
  ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"],
];

/** What can be deleted and made again at no loss. Other kinds may hold data, or stand for something in a cloud. */
const DISPOSABLE = ["Deployment", "DaemonSet", "Service", "Secret", "ConfigMap", "RoleBinding", "ClusterRoleBinding"];

export interface Item {
  /** As it is to be written. */
  readonly manifest: Manifest;
  /** `due`: missing, or ours and changed. `theirs`: something else is there, and stays. */
  readonly state: "due" | "current" | "theirs";
  /** Absent while the external cluster does not serve it. */
  readonly type?: ServedType;
  /** The metadata of what is there. */
  readonly there?: KubeObject;
}

export interface Installation {
  /** Installed first, since the providers' webhooks get their certificates from it. */
  readonly certManager: readonly Item[];
  readonly providers: readonly Item[];
  /** The external cluster's own Deployments of the same providers. */
  readonly resident: readonly (KubeObject & Manifest)[];
  /** The source's extensions with a BeforeClusterDelete hook, and their registrations, which go in last. */
  readonly hooks: readonly Extension[];
  readonly registrations: readonly Item[];
}

interface Deployment extends KubeObject {
  spec?: { replicas?: number };
  status?: Partial<
    Record<"observedGeneration" | "replicas" | `${"available" | "ready" | "updated" | "terminating"}Replicas`, number>
  > & {
    conditions?: Condition[];
  };
}

export const isDue = ({ state }: Item): boolean => state === "due";

/** Marks the manifests as ours, and looks what the external cluster has of each. */
export async function compare(
  external: KubeClient | undefined,
  manifests: readonly Manifest[],
  ownership: Ownership,
): Promise<Item[]> {
  const served = new Map<string, ServedType[]>();
  await inParallel(new Set(manifests.map(({ apiVersion }) => apiVersion)), async (apiVersion) => {
    served.set(apiVersion, external ? await typesIn(external, apiVersion) : []);
  });
  return inParallel(manifests, async (given) => {
    const content = withInputs(given, manifests);
    const sum = digest(JSON.stringify(content));
    const manifest = portable(content, ownership.marks(sum));
    const type = served.get(given.apiVersion)?.find(({ kind }) => kind === given.kind);
    const there = type && (await external?.find(type, placed(type, manifest).metadata, { metadataOnly: true }));
    const state =
      annotation(there, INSTALLED) === sum ? "current" : !there || ownership.mayUpdate(there) ? "due" : "theirs";
    return { manifest, state, type, there };
  });
}

function withInputs(manifest: Manifest, all: readonly Manifest[]): Manifest {
  const template = podTemplateOf(manifest);
  if (!template?.spec) return manifest;
  const inputs = inputsOf(template.spec).map(({ kind, id }) =>
    all.find(
      (one) => one.kind === kind && one.metadata.name === id && one.metadata.namespace === manifest.metadata.namespace,
    ),
  );
  const annotations = { ...template.metadata?.annotations, [INPUTS]: digest(JSON.stringify(inputs)) };
  return {
    ...manifest,
    spec: { ...(manifest.spec as object), template: { ...template, metadata: { ...template.metadata, annotations } } },
  };
}

export function placed(type: ServedType, manifest: Manifest): Manifest {
  const namespace = type.namespaced ? (manifest.metadata.namespace ?? "default") : undefined;
  return { ...manifest, metadata: { ...manifest.metadata, namespace } };
}

/** Resolves when the controllers are ready, and know the deletion's hooks. */
export async function install(external: KubeClient, installation: Installation, steps: Steps): Promise<void> {
  const { certManager, providers, resident, registrations, hooks } = installation;
  const stages = { "cert-manager": certManager, "the providers": providers, "the deletion's hooks": registrations };
  for (const [what, items] of Object.entries(stages)) {
    if (items.some(isDue)) steps.announce(`installing ${what} in the external cluster`);
    await writeAll(external, items.filter(isDue), steps);
    const deployments = items.map(({ manifest }) => manifest).filter(isDeployment);
    const names = [...deployments, ...(items === providers ? resident : [])].map(({ metadata }) => ({
      ...metadata,
      namespace: metadata.namespace ?? "default",
    }));
    await awaitDeployments(external, names, steps);
  }
  await awaitDiscovery(external, hooks, steps);
}

async function writeAll(external: KubeClient, items: readonly Item[], steps: Steps): Promise<void> {
  const ofKinds = (kinds: readonly string[]): Item[] => items.filter(({ manifest }) => kinds.includes(manifest.kind));
  const rest = items.filter(({ manifest }) => ![...FIRST, ...LAST].flat().includes(manifest.kind));
  for (const wave of [...FIRST.map(ofKinds), rest, ...LAST.map(ofKinds)]) {
    await inParallel(wave, async (item) => {
      const { apiVersion, kind } = item.manifest;
      let { type } = item;
      // Discovery lags a moment behind a new CRD.
      await waitFor(steps, async () => {
        type ??= (await typesIn(external, apiVersion)).find((one) => one.kind === kind);
        return type ? undefined : `the external cluster does not serve ${kind} of ${apiVersion}`;
      });
      try {
        await whenAccepted(steps, async () => type && write(external, type, item));
      } catch (error) {
        if (!isClass(error, "fatal", "denied")) throw error;
        throw new Failure("Incomplete", `The external cluster refused ${nameOf(item.manifest)}: ${error.message}.`);
      }
    });
  }
}

async function write(external: KubeClient, type: ServedType, { manifest, there }: Item): Promise<void> {
  const draft = placed(type, manifest);
  const old = there && (await external.find(type, draft.metadata, { metadataOnly: true }));
  if (old && old.metadata.uid === there.metadata.uid) {
    // Annotations hold the receipts of earlier moves, and other controllers' state.
    const annotations = { ...old.metadata.annotations, ...draft.metadata.annotations };
    const metadata = { ...old.metadata, labels: draft.metadata.labels, annotations };
    try {
      await external.replace(type, { ...draft, metadata });
      return;
    } catch (error) {
      // Some fields, such as a selector, cannot change.
      const isImmutable = hasStatus(error, 422) && /immutable|cannot change|may not change/.test(error.message);
      if (!isImmutable || !DISPOSABLE.includes(draft.kind)) throw error;
      await unless("gone", external.delete(type, draft.metadata, { uid: old.metadata.uid }));
    }
  }
  await external.create(type, draft).catch((error: unknown) => {
    if (!hasStatus(error, 409)) throw error;
  });
}

/** A Pod from before an update would still answer as a webhook, so a rollout must have ended. */
function awaitDeployments(external: KubeClient, names: readonly ObjectName[], steps: Steps): Promise<void> {
  return waitFor(steps, async () => {
    for (const name of names) {
      const { metadata, spec, status = {} } = await external.get<Deployment>(DEPLOYMENTS, name);
      const { observedGeneration = metadata.generation, replicas, updatedReplicas = 0, terminatingReplicas } = status;
      const isRolledOut =
        observedGeneration === metadata.generation && updatedReplicas >= (replicas ?? 0) && !terminatingReplicas;
      if (
        (status.availableReplicas || status.readyReplicas) &&
        (isRolledOut || !annotation({ ...DEPLOYMENTS, metadata }, INSTALLED))
      )
        continue;
      const failure = status.conditions?.find(({ type }) => type === "ReplicaFailure")?.message;
      const cause = spec?.replicas === 0 ? "it is scaled to zero" : failure;
      return `Deployment ${objectKey(name)} is not ready in the external cluster${cause ? ` (${cause})` : ""}`;
    }
    return undefined;
  });
}
