/** What Node.js and the libraries would print by themselves goes to the log, so that the output keeps its format. */
import { format } from "node:util";
import type { Logger } from "pino";

/** These are for the developers of the libraries. A user can do nothing about them. */
const INTERNAL = /^(Deprecation|Experimental)Warning$/;

let logger: Logger | undefined;
let held: [level: "debug" | "warn", message: string][] = [];

function say(level: "debug" | "warn", message: string): void {
  if (logger) logger[level](message);
  else held.push([level, message]);
}

/** They are held until there is a log. */
export function catchStrays(): void {
  process.removeAllListeners("warning");
  process.on("warning", ({ name, message }) => say(INTERNAL.test(name) ? "debug" : "warn", `${name}: ${message}`));
  const levels = { debug: "debug", log: "debug", info: "debug", warn: "warn", error: "warn" } as const;
  for (const [method, level] of Object.entries(levels))
    Object.assign(console, { [method]: (...values: unknown[]) => say(level, format(...values)) });
}

export function logStraysTo(log: Logger): void {
  logger = log;
  for (const [level, message] of held) say(level, message);
  held = [];
}
