/** The resource groups, and which of them are a cluster's. */
import { perDiscovery } from "../../../engine/discovery.js";
import { CloudError, isClass, orElse } from "../../../engine/errors.js";
import type { Claim, Tags } from "../../../engine/model.js";
import type { Addressed, Context } from "../context.js";
import { claimsOf, clusterOf, isWanted, marksIn, valueOf } from "../ownership/tags.js";
import { textAt } from "../../shared/json.js";
import { BODY, type Body } from "./body.js";
import { lastOf } from "./paths.js";

export const GROUPS = { type: "Microsoft.Resources/subscriptions/resourceGroups", version: "2021-04-01" };

export interface Group extends Addressed {
  readonly name: string;
  readonly tags: Tags;
  readonly claims: readonly Claim[];
  /** The cluster to which the group's untagged members can belong: the only one that has tagged it. */
  readonly cluster?: string;
  readonly managedBy?: string;
  readonly deleting: boolean;
}

const groupOf = (context: Context, body: Body): Group => ({
  ...GROUPS,
  path: body.id.toLowerCase(),
  spelling: body.id,
  name: lastOf(body.id),
  tags: body.tags,
  claims: claimsOf(context, body.tags),
  cluster: marksIn(body.tags).some(({ shared }) => shared) ? undefined : clusterOf(body.tags),
  managedBy: textAt(body, "managedBy") || undefined,
  deleting: textAt(body, "properties.provisioningState") === "Deleting",
});

/** The name that the target gives, or else the installer's. */
export const namedGroup = ({ target }: Context): string | undefined =>
  target && (target.resourceGroupName ?? `${target.infraID}-rg`.toLowerCase());

/** The list leaves out what the caller may not read, so the group that the target names is asked for too. */
export const groupsOf = perDiscovery(async (context: Context): Promise<Group[]> => {
  const { arm, root, memory } = context;
  const all = await arm.list(
    { ...GROUPS, path: `${root}/resourcegroups` },
    BODY.transform((body) => groupOf(context, body)),
  );
  const path = `${root}/resourcegroups/${namedGroup(context)}`;
  const mayBeHidden = context.target?.resourceGroupName ?? !all.some(({ claims }) => isWanted(context, claims));
  if (context.target && mayBeHidden && !all.some((group) => group.path === path)) {
    // Rights on a group end with it.
    const isGone = (error: unknown): boolean =>
      isClass(error, "gone") || (isClass(error, "denied") && memory.gone.has(path));
    const body = await orElse(arm.get({ ...GROUPS, path }, BODY), (error) => {
      if (isGone(error)) return undefined;
      const doubt = isClass(error, "denied")
        ? ". It may be hidden, or gone with the caller's rights; a Reader of the subscription can tell"
        : "";
      throw new CloudError(error.errorClass, error.message + doubt);
    });
    if (body) all.push(groupOf(context, body));
  }
  for (const { tags } of all.filter(({ claims }) => context.target && isWanted(context, claims))) {
    memory.sawGroup = true;
    const zones = valueOf(tags, "openshift_basedomainRG")?.toLowerCase();
    if (zones) memory.zoneGroups.add(zones);
  }
  return all;
});

/** The cluster's groups, or in a survey those of any cluster. By path. */
export const homesOf = perDiscovery(async (context: Context): Promise<ReadonlyMap<string, Group>> => {
  const homes = (await groupsOf(context)).filter(({ claims }) => isWanted(context, claims));
  return new Map(homes.map((group) => [group.path, group]));
});
