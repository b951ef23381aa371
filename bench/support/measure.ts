import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch, teardown } from "../../test/support/command.js";

/** A Node process started with `env` leaves its peak memory, which `megabytes` reads once it has exited. */
export function memoryProbe() {
  const folder = scratch();
  const [probe, result] = [join(folder.dir, "probe.cjs"), join(folder.dir, "kilobytes")];
  const write = `require("node:fs").writeFileSync(${JSON.stringify(result)}, String(process.resourceUsage().maxRSS))`;
  writeFileSync(probe, `process.on("exit", () => ${write});`);
  process.on("exit", folder.remove);
  return {
    env: { NODE_OPTIONS: `--require ${JSON.stringify(probe)}` },
    megabytes: () => Number(readFileSync(result, "utf8")) / 1024,
  };
}

/** Runs the built command as `teardown` does, and adds `seconds` and peak `megabytes` to the result. */
export async function measure(args, options = {}) {
  const memory = memoryProbe();
  const began = performance.now();
  const result = await teardown(args, { ...options, env: { ...options.env, ...memory.env } });
  return { ...result, seconds: (performance.now() - began) / 1000, megabytes: memory.megabytes() };
}

/** Prints one figure. One that is over `atMost` is marked, and fails the benchmark. */
export function figure(name, value, atMost) {
  const missed = atMost !== undefined && !(value <= atMost);
  const shown = Number.isInteger(value) ? String(value) : value.toFixed(2);
  const target = atMost === undefined ? "" : `  at most ${atMost}${missed ? "  MISSED" : ""}`;
  console.log(`  ${name.padEnd(44)}${shown.padStart(10)}${target}`);
  if (missed) process.exitCode = 1;
}
