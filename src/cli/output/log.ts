import { type Logger, pino } from "pino";
import { messageOf } from "../../engine/errors.js";
import type { RunEvent } from "../../engine/events.js";
import { printable } from "../../engine/printable.js";
import { describe } from "../../engine/report.js";
import { EXIT_CODES, exitWith } from "../exit.js";
import type { LogLevel } from "../flags.js";
import { logStraysTo } from "./strays.js";

/** Writes one JSON object a line on stderr, for a log collector. That holds for the last words of a crash too. */
export function serviceLogger(level: LogLevel): Logger {
  const log = loggerTo(level, (record) => process.stderr.write(`${printable(record.trimEnd())}\n`));
  process.removeAllListeners("uncaughtException").on("uncaughtException", (error: unknown) => {
    log.error({ stack: error instanceof Error ? error.stack : undefined }, messageOf(error));
    void exitWith(EXIT_CODES.Error, "");
  });
  return log;
}

/** Hands `write` one plain line a message, and the parts of that. */
export function plainLogger(level: LogLevel, write: (line: string, level: LogLevel, message: string) => void): Logger {
  return loggerTo(level, (record) => {
    const entry = JSON.parse(record) as { time: string; level: LogLevel; msg?: string };
    write(
      printable(`${entry.time.slice(0, 19)}Z ${entry.level.padEnd(5)} ${entry.msg ?? ""}`),
      entry.level,
      entry.msg ?? "",
    );
  });
}

function loggerTo(level: LogLevel, write: (record: string) => void): Logger {
  const formatters = { level: (name: string) => ({ level: name }) };
  const log = pino({ level, base: null, timestamp: pino.stdTimeFunctions.isoTime, formatters }, { write });
  logStraysTo(log);
  return log;
}

/** A retry is expected, so it is no warning. */
export function logEvent(log: Logger, event: RunEvent): void {
  switch (event.type) {
    case "connected":
      return log.info(`Looking in ${event.place}`);
    case "discovering":
      return log.debug(`Discovery ${event.round} begins`);
    case "discovered": {
      const { planned, kept, remaining, unchecked } = event.plan;
      const others = Object.entries({ kept, blocked: remaining, "kinds unchecked": unchecked })
        .filter(([, list]) => list.length > 0)
        .map(([what, list]) => `, ${list.length} ${what}`);
      return log.info(`${event.round === 1 ? "Found" : "Looked again:"} ${planned.length} to delete${others.join("")}`);
    }
    case "deleting":
      return log.debug(`Deleting ${describe(event.resource)}`);
    case "waiting":
      return log.info(`Waiting for ${describe(event.resource)}: ${event.status}`);
    case "deleted":
      return log.info(`Deleted ${describe(event.resource)} [${event.progress.deleted}/${event.progress.total}]`);
    case "retrying":
      return log.debug(`Will try ${describe(event.resource)} again: ${event.reason}`);
    case "failed":
      return log.error(`Cannot delete ${describe(event.resource)}: ${event.reason}`);
    case "settling":
      return log.info(`Looking again in ${Math.ceil(event.ms / 1000)}s, when the listings have caught up`);
    case "warning":
      return log.warn(event.message);
    case "call":
      return log.debug(`${event.action}: ${event.result} in ${Math.round(event.ms)}ms`);
  }
}
