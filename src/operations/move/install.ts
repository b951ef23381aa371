/** Gives the external cluster the controllers that it lacks. What it has already is never changed. */
import { Failure, isClass } from "../../engine/errors.js";
import type { KubeClient } from "../../kube/client.js";
import { type ServedType, typesIn } from "../../kube/discovery.js";
import { hasStatus } from "../../kube/errors.js";
import { CRDS, DEPLOYMENTS, groupOf, type KubeObject, type ObjectName, objectKey } from "../../kube/objects.js";
import { annotation } from "../../platforms/clusterapi/marks.js";
import { type Condition, PROVIDER_LABEL } from "../../platforms/clusterapi/objects.js";
import { crdName } from "../../platforms/clusterapi/types.js";
import type { Cargo } from "./cargo.js";
import {
  CERT_MANAGER_GROUP,
  certManagerComponents,
  isCertManager,
  type Manifest,
  needsCertManager,
} from "./components.js";
import { ensureNamespace } from "./copy.js";
import { type Crd, inParallel, portable, type Steps, waitFor, whenAccepted } from "./objects.js";

/** Tells an installation that a killed run left half done from one that the external cluster had. */
const INSTALLED = "teardown.dev/installed";

/** What goes in before the rest, and what after: a webhook must not be asked about its own Deployment. */
const FIRST = [["Namespace"], ["CustomResourceDefinition"], ["Secret", "ConfigMap", "ServiceAccount"]];
const LAST = [
  ["Deployment", "StatefulSet", "DaemonSet"],
  ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"],
];

export interface Installation {
  /** Installed first, since the providers' webhooks get their certificates from it. */
  readonly certManager: readonly Manifest[];
  readonly providers: readonly Manifest[];
  /** The external cluster's own Deployments of the same providers. */
  readonly resident: readonly KubeObject[];
}

interface Deployment extends KubeObject {
  spec?: { replicas?: number };
  status?: { availableReplicas?: number; readyReplicas?: number; conditions?: Condition[] };
}

const providerOf = ({ metadata }: Pick<Manifest, "metadata">): string | undefined => metadata.labels?.[PROVIDER_LABEL];
const isCrd = ({ kind }: Manifest): boolean => kind === CRDS.kind;

/** Works out what to install, and refuses if the copy could not be stored afterwards. It writes nothing. */
export async function planInstallation(
  source: KubeClient,
  external: KubeClient,
  components: readonly Manifest[],
  cargo: Cargo,
): Promise<Installation> {
  const deployments = await external.list(DEPLOYMENTS, { labelSelector: PROVIDER_LABEL, metadataOnly: true });
  const wanted = new Set(components.map(providerOf));
  const resident = deployments.filter((one) => annotation(one, INSTALLED) === undefined && wanted.has(providerOf(one)));
  const providers = components.filter(
    (one) => !isCertManager(one) && !resident.some((own) => providerOf(own) === providerOf(one)),
  );

  for (const type of new Map(
    cargo.parcels.filter(({ type }) => groupOf(type)).map(({ type }) => [crdName(type), type]),
  ).values()) {
    const name = crdName(type);
    const crd =
      (await external.find<Crd>(CRDS, { name })) ??
      (providers.find((one) => isCrd(one) && one.metadata.name === name) as Partial<Crd> | undefined);
    if (crd?.spec?.versions?.some((version) => version.served && type.apiVersion.endsWith(`/${version.name}`)))
      continue;
    const cause = crd
      ? `its CRD ${name} does not serve that version`
      : `neither it nor the provider components have the CRD ${name}`;
    throw new Failure(
      "Refused",
      `The external cluster cannot hold a ${type.kind} of ${type.apiVersion}: ${cause}. The Cluster was not changed.`,
    );
  }

  const certificates = await external.find(
    CRDS,
    { name: `certificates.${CERT_MANAGER_GROUP}` },
    { metadataOnly: true },
  );
  const hasOwn = certificates && annotation(certificates, INSTALLED) === undefined;
  if (hasOwn || !providers.some(needsCertManager)) return { certManager: [], providers, resident };
  const given = components.filter(isCertManager);
  const certManager = given.length > 0 ? given : await certManagerComponents(source);
  if (!certManager.some(isCrd)) {
    throw new Failure(
      "Refused",
      "The providers need cert-manager, which the external cluster lacks and the source has under no known label. The Cluster was not changed. Install it there, or add it to the file of --provider-components.",
    );
  }
  return { certManager, providers, resident };
}

/** Resolves when the controllers are ready. */
export async function install(
  external: KubeClient,
  { certManager, providers, resident }: Installation,
  steps: Steps,
): Promise<void> {
  const deploymentsOf = (manifests: readonly Manifest[]): ObjectName[] =>
    manifests
      .filter(({ kind }) => kind === DEPLOYMENTS.kind)
      .map(({ metadata: { name, namespace = "default" } }) => ({ name, namespace }));
  if (certManager.length > 0) {
    steps.announce("installing cert-manager in the external cluster");
    await createAll(external, certManager, steps);
    await awaitDeployments(external, deploymentsOf(certManager), steps);
  }
  if (providers.length > 0) steps.announce("installing the providers in the external cluster");
  await createAll(external, providers, steps);
  await awaitDeployments(external, [...deploymentsOf(providers), ...resident.map(({ metadata }) => metadata)], steps);
  for (const own of resident) {
    steps.runtime.warn(
      `The external cluster's own ${providerOf(own)} provider is used, so its credentials must reach the same cloud account.`,
    );
  }
}

async function createAll(external: KubeClient, manifests: readonly Manifest[], steps: Steps): Promise<void> {
  const ofKinds = (kinds: readonly string[]): Manifest[] => manifests.filter(({ kind }) => kinds.includes(kind));
  const rest = manifests.filter(({ kind }) => ![...FIRST, ...LAST].flat().includes(kind));
  const waves = [...FIRST.map(ofKinds), rest, ...LAST.map(ofKinds)];
  for (const [index, wave] of waves.entries()) {
    const served = new Map<string, ServedType[]>();
    for (const apiVersion of new Set(wave.map((one) => one.apiVersion))) {
      const kinds = wave.filter((one) => one.apiVersion === apiVersion).map(({ kind }) => kind);
      // Discovery lags a moment behind a CRD that is established.
      await waitFor(steps, async () => {
        const types = await typesIn(external, apiVersion);
        served.set(apiVersion, types);
        const missing = kinds.find((kind) => !types.some((type) => type.kind === kind));
        return missing && `the external cluster does not serve ${missing} of ${apiVersion}`;
      });
    }
    await inParallel(wave, async (manifest) => {
      const type = served.get(manifest.apiVersion)?.find(({ kind }) => kind === manifest.kind);
      if (type) await create(external, type, manifest, steps);
    });
    if (index === 0) {
      for (const name of new Set(manifests.flatMap(({ metadata }) => metadata.namespace ?? [])))
        await ensureNamespace(external, name);
    }
  }
  await inParallel(manifests.filter(isCrd), ({ metadata }) =>
    waitFor(steps, async () => {
      const { status } = await external.get<Crd>(CRDS, metadata);
      const established = status?.conditions?.some((one) => one.type === "Established" && one.status === "True");
      return established ? undefined : "the external cluster is establishing the CRDs";
    }),
  );
}

async function create(external: KubeClient, type: ServedType, manifest: Manifest, steps: Steps): Promise<void> {
  const draft = portable(manifest, { [INSTALLED]: "true" });
  draft.metadata.namespace = type.namespaced ? (draft.metadata.namespace ?? "default") : undefined;
  await whenAccepted(steps, () =>
    external.create(type, draft).catch((error: unknown) => {
      if (hasStatus(error, 409)) return;
      if (!isClass(error, "fatal", "denied")) throw error;
      throw new Failure(
        "Incomplete",
        `The external cluster refused ${type.kind} ${objectKey(draft.metadata)}: ${error.message}.`,
      );
    }),
  );
}

function awaitDeployments(external: KubeClient, names: readonly ObjectName[], steps: Steps): Promise<void> {
  return waitFor(steps, async () => {
    for (const name of names) {
      const { spec, status } = await external.get<Deployment>(DEPLOYMENTS, name);
      if (status?.availableReplicas || status?.readyReplicas) continue;
      const failure = status?.conditions?.find(({ type }) => type === "ReplicaFailure")?.message;
      const cause = spec?.replicas === 0 ? "it is scaled to zero" : failure;
      return `Deployment ${objectKey(name)} is not ready in the external cluster${cause ? ` (${cause})` : ""}`;
    }
    return undefined;
  });
}
