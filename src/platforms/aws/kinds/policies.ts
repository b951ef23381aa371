import {
  DeletePolicyCommand,
  DeletePolicyVersionCommand,
  GetPolicyCommand,
  ListEntitiesForPolicyCommand,
  ListPolicyVersionsCommand,
} from "@aws-sdk/client-iam";
import { unless } from "../../../engine/errors.js";
import type { Ref } from "../../../engine/model.js";
import { type Aws, type AwsKind, gather, refs, tagged } from "../context.js";
import { strip } from "../strip.js";
import { hints } from "../tag-index.js";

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

/** A managed policy is the cluster's only by its own tag, never for being attached to one of its roles. */
export const policyKind: AwsKind<string> = {
  name: "iam:policy",
  list: async (aws) =>
    gather(await hints(aws, "iam:policy"), async ({ arn: PolicyArn }) => {
      const policy = (await unless("gone", aws.iam.send(GetPolicyCommand, { PolicyArn })))?.Policy;
      if (!policy) return [];
      const usedBy = aws.subject.marks(policy.Tags) ? await unless("gone", usersOf(aws, PolicyArn)) : [];
      return [
        { ...tagged(aws, policy.PolicyName, policy.Tags), createdAt: policy.CreateDate, usedBy, data: PolicyArn },
      ];
    }),
  async remove({ iam }, { data: PolicyArn }) {
    await strip(
      iam.all(ListPolicyVersionsCommand, { PolicyArn }, (page) =>
        page.Versions?.filter((one) => !one.IsDefaultVersion),
      ),
      ({ VersionId }) => iam.send(DeletePolicyVersionCommand, { PolicyArn, VersionId }),
    );
    await iam.send(DeletePolicyCommand, { PolicyArn });
  },
};
