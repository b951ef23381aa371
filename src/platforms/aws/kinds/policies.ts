import {
  DeletePolicyCommand,
  DeletePolicyVersionCommand,
  GetPolicyCommand,
  ListEntitiesForPolicyCommand,
  ListPoliciesCommand,
  ListPolicyVersionsCommand,
} from "@aws-sdk/client-iam";
import { unless } from "../../../engine/errors.js";
import { sharedListing } from "../client/shared-listing.js";
import {
  type Aws,
  type AwsKind,
  gather,
  orNone,
  perRun,
  type Ref,
  refs,
  removeEach,
  tagged,
  tiedTo,
} from "../context.js";
import { roles, users } from "../listings/identities.js";
import { ifAllowed } from "../listings/reads.js";
import { entriesOfType } from "../listings/tag-index.js";

/** Whoever has the policy attached, or as a permissions boundary. */
function usersOf({ iam }: Aws, PolicyArn: string): Promise<Ref[]> {
  return iam.all(
    ListEntitiesForPolicyCommand,
    { PolicyArn },
    ({ PolicyRoles = [], PolicyUsers = [], PolicyGroups = [] }) => [
      ...refs("iam:role", ...PolicyRoles.map(({ RoleName }) => RoleName)),
      ...refs("iam:user", ...PolicyUsers.map(({ UserName }) => UserName)),
      ...refs("iam:group", ...PolicyGroups.map(({ GroupName }) => GroupName)),
    ],
  );
}

const accountPolicies = sharedListing("global", ({ iam }) =>
  iam.all(ListPoliciesCommand, { Scope: "Local", MaxItems: 1000 }, (page) => page.Policies),
);

/** The cluster's roles and users that had each of the account's policies when the run began. */
const holders = perRun(async (aws): Promise<Map<string, Ref[]>> => {
  const [allRoles, allUsers] = await Promise.all([orNone(roles(aws)), orNone(users(aws))]);
  const found = new Map<string, Ref[]>();
  for (const [kind, identities] of [
    ["iam:role", allRoles],
    ["iam:user", allUsers],
  ] as const) {
    for (const { name, policies = [] } of identities.filter(({ Tags }) => aws.ownership.marks(Tags))) {
      for (const arn of policies) {
        if (arn?.includes(`::${aws.id}:`)) found.set(arn, [...(found.get(arn) ?? []), ...refs(kind, name)]);
      }
    }
  }
  return found;
});

/** IAM lists no tags, and the index is late. So those are read too that the cluster has, or that are named after it. */
async function candidates(aws: Aws): Promise<string[]> {
  const indexed = (await entriesOfType(aws, "iam:policy")).map(({ arn }) => arn);
  if (!aws.ownership.target) return indexed;
  const [held, all = []] = await Promise.all([
    holders(aws),
    ifAllowed(aws, "for managed policies that the tagging API omits", accountPolicies(aws)),
  ]);
  const named = all.filter(({ PolicyName }) => aws.ownership.resembles(PolicyName)).flatMap(({ Arn }) => Arn ?? []);
  return [...new Set([...indexed, ...held.keys(), ...named])];
}

/** A managed policy is the cluster's only by its own tag, never for being attached to one of its roles. */
export const policyKind: AwsKind<string> = {
  name: "iam:policy",
  reach: "global",
  permissions: {
    list: ["iam:GetPolicy", "iam:ListEntitiesForPolicy", "iam:ListPolicies"],
    delete: ["iam:DeletePolicy", "iam:DeletePolicyVersion", "iam:ListPolicyVersions"],
  },
  list: async (aws) =>
    gather(await candidates(aws), async (PolicyArn) => {
      const policy = (await unless("gone", aws.iam.send(GetPolicyCommand, { PolicyArn })))?.Policy;
      if (!policy) return [];
      const usedBy = aws.ownership.marks(policy.Tags) ? await unless("gone", usersOf(aws, PolicyArn)) : [];
      const own = (await holders(aws)).get(PolicyArn) ?? [];
      const resource = tiedTo(
        tagged(aws, policy.PolicyName, policy.Tags),
        policy.AttachmentCount === own.length ? own : [],
        "only the cluster had it attached",
      );
      return [{ ...resource, createdAt: policy.CreateDate, usedBy, data: PolicyArn }];
    }),
  async remove({ iam }, { data: PolicyArn }) {
    await removeEach(
      iam.all(ListPolicyVersionsCommand, { PolicyArn }, (page) =>
        page.Versions?.filter((one) => !one.IsDefaultVersion),
      ),
      ({ VersionId }) => iam.send(DeletePolicyVersionCommand, { PolicyArn, VersionId }),
    );
    await iam.send(DeletePolicyCommand, { PolicyArn });
  },
};
