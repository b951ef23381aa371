/** Reads a file that a user names, which may be a device or a pipe, and so have no end. */
import { closeSync, constants, createReadStream, openSync, readSync, statSync } from "node:fs";
import { Socket } from "node:net";
import { addAbortSignal, type Readable } from "node:stream";
import { DEFAULT_TIMEOUT_MS } from "../engine/duration.js";

export interface Patience {
  readonly signal?: AbortSignal;
  readonly timeoutMs?: number;
}

/** A file read that waits on a pipe, such as `<(command)`, cannot be aborted and keeps the process from exiting. */
function open(path: string): Readable {
  if (!statSync(path).isFIFO()) return createReadStream(path);
  return new Socket({ fd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), writable: false });
}

/** Stops once it has more than `limit` bytes, which the caller refuses. An abort rejects with the signal's reason. */
export async function readUpTo(limit: number, from: string | Readable, patience: Patience = {}): Promise<Buffer> {
  const { signal, timeoutMs = DEFAULT_TIMEOUT_MS } = patience;
  const stream = typeof from === "string" ? open(from) : from;
  const giveUp = (): unknown => stream.destroy(new Error("it did not end before the timeout"));
  const timer = setTimeout(giveUp, Math.min(timeoutMs, 2 ** 31 - 1));
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of (signal ? addAbortSignal(signal, stream) : stream) as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      if ((size += chunk.length) > limit) break;
    }
  } catch (error) {
    signal?.throwIfAborted();
    throw error;
  } finally {
    clearTimeout(timer);
  }
  return Buffer.concat(chunks);
}

/** Like `readUpTo`, but it waits on a pipe for as long as that stays open. */
export function readUpToSync(limit: number, path: string): Buffer {
  const bytes = Buffer.allocUnsafe(limit + 1);
  const file = openSync(path, "r");
  try {
    for (let size = 0; ; ) {
      const count = readSync(file, bytes, size, bytes.length - size, null);
      if (count === 0) return bytes.subarray(0, size);
      size += count;
    }
  } finally {
    closeSync(file);
  }
}
