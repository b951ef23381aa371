/** The ClusterDeprovisions that sweeps create. */
import { createHash } from "node:crypto";
import { CLUSTER_DEPROVISIONS, type Status } from "../../api/clusterdeprovision.js";
import { GROUP } from "../../api/definition.js";
import { type PlatformSpec, type Spec, specSchema } from "../../api/deprovision-spec.js";
import type { Sweep } from "../../api/sweep.js";
import { unless } from "../../engine/errors.js";
import type { KubeClient } from "../../kube/client.js";
import { hasStatus } from "../../kube/errors.js";
import type { KubeObject } from "../../kube/objects.js";
import type { Remains } from "../../operations/scan/remains.js";
import type { Target } from "../../platforms/shared/targets.js";
import { domainOf } from "../../target/check.js";
import { digestOf } from "../../target/digest.js";
import type { ControllerContext } from "../controller.js";
import { ownerReferenceTo } from "../deprovision/derived.js";
import { resolveTarget } from "../deprovision/target.js";

/** A label, with the UID of the Sweep. */
export const SWEEP_UID = `${GROUP}/sweep-uid`;
/** A label, with a digest of the Sweep's rules as they were when it made the request. */
const RULES = `${GROUP}/sweep-rules`;

export interface Request extends KubeObject {
  spec?: Partial<Spec>;
  status?: Status;
}

const hashOf = (...parts: unknown[]): string =>
  createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 10);

/** Of all that decides whether a cluster goes, and what of it. */
function rulesOf({ spec }: Sweep): string {
  const others = { schedule: 0, timeZone: 0, suspend: 0, historyLimit: 0, maxClusters: 0, runner: 0 };
  return hashOf({ ...spec, ...others });
}

export const isCompleted = ({ status }: Request): boolean => status?.completed === true;

export const isOwn = ({ metadata }: Sweep, request: Request): boolean =>
  request.metadata.labels?.[SWEEP_UID] === metadata.uid;

/** The oldest first. With `everyones`, all in its namespace, whoever made them. */
export async function listRequests(client: KubeClient, { metadata }: Sweep, everyones = false): Promise<Request[]> {
  const labelSelector = everyones ? undefined : `${SWEEP_UID}=${metadata.uid}`;
  const { namespace } = metadata;
  const all = await client.list<Request>(CLUSTER_DEPROVISIONS, { namespace, labelSelector, pageSize: 50 });
  return all
    .filter((request) => !request.metadata.deletionTimestamp)
    .sort((a, b) => a.metadata.creationTimestamp.localeCompare(b.metadata.creationTimestamp));
}

/** An unfinished request that is, or may be, about this cluster in any region. */
export const openRequestFor = (requests: readonly Request[], { infraID, place }: Remains): Request | undefined =>
  requests.find((request) => {
    const { spec, status } = request;
    const account = spec?.expectAccount ?? status?.target?.account ?? place.account;
    const named = [spec?.infraID, status?.target?.infraID].includes(infraID);
    return named && account === place.account && !spec?.dryRun && !isCompleted(request);
  });

/** Whether it is unfinished, and was made under rules that the Sweep no longer has. */
export const isOutdated = (sweep: Sweep, request: Request): boolean =>
  !isCompleted(request) && request.metadata.labels?.[RULES] !== rulesOf(sweep);

/** Undefined if no spec gives this target, as for a cluster that is known by a tag of 2018. */
export function specFor(
  { spec: sweep }: Sweep,
  { site, place }: Remains,
  target: Target,
  block: PlatformSpec,
): Spec | undefined {
  const {
    olderThan,
    includeUndated,
    excludeTags,
    deleteData,
    grace,
    keep,
    skipKinds,
    liftProtection,
    runner,
    approval,
  } = sweep;
  const { platform, ...where } = site;
  const { infraID, clusterName } = target;
  const { data: spec } = specSchema.safeParse({
    infraID,
    clusterName,
    baseDomain: domainOf(target)?.slice(`${clusterName}.`.length),
    platform: { [platform]: { ...block, ...where } },
    keep,
    skipKinds,
    liftProtection,
    runner,
    approval,
    expectAccount: place.account,
    sweep: { olderThan, includeUndated, excludeTags, deleteData, needsMark: grace !== undefined },
  });
  return infraID && spec && digestOf(resolveTarget(spec, {})) === digestOf(target) ? spec : undefined;
}

/** Its name follows from the cluster and from the sweep before this one, so a sweep that is begun again makes no second. */
export async function createRequest(client: KubeClient, sweep: Sweep, remains: Remains, spec: Spec): Promise<string> {
  const { namespace, uid } = sweep.metadata;
  const stem = remains.infraID
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .slice(0, 40)
    .replace(/-$/, "");
  const name = `${stem}-${hashOf(remains.place.place, remains.infraID, uid, rulesOf(sweep), sweep.status.lastSweepTime)}`;
  const labels = { [SWEEP_UID]: uid, [RULES]: rulesOf(sweep) };
  const metadata = { namespace, name, labels, ownerReferences: [ownerReferenceTo(sweep)] };
  await client.create(CLUSTER_DEPROVISIONS, { metadata, spec }).catch((error: unknown) => {
    if (!hasStatus(error, 409)) throw error;
  });
  return name;
}

export async function deleteRequest(client: KubeClient, { metadata }: Request): Promise<void> {
  await unless("gone", client.delete(CLUSTER_DEPROVISIONS, metadata, { uid: metadata.uid }));
}

export async function withdraw(
  { leadership, events }: ControllerContext,
  sweep: Sweep,
  request: Request,
  reason: string,
): Promise<void> {
  await deleteRequest(leadership.client, request);
  await events.record(
    sweep,
    "Normal",
    "Withdrawn",
    `The ClusterDeprovision ${request.metadata.name} is deleted: ${reason}.`,
  );
}
