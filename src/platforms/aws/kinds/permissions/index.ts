/** Which of the actions that a plan needs the caller lacks: by simulation, and by a dry run where that cannot say. */
import { clauseOf, orElse } from "../../../../engine/errors.js";
import { partition } from "../../../../engine/lists.js";
import type { Intent, Permission, Permissions } from "../../../../engine/model.js";
import { type Aws, gather, pluck } from "../../context.js";
import { tryDry } from "./dry-run.js";
import { type Finding, type Need, needsOf } from "./needs.js";
import { principalOf, simulate } from "./simulation.js";

const doubts = (needs: readonly Need[], reason: string): Finding[] =>
  partition(needs, ({ kind, action }) => `${kind} ${action}`).map((some) => ({
    needs: some,
    verdict: "unknown",
    reason,
  }));

export async function checkPermissions(aws: Aws, intents: readonly Intent<Aws>[]): Promise<Permissions> {
  const all = await needsOf(aws, intents);
  const isElsewhere = ({ action }: Need): boolean => aws.zoneAccount !== undefined && action.startsWith("route53:");
  const own = all.filter((need) => !isElsewhere(need));
  const simulated = await orElse(
    principalOf(aws).then((principal) => simulate(aws, principal, own)),
    (error) => doubts(own, `there is no simulation: ${clauseOf(error)}`),
  );
  const findings = [
    ...(await gather(simulated, async (one) => (one.verdict === "unknown" ? tryDry(aws, one) : [one]))),
    ...doubts(all.filter(isElsewhere), "the hosted zone's role may be the one that needs it"),
  ].map((finding): Finding => {
    if (finding.verdict === "unknown" || finding.needs.some(({ certain }) => certain)) return finding;
    return { ...finding, verdict: "unknown", reason: `${finding.reason}, but only a run shows whether it is needed` };
  });
  const lacking = permissionsOf(findings.filter(({ verdict }) => verdict === "lacking"));
  const unknown = permissionsOf(findings.filter(({ verdict }) => verdict === "unknown"));
  return { lacking, unknown: unknown.filter(({ action }) => !lacking.some((one) => one.action === action)) };
}

/** One for each action. */
function permissionsOf(findings: readonly Finding[]): Permission[] {
  const needs = findings.flatMap(({ needs, reason }) => needs.map(({ action, kind }) => ({ action, kind, reason })));
  return partition(needs, ({ action }) => action)
    .map((same) => ({
      action: same[0].action,
      kinds: [...new Set(pluck(same, "kind"))].sort(),
      reason: same[0].reason,
    }))
    .sort((a, b) => a.action.localeCompare(b.action));
}
