/** The ClusterDeprovisions of hive.openshift.io, served in the place of Hive's own controller. */

import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { type Pin, pinSchema, type Status, storedSchema } from "../../../api/clusterdeprovision.js";
import { GROUP } from "../../../api/definition.js";
import { optionsSchema, type Spec } from "../../../api/deprovision-spec.js";
import { messageOf } from "../../../engine/errors.js";
import { parseIfValid } from "../../../input/parse.js";
import { Cache, type CacheOptions } from "../../../kube/cache.js";
import type { Condition } from "../../../kube/conditions.js";
import {
  groupOf,
  JOBS,
  type KubeObject,
  type ObjectName,
  objectKey,
  type ResourceType,
} from "../../../kube/objects.js";
import { PLATFORMS, platformNames } from "../../../platforms/registry.js";
import type { ControllerContext } from "../../controller.js";
import { succeeded } from "../attempt.js";
import { type Absence, DELETED, type Deprovision, ifSame, type Source, unchanged } from "../request.js";
import { standingOf } from "../standing.js";
import { isTrue, optionsOf } from "./annotations.js";
import { controllerOf, HIVE_JOB_SELECTOR, type HiveJob, historyOf, verdictOn } from "./history.js";
import { Unserved } from "./unserved.js";

const HIVE = "hive.openshift.io";
export const HIVE_VERSION = `${HIVE}/v1`;
const PIN = `${GROUP}/target`;
/** What Hive's status has no room for, as annotations of the request. */
const NOTES = {
  target: PIN,
  planID: `${GROUP}/plan-id`,
  planRef: `${GROUP}/plan`,
  recordRef: `${GROUP}/record`,
  rejectedInputs: `${GROUP}/rejected-inputs`,
} as const;
const CONFIG = { name: "hive" };
const FAILED = "DeprovisionFailed";
const CONDITIONS = ["AuthenticationFailure", FAILED];

const hiveType = (kind: string, namespaced: boolean): ResourceType => ({
  apiVersion: HIVE_VERSION,
  kind,
  plural: `${kind.toLowerCase()}s`,
  namespaced,
});
const REQUESTS = hiveType("ClusterDeprovision", true);
const DEPLOYMENTS = hiveType("ClusterDeployment", true);
const CONFIGS = hiveType("HiveConfig", false);

interface HiveRequest extends KubeObject {
  spec?: Partial<Spec>;
  status?: { completed?: boolean; conditions?: Condition[] };
}

interface ClusterDeployment extends KubeObject {
  spec?: { installed?: boolean; preserveOnDelete?: boolean; clusterMetadata?: { infraID?: string } };
}

interface HiveConfig extends KubeObject {
  spec?: { deprovisionsDisabled?: boolean };
}

function ownerOf(object: HiveRequest): ObjectName | undefined {
  const owner = controllerOf(object);
  const isDeployment = owner?.kind === DEPLOYMENTS.kind && groupOf(owner) === HIVE;
  return isDeployment ? { namespace: object.metadata.namespace, name: owner.name } : undefined;
}

const SERVED = PLATFORMS.filter(({ hive }) => hive);

const servedIn = ({ spec }: HiveRequest): [string, Spec["platform"][string]][] =>
  Object.entries(spec?.platform ?? {}).filter(([given]) => SERVED.some(({ name }) => name === given));

/** Of a request that waits for nobody but Hive's own controller. */
function unservedPlatformOf(object: HiveRequest): string | undefined {
  if (object.status?.completed || object.metadata.deletionTimestamp || servedIn(object).length > 0) return undefined;
  return Object.keys(object.spec?.platform ?? {})[0] ?? "none";
}

/** Hive's checks in Hive's order, then two of ours. */
function obstacleTo(object: HiveRequest, deployment?: ClusterDeployment, config?: HiveConfig): Absence | undefined {
  const { spec, status, metadata } = object;
  if (status?.completed) return { absent: "it is completed" };
  if (metadata.deletionTimestamp) return DELETED;
  if (servedIn(object).length !== 1) return { absent: `its platform is not ${platformNames("or", SERVED)}` };
  if (!ownerOf(object)) return { absent: "no ClusterDeployment controls it" };
  if (!deployment?.metadata.deletionTimestamp) {
    return { absent: "its ClusterDeployment is missing, or is not being deleted", deleted: true };
  }
  if (isTrue(deployment.metadata.annotations?.[`${HIVE}/protected-delete`])) {
    return { absent: "its ClusterDeployment is protected from deletion" };
  }
  if (config?.spec?.deprovisionsDisabled) return { absent: "HiveConfig has deprovisionsDisabled" };
  if (deployment.spec?.preserveOnDelete) return { absent: "its ClusterDeployment has preserveOnDelete" };
  const infraID = deployment.spec?.clusterMetadata?.infraID;
  if (!infraID || infraID === spec?.infraID) return undefined;
  return { absent: "its infraID is not its ClusterDeployment's; delete it, and Hive makes it anew" };
}

/** The spec and the pin, or what is wrong with the annotations that they come from. */
function read(object: HiveRequest, deployment: ClusterDeployment): { spec: Spec; target?: Pin; fault?: string } {
  const { annotations = {} } = object.metadata;
  const { infraID, clusterID, clusterName, baseDomain, metadataJSONSecretRef } = object.spec ?? {};
  const cluster = {
    infraID,
    clusterID,
    clusterName,
    baseDomain,
    metadataJSONSecretRef: isTrue(annotations[`${HIVE}/legacy-deprovision`]) ? undefined : metadataJSONSecretRef,
    platform: Object.fromEntries(servedIn(object)),
  };
  let options = optionsSchema.parse({});
  let fault: string | undefined;
  try {
    options = optionsOf(deployment.metadata.annotations);
  } catch (error) {
    fault = messageOf(error);
  }
  const target = parseIfValid(pinSchema, annotations[PIN]);
  if (PIN in annotations && !target)
    fault = `The annotation ${PIN} is not a pinned target. Remove it to pin the target afresh.`;
  return { spec: { ...cluster, ...options }, target, fault };
}

/** With `eventsOnly`, every request is a dry run, and neither its status nor its annotations are written. */
export function hiveApi(context: ControllerContext, onChange: (key: string) => void, eventsOnly: boolean): Source {
  const { client, signal } = context.leadership;
  function watch<T extends KubeObject>(type: ResourceType, options: CacheOptions<T>): Cache<T> {
    const onError = (error: unknown): void =>
      context.log.warn(`Cannot watch Hive's ${type.plural}: ${messageOf(error)}`);
    const cache = new Cache<T>(client, type, { ...options, pageSize: 50, onError });
    context.health.add(cache);
    return cache;
  }
  const touch = (concerns: (object: HiveRequest) => boolean): void => {
    for (const object of requests.values()) if (concerns(object)) onChange(objectKey(object.metadata));
  };
  const unserved = new Unserved(context, platformNames("and", SERVED));
  const requests = watch<HiveRequest>(REQUESTS, {
    onChange(key, after) {
      unserved.see(key, after, after && unservedPlatformOf(after));
      onChange(key);
    },
  });
  const deployments = watch<ClusterDeployment>(DEPLOYMENTS, {
    filter: ({ metadata }) => metadata.deletionTimestamp !== undefined,
    trim: ({ apiVersion, kind, metadata, spec }) => ({ apiVersion, kind, metadata, spec }),
    onChange: (key) => touch((object) => objectKey(ownerOf(object) ?? object.metadata) === key),
  });
  const configs = watch<HiveConfig>(CONFIGS, { onChange: () => touch(() => true) });
  const jobs = watch<HiveJob>(JOBS, {
    labelSelector: HIVE_JOB_SELECTOR,
    trim: ({ apiVersion, kind, metadata, status }) => ({ apiVersion, kind, metadata, status }),
    onChange(_, after, before) {
      const owners = [after, before].map((job) => job && controllerOf(job)?.uid);
      touch(({ metadata }) => owners.includes(metadata.uid));
    },
  });
  const caches = [requests, deployments, configs, jobs];

  function requestOf(object?: HiveRequest, deployment?: ClusterDeployment, config?: HiveConfig): Deprovision | Absence {
    const obstacle = object && obstacleTo(object, deployment, config);
    if (!object || !deployment || obstacle) return obstacle ?? DELETED;
    const { spec, target, fault } = read(object, deployment);
    const { namespace, uid, generation, annotations = {} } = object.metadata;
    const isOwn = (job: HiveJob): boolean => job.metadata.namespace === namespace && controllerOf(job)?.uid === uid;
    const fake = isTrue(deployment.metadata.annotations?.[`${HIVE}/fake-cluster`]);
    const history = historyOf(fake, eventsOnly ? [] : jobs.values().filter(isOwn));
    // In the other cases there is a reason why nothing is found.
    const needsAccount = deployment.spec?.installed === true && !fake && !history.succeeded;
    const asked = { ...spec, dryRun: spec.dryRun || eventsOnly, ofHive: true };
    const verdict = fault ? undefined : verdictOn(history, asked);
    const conditions = object.status?.conditions?.filter(({ type }) => CONDITIONS.includes(type));
    const failed = conditions?.some(({ status }) => status === "True");
    return {
      object,
      revision: createHash("sha256")
        .update(JSON.stringify([generation, spec, fault, needsAccount, ...(verdict ? [verdict] : [])]))
        .digest("hex")
        .slice(0, 16),
      spec: asked,
      status: {
        observedGeneration: generation ?? -1,
        phase: failed ? "Blocked" : undefined,
        target,
        planID: annotations[NOTES.planID],
        planRef: parseIfValid(storedSchema, annotations[NOTES.planRef]),
        recordRef: parseIfValid(storedSchema, annotations[NOTES.recordRef]),
        rejectedInputs: annotations[NOTES.rejectedInputs],
        conditions,
      },
      fault,
      needsAccount,
      eventsOnly,
      verdict: async () => verdict,
      async reread(this: Deprovision) {
        return ifSame(this, await readAfresh(object.metadata));
      },
      // A success that needs no look at the cloud says nothing about the credentials.
      save: eventsOnly ? async () => {} : saver(object, verdict && succeeded(verdict) ? [FAILED] : CONDITIONS),
    };
  }

  async function readAfresh(name: ObjectName): Promise<Deprovision | undefined> {
    const object = await client.find<HiveRequest>(REQUESTS, name);
    const owner = object && ownerOf(object);
    const deployment = owner && (await client.find<ClusterDeployment>(DEPLOYMENTS, owner));
    const found = requestOf(object, deployment, await client.find<HiveConfig>(CONFIGS, CONFIG));
    return "absent" in found ? undefined : found;
  }

  /** Of all that a status says, Hive's has room for `completed` and two conditions. */
  function saver(object: HiveRequest, types: readonly string[]): Deprovision["save"] {
    const { metadata } = object;
    const noted: Record<string, string | null | undefined> = { ...metadata.annotations };
    let saved: object | undefined;
    return async (status: Status) => {
      const { completed = false, conditions: all = [] } = status;
      const changes = Object.entries(NOTES).flatMap(([field, key]) => {
        const value = status[field as keyof typeof NOTES];
        // A pin that cannot be read is the user's to remove.
        const text = typeof value === "object" ? JSON.stringify(value) : (value ?? (key === PIN ? noted[key] : null));
        return (text ?? null) === (noted[key] ?? null) ? [] : [[key, text] as const];
      });
      if (changes.length > 0) {
        const annotations = Object.fromEntries(changes);
        await client.patch(REQUESTS, metadata, { metadata: { uid: metadata.uid, annotations } });
        Object.assign(noted, annotations);
      }
      const conditions = all
        .filter(({ type }) => types.includes(type))
        .map(({ type, status, reason, message, lastTransitionTime }) => ({
          type,
          status,
          reason,
          message,
          lastTransitionTime,
          lastProbeTime: lastTransitionTime,
        }));
      const value = { completed, conditions };
      if (isDeepStrictEqual(value, saved ?? { completed: false, ...object.status })) return;
      await client.patchStatus(REQUESTS, metadata, [...unchanged(object), { op: "add", path: "/status", value }]);
      saved = value;
    };
  }

  function cached(object: HiveRequest | undefined): Deprovision | Absence {
    const owner = object && ownerOf(object);
    return requestOf(object, owner && deployments.get(objectKey(owner)), configs.get(CONFIG.name));
  }

  return {
    get: (key) => cached(requests.get(key)),
    standings: () =>
      requests
        .values()
        .map(cached)
        .flatMap((found) => ("absent" in found ? [] : (standingOf(found) ?? []))),
    synced: Promise.all(caches.map(({ synced }) => synced)),
    run: () => Promise.all(caches.map((cache) => cache.run(signal))),
  };
}
