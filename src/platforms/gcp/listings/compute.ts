/** The resources of Compute Engine, in every zone and region. */
import { perDiscovery, perKey } from "../../../engine/discovery.js";
import { CloudError } from "../../../engine/errors.js";
import type { Ref, Tags } from "../../../engine/model.js";
import { at, dateAt, textAt, textsAt } from "../../shared/json.js";
import { orNone } from "../../shared/listing.js";
import { type Json, noneIfGone } from "../client/api.js";
import { pathOf } from "../client/operations.js";
import type { Context, Owned } from "../context.js";
import { labelsOf, marksIn } from "../ownership/labels.js";
import { ADDRESS, type ComputeType, FIREWALL, GROUP, INSTANCE, SUBNET, typeAt } from "./types.js";

/** All that is kept of a body. Other resources are named by their paths. */
export interface Item extends Owned {
  readonly of: ComputeType;
  /** From `projects/` on. */
  readonly path: string;
  readonly name: string;
  readonly uid: string;
  readonly description: string;
  readonly labels: Tags;
  readonly createdAt?: Date;
  readonly uses: readonly string[];
  /** Of an address or a disk. */
  readonly users: readonly string[];
  /** An instance's network tags, or a firewall's targets. */
  readonly tags: readonly string[];
  /** A target pool's instances. */
  readonly members: readonly string[];
  readonly address?: string;
  /** The disk that it was made from, with its `uid`. */
  readonly source?: readonly [path: string, uid: string];
  readonly isCopy: boolean;
  readonly peerings: readonly (readonly [name: string, network: string])[];
  /** The disks that go with an instance. */
  readonly takes: readonly string[];
  readonly bootDisk?: string;
  readonly accounts: readonly string[];
  readonly running: boolean;
  readonly isProtected: boolean;
  /** The type of a machine or a disk. */
  readonly size?: string;
  readonly gib?: number;
}

export const lastOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
export const projectOf = (path: string): string => path.split("/")[1] ?? "";

/** `ZONE/NAME`, `REGION/NAME` or `NAME`, after its project if that is another. */
export function refTo({ project }: Context, path: string): Ref {
  const [, own, , ...rest] = path.split("/");
  const id = [own === project ? [] : (own ?? []), rest.slice(0, -2), rest.slice(-1)].flat().join("/");
  return { kind: typeAt(path)?.kind ?? `gcp:${rest.at(-2)}`, id };
}

export const refsTo = (context: Context, paths: readonly string[]): Ref[] => paths.map((path) => refTo(context, path));

export const permissionOf = (of: ComputeType, path: string, verb: string): string =>
  `compute.${of.rights?.[path.split("/")[2] ?? ""] ?? of.collection}.${verb}`;

function itemOf(of: ComputeType, body: Json): Item {
  const links = (from: unknown, ...fields: string[]): string[] =>
    textsAt(from, ...fields)
      .filter((text) => text.includes("projects/"))
      .map(pathOf);
  const [[path], [source]] = [links(body, "selfLink"), links(body, "sourceDisk")];
  if (!path) throw new CloudError("fatal", `One of the ${of.collection} has no link`);
  const disks = (flag: string): string[] =>
    at(body, "disks")
      .filter((disk) => at(disk, flag)[0])
      .flatMap((disk) => links(disk, "source"));
  return {
    of,
    path,
    project: projectOf(path),
    permissions: [permissionOf(of, path, "delete")],
    name: lastOf(path),
    uid: textAt(body, "id") ?? "",
    description: textAt(body, "description") ?? "",
    labels: labelsOf(body),
    createdAt: dateAt(body, "creationTimestamp"),
    uses: links(body, ...(of.links ?? [])),
    users: links(body, "users"),
    tags: textsAt(body, "tags.items", "targetTags"),
    members: links(body, "instances"),
    address: textAt(body, "address", "IPAddress"),
    source: source === undefined ? undefined : [source, textAt(body, "sourceDiskId") ?? ""],
    isCopy: textAt(body, "sourceSnapshot", "sourceDisk", "sourceInstantSnapshot", "sourceMachineImage") !== undefined,
    peerings: at(body, "peerings").map((one) => [textAt(one, "name") ?? "", links(one, "network")[0] ?? ""]),
    takes: disks("autoDelete"),
    bootDisk: disks("boot")[0],
    accounts: textsAt(body, "serviceAccounts.email"),
    running: body.status === "RUNNING",
    isProtected: body.deletionProtection === true,
    size: links(body, "machineType", "type").map(lastOf)[0],
    gib: Number(textAt(body, "sizeGb", "diskSizeGb")) || undefined,
  };
}

function listIn({ api }: Context, of: ComputeType, project: string): Promise<Item[]> {
  const { collection } = of;
  const read = (body: Json): Item => itemOf(of, body);
  if (of.global)
    return api.list(
      { id: `compute.${collection}.list`, path: `projects/${project}/global/${collection}` },
      "items",
      read,
    );
  const query = { returnPartialSuccess: "true" };
  return api.list(
    { id: `compute.${collection}.aggregatedList`, path: `projects/${project}/aggregated/${collection}`, query },
    collection,
    read,
  );
}

/** The address of the cluster's internal API. It says in which project the cluster's network is. */
export const witnessesOf = perDiscovery(async (context: Context): Promise<Item[]> => {
  const { target } = context;
  const names = ["api-internal", "cluster-ip"].map((end) => `${target?.infraID}-${end}`);
  return target && !target.networkProjectID
    ? (await itemsOf(context, ADDRESS)).filter(({ name }) => names.includes(name))
    : [];
});

/** The cluster's, and then that of its network. */
export const projectsOf = perDiscovery(async (context: Context): Promise<string[]> => {
  const { project, target, memory } = context;
  const isOwn = ({ labels }: Item): boolean =>
    marksIn(labels).some(({ cluster, shared }) => !shared && cluster === target?.infraID);
  const [witnesses, instances] = await Promise.all([
    witnessesOf(context),
    target && !target.networkProjectID ? orNone(itemsOf(context, INSTANCE)) : [],
  ]);
  for (const { uses } of [...witnesses, ...instances.filter(isOwn)])
    for (const path of uses) if (typeAt(path) === SUBNET) memory.addHost(projectOf(path));
  return [...new Set([project, target?.networkProjectID ?? [], ...memory.hosts].flat())];
});

export const itemsOf = perKey(async (context: Context, of: ComputeType): Promise<Item[]> => {
  if (of === FIREWALL && context.target?.firewallRulesManagement === "Unmanaged") return [];
  const projects = of.inHost ? await projectsOf(context) : [context.project];
  return (await Promise.all(projects.map((project) => listIn(context, of, project)))).flat();
});

/** The instances of a group. */
export const membersOf = perKey(({ api }: Context, path: string): Promise<string[]> => {
  const request = {
    id: `compute.${GROUP.collection}.listInstances`,
    method: "POST",
    reads: true,
    path: `${path}/listInstances`,
    body: {},
  } as const;
  return noneIfGone(api.list(request, "items", (member) => pathOf(textAt(member, "instance") ?? "")));
});
