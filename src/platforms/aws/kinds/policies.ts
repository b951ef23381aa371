import * as api from "@aws-sdk/client-iam";
import { unless } from "../../../engine/errors.js";
import { pluck } from "../../../engine/lists.js";
import type { Ref } from "../../../engine/model.js";
import { sharedItems } from "../client/shared-listing.js";
import {
  type Aws,
  type AwsKind,
  gather,
  hasAny,
  orNone,
  perRun,
  refs,
  removeEach,
  tagged,
  tiedTo,
} from "../context.js";
import { type Identity, roles, users } from "../listings/identities.js";
import { ifAllowed } from "../listings/reads.js";
import { entriesOfType } from "../listings/tag-index.js";

/** Whoever has the policy attached, or as a permissions boundary. */
function usersOf({ iam }: Aws, PolicyArn: string): Promise<Ref[]> {
  return iam.all(
    api.ListEntitiesForPolicyCommand,
    { PolicyArn },
    ({ PolicyRoles = [], PolicyUsers = [], PolicyGroups = [] }) => [
      ...refs("iam:role", ...pluck(PolicyRoles, "RoleName")),
      ...refs("iam:user", ...pluck(PolicyUsers, "UserName")),
      ...refs("iam:group", ...pluck(PolicyGroups, "GroupName")),
    ],
  );
}

const accountPolicies = sharedItems("global", ({ iam }) =>
  iam.all(api.ListPoliciesCommand, { Scope: "Local", MaxItems: 1000 }, (page) => page.Policies),
);

type Holding = { readonly arn: string; readonly holder: Ref };

/** The cluster's roles and users that had each of the account's policies when the run began. */
const holders = perRun(async (aws): Promise<Holding[]> => {
  const held = async (kind: string, listing: Promise<Identity[]>): Promise<Holding[]> =>
    (await orNone(listing))
      .filter(({ Tags }) => aws.ownership.marks(Tags))
      .flatMap(({ name: id, policies = [] }) => policies.map((arn = "") => ({ arn, holder: { kind, id } })));
  const all = await Promise.all([held("iam:role", roles(aws)), held("iam:user", users(aws))]);
  return all.flat().filter(({ arn }) => arn.includes(`::${aws.id}:`));
});

/** IAM lists no tags, and the index is late. So those are read too that the cluster has, or that are named after it. */
async function candidates(aws: Aws): Promise<string[]> {
  const indexed = pluck(await entriesOfType(aws, "iam:policy"), "arn");
  if (!aws.ownership.target) return indexed;
  const [held, all = []] = await Promise.all([
    holders(aws),
    ifAllowed(aws, "for managed policies that the tagging API omits", accountPolicies(aws)),
  ]);
  const named = all.filter(({ PolicyName }) => aws.ownership.resembles(PolicyName)).flatMap(({ Arn }) => Arn ?? []);
  return [...new Set([...indexed, ...pluck(held, "arn"), ...named])];
}

const oldVersions = ({ iam }: Aws, PolicyArn: string | undefined): Promise<api.PolicyVersion[]> =>
  iam.all(api.ListPolicyVersionsCommand, { PolicyArn }, (page) =>
    page.Versions?.filter((one) => !one.IsDefaultVersion),
  );

/** A managed policy is the cluster's only by its own tag, never for being attached to one of its roles. */
export const policyKind: AwsKind<string> = {
  name: "iam:policy",
  category: "identity",
  reach: "global",
  permissions: {
    list: ["iam:GetPolicy", "iam:ListEntitiesForPolicy", "iam:ListPolicies"],
    delete: ["iam:DeletePolicy", "iam:DeletePolicyVersion", "iam:ListPolicyVersions"],
    when: async ({ data }, _, aws) => ({ "iam:DeletePolicyVersion": await hasAny(oldVersions(aws, data)) }),
    arn: ({ data }) => data,
  },
  list: async (aws) =>
    gather(await candidates(aws), async (PolicyArn) => {
      const policy = (await unless("gone", aws.iam.send(api.GetPolicyCommand, { PolicyArn })))?.Policy;
      if (!policy) return [];
      const usedBy = aws.ownership.marks(policy.Tags) ? await unless("gone", usersOf(aws, PolicyArn)) : [];
      const own = (await holders(aws)).flatMap(({ arn, holder }) => (arn === PolicyArn ? holder : []));
      const sole = policy.AttachmentCount === own.length ? own : [];
      const resource = tiedTo(tagged(aws, policy.PolicyName, policy.Tags), sole, "only the cluster had it attached");
      return [{ ...resource, createdAt: policy.CreateDate, usedBy, data: PolicyArn }];
    }),
  async remove(aws, { data: PolicyArn }) {
    const { iam } = aws;
    await removeEach(oldVersions(aws, PolicyArn), ({ VersionId }) =>
      iam.send(api.DeletePolicyVersionCommand, { PolicyArn, VersionId }),
    );
    await iam.send(api.DeletePolicyCommand, { PolicyArn });
  },
};
