/** The group itself, and what keeps it: members of unknown types, and other groups that could not be searched. */
import { CloudError, clauseOf, orElse } from "../../../engine/errors.js";
import { groupBy } from "../../../engine/lists.js";
import { inParallel } from "../../../engine/parallel.js";
import { perDiscovery } from "../../../engine/discovery.js";
import { type Addressed, type AzureKind, type Context, type Found, GROUP, OTHER } from "../context.js";
import { CCOCTL_PREFIX } from "../definition.js";
import type { Body } from "../listings/body.js";
import { anyAt, membersOf, outsidersOf } from "../listings/catalog.js";
import { type Group, groupsOf, homesOf } from "../listings/groups.js";
import { itemsOf } from "../listings/items.js";
import { locksOf } from "../listings/locks.js";
import { groupPathOf, lastOf, partsOf } from "../listings/paths.js";
import { readsAll } from "../listings/rights.js";
import { TYPES, typeNamed, VM } from "../listings/types.js";
import { refTo } from "../listings/users.js";
import { asTags, claimsOf, isWanted, valueOf } from "../ownership/tags.js";
import { addTag, poll, remove } from "./deletion.js";

/** A VM's extensions and commands go with it. */
const isUnknown = (path: string): boolean => {
  const { type } = partsOf(path);
  return !typeNamed(type) && !type.startsWith(`${VM.type.toLowerCase()}/`);
};

/** Those that have not gone. One that cannot be asked for counts as there. */
async function confirmed(context: Context, paths: readonly string[]): Promise<Body[]> {
  const bodies = await inParallel(paths.filter(isUnknown), async (path) => {
    const unread = { id: path, tags: {} };
    return context.target ? orElse(anyAt(context, path), () => unread) : unread;
  });
  return bodies.filter((body) => body !== undefined);
}

const unknownMembersOf = perDiscovery(async (context: Context) => confirmed(context, await membersOf(context)));
export const unknownOutsidersOf = perDiscovery(async (context: Context) =>
  confirmed(context, await outsidersOf(context)),
);

function describeUnknown(context: Context, { id, tags }: Body): Found<Addressed> {
  const path = id.toLowerCase();
  const { type } = partsOf(path);
  return {
    id: refTo(context, path).id,
    name: lastOf(id),
    aliases: [path],
    claims: claimsOf(context, tags),
    ...asTags(tags),
    obstacle: `teardown does not know the type ${type}; delete it with az resource delete --ids ${id}, then run again`,
    data: { path, type, version: "" },
  };
}

export const otherKind: AzureKind = {
  name: OTHER,
  list: async (context) => (await unknownMembersOf(context)).map((body) => describeUnknown(context, body)),
};

/** Its own listing has only the unknown types. It fails if any kind may have missed something in another group. */
export const elsewhereKind: AzureKind = {
  name: "azure:other-groups",
  async list(context) {
    const [bodies, complete] = await Promise.all([unknownOutsidersOf(context), readsAll(context, context.root)]);
    if (!complete)
      throw new CloudError(
        "denied",
        "Azure's lists leave out the groups that the caller may not read; grant the role Reader on the subscription",
      );
    return bodies.map((body) => describeUnknown(context, body));
  },
};

/** The paths of all members, or why they are not known. */
async function contentsOf(context: Context): Promise<string[] | string> {
  async function all(): Promise<string[]> {
    const [unknown, ...known] = await Promise.all([
      unknownMembersOf(context),
      ...TYPES.map((of) => itemsOf(context, of)),
    ]);
    return [...unknown.map(({ id }) => id.toLowerCase()), ...known.flat().map(({ path, madeFor }) => madeFor ?? path)];
  }
  return orElse(all(), (error) => `what is in it could not be listed: ${clauseOf(error)}`);
}

/** Why a group that is not the cluster's is named. */
function relationOf(context: Context, group: Group, homes: readonly Group[]): string | undefined {
  const key = Object.keys(group.tags).find(
    (one) => one.toLowerCase().startsWith(CCOCTL_PREFIX) && homes.some(({ tags }) => valueOf(tags, one)),
  );
  return (
    key &&
    `ccoctl made it beside the cluster's group; ${context.runtime.optionName("ownerTags")} ${key}=owned deletes it too`
  );
}

/** Azure would delete all that is in it, so it is sent only once it is empty. */
export const groupKind: AzureKind<Group> = {
  name: GROUP,
  category: "other",
  role: "last",
  brought: true,
  async list(context) {
    const [groups, homes, contents, locks] = await Promise.all([
      groupsOf(context),
      homesOf(context),
      contentsOf(context),
      locksOf(context),
    ]);
    const membersIn = groupBy(typeof contents === "string" ? [] : contents, groupPathOf);
    return inParallel(groups, async (group): Promise<Found<Group>> => {
      const { path, name, claims } = group;
      const found = {
        id: lastOf(path),
        name,
        aliases: [path, lastOf(path)],
        claims,
        ...asTags(group.tags),
        data: group,
      };
      const reason = context.target && relationOf(context, group, [...homes.values()]);
      if (!isWanted(context, claims)) return reason ? { ...found, related: { reason } } : found;
      const blind = context.target && !group.deleting && !(await readsAll(context, path));
      const obstacle =
        (typeof contents === "string" && contents) ||
        (blind && "it may hold types that the caller may not read; grant the role Reader on it") ||
        locks.against(path, false);
      const usedBy = membersIn(path).map((member) => refTo(context, member));
      return { ...found, usedBy, obstacle, state: group.deleting ? "deleting" : undefined };
    });
  },
  remove,
  poll,
  addTag,
};
