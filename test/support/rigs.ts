import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { describe } from "@jest/globals";
import { ROOT } from "./command.js";

/**
 * `describe`, for a suite that needs the system packages of a rig that test/rigs/packages.sh knows.
 * Where they are missing it says so and skips the suite, or with CI=true fails it.
 */
export function describeOn(rig, title, suite) {
  const { status, stdout } = spawnSync(join(ROOT, "test/rigs/packages.sh"), ["check", rig], { encoding: "utf8" });
  if (status === 0) return describe(title, suite);
  const cause = `"${title}" needs the ${rig} rig, but ${stdout.trim()}.`;
  if (process.env.CI === "true") throw new Error(cause);
  process.stderr.write(`Left out: ${cause}\n`);
  return describe.skip(title, suite);
}
