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

/** In seconds, by the API server's audit log, up to the time `ended`. */
export function longestLeaseGap(audit, ended) {
  const renewals = audit.filter(({ resource, verb, code }) => resource === "leases" && verb !== "get" && code < 300);
  const times = [...renewals.map(({ at }) => at), ended];
  return renewals.length === 0 ? Infinity : Math.max(...times.slice(1).map((at, i) => at - times[i])) / 1000;
}

/** Writes the emulator's calls, with the time and its own CPU for each, to the file that TIMELINE names. */
export function keepTimeline(calls) {
  if (process.env.TIMELINE) writeFileSync(process.env.TIMELINE, JSON.stringify(calls));
}
