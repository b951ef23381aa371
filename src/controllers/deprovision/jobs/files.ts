/** A Job's side of the exchange: its inputs are mounted folders, and its result is its termination message. */
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { type Inputs, ROLES, type Role } from "../../tenancy/inputs.js";
import type { Result } from "../attempt.js";
import { clip } from "../findings.js";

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

/** The result as JSON, with as much of each list as fits. The plan is in the status already. */
export function terminationMessage(result: Result): string {
  for (let most = 20; ; most--) {
    const text = JSON.stringify({
      ...result,
      message: clip(result.message, most > 0 ? 1000 : 500),
      plan: undefined,
      blockers: result.blockers?.slice(0, most),
      kept: result.kept?.slice(0, most * 3).map((kind) => ({ ...kind, sample: [] })),
      related: result.related?.slice(0, most),
      unchecked: result.unchecked?.slice(0, most),
      warnings: result.warnings?.slice(0, most),
    });
    if (most === 0 || Buffer.byteLength(text) <= LIMIT_BYTES) return text;
  }
}
