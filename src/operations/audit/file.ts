/** A record in a file. Each line is on the disk before anything that it announces is sent. */
import { appendFileSync, closeSync, constants, fdatasyncSync, fstatSync, openSync, readSync } from "node:fs";
import { hostname } from "node:os";
import { clauseOf, Failure, type Naming } from "../../engine/errors.js";
import { printable } from "../../engine/printable.js";
import type { RecordOptions } from "../options.js";
import type { Sink } from "./record.js";

const { O_APPEND, O_CREAT, O_RDWR } = constants;

/** The file that the options name, if they do. Throws `Failure("InvalidInput")` if it cannot be opened. */
export function recordFile({ record: path, reason, optionName }: RecordOptions & Naming): Sink | undefined {
  if (path === undefined) {
    if (reason === undefined) return undefined;
    throw new Failure(
      "InvalidInput",
      `${optionName("reason")} is written to the record, so it needs ${optionName("record")}.`,
    );
  }
  const fault = (error: unknown): string => `The record ${path} cannot be written: ${clauseOf(error)}`;
  let file: number;
  try {
    file = openFile(path);
  } catch (error) {
    throw new Failure("InvalidInput", `${fault(error)}. Nothing was changed.`);
  }
  // A full disk or a power cut may have left half a line.
  let torn = endsMidLine(file);
  const local = { host: hostname(), user: process.env.USER ?? process.env.LOGNAME, uid: process.getuid?.() };
  return {
    append(line) {
      try {
        if (fstatSync(file).nlink === 0) throw new Error("it has been removed");
        const text = printable(JSON.stringify(line.type === "start" ? { ...line, local } : line));
        const start = torn ? "\n" : "";
        torn = true;
        appendFileSync(file, `${start}${text}\n`);
        torn = false;
        if (line.type === "write" || line.type === "outcome") fdatasyncSync(file);
      } catch (error) {
        throw new Error(fault(error), { cause: error });
      }
    },
    close: () => closeSync(file),
  };
}

/** Nothing says whether a pipe or a device has stored a line. */
function openFile(path: string): number {
  if (path === "-") throw new Error("stdout is for the result; name a file");
  const file = openSync(path, O_RDWR | O_APPEND | O_CREAT);
  if (fstatSync(file).isFile()) return file;
  closeSync(file);
  throw new Error("it is not a regular file");
}

function endsMidLine(file: number): boolean {
  const [last, { size }] = [Buffer.alloc(1), fstatSync(file)];
  return size > 0 && readSync(file, last, 0, 1, size - 1) === 1 && last.toString() !== "\n";
}
