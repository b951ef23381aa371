import { accessSync, constants, statSync } from "node:fs";
import { dirname } from "node:path";
import { Failure, messageOf } from "../../engine/errors.js";

/** Refuses the file of an output flag before any work is done for it. */
export function checkWritable(flag: string, path: string): void {
  try {
    if (path === "-") throw new Error("stdout is for the result; name a file");
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing?.isDirectory()) throw new Error("it is a directory");
    accessSync(existing ? path : dirname(path), constants.W_OK);
  } catch (error) {
    throw new Failure("InvalidInput", `${flag} ${path} cannot be written: ${messageOf(error)}.`);
  }
}
