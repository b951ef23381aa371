/** What a move carries: the Cluster's own objects, and what its controllers read while they delete them. */
import type { KubeClient } from "../../kube/client.js";
import { CRDS, DEPLOYMENTS, groupOf, type ResourceType, SECRETS } from "../../kube/objects.js";
import { membershipOf } from "../../platforms/clusterapi/members.js";
import {
  type ApiObject,
  CLUSTERCTL,
  groupOfReference,
  isCore,
  PROVIDER_LABEL,
  type Reference,
  type Summary,
  summarize,
} from "../../platforms/clusterapi/objects.js";
import { type ApiType, apiTypes, crdName } from "../../platforms/clusterapi/types.js";
import { atVersion, type Crd } from "./objects.js";

export interface Parcel {
  readonly type: ResourceType;
  readonly object: ApiObject;
  /** Not the Cluster's own: credentials, an identity, a ClusterClass. It never replaces what is there. */
  readonly shared: boolean;
}

export interface Cargo {
  readonly parcels: readonly Parcel[];
  /** The definitions of their types. */
  readonly crds: readonly Crd[];
}

interface Found {
  readonly type: ApiType;
  readonly object: ApiObject;
}

/** Reads it afresh, each object in the version in which it is stored, which loses nothing. */
export async function pack(source: KubeClient, cluster: Summary): Promise<Cargo> {
  const { name, namespace } = cluster.metadata;
  const types = await apiTypes(source, cluster);
  const list = async (type: ApiType, where = namespace): Promise<Found[]> =>
    (await source.list<ApiObject>(type, { namespace: where })).map((object) => ({ type, object }));
  const local = (await Promise.all(types.map((type) => list(type)))).flat();
  const { members } = membershipOf(
    name,
    local.filter(({ type }) => type.namespaced).map(({ object }) => summarize(object)),
  );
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

  const isOwn = ({ object }: Found): boolean => members.has(object.metadata.uid);
  const carried = new Set(
    local.filter((found) => isOwn(found) || hasLabel(found, "move") || hasLabel(found, "move-hierarchy")),
  );
  for (const found of carried) {
    const { object } = found;
    for (const reference of referencesOf(object))
      for (const next of await resolve(reference, object)) carried.add(next);
    if (isOwn(found)) continue;
    for (const next of pool)
      if (next.object.metadata.ownerReferences?.some(({ uid }) => uid === object.metadata.uid)) carried.add(next);
  }

  const parcels: Parcel[] = [];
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
      if (object) parcels.push({ type: stored, object, shared: !isOwn(found) });
    }
  }
  return { parcels, crds };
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
    references.push({
      kind: "ClusterClass",
      name: topology.class,
      namespace: topology.classNamespace,
      ...topology.classRef,
    });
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
    // OpenStack's provider says `type: ClusterIdentity` in place of a kind.
    const kind = strings.kind ?? (strings.type === "ClusterIdentity" ? "OpenStackClusterIdentity" : implied);
    if (kind && strings.name) references.push({ ...strings, kind });
    for (const [key, inner] of Object.entries(value)) visit(key, inner);
  };
  visit("spec", object.spec);
  return references;
}
