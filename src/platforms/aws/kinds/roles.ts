import * as api from "@aws-sdk/client-iam";
import { isClass } from "../../../engine/errors.js";
import { keyOf } from "../../../engine/model.js";
import type { Service } from "../client/service.js";
import { type Aws, type AwsKind, hasAny, orNone, pluck, removeEach, type TagList, tagged } from "../context.js";
import { allProfiles, type Identity, inUseByCaller, profileUsers, roles, users } from "../listings/identities.js";
import { providers, trustedBy } from "../listings/issuers.js";

/** The keys of the providers, roles and users that are other clusters' alone. One that a role trusts is its user. */
async function rivalPrincipals(aws: Aws): Promise<Set<string>> {
  if (aws.scope === "bootstrap") return new Set();
  const keysIn = async (kind: string, listing: Promise<{ name: string; Tags?: TagList }[]>): Promise<string[]> =>
    (await orNone(listing))
      .filter(({ Tags }) => !aws.ownership.has(Tags) && aws.ownership.rivals(Tags).length > 0)
      .map(({ name: id }) => keyOf({ kind, id }));
  const lists = [
    keysIn("iam:oidc-provider", providers(aws)),
    keysIn("iam:role", roles(aws)),
    keysIn("iam:user", users(aws)),
  ];
  return new Set((await Promise.all(lists)).flat());
}

const inlinePolicies = (iam: Service, RoleName: string): Promise<string[]> =>
  iam.all(api.ListRolePoliciesCommand, { RoleName }, (page) => page.PolicyNames);
const attachedPolicies = (iam: Service, RoleName: string): Promise<api.AttachedPolicy[]> =>
  iam.all(api.ListAttachedRolePoliciesCommand, { RoleName }, (page) => page.AttachedPolicies);
const profilesWith = (iam: Service, RoleName: string): Promise<api.InstanceProfile[]> =>
  iam.all(api.ListInstanceProfilesForRoleCommand, { RoleName }, (page) => page.InstanceProfiles);

/** Its managed policies are only detached, and a profile that is not the cluster's only loses the role. */
export const roleKind: AwsKind<Pick<Identity, "inline" | "policies">> = {
  name: "iam:role",
  category: "identity",
  reach: "global",
  permissions: {
    list: ["iam:GetAccountAuthorizationDetails", "iam:GetRole", "iam:ListRoles"],
    delete: [
      "iam:DeleteRole",
      "iam:DeleteRolePolicy",
      "iam:DetachRolePolicy",
      "iam:ListAttachedRolePolicies",
      "iam:ListInstanceProfilesForRole",
      "iam:ListRolePolicies",
      "iam:RemoveRoleFromInstanceProfile",
    ],
    tag: ["iam:TagRole"],
    when: async ({ id }, _, { iam }) => ({
      "iam:DeleteRolePolicy": await hasAny(inlinePolicies(iam, id)),
      "iam:DetachRolePolicy": await hasAny(attachedPolicies(iam, id)),
      // The cluster's own profiles have let go of it by then.
      "iam:RemoveRoleFromInstanceProfile": (await hasAny(profilesWith(iam, id))) && undefined,
    }),
    arn: async ({ id }, aws, action) =>
      action.endsWith("FromInstanceProfile") ? undefined : (await roles(aws)).find(({ name }) => name === id)?.Arn,
  },
  mayUse: ["iam:oidc-provider"],
  async list(aws) {
    const [found, profiles, rivals] = await Promise.all([roles(aws), orNone(allProfiles(aws)), rivalPrincipals(aws)]);
    const holding = (role: string): (string | undefined)[] =>
      profiles.filter(({ Roles }) => Roles?.some(({ RoleName }) => RoleName === role)).map(({ Arn }) => Arn);
    const owned = new Map(
      found.filter(({ Tags }) => aws.ownership.marks(Tags)).map(({ name }) => [name, holding(name)]),
    );
    const usersOf = await profileUsers(aws, [...owned.values()].flat());
    return found.map((role) => {
      const { name, Tags, CreateDate, inline, policies } = role;
      const [resource, trusted] = [tagged(aws, name, Tags), trustedBy(aws, role)];
      const reason = "its trust policy names a role or user of the cluster; take that out, or delete the role";
      const to = trusted.filter(({ kind }) => kind !== "iam:oidc-provider");
      return {
        ...resource,
        name: undefined,
        createdAt: CreateDate,
        obstacle: inUseByCaller(aws, "assumed-role", name),
        usedBy: owned.get(name)?.flatMap((arn) => usersOf(arn)),
        neededBy: owned.has(name) ? trusted.filter((one) => rivals.has(keyOf(one))) : [],
        related: resource.related ?? { to, reason },
        data: { inline, policies },
      };
    });
  },
  addTag: ({ iam }, { id: RoleName }, Key, Value) => iam.send(api.TagRoleCommand, { RoleName, Tags: [{ Key, Value }] }),
  async remove({ iam }, { id: RoleName, data: { inline, policies } = {} }) {
    type Names = Parameters<typeof removeEach<string | undefined>>[0];
    async function deleteWith(inline: Names, policies: Names, profiles: Names): Promise<void> {
      await Promise.all([
        removeEach(inline, (PolicyName) => iam.send(api.DeleteRolePolicyCommand, { RoleName, PolicyName })),
        removeEach(policies, (PolicyArn) => iam.send(api.DetachRolePolicyCommand, { RoleName, PolicyArn })),
        removeEach(profiles, (InstanceProfileName) =>
          iam.send(api.RemoveRoleFromInstanceProfileCommand, { RoleName, InstanceProfileName }),
        ),
      ]);
      await iam.send(api.DeleteRoleCommand, { RoleName });
    }
    // IAM's rate limits a fleet. It refuses a role that has more than the discovery saw, so only then is it asked.
    try {
      if (inline && policies) return await deleteWith(inline, policies, []);
    } catch (error) {
      if (!isClass(error, "inUse")) throw error;
    }
    await deleteWith(
      inlinePolicies(iam, RoleName),
      attachedPolicies(iam, RoleName).then((found) => pluck(found, "PolicyArn")),
      profilesWith(iam, RoleName).then((found) => pluck(found, "InstanceProfileName")),
    );
  },
};
