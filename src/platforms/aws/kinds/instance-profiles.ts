import {
  DeleteInstanceProfileCommand,
  type InstanceProfile,
  RemoveRoleFromInstanceProfileCommand,
} from "@aws-sdk/client-iam";
import { unless } from "../../../engine/errors.js";
import type { Claim } from "../../../engine/model.js";
import { type Aws, type AwsKind, orNone, refs, tagged } from "../context.js";
import { type Identity, profiles, profileUsers, roles } from "../identities.js";
import { tagsOf } from "../subject.js";

/** Older installers leave their profiles untagged. A namesake that holds another cluster's role is that cluster's. */
function claimsByName({ subject }: Aws, profile: InstanceProfile, known: readonly Identity[]): Claim[] {
  const { InstanceProfileName: name = "", Tags, Roles = [] } = profile;
  const cluster = /^(.+)-(?:master|worker|bootstrap)-profile$/.exec(name)?.[1];
  if (!cluster || cluster !== subject.prefix || subject.claims(tagsOf(Tags)).length > 0) return [];
  const role = known.find((one) => one.name === Roles[0]?.RoleName);
  const rivals = subject.claims(tagsOf(role?.Tags)).filter(({ by }) => by === "other");
  return rivals.length > 0 ? rivals : [{ by: "us", evidence: `generated name ${name}` }];
}

export const instanceProfileKind: AwsKind = {
  name: "iam:instance-profile",
  mayUse: ["iam:role"],
  async list(aws) {
    const [found, known] = await Promise.all([profiles(aws), orNone(roles(aws))]);
    const all = found.map((profile) => ({
      profile,
      resource: tagged(aws, profile.InstanceProfileName, profile.Tags, claimsByName(aws, profile, known)),
    }));
    const owned = all.filter(({ resource }) => resource.claims.some(({ by }) => by === "us"));
    const usersOf = await profileUsers(
      aws,
      owned.map(({ profile }) => profile.Arn),
    );
    return all.map((one) => {
      const { resource, profile } = one;
      // A profile that stays only loses an owned role, so it does not hold that.
      const held = owned.includes(one) ? (profile.Roles ?? []) : [];
      const uses = refs("iam:role", ...held.map(({ RoleName }) => RoleName));
      return {
        ...resource,
        createdAt: profile.CreateDate,
        uses,
        usedBy: owned.includes(one) ? usersOf(profile.Arn) : [],
      };
    });
  },
  async remove({ iam }, { id: InstanceProfileName, uses = [] }) {
    for (const { id: RoleName } of uses) {
      await unless("gone", iam.send(RemoveRoleFromInstanceProfileCommand, { InstanceProfileName, RoleName }));
    }
    await iam.send(DeleteInstanceProfileCommand, { InstanceProfileName });
  },
};
