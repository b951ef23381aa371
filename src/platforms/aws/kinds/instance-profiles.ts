import * as api from "@aws-sdk/client-iam";
import { unless } from "../../../engine/errors.js";
import { type Aws, type AwsKind, type Claim, ifListed, pluck, refs, tagged, tagsOf, tiedTo } from "../context.js";
import { hasProfileName, type Identity, profiles, profileUsers, roles } from "../listings/identities.js";

/** Older installers leave their profiles untagged. A namesake that holds another cluster's role is that cluster's. */
function claimsByName(aws: Aws, profile: api.InstanceProfile, known: readonly Identity[]): Claim[] {
  const { InstanceProfileName: name, Tags, Roles = [] } = profile;
  if (!hasProfileName(aws, name) || aws.ownership.claims(tagsOf(Tags)).length > 0) return [];
  const rivals = aws.ownership.rivals(known.find((one) => one.name === Roles[0]?.RoleName)?.Tags);
  return rivals.length > 0 ? rivals : [{ by: "us", evidence: `generated name ${name}` }];
}

export const instanceProfileKind: AwsKind = {
  name: "iam:instance-profile",
  category: "identity",
  reach: "global",
  permissions: {
    list: ["ec2:DescribeIamInstanceProfileAssociations", "iam:GetInstanceProfile", "iam:ListInstanceProfiles"],
    delete: ["iam:DeleteInstanceProfile", "iam:RemoveRoleFromInstanceProfile"],
    when: ({ uses = [] }) => ({ "iam:RemoveRoleFromInstanceProfile": uses.length > 0 }),
    arn: async ({ id }, aws) => (await profiles(aws)).find((one) => one.InstanceProfileName === id)?.Arn,
  },
  mayUse: ["iam:role"],
  async list(aws) {
    const [found, known] = await Promise.all([profiles(aws), ifListed(roles(aws))]);
    const all = found.map((profile) => ({
      profile,
      resource: tagged(aws, profile.InstanceProfileName, profile.Tags, claimsByName(aws, profile, known ?? [])),
    }));
    const owned = all.filter(({ resource }) => resource.claims.some(({ by }) => by === "us"));
    const usersOf = await profileUsers(aws, pluck(pluck(owned, "profile"), "Arn"));
    return all.map((one) => {
      const { resource, profile } = one;
      const held = refs("iam:role", ...pluck(profile.Roles, "RoleName"));
      if (!owned.includes(one)) {
        // A profile that stays only loses an owned role, unless it is there for another cluster.
        const needs = resource.claims.some((claim) => "cluster" in claim && claim.cluster) ? held : [];
        return { ...tiedTo(resource, held, "it held a role of the cluster"), createdAt: profile.CreateDate, needs };
      }
      const unproven = !known && held.length > 0 && !aws.ownership.marks(profile.Tags);
      const obstacle = unproven ? "only its name speaks for it, and the tags of its role could not be read" : undefined;
      return { ...resource, createdAt: profile.CreateDate, uses: held, usedBy: usersOf(profile.Arn), obstacle };
    });
  },
  async remove({ iam }, { id: InstanceProfileName, uses = [] }) {
    for (const { id: RoleName } of uses) {
      await unless("gone", iam.send(api.RemoveRoleFromInstanceProfileCommand, { InstanceProfileName, RoleName }));
    }
    await iam.send(api.DeleteInstanceProfileCommand, { InstanceProfileName });
  },
};
