/** The types that a Cluster's objects can have in one management cluster. */
import { unless } from "../../engine/errors.js";
import type { KubeClient } from "../../kube/client.js";
import { findType, listGroups, typesOfGroup } from "../../kube/discovery.js";
import { CONFIG_MAPS, CRDS, groupOf, type ResourceType, SECRETS } from "../../kube/objects.js";
import {
  type ApiObject,
  CLUSTERCTL,
  type ClusterName,
  GROUP,
  groupOfReference,
  type Summary,
  summarize,
} from "./objects.js";

export interface ApiType extends ResourceType {
  /** Its name in a report: the kind, with the group where two groups have it. */
  readonly name: string;
  /** The labels of its CRD, if those may be read. */
  readonly labels?: Readonly<Record<string, string>>;
  /** Not a type of Cluster API or of a provider, so only its owners make an object the Cluster's. */
  readonly dependent?: boolean;
}

/** A Cluster as stored, with the type through which it was read. */
export interface StoredCluster extends Summary {
  readonly type: ResourceType;
}

export const crdName = (type: ResourceType): string => `${type.plural}.${groupOf(type)}`;

export function isOfType(object: Pick<ResourceType, "apiVersion" | "kind">, type: ResourceType): boolean {
  return object.kind === type.kind && groupOf(object) === groupOf(type);
}

export function clusterType(client: KubeClient): Promise<ResourceType | undefined> {
  return findType(client, GROUP, "Cluster");
}

export async function findCluster(client: KubeClient, name: ClusterName): Promise<StoredCluster | undefined> {
  const type = await clusterType(client);
  const cluster = type && (await client.find<ApiObject>(type, name));
  return cluster && { ...summarize(cluster), type };
}

/**
 * Secrets, ConfigMaps, every type of a Cluster API group, and the types of other groups that a provider's CRD
 * declares or that `cluster` refers to.
 */
export async function apiTypes(client: KubeClient, cluster?: Summary): Promise<ApiType[]> {
  const [groups, crds = new Map<string, Record<string, string>>()] = await Promise.all([
    listGroups(client),
    unless("denied", providerCrds(client)),
  ]);
  const isOwnGroup = (group: string): boolean => `.${group}`.endsWith(`.${GROUP}`);
  const referred = (cluster?.parts ?? []).map((part) => ({ group: groupOfReference(part), kind: part.kind }));
  const declared = new Set([...crds.keys()].map((name) => name.slice(name.indexOf(".") + 1)));
  const wanted = groups.filter(
    (group) =>
      group !== CLUSTERCTL && (isOwnGroup(group) || declared.has(group) || referred.some((ref) => ref.group === group)),
  );
  const isWanted = (type: ResourceType): boolean =>
    isOwnGroup(groupOf(type)) ||
    crds.has(crdName(type)) ||
    referred.some(({ group, kind }) => group === groupOf(type) && kind === type.kind);
  const offered = await Promise.all(wanted.sort().map((group) => typesOfGroup(client, group)));
  const served = offered.flat().filter((type) => type.verbs.includes("list") && isWanted(type));
  const all = [...served, SECRETS, CONFIG_MAPS];
  return all.map((type) => {
    const plain = ["", GROUP].includes(groupOf(type)) || all.filter(({ kind }) => kind === type.kind).length === 1;
    return { ...type, name: plain ? type.kind : `${type.kind}.${groupOf(type)}`, labels: crds.get(crdName(type)) };
  });
}

/** The labels of the CRDs that clusterctl installed for a provider, or that state a Cluster API contract. */
async function providerCrds(client: KubeClient): Promise<Map<string, Record<string, string>>> {
  const crds = new Map<string, Record<string, string>>();
  for await (const { items } of client.pages(CRDS, { metadataOnly: true, pageSize: 100 })) {
    for (const { name, labels = {} } of items.map((crd) => crd.metadata)) {
      const marked = Object.keys(labels).some((key) => key === CLUSTERCTL || key.startsWith(`${GROUP}/`));
      if (marked && labels[`${CLUSTERCTL}/core`] === undefined) crds.set(name, labels);
    }
  }
  return crds;
}

type Listable = ResourceType & Pick<ApiType, "dependent">;

/** How a type is listed and watched. Of a Secret, a ConfigMap or a dependent only the metadata is read. */
export function readingOf(type: Listable): { metadataOnly: boolean; trim: (object: ApiObject) => Summary } {
  if (!type.dependent) return { metadataOnly: groupOf(type) === "", trim: summarize };
  return { metadataOnly: true, trim: (object) => ({ ...summarize(object), clusterName: undefined }) };
}

export async function listSummaries(client: KubeClient, type: Listable, namespace: string): Promise<Summary[]> {
  const { metadataOnly, trim } = readingOf(type);
  const summaries: Summary[] = [];
  for await (const { items } of client.pages<ApiObject>(type, { namespace, metadataOnly })) {
    summaries.push(...items.map(trim));
  }
  return summaries;
}
