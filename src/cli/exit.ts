import { isatty } from "node:tty";
import { printable } from "../engine/printable.js";
import type { Outcome } from "../engine/report.js";

export const EXIT_CODES: Readonly<Record<Outcome, number>> = {
  Completed: 0,
  Planned: 0,
  NothingFound: 0,
  Error: 1,
  InvalidInput: 2,
  Incomplete: 3,
  AuthenticationFailed: 4,
  Refused: 5,
  Cancelled: 130,
};

// An import of node:fs would load its streams and promises too, which costs `--help` 3 ms.
const { closeSync } = process.getBuiltinModule("node:fs");

const terminals = [0, 1, 2].filter((fd) => isatty(fd));

/** Node.js aborts at exit if it cannot restore the settings of a terminal that has gone, unless that is closed. */
export function exit(code: number): never {
  for (const fd of terminals) if (!isatty(fd)) closeSync(fd);
  process.exit(code);
}

const flush = (stream: NodeJS.WriteStream, text: string): Promise<NodeJS.ErrnoException | null | undefined> =>
  new Promise((resolve) => stream.write(text, resolve));

/** Writes the result, and exits once it is out, whatever sockets or timers are still open. */
export async function exitWith(code: number, result: string): Promise<never> {
  const error = await flush(process.stdout, result);
  const lost = error && error.code !== "EPIPE";
  await flush(process.stderr, lost ? `Cannot write the result: ${printable(error.message)}\n` : "");
  exit(lost && code === 0 ? EXIT_CODES.Error : code);
}
