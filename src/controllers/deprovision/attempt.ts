/** One attempt at one request. The operator and a Job both run this, so the same rules hold in both. */

import type { Logger } from "pino";
import * as z from "zod";
import { findingsSchema, pinSchema } from "../../api/clusterdeprovision.js";
import { platformOf, specSchema } from "../../api/deprovision-spec.js";
import type { Controls } from "../../engine/admission.js";
import { Failure, messageOf, outcomeOf } from "../../engine/errors.js";
import type { Plan } from "../../engine/events.js";
import { FAILURES, type Report, SUCCESSES } from "../../engine/report.js";
import type { RunOptions } from "../../engine/run.js";
import type { Line, Sink } from "../../operations/audit/record.js";
import { destroyWith } from "../../operations/destroy/cluster.js";
import type { Extras } from "../../operations/destroy/controlled.js";
import { sweepGuard } from "../../operations/sweep/guard.js";
import { agreedAccount } from "../../target/metadata.js";
import { accessOf } from "../tenancy/access.js";
import type { Inputs } from "../tenancy/inputs.js";
import { isApproved, isManual } from "./approval.js";
import { clip, findingsOf, progressOf } from "./findings.js";
import { optionNameIn, runOptionsOf, sparingRulesOf } from "./options.js";
import { deletionsSchema } from "./stored/summary.js";
import { accountInMetadata, pinOf, resolveTarget } from "./target.js";

/** All that an attempt needs besides its inputs. It holds no secret. */
export const attemptSpecSchema = z.object({
  spec: specSchema.extend({ ofHive: z.boolean().optional() }),
  pin: pinSchema,
  needsAccount: z.boolean().optional(),
  denyAccounts: z.array(z.string()).optional(),
  /** Of a Sweep's request: an earlier attempt has begun to delete. */
  resumed: z.boolean().optional(),
  deletedBefore: z.int(),
});

export const resultSchema = findingsSchema.extend({
  outcome: z.enum([...SUCCESSES, ...FAILURES]),
  message: z.string(),
  /** Set only if something of the cluster was seen in it. */
  account: z.string().optional(),
  /** Of a Job. */
  deletions: deletionsSchema.optional(),
});

export type AttemptSpec = z.infer<typeof attemptSpecSchema>;
export type Result = z.infer<typeof resultSchema>;

export interface AttemptOptions
  extends Pick<RunOptions, "signal" | "beforeWrite" | "beforeRediscovery" | "onEvent">,
    Pick<Extras, "beforeStart" | "rehearsal" | "plan" | "onPlan" | "tenant"> {
  /** Gets the record. */
  readonly log: Logger;
  /** Whether this process's own identity may be used. */
  readonly ambient: boolean;
}

export const succeeded = ({ outcome }: Pick<Result, "outcome">): boolean => SUCCESSES.some((one) => one === outcome);

/** Everything of the cluster that a discovery saw. */
export function ownedIn({ planned, kept, remaining }: Pick<Plan, "planned" | "kept" | "remaining">): Plan["planned"] {
  return [...planned, ...kept, ...remaining];
}

/** The record goes to the log, whatever its level. */
export function logSink(log: Logger): Sink {
  const always = log.child({}, { level: "info" });
  // The last message of a Job that was killed is quoted in its request's status.
  const messageFor = ({ type, action, result }: Line): string =>
    [`Recorded ${type}`, action, result].filter((part) => typeof part === "string").join(": ");
  return { writesOnly: true, append: (record) => always.info({ record }, messageFor(record)) };
}

/** Throws a `Failure` if the order cannot be tried at all. */
export async function attempt(order: AttemptSpec, inputs: Inputs, options: AttemptOptions): Promise<Report> {
  const { spec, pin, denyAccounts } = order;
  const { ambient, log, beforeStart, rehearsal, plan, onPlan, tenant, ...hooks } = options;
  if (isManual(spec) && !spec.dryRun && !isApproved(spec, plan?.id))
    throw new Failure("Refused", "This request needs an approved plan, and the attempt was given none.");
  const target = resolveTarget(spec, inputs);
  pinOf(target, pin);
  const optionName = (name: string): string => optionNameIn(spec, name);
  const expected = agreedAccount(
    optionName("expectAccount"),
    spec.expectAccount?.trim(),
    accountInMetadata(spec, inputs),
  );
  if (expected !== undefined && pin.account !== undefined && expected !== pin.account) {
    throw new Failure(
      "Refused",
      `${optionName("expectAccount")} is ${expected}, but the cluster was seen in ${pin.account}.`,
    );
  }
  const expectAccount = expected ?? pin.account;
  let unseen: string | undefined;
  // Hive's Secret is the one that the cluster was installed with, and its status has room for no warning.
  const onSwiftDenied = spec.ofHive ? (warning?: string): void => void (unseen = warning) : undefined;
  const access = { ...accessOf(platformOf(spec).block, inputs, ambient), onSwiftDenied };
  const sink = logSink(log);
  const naming = { optionName: (name: string): string => `spec.sweep.${name}` };
  const sparing = spec.sweep && sparingRulesOf(spec.sweep);
  // The count may grow at the first discovery, by what went while no operator looked.
  const sweep: Controls["sweep"] =
    sparing &&
    ((snapshot) => sweepGuard({ ...sparing, resumed: order.resumed && order.deletedBefore > 0 }, naming)(snapshot));
  const extras = {
    command: "operator",
    optionName,
    beforeStart,
    rehearsal,
    plan,
    onPlan,
    sink,
    sweep,
    tenant,
    certain: order.deletedBefore > 0 || sweep !== undefined,
  };
  const report = await destroyWith(extras, target, {
    ...runOptionsOf(spec),
    ...hooks,
    access,
    expectAccount,
    denyAccounts,
  });
  const judged = judge(report, order, expectAccount);
  return unseen ? { ...judged, message: `${judged.message} ${unseen}` } : judged;
}

/** What it means that nothing was found. */
function judge(report: Report, order: AttemptSpec, expectAccount: string | undefined): Report {
  if (report.outcome !== "NothingFound" || order.spec.dryRun) return report;
  if (order.deletedBefore > 0) {
    return { ...report, outcome: "Completed", message: "Nothing is left after the earlier attempts.", warnings: [] };
  }
  if (!order.needsAccount || expectAccount !== undefined) return report;
  const advice = `It was installed, so the credentials may be another account's. If this account is right, set ${optionNameIn(order.spec, "expectAccount")} to ${report.target.account}.`;
  return { ...report, outcome: "Refused", message: `${report.message} ${advice}` };
}

export function resultOf(report: Report, { spec, deletedBefore }: AttemptSpec): Result {
  const { outcome, deleted, remaining, planned, unchecked } = report;
  const message = clip(report.message, 2000);
  const seen = ownedIn(report).length > 0;
  // An attempt that saw nothing because it could not look leaves the earlier findings standing.
  if (!seen && unchecked.length === 0 && !succeeded(report)) return { outcome, message };
  const untouched = spec.dryRun || outcome === "Refused";
  const counts = { deleted: deleted.length, remaining: remaining.length + (untouched ? planned.length : 0) };
  const account = seen ? report.target.account : undefined;
  return {
    outcome,
    message,
    account,
    progress: progressOf(counts, deletedBefore),
    ...findingsOf(report, report.warnings),
  };
}

export function resultOfError(error: unknown): Result {
  return { outcome: outcomeOf(error), message: clip(messageOf(error), 2000) };
}
