import { constants, createReadStream, openSync, statSync } from "node:fs";
import { Socket } from "node:net";
import { addAbortSignal, type Readable } from "node:stream";
import { Failure, messageOf } from "../engine/errors.js";
import { METADATA_LIMIT_BYTES, parseMetadata } from "../metadata/parse.js";
import type { Target } from "../metadata/target.js";
import type { Session } from "./session.js";

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file. --dir names the install directory; `teardown scan` can write a lost file again",
  ENOTDIR: "--dir takes a directory, and --metadata takes a file",
  EISDIR: "it is a directory. --dir takes a directory, and --metadata takes a file",
  EACCES: "permission is denied",
  ABORT_ERR: "it did not end before the timeout",
};

/** A file read that waits on a pipe, such as `<(command)`, cannot be aborted and keeps the process from exiting. */
function open(path: string): Readable {
  if (path === "-") return process.stdin;
  if (!statSync(path).isFIFO()) return createReadStream(path);
  return new Socket({ fd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), writable: false });
}

/** The target of a metadata.json. `-` is stdin. Reading stops at the limit, however much there is. */
export async function readMetadata(path: string, { options }: Session, cloud = process.env.OS_CLOUD): Promise<Target> {
  const source = path === "-" ? "stdin" : path;
  const signal = AbortSignal.any([
    options.signal,
    AbortSignal.timeout(Math.min(Math.ceil(options.timeoutMs), 2 ** 31 - 1)),
  ]);
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of addAbortSignal(signal, open(path))) {
      chunks.push(chunk);
      if ((size += chunk.length) > METADATA_LIMIT_BYTES) break;
    }
  } catch (error) {
    options.signal.throwIfAborted();
    const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
    throw new Failure("InvalidInput", `${source} cannot be read: ${cause}.`);
  }
  return parseMetadata(Buffer.concat(chunks), source, { cloud });
}
