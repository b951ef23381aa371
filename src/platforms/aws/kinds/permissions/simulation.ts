/** Asks IAM's policy simulator about the caller. */
import { type ContextEntry, GetRoleCommand, SimulatePrincipalPolicyCommand } from "@aws-sdk/client-iam";
import { CloudError, ifAnswered } from "../../../../engine/errors.js";
import { partition } from "../../../../engine/lists.js";
import { type Aws, arnOf, chunks, gather, pluck } from "../../context.js";
import type { Finding, Need } from "./needs.js";

const MOST_ARNS = 50;
const RESOURCE_TAG = /^[\w-]+:ResourceTag\//i;

/** A session is simulated as its role, whose ARN has a path that the session's lacks. */
export async function principalOf(aws: Aws): Promise<string> {
  const [type, RoleName] = aws.callerArn.split(":").at(-1)?.split("/") ?? [];
  if (type === "user") return aws.callerArn;
  if (type !== "assumed-role") throw new CloudError("fatal", "only an IAM user or role can be simulated");
  const role = await ifAnswered(aws.iam.send(GetRoleCommand, { RoleName }));
  return role?.Role?.Arn ?? arnOf(aws, "iam", `role/${RoleName}`, { region: "" });
}

/** The region, and the tags that all these resources have. */
function contextOf(aws: Aws, action: string, needs: readonly Need[]): ContextEntry[] {
  const common = Object.entries(needs[0]?.tags ?? {}).filter(([key, value]) =>
    needs.every(({ tags }) => tags[key] === value),
  );
  const tags = ["aws", action.split(":")[0]].flatMap((prefix) =>
    common.map(([key, value]) => [`${prefix}:ResourceTag/${key}`, value] as const),
  );
  return [["aws:RequestedRegion", aws.region] as const, ["aws:ResourceAccount", aws.id] as const, ...tags].map(
    ([ContextKeyName, value]) => ({ ContextKeyName, ContextKeyType: "string", ContextKeyValues: [value] }),
  );
}

/** All of `needs` are for one action. `unknown` findings may yet be settled by a dry run. */
async function simulateAlike(aws: Aws, principal: string, needs: readonly Need[]): Promise<Finding[]> {
  const action = needs[0]?.action ?? "";
  const arns = [...new Set(needs.flatMap(({ arn }) => arn ?? []))];
  const input = {
    PolicySourceArn: principal,
    ActionNames: [action],
    ResourceArns: arns.length > 0 ? arns : undefined,
    ContextEntries: contextOf(aws, action, needs),
  };
  const results = await aws.iam.all(SimulatePrincipalPolicyCommand, input, (page) => page.EvaluationResults);
  const details = results.flatMap(({ ResourceSpecificResults = [] }) => ResourceSpecificResults);
  const missing = [...results, ...details].flatMap(({ MissingContextValues = [] }) => MissingContextValues);
  const keys = missing.filter((key) => RESOURCE_TAG.test(key)).map((key) => key.replace(RESOURCE_TAG, ""));
  // A policy asks about a tag on which these resources differ.
  const alike = partition(needs, ({ tags }) => JSON.stringify(keys.map((key) => tags[key])));
  if (alike.length > 1) return gather(alike, (some) => simulateAlike(aws, principal, some));

  const denials = results.filter(({ EvalDecision }) => EvalDecision !== "allowed");
  const finding = (verdict: Finding["verdict"], reason: string): Finding[] => [{ needs, verdict, reason }];
  const open = missing.find((key) => !RESOURCE_TAG.test(key));
  if (results.length === 0) return finding("unknown", "the simulation gave no result");
  if (open) return finding("unknown", `a policy depends on ${open}, which a simulation cannot know`);
  if (denials.length === 0) return [];
  // The simulator gives false denials for an organisation's policy that has conditions.
  if (denials.some(({ OrganizationsDecisionDetail }) => OrganizationsDecisionDetail?.AllowedByOrganizations === false))
    return finding("unknown", "a service control policy may deny it, which a simulation cannot tell for sure");
  if (pluck(denials, "EvalDecision").includes("explicitDeny")) return finding("lacking", "a policy denies it");
  const bounded = denials.some((one) => one.PermissionsBoundaryDecisionDetail?.AllowedByPermissionsBoundary === false);
  return finding("lacking", bounded ? "the permissions boundary does not allow it" : "no policy allows it");
}

/** Throws a `CloudError` if the simulator may not be used. */
export function simulate(aws: Aws, principal: string, needs: readonly Need[]): Promise<Finding[]> {
  const batches = partition(needs, ({ kind, action, arn }) => `${kind} ${action} ${arn === undefined}`);
  return gather(
    batches.flatMap((batch) => chunks(batch, MOST_ARNS)),
    (batch) => simulateAlike(aws, principal, batch),
  );
}
