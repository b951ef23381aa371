/** A Job's side of the exchange: its inputs are mounted folders, and its result is its termination message. */
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Report } from "../../../engine/report.js";
import type { SavedPlan } from "../../../operations/plan/format.js";
import { type Inputs, ROLES, type Role } from "../../tenancy/inputs.js";
import type { AttemptSpec, Result } from "../attempt.js";
import { clip } from "../findings.js";
import { joinPlan, PLAN_KEY } from "../stored/plans.js";
import { type Deletions, deletionsIn, SUMMARY_KEY } from "../stored/summary.js";

/** The kubelet cuts a longer termination message. */
const LIMIT_BYTES = 4096;

export async function readMounts(folders: Partial<Record<Role, string>>): Promise<Inputs> {
  const inputs: Inputs = {};
  for (const role of ROLES) {
    const folder = folders[role];
    if (folder === undefined) continue;
    // The kubelet's own entries start with two dots, which no key may.
    const keys = (await readdir(folder)).filter((key) => !key.startsWith(".."));
    inputs[role] = Object.fromEntries(
      await Promise.all(keys.map(async (key) => [key, await readFile(join(folder, key))] as const)),
    );
  }
  return inputs;
}

/** A part that is missing reads as empty. */
const readParts = (folders: readonly string[], key: string): Promise<string[]> =>
  Promise.all(folders.map((folder) => readFile(join(folder, key), "utf8").catch(() => "")));

export async function readPlan(
  folders: readonly string[] | undefined,
  { spec }: AttemptSpec,
): Promise<SavedPlan | undefined> {
  return folders && joinPlan(await readParts(folders, PLAN_KEY), spec.approvedPlan?.trim() ?? "");
}

export async function readDeletions(
  folders: readonly string[] | undefined,
  { deleted }: Report,
): Promise<Deletions | undefined> {
  return deleted.length > 0 ? deletionsIn(await readParts(folders ?? [], SUMMARY_KEY), deleted) : undefined;
}

/** The summary has those of the rows that are cut as planned, and learns later that they have gone. */
function shortened({ rows, others }: Deletions, most: number): Deletions {
  return {
    rows: rows.slice(0, most * 10),
    others: others.slice(0, most * 2),
    unnamed: Math.max(0, others.length - most * 2),
  };
}

/** The result as JSON, with as much of each list as fits. The plan is in the status already. */
export function terminationMessage(result: Result, deletions?: Deletions): string {
  for (let most = 20; ; most--) {
    const text = JSON.stringify({
      ...result,
      message: clip(result.message, most > 0 ? 1000 : 500),
      plan: undefined,
      deletions: deletions && shortened(deletions, most),
      blockers: result.blockers?.slice(0, most),
      kept: result.kept?.slice(0, most * 3).map((kind) => ({ ...kind, sample: [] })),
      related: result.related?.slice(0, most),
      unchecked: result.unchecked?.slice(0, most),
      warnings: result.warnings?.slice(0, most),
    });
    if (most === 0 || Buffer.byteLength(text) <= LIMIT_BYTES) return text;
  }
}
