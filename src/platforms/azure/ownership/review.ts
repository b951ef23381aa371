/** Refuses a run that is aimed at the wrong group or subscription, where finding nothing would pass for success. */
import { Failure, ifAnswered } from "../../../engine/errors.js";
import { inParallel } from "../../../engine/parallel.js";
import { orNone } from "../../shared/listing.js";
import { quoted } from "../client/service.js";
import type { Context } from "../context.js";
import { CLUSTER_PREFIXES } from "../definition.js";
import { BODY } from "../listings/body.js";
import { GROUPS, groupsOf, namedGroup } from "../listings/groups.js";
import { type Item, itemsOf } from "../listings/items.js";
import { lastOf, partsOf } from "../listings/paths.js";
import { VM } from "../listings/types.js";
import { isMaster } from "./names.js";
import { claimsOf, isTarget, isWanted, marksIn } from "./tags.js";

const MOST_SIBLINGS = 100;

const refusal = (cause: string): Failure => new Failure("Refused", `${cause}. Nothing was changed.`);

async function refuseSiblings(context: Context, key: string): Promise<void> {
  await inParallel(context.siblings.slice(0, MOST_SIBLINGS), async (id) => {
    const address = {
      ...GROUPS,
      path: `/subscriptions/${id}/resourcegroups`,
      query: { $filter: `tagName eq ${quoted(key)}` },
    };
    const group = (await ifAnswered(context.arm.list(address, BODY)))?.find(({ tags }) =>
      isWanted(context, claimsOf(context, tags)),
    );
    if (group)
      throw refusal(
        `The cluster's group ${lastOf(group.id)} is in the subscription ${id}, but the credentials name ${context.id}`,
      );
  });
}

/** A master is never outside the cluster's group, so its group has lost the tag. */
async function refuseStrayMaster(context: Context, key: string): Promise<void> {
  const isOwn = ({ name, tags }: Item): boolean =>
    isMaster(name.toLowerCase()) && isWanted(context, claimsOf(context, tags));
  const master = (await orNone(itemsOf(context, VM))).find((vm) => isOwn(vm) && !vm.isCopy);
  if (master)
    throw refusal(
      `${master.name} is in the group ${partsOf(master.path).group}, which lacks the tag ${key}=owned; if that group is the cluster's, add the tag`,
    );
}

export async function review(context: Context): Promise<void> {
  const { target } = context;
  const groups = await ifAnswered(groupsOf(context));
  if (!target || !groups) return;
  const [key = "", providers = ""] = CLUSTER_PREFIXES.map((prefix) => prefix + target.infraID);
  const named = groups.find(({ path }) => lastOf(path) === namedGroup(context));
  const [own, second] = groups.filter(({ tags }) =>
    marksIn(tags).some(({ cluster, shared }) => !shared && isTarget(context, cluster)),
  );
  if (own && second)
    throw refusal(
      `Both ${own.name} and ${second.name} have the cluster's tag, but a cluster has one group; take the tag from the other`,
    );
  if (own?.managedBy) throw refusal(`${own.managedBy} manages the group ${own.name}; delete that instead`);
  if (own && own !== named && target.resourceGroupName)
    throw refusal(
      `The cluster's tag is on the group ${own.name}, and not on ${target.resourceGroupName}, which was named; correct the name`,
    );
  if (own) return;
  if (named && !isWanted(context, named.claims)) {
    const why = named.cluster
      ? `is now of the cluster ${named.cluster}`
      : `lacks the tag ${key}=owned; if it is the cluster's, add that`;
    throw refusal(`The group ${named.name} ${why}`);
  }
  await refuseStrayMaster(context, key);
  for (const one of [key, providers]) await refuseSiblings(context, one);
}
