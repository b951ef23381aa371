/** Service accounts, their roles in each project, and ccoctl's pool. */
import * as z from "zod";
import { perDiscovery } from "../../../engine/discovery.js";
import { unless } from "../../../engine/errors.js";
import { partition } from "../../../engine/lists.js";
import type { Claim } from "../../../engine/model.js";
import { inParallel } from "../../../engine/parallel.js";
import { textAt } from "../../shared/json.js";
import { RANDOM_END } from "../../shared/names.js";
import { change } from "../client/operations.js";
import { ACCOUNT, type Context, type Found, type GcpKind, type Owned, POOL } from "../context.js";
import { lastOf, projectsOf, refsTo, witnessesOf } from "../listings/compute.js";
import { type Account, clusterOfNodeAccount, fitOfEmail, isMintedFor, isOfCcoctl } from "../ownership/accounts.js";
import { clustersOf } from "../ownership/clusters.js";
import { claimFor, isOurs, ownersIn } from "../ownership/labels.js";

const POLICY = z.object({
  etag: z.string().min(1),
  bindings: z.array(z.looseObject({ role: z.string(), members: z.array(z.string()).default([]) })).default([]),
});
const MEMBER = /^(deleted:)?serviceAccount:([^?]+)/;

type Addressed = Owned & { readonly path: string };

const accountsOf = perDiscovery(async (context: Context): Promise<Found<Addressed>[]> => {
  const { api, project, target, caller } = context;
  const all = await api.list(
    { id: "iam.serviceAccounts.list", path: `projects/${project}/serviceAccounts`, query: { pageSize: "100" } },
    "accounts",
    (body) => {
      const [email = "", displayName = "", description = "", uid] = [
        "email",
        "displayName",
        "description",
        "uniqueId",
      ].map((field) => textAt(body, field));
      // By its number, since an email can be used again.
      return { email, displayName, description, path: `projects/${project}/serviceAccounts/${uid ?? email}` };
    },
  );
  const ofNodes = target
    ? []
    : all.flatMap((account) => clusterOfNodeAccount(account) ?? []).filter((one) => RANDOM_END.test(one));
  const seen = await clustersOf(context);
  const clusters = [...new Set([...seen, ...ofNodes])];
  const evidenceFor = (account: Account, cluster: string): string | false =>
    (clusterOfNodeAccount(account) === cluster && `the ID and the display name ${account.displayName}`) ||
    (account.description === "" &&
      isMintedFor(account, cluster) &&
      `minted, with the display name ${account.displayName}`) ||
    (target?.ccoctlName !== undefined &&
      isOfCcoctl(account, target.ccoctlName) &&
      `ccoctl made it for ${target.ccoctlName}`);
  const found = await inParallel(all, async (account): Promise<Found<Addressed>[]> => {
    const { email, displayName, path } = account;
    const claims: Claim[] = clusters.flatMap((cluster) =>
      [evidenceFor(account, cluster) || []].flat().map((evidence) => claimFor(context, cluster, evidence)),
    );
    // The list goes on showing one that has been deleted. A survey asks only where that would be all of a cluster.
    const matters = ownersIn(context, claims).some((cluster) => target || !seen.has(cluster));
    if (matters && !(await unless("gone", api.send({ id: "iam.serviceAccounts.get", path })))) return [];
    const name = target?.clusterName ?? target?.infraID.replace(RANDOM_END, "");
    const reason = `ccoctl made it for ${name}, which may serve more than this cluster; --ccoctl-name ${name}, or ccoctlName in a spec, deletes it too`;
    return [
      {
        id: email,
        name: displayName,
        claims,
        keep: email === caller && claims.length > 0 ? "this run signs in as it" : undefined,
        related: name && isOfCcoctl(account, name) ? { reason } : undefined,
        data: { project, path, permissions: ["iam.serviceAccounts.delete"] },
      },
    ];
  });
  return found.flat();
});

export const accountKind: GcpKind<Addressed> = {
  name: ACCOUNT,
  category: "identity",
  list: accountsOf,
  remove: ({ api }, { data: { path } }) => api.send({ id: "iam.serviceAccounts.delete", method: "DELETE", path }),
};

function policyOf({ api }: Context, project: string): Promise<z.infer<typeof POLICY>> {
  const body = { options: { requestedPolicyVersion: 3 } };
  return api.send(
    {
      id: "cloudresourcemanager.projects.getIamPolicy",
      method: "POST",
      reads: true,
      path: `projects/${project}:getIamPolicy`,
      body,
    },
    POLICY,
  );
}

/** All the roles of one account in one project. They go first, since a deleted account's can hardly be told. */
export const bindingKind: GcpKind<Owned & { readonly member: string }> = {
  name: "gcp:iam-binding",
  category: "identity",
  mayUse: [ACCOUNT],
  concurrency: 1,
  async list(context) {
    const { target, project: home } = context;
    if (!target) return [];
    const [accounts, projects, witnesses] = await Promise.all([
      accountsOf(context),
      projectsOf(context),
      witnessesOf(context),
    ]);
    const own = new Set(accounts.filter(isOurs).map(({ id }) => id));
    const lists = await inParallel(
      new Set([...projects, target.privateZoneProjectID ?? []].flat()),
      async (project) => {
        const members = new Set((await policyOf(context, project)).bindings.flatMap((binding) => binding.members));
        return [...members].flatMap((member): Found<Owned & { member: string }>[] => {
          const [, deleted, email = ""] = MEMBER.exec(member) ?? [];
          const uses = refsTo(context, project === home ? [] : witnesses.map(({ path }) => path));
          const found = {
            id: `${project}/${member}`,
            data: { project, member, permissions: ["resourcemanager.projects.setIamPolicy"] },
          };
          const parent = { kind: ACCOUNT, id: email };
          if (!deleted)
            return own.has(email)
              ? [
                  {
                    ...found,
                    claims: [{ by: "parent", parent, evidence: `the roles of ${email}` }],
                    uses: [parent, ...uses],
                  },
                ]
              : [];
          const fit = email.split("@")[1]?.startsWith(`${home.replace(/.*:/, "")}.`)
            ? fitOfEmail(email, target.infraID)
            : undefined;
          if (fit === "exact")
            return [
              { ...found, uses, claims: [{ by: "us", evidence: `the roles of the cluster's deleted ${email}` }] },
            ];
          const reason =
            "they are of a deleted account whose ID has only the start of the infraID; gcloud projects remove-iam-policy-binding removes each";
          return fit ? [{ ...found, claims: [], related: { reason } }] : [];
        });
      },
    );
    return lists.flat();
  },
  /** Without the version and the etag, the write would drop every condition, and whatever others have changed. */
  async removeAll(context, resources) {
    for (const some of partition(resources, ({ data }) => data.project)) {
      const [{ project }, gone] = [some[0].data, some.map(({ data }) => data.member)];
      const { etag, bindings } = await policyOf(context, project);
      if (!bindings.some(({ members }) => members.some((member) => gone.includes(member)))) continue;
      const rest = bindings.map((binding) => ({
        ...binding,
        members: binding.members.filter((member) => !gone.includes(member)),
      }));
      const policy = { version: 3, etag, bindings: rest.filter(({ members }) => members.length > 0) };
      await context.api.send({
        id: "cloudresourcemanager.projects.setIamPolicy",
        method: "POST",
        path: `projects/${project}:setIamPolicy`,
        body: { policy },
      });
    }
  },
};

/** Its providers go with it. */
export const poolKind: GcpKind<Addressed> = {
  name: POOL,
  category: "identity",
  async list(context) {
    const { api, project, target } = context;
    if (!target?.ccoctlName) return [];
    const parent = `projects/${project}/locations/global/workloadIdentityPools`;
    const pools = await api.list(
      { id: "iam.workloadIdentityPools.list", path: parent },
      "workloadIdentityPools",
      (body) => body,
    );
    return pools
      .filter(
        (pool) =>
          lastOf(textAt(pool, "name") ?? "") === target.ccoctlName &&
          pool.state !== "DELETED" &&
          pool.description === "Created By OpenShift ccoctl",
      )
      .map(() => ({
        id: target.ccoctlName ?? "",
        claims: [{ by: "us", evidence: `ccoctl made it for ${target.ccoctlName}` }],
        data: { project, path: `${parent}/${target.ccoctlName}`, permissions: ["iam.workloadIdentityPools.delete"] },
      }));
  },
  remove: ({ api, runtime }, { data: { path } }) =>
    change(api, runtime, { id: "iam.workloadIdentityPools.delete", method: "DELETE", path }),
};
