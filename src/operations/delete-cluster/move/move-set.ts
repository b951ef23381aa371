/** What a move carries: the Cluster's own objects, and what its controllers read while they delete them. */
import { pluck } from "../../../engine/lists.js";
import type { KubeClient } from "../../../kube/client.js";
import {
  CRDS,
  DEPLOYMENTS,
  groupOf,
  type KubeObject,
  NAMESPACES,
  type ResourceType,
  SECRETS,
} from "../../../kube/objects.js";
import { toHold } from "../../../platforms/clusterapi/holds.js";
import { MOVED_FROM } from "../../../platforms/clusterapi/marks.js";
import { membershipOf } from "../../../platforms/clusterapi/members.js";
import {
  type ApiObject,
  CLUSTERCTL,
  groupOfReference,
  isBinding,
  isCore,
  PROVIDER_LABEL,
  type Reference,
  type Summary,
  summarize,
} from "../../../platforms/clusterapi/objects.js";
import { type ApiType, apiTypes, crdName } from "../../../platforms/clusterapi/types.js";
import { atVersion, type Crd } from "./objects.js";
import { IDENTITY_KINDS, ORC_GROUP } from "./providers.js";

/** A deletion reads neither. A ClusterResourceSet ignores the Cluster's pause, and an ExtensionConfig is installed. */
const NEVER_SHARED = ["ClusterResourceSet", "ExtensionConfig"];

export interface MovedObject {
  readonly type: ResourceType;
  readonly object: ApiObject;
  /** Not the Cluster's own: credentials, an identity, a ClusterClass. It replaces only an earlier copy. */
  readonly shared: boolean;
  /** Its copy stays paused until it is deleting. */
  readonly held: boolean;
}

export interface MoveSet {
  /** Absent if it has gone meanwhile. */
  readonly cluster?: ApiObject;
  readonly objects: readonly MovedObject[];
  /** The definitions of their types. */
  readonly crds: readonly Crd[];
  readonly namespaces: readonly KubeObject[];
}

interface Found {
  readonly type: ApiType;
  readonly object: ApiObject;
}

/** Reads it afresh, each object in the version in which it is stored, which loses nothing. */
export async function collect(source: KubeClient, cluster: Summary): Promise<MoveSet> {
  const { name, namespace } = cluster.metadata;
  const types = await apiTypes(source, cluster);
  const list = async (type: ApiType, where = namespace): Promise<Found[]> =>
    (await source.list<ApiObject>(type, { namespace: where })).map((object) => ({ type, object }));
  const local = (await Promise.all(types.map((type) => list(type)))).flat();
  const summaries = local.filter(({ type }) => type.namespaced).map(({ object }) => summarize(object));
  const membership = membershipOf(name, summaries);
  const providers = await source.list(DEPLOYMENTS, { labelSelector: PROVIDER_LABEL, metadataOnly: true });
  const homes = [...new Set(providers.map(({ metadata }) => metadata.namespace))];
  const remote = await Promise.all(
    homes.filter((home) => home !== namespace).map((home) => list({ ...SECRETS, name: "Secret" }, home)),
  );
  const pool = [...local, ...remote.flat()];
  const byName = new Map(pool.map((found) => [keyOf(found.type, found.object.metadata), found]));

  async function resolve(reference: Reference, from: ApiObject): Promise<Found[]> {
    const type = types.find(
      (one) => one.kind === reference.kind && (groupOfReference(reference) || groupOf(one)) === groupOf(one),
    );
    if (!type || !reference.name || !/^[a-z0-9][a-z0-9.-]*$/.test(reference.name)) return [];
    // A cluster-scoped identity names its Secret without a namespace, and means the provider's.
    const given = reference.namespace || from.metadata.namespace;
    const found: Found[] = [];
    for (const place of given || !type.namespaced ? [given] : homes) {
      const where = { name: reference.name, namespace: place };
      const key = keyOf(type, where);
      const object = byName.has(key) || place === namespace ? undefined : await source.find<ApiObject>(type, where);
      if (object) byName.set(key, { type, object });
      found.push(...[byName.get(key) ?? []].flat());
    }
    return found;
  }

  function isOwn({ object }: Found): boolean {
    const member = membership.members.get(object.metadata.uid);
    // What has the Cluster's label, but only other owners, is theirs.
    return member !== undefined && (member.fate === "goes" || !member.coOwner || member.parents.length > 0);
  }
  const carried = new Set<Found>();
  const carry = (found: Found): void => {
    // ORC knows no pause, and would make a second image or server for a copy.
    const isInert = !NEVER_SHARED.includes(found.type.kind) && groupOf(found.type) !== ORC_GROUP;
    if (isInert || isOwn(found)) carried.add(found);
  };
  local.filter((found) => isOwn(found) || hasLabel(found, "move") || hasLabel(found, "move-hierarchy")).forEach(carry);
  for (const found of carried) {
    const { object } = found;
    for (const reference of isBinding(object) ? [] : referencesOf(object))
      (await resolve(reference, object)).forEach(carry);
    if (isOwn(found)) continue;
    for (const next of pool)
      if (next.object.metadata.ownerReferences?.some(({ uid }) => uid === object.metadata.uid)) carry(next);
  }

  const held = toHold(membership, pluck(local, "object"));
  const objects: MovedObject[] = [];
  const crds: Crd[] = [];
  for (const type of types) {
    const chosen = [...carried].filter((found) => found.type.name === type.name);
    const crd = chosen.length > 0 && groupOf(type) ? await source.find<Crd>(CRDS, { name: crdName(type) }) : undefined;
    if (crd) crds.push(crd);
    const version = crd?.spec.versions.find(({ storage, served }) => storage && served)?.name;
    const stored = crd && version ? atVersion(type, crd, version) : type;
    for (const found of chosen) {
      const object =
        stored.apiVersion === type.apiVersion
          ? found.object
          : await source.find<ApiObject>(stored, found.object.metadata);
      if (object) objects.push({ type: stored, object, shared: !isOwn(found), held: held.has(object.metadata.uid) });
    }
  }
  const places = new Set(objects.flatMap(({ object }) => object.metadata.namespace ?? []));
  const namespaces = await Promise.all([...places].map((place) => source.get(NAMESPACES, { name: place })));
  const own = local.find(({ object }) => object.metadata.uid === cluster.metadata.uid);
  return { cluster: own?.object, objects, crds, namespaces };
}

/** The Cluster's namespace. */
export function homeOf({ cluster, namespaces }: MoveSet): KubeObject | undefined {
  return namespaces.find(({ metadata }) => metadata.name === cluster?.metadata.namespace);
}

/** A copy lacks the owners that stay behind, and goes even if nothing owns it. The plan must say so. */
export function asCopied({ objects }: MoveSet): (object: Summary) => Summary {
  const byUID = new Map(objects.map((moved) => [moved.object.metadata.uid, moved]));
  return (object) => {
    const { metadata } = object;
    if (byUID.get(metadata.uid)?.shared !== false || isCore(object, "Cluster")) return object;
    const ownerReferences = metadata.ownerReferences?.filter(({ uid }) => byUID.has(uid));
    return {
      ...object,
      metadata: { ...metadata, ownerReferences, annotations: { ...metadata.annotations, [MOVED_FROM]: "" } },
    };
  };
}

function keyOf(type: ResourceType, { name, namespace }: { name: string; namespace?: string }): string {
  return `${crdName(type)} ${type.namespaced ? namespace : ""} ${name}`;
}

/** clusterctl's way for a provider or a user to say that something must move along. */
function hasLabel({ type, object }: Found, label: string): boolean {
  return `${CLUSTERCTL}/${label}` in { ...type.labels, ...object.metadata.labels };
}

/** Providers have no common field for credentials, so a reference is known by its shape and the name of its field. */
function referencesOf(object: ApiObject): Reference[] {
  const references: Reference[] = [];
  const { topology } = object.spec ?? {};
  if (topology && isCore(object, "Cluster")) {
    const { class: name, classNamespace: namespace, classRef } = topology;
    references.push({ kind: "ClusterClass", name, namespace, ...classRef });
  }
  const visit = (field: string, value: unknown): void => {
    const implied = /secret|credentials|^identityRef$/i.test(field)
      ? "Secret"
      : /configmap/i.test(field)
        ? "ConfigMap"
        : undefined;
    if (typeof value === "string" && implied) references.push({ kind: implied, name: value });
    if (typeof value !== "object" || value === null) return;
    if (Array.isArray(value)) return value.forEach((item) => visit(field, item));
    const strings: Reference & { type?: string } = Object.fromEntries(
      Object.entries(value).filter(([, one]) => typeof one === "string"),
    );
    const kind = strings.kind ?? IDENTITY_KINDS.get(strings.type ?? "") ?? implied;
    if (kind && strings.name) references.push({ ...strings, kind });
    for (const [key, inner] of Object.entries(value)) visit(key, inner);
  };
  visit("spec", object.spec);
  return references;
}
