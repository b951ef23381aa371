/** What would keep an installation from ending, or the external cluster from deleting the Cluster as the source would. */
import type { Runtime } from "../../../engine/runtime.js";
import type { KubeClient } from "../../../kube/client.js";
import { findType, typesIn } from "../../../kube/discovery.js";
import { groupOf, NAMESPACES } from "../../../kube/objects.js";
import { describe } from "../../../platforms/clusterapi/objects.js";
import { crdName } from "../../../platforms/clusterapi/types.js";
import { isCrd, isDeployment, keyOf, type Manifest, nameOf, providerOf } from "./components.js";
import { findClosedGate } from "./gates.js";
import { deletionHooks } from "./hooks.js";
import type { Installation } from "./install.js";
import { itemsOf, providersIn, type Survey } from "./installation.js";
import { homeOf, type MoveSet } from "./move-set.js";
import { type Crd, refusal } from "./objects.js";
import { isInstalled } from "./ownership.js";

/** Refuses, or warns. It writes nothing. */
export async function reviewInstallation(survey: Survey, installation: Installation, runtime: Runtime): Promise<void> {
  const { name, source, external, moveSet } = survey;
  const { hooks, resident } = installation;
  const running = await providersIn(external);
  const ours = itemsOf(installation)
    .filter(({ state }) => state !== "theirs")
    .map(({ manifest }) => manifest);
  await refuseUnserved(survey, ours);
  const deployments = [
    ...ours.filter(isDeployment),
    ...running.filter((own) => !ours.some((one) => keyOf(one) === keyOf(own))),
  ];
  const closed = findClosedGate(await providersIn(source), deployments, moveSet, hooks.length > 0);
  if (closed) throw refusal(`The external cluster could not delete Cluster ${name.name}: ${closed}`);
  const stopped = [...ours.filter(isDeployment), ...resident].find(
    ({ spec }) => (spec as { replicas?: number } | undefined)?.replicas === 0,
  );
  if (stopped) throw refusal(`${nameOf(stopped)} is scaled to zero, so it would not run in the external cluster`);
  if (external) await refuseSkippedHook(external, installation, moveSet);
  warnOfTheirs(installation, moveSet, runtime);
  runtime.warnEach(leaksOf(moveSet));
  if (deployments.length === 0)
    runtime.warn(
      "The provider components have no Deployment, so the external cluster must run the controllers already.",
    );
}

/** On a pause, Azure's provider has its resources skipped, and undoes that only for an owner that is not deleting. */
export function leaksOf({ objects }: MoveSet): string[] {
  return objects
    .filter(({ object }) => /^Azure\w*(Cluster|ControlPlane)$/.test(object.kind))
    .filter(({ object, held }) => held || object.metadata.deletionTimestamp)
    .map(
      ({ object }) =>
        `${describe(object)} is deleting or not provisioned, so after a move its provider may leave resources in Azure, which this run cannot see. Check the resource group afterwards.`,
    );
}

async function refuseSkippedHook(
  external: KubeClient,
  { registrations }: Installation,
  moveSet: MoveSet,
): Promise<void> {
  const theirs = registrations.filter(({ state }) => state === "theirs");
  if (theirs.length === 0) return;
  const home = homeOf(moveSet);
  const homeThere = home && (await external.find(NAMESPACES, home.metadata));
  const there = await deletionHooks(external, moveSet.cluster, homeThere ?? home);
  const skipped = theirs.find(({ manifest }) => !there.some((one) => keyOf(one) === keyOf(manifest)));
  if (skipped) {
    throw refusal(
      `The external cluster has its own ${nameOf(skipped.manifest)}, whose BeforeClusterDelete hook would not be called for this Cluster`,
    );
  }
}

async function refuseUnserved({ external, moveSet }: Survey, manifests: readonly Manifest[]): Promise<void> {
  const wanted: (Pick<Manifest, "apiVersion" | "kind"> & { crd?: string })[] = [
    ...manifests,
    ...moveSet.objects.map(({ type }) => ({ ...type, crd: crdName(type) })),
  ];
  const crds = manifests.filter(isCrd) as Partial<Crd>[];
  for (const type of new Map(wanted.map((one) => [`${one.apiVersion} ${one.kind}`, one])).values()) {
    const { apiVersion, kind } = type;
    const group = groupOf(type);
    const crd = crds.find(({ spec }) => spec?.group === group && spec.names?.kind === kind);
    const isServed = crd
      ? crd.spec?.versions?.some(({ name, served }) => served && apiVersion === `${group}/${name}`)
      : external
        ? (await typesIn(external, apiVersion)).some((one) => one.kind === kind)
        : /^[^.]*$|\.k8s\.io$/.test(group);
    if (isServed) continue;
    const cause =
      crd || (external && (await findType(external, group, kind)))
        ? "it would not serve that version"
        : `neither it nor the provider components have the CRD ${type.crd ?? "of that kind"}`;
    throw refusal(`The external cluster cannot hold a ${kind} of ${apiVersion}: ${cause}`);
  }
}

function warnOfTheirs(installation: Installation, moveSet: MoveSet, runtime: Runtime): void {
  for (const own of installation.resident) {
    runtime.warn(
      `The external cluster's own ${providerOf(own)} provider is used, so its credentials must reach the same cloud account.`,
    );
  }
  const theirs = itemsOf(installation).flatMap(({ state, there }) => (state === "theirs" && there ? there : []));
  runtime.warnEach(
    theirs
      .filter((there) => there.kind !== NAMESPACES.kind && (isInstalled(there) || there.kind === "Secret"))
      .map(
        (there) =>
          `${nameOf(there)} of the external cluster is not updated, since others may rely on it. Any credentials must reach the same cloud account.`,
      ),
  );
  for (const namespace of moveSet.namespaces) {
    const there = theirs.find((one) => keyOf(one) === keyOf(namespace));
    const lacking = Object.entries(namespace.metadata.labels ?? {}).filter(
      ([key, value]) => there && there.metadata.labels?.[key] !== value,
    );
    if (lacking.length > 0) {
      runtime.warn(
        `The external cluster's own ${describe(namespace)} is left without the labels ${lacking.map((label) => label.join("=")).join(", ")}.`,
      );
    }
  }
}
