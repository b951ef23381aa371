/** Managed identities and Entra applications, and the roles that they were given. */
import * as z from "zod";
import { perDiscovery } from "../../../engine/discovery.js";
import { clauseOf, isClass, orElse, unless } from "../../../engine/errors.js";
import { inParallel } from "../../../engine/parallel.js";
import { orNone } from "../../shared/listing.js";
import { quoted } from "../client/service.js";
import type { Addressed, AzureKind, Context, Found } from "../context.js";
import { CLUSTER_PREFIXES } from "../definition.js";
import { groupsOf, homesOf } from "../listings/groups.js";
import { locksOf } from "../listings/locks.js";
import { groupPathOf, isWithin, lastOf } from "../listings/paths.js";
import { may, readsAll } from "../listings/rights.js";
import { IDENTITY, IMAGE } from "../listings/types.js";
import { usersAt } from "../listings/users.js";
import { isWanted } from "../ownership/tags.js";
import { remove } from "./deletion.js";
import { ownOf, refined } from "./resources.js";

const APPLICATION = "azure:application";
const ASSIGNMENTS = { type: "Microsoft.Authorization/roleAssignments", version: "2022-04-01" };
const WITH_ID = z.object({ id: z.string() });
const ASSIGNMENT = WITH_ID.extend({
  properties: z.object({ principalId: z.string(), scope: z.string().toLowerCase() }),
});
const REGISTRATION = WITH_ID.extend({ appId: z.string(), displayName: z.string() });

/** Azure deletes an identity whoever uses it. Only a preview of its API names the users that are no VMs. */
export const identityKind = refined(IDENTITY, (context, all) =>
  inParallel(all, async (identity) => {
    if (!context.target || !isWanted(context, identity.claims)) return identity;
    const address = {
      type: `${IDENTITY.type}/listAssociatedResources`,
      path: `${identity.data.path}/listAssociatedResources`,
      version: "2021-09-30-preview",
    };
    const users = await orElse(context.arm.list(address, WITH_ID, "POST"), (error) => {
      if (!isClass(error, "gone"))
        context.runtime.warn(`Only VMs were sought as users of ${identity.name}: ${clauseOf(error)}.`);
      return [];
    });
    return {
      ...identity,
      neededBy: await usersAt(
        context,
        users.map(({ id }) => id.toLowerCase()),
      ),
    };
  }),
);

interface Application extends Addressed {
  readonly principal: string;
}

async function registered({ graph }: Context, infraID: string): Promise<Found<Application>[]> {
  const tag = `${CLUSTER_PREFIXES[0]}${infraID}=owned`;
  const find = <T>(collection: string, $filter: string, item: z.ZodType<T>): Promise<T[]> =>
    graph.list({ type: `graph:${collection}`, path: `/v1.0/${collection}`, query: { $filter } }, item);
  const $filter = `startswith(displayName,${quoted(infraID)}) and tags/any(t:t eq ${quoted(tag)})`;
  const principals = await find("servicePrincipals", $filter, REGISTRATION.extend({ tags: z.array(z.string()) }));
  const found = await inParallel(
    principals.filter(({ tags }) => tags.includes(tag)),
    async ({ id: principal, appId }) =>
      (await find("applications", `appId eq ${quoted(appId)}`, REGISTRATION))
        .filter((application) => application.appId === appId)
        .map(({ id, displayName }) => ({
          id: appId,
          name: displayName,
          claims: [{ by: "us" as const, evidence: `its service principal has the tag ${tag}` }],
          data: {
            type: "graph:applications",
            path: `/v1.0/applications/${id}`,
            version: "",
            action: "Application.ReadWrite.OwnedBy",
            principal,
          },
        })),
  );
  return found.flat();
}

/** Few callers may ask Graph. Only a cluster from before OpenShift 4.12, which has a managed image, can have needed it. */
const applicationsOf = perDiscovery(async (context: Context): Promise<Found<Application>[]> => {
  const { target, runtime } = context;
  if (!target) return [];
  // Applications are the tenant's, so only a group shows that the cluster is in this subscription.
  const reason =
    "it has the cluster's tag, but the cluster's group is not in this subscription; az ad app delete removes it";
  const own = async (all: Found<Application>[]): Promise<Found<Application>[]> =>
    all.length === 0 || (await homesOf(context)).size > 0
      ? all
      : all.map((one) => ({ ...one, claims: [], related: { reason } }));
  return orElse(registered(context, target.infraID).then(own), async (error) => {
    if (!isClass(error, "denied") || (await ownOf(context, IMAGE)).length > 0) throw error;
    runtime.warn(
      "Entra applications were not checked, since Microsoft Graph denies these credentials. Only a cluster that ran in mint mode has any.",
    );
    return [];
  });
});

export const applicationKind: AzureKind<Application> = {
  name: APPLICATION,
  category: "identity",
  mayUse: [IMAGE.kind],
  list: applicationsOf,
  remove: ({ graph }, { data }) => graph.send(data, { method: "DELETE" }, () => {}),
};

/** Each goes before its principal, through which alone it is found. */
export const assignmentKind: AzureKind = {
  name: "azure:role-assignment",
  category: "identity",
  mayUse: [IDENTITY.kind, APPLICATION],
  async list(context) {
    const { arm, root, target } = context;
    if (!target) return [];
    const [homes, locks, identities, applications] = await Promise.all([
      homesOf(context),
      locksOf(context),
      ownOf(context, IDENTITY),
      orNone(applicationsOf(context)),
    ]);
    const principals = [
      ...identities.map(({ id, data }) => ({ kind: IDENTITY.kind, id, principal: data.principal })),
      ...applications.map(({ id, data }) => ({ kind: APPLICATION, id, principal: data.principal })),
    ];
    const scopes = (await readsAll(context, root)) ? [root] : (await groupsOf(context)).map(({ path }) => path);
    const lists = await inParallel(principals, async ({ principal = "", ...parent }) => {
      const query = { $filter: `principalId eq ${quoted(principal)}` };
      const all = await inParallel(scopes, (scope) =>
        unless("gone", arm.list({ ...ASSIGNMENTS, path: `${scope}/providers/${ASSIGNMENTS.type}`, query }, ASSIGNMENT)),
      );
      const own = all.flatMap((some) => some ?? []).filter(({ properties }) => properties.principalId === principal);
      return inParallel(own, async ({ id, properties: { scope } }): Promise<Found<Addressed>[]> => {
        const path = id.toLowerCase();
        const found = {
          id: lastOf(path),
          name: `on ${lastOf(scope) || "/"}`,
          aliases: [path],
          data: { ...ASSIGNMENTS, path },
        };
        const reason = `it gives ${parent.id} a role above the subscription; az role assignment delete --ids ${id} removes it`;
        if (!isWithin(scope, root)) return [{ ...found, claims: [], related: { reason, to: [parent] } }];
        if (homes.has(groupPathOf(scope)) && !(await may(context, `${ASSIGNMENTS.type}/delete`, groupPathOf(scope))))
          return [
            {
              ...found,
              claims: [],
              related: {
                reason: `the caller may not delete this role of ${parent.id}, which goes only if the group does`,
                to: [parent],
              },
            },
          ];
        return [
          {
            ...found,
            claims: [{ by: "parent", parent, evidence: `a role of ${parent.id}` }],
            uses: [parent],
            obstacle: locks.against(path),
          },
        ];
      });
    });
    return lists.flat(2);
  },
  remove,
};
