import { execFile, execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "@jest/globals";
import { ROOT, SEALED_ENV, scratch } from "../../support/command.js";

test("the demo destroys its cluster, spares the neighbour, and leaves nothing running", async () => {
  const { dir, remove } = scratch();
  try {
    const env = { ...SEALED_ENV, TMPDIR: dir, AWS_PROFILE: "the-users-own" };
    // It resolves only when every process that holds the script's output has ended.
    const { stdout } = await promisify(execFile)(join(ROOT, "scripts/demo.sh"), { env });
    expect(stdout).toMatch(/Data to delete[^]*Evidence: tag [^]*used by i-\w+ \(jenkins\)[^]*"approvedPlan":"plan-/);
    expect(stdout).toMatch(/demo +demo-x7k2p +aws +Running/);
    expect(stdout).toMatch(/demo +demo-x7k2p +aws +Completed +[1-9]\d+ +0 /);
    expect(stdout).toContain("its neighbour is whole");
    expect(execFileSync("ps", ["-A", "-ww", "-o", "args="], { encoding: "utf8" })).not.toContain(dir);
    expect(readdirSync(dir)).toEqual([]);
  } finally {
    remove();
  }
}, 400_000);
