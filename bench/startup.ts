/** How long `teardown --help` takes, against Node with nothing to do. */
import { execFileSync } from "node:child_process";
import { MAIN, SEALED_ENV } from "../test/support/command.js";
import { figure } from "./support/measure.js";

const RUNS = 31;

function milliseconds(args) {
  const began = performance.now();
  execFileSync(process.execPath, args, { env: SEALED_ENV });
  return performance.now() - began;
}

// The two take turns, so that a change in the machine's load falls on both.
const pairs = Array.from({ length: RUNS }, () => [milliseconds(["-e", ""]), milliseconds([MAIN, "--help"])]);
const median = (side) => pairs.map((pair) => pair[side]).sort((a, b) => a - b)[(RUNS - 1) / 2];
figure("bare Node, median ms", median(0));
figure("teardown --help, median ms", median(1));
figure("ratio", median(1) / median(0), 3);
