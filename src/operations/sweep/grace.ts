/** Tags a cluster with the time from which a sweep may destroy it, so that its owner can object. */
import { clauseOf, outcomeOf } from "../../engine/errors.js";
import type { Node } from "../../engine/graph.js";
import type { Purpose } from "../../engine/journal.js";
import { partition } from "../../engine/lists.js";
import type { Category } from "../../engine/model.js";
import { emptyReport, type Report } from "../../engine/report.js";
import { Runtime, type RuntimeOptions } from "../../engine/runtime.js";
import { survey } from "../../platforms/registry.js";
import type { Survey } from "../../platforms/shared/connection.js";
import type { RunRecord } from "../audit/record.js";
import type { Criteria, Due } from "./choose.js";
import { guardedRun, isAdmitted, type Verdict } from "./run.js";
import { SWEEP_AFTER_TAG } from "./sparing.js";

/** One would do, but a living cluster replaces some. */
const MOST_CARRIERS = 10;
const RANKS: readonly (Category | undefined)[] = ["machines", "network", "identity", "dns", "other", "data"];

/** Machines, where its owner will see it, and else the first kind that takes a tag. */
function carriersIn(own: readonly Node[]): Node[] {
  const rank = ({ kind, entry }: Node): number => (kind.role === "machine" ? -1 : RANKS.indexOf(entry.category));
  const taggable = own.filter(
    ({ kind, kept, ownership, resource }) => kind.addTag && !kept && ownership.verdict === "ours" && !resource.state,
  );
  const [first = []] = partition(
    taggable.toSorted((a, b) => rank(a) - rank(b)),
    ({ kind }) => kind,
  );
  return first.slice(0, MOST_CARRIERS);
}

/** It never rejects. */
export async function markCluster(
  choice: Due,
  criteria: Criteria,
  options: Pick<RuntimeOptions, "signal" | "timeoutMs" | "beforeWrite">,
  openRecord: () => RunRecord | undefined,
): Promise<Verdict> {
  const again = await guardedRun(choice, criteria, { ...options, dryRun: true });
  if (!isAdmitted(again)) return again;
  const { outcome, message } = await addTags(choice, criteria.graceMs ?? 0, options, openRecord());
  return { decision: outcome === "Completed" ? "marked" : "failed", reason: message, report: null };
}

/** The outcome is `Completed` if any resource has got the tag. */
async function addTags(
  { remains, own }: Due,
  graceMs: number,
  options: RuntimeOptions,
  record?: RunRecord,
): Promise<Report> {
  const { site, entrance } = remains;
  const runtime = new Runtime(options, record);
  const due = `${new Date(Math.ceil((Date.now() + graceMs) / 1000) * 1000).toISOString().slice(0, 19)}Z`;
  let report: Report;
  let opened: Survey | undefined;
  try {
    const place = (opened = await runtime.within(survey(site, { runtime, access: entrance.access })));
    record?.connected(place);
    if (place.account !== remains.place.account) throw new Error(`the credentials now lead to ${place.place}`);
    const results = await Promise.allSettled(
      carriersIn(own).map(({ kind, resource, entry }) => {
        const purpose = (): Purpose => ({ step: "mark", resources: [entry] });
        return runtime.serving(purpose, async () => kind.addTag?.(place.context(), resource, SWEEP_AFTER_TAG, due));
      }),
    );
    const failed = results.filter((result) => result.status === "rejected");
    if (failed.length === results.length)
      throw failed[0]?.reason ?? new Error("nothing that is left of it takes a tag");
    report = emptyReport("Completed", `it is tagged ${SWEEP_AFTER_TAG}=${due}, and goes at a sweep after that`);
  } catch (error) {
    report = emptyReport(outcomeOf(error), `it could not be tagged ${SWEEP_AFTER_TAG}: ${clauseOf(error)}`);
  } finally {
    runtime.close();
    await opened?.close?.();
  }
  return record?.end(report) ?? report;
}
