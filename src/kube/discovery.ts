import * as z from "zod";
import { unless } from "../engine/errors.js";
import { apiPath, type KubeClient } from "./client.js";
import type { ResourceType } from "./objects.js";
import { listOf } from "./shapes.js";

export interface ServedType extends ResourceType {
  readonly verbs: readonly string[];
}

interface ApiGroup {
  name: string;
  versions: { groupVersion: string }[];
}

const RESOURCES = z.object({
  groupVersion: z.string(),
  resources: listOf(z.object({ name: z.string(), kind: z.string() })),
});
const GROUP = z.object({ name: z.string(), versions: listOf(z.object({ groupVersion: z.string() })) });
const GROUPS = z.object({ kind: z.literal("APIGroupList"), groups: z.array(GROUP) });

/** The types of one API version, without subresources. Empty if it is not served. */
export async function typesIn(client: KubeClient, apiVersion: string): Promise<ServedType[]> {
  type Reply = { resources: { name: string; kind: string; namespaced: boolean; verbs: string[] }[] };
  const reply = await unless("gone", client.getPath<Reply>(apiPath(apiVersion), RESOURCES));
  return (reply?.resources ?? [])
    .filter(({ name }) => !name.includes("/"))
    .map(({ name, kind, namespaced, verbs }) => ({ apiVersion, kind, plural: name, namespaced, verbs }));
}

/** Each kind of a group ("" is the core group) once, in the most preferred version that has it. */
export async function typesOfGroup(client: KubeClient, group: string): Promise<ServedType[]> {
  if (group === "") return typesIn(client, "v1");
  const reply = await unless("gone", client.getPath<ApiGroup>(`/apis/${encodeURIComponent(group)}`, GROUP));
  const versions = await Promise.all((reply?.versions ?? []).map(({ groupVersion }) => typesIn(client, groupVersion)));
  return versions.flat().filter((type, index, all) => all.findIndex(({ kind }) => kind === type.kind) === index);
}

export async function findType(client: KubeClient, group: string, kind: string): Promise<ServedType | undefined> {
  return (await typesOfGroup(client, group)).find((type) => type.kind === kind);
}

/** The names of all groups but the core group. */
export async function listGroups(client: KubeClient): Promise<string[]> {
  return (await client.getPath<{ groups: ApiGroup[] }>("/apis", GROUPS)).groups.map(({ name }) => name);
}
