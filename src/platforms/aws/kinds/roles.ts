import {
  DeleteRoleCommand,
  DeleteRolePolicyCommand,
  DetachRolePolicyCommand,
  ListAttachedRolePoliciesCommand,
  ListInstanceProfilesForRoleCommand,
  ListRolePoliciesCommand,
  RemoveRoleFromInstanceProfileCommand,
} from "@aws-sdk/client-iam";
import { type AwsKind, orNone, tagged } from "../context.js";
import { allProfiles, inUseByCaller, profileUsers, roles } from "../identities.js";
import { strip } from "../strip.js";

/** Its managed policies are only detached, and a profile that is not the cluster's only loses the role. */
export const roleKind: AwsKind = {
  name: "iam:role",
  mayUse: ["iam:oidc-provider"],
  async list(aws) {
    const [found, profiles] = await Promise.all([roles(aws), orNone(allProfiles(aws))]);
    const holding = (role: string): (string | undefined)[] =>
      profiles.filter(({ Roles }) => Roles?.some(({ RoleName }) => RoleName === role)).map(({ Arn }) => Arn);
    const owned = new Map(found.filter(({ Tags }) => aws.subject.marks(Tags)).map(({ name }) => [name, holding(name)]));
    const usersOf = await profileUsers(aws, [...owned.values()].flat());
    return found.map(({ name, Tags, CreateDate }) => ({
      ...tagged(aws, name, Tags),
      name: undefined,
      createdAt: CreateDate,
      obstacle: inUseByCaller(aws, "assumed-role", name),
      usedBy: owned.get(name)?.flatMap((arn) => usersOf(arn)),
    }));
  },
  async remove({ iam }, { id: RoleName }) {
    await Promise.all([
      strip(
        iam.all(ListRolePoliciesCommand, { RoleName }, (page) => page.PolicyNames),
        (PolicyName) => iam.send(DeleteRolePolicyCommand, { RoleName, PolicyName }),
      ),
      strip(
        iam.all(ListAttachedRolePoliciesCommand, { RoleName }, (page) => page.AttachedPolicies),
        ({ PolicyArn }) => iam.send(DetachRolePolicyCommand, { RoleName, PolicyArn }),
      ),
      strip(
        iam.all(ListInstanceProfilesForRoleCommand, { RoleName }, (page) => page.InstanceProfiles),
        ({ InstanceProfileName }) => iam.send(RemoveRoleFromInstanceProfileCommand, { RoleName, InstanceProfileName }),
      ),
    ]);
    await iam.send(DeleteRoleCommand, { RoleName });
  },
};
