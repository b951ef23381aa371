/** The bounds on a reply, for every client. An endpoint may be a tenant's, and so send anything. */
import type { Readable } from "node:stream";
import { CloudError } from "../engine/errors.js";

export const REPLY_LIMIT_BYTES = 32 * 2 ** 20;
/** The `code` of the error past a limit. */
export const REPLY_TOO_LARGE = "ReplyTooLarge";
/** Parsed, `[{},{},…` takes thirty times its size. Real replies reach the limit of size first. */
const MARKS_LIMIT = 2_000_000;
const MARKS = Buffer.from("{[,<");
/** Past this size a reply waits for its turn, unread. */
const SMALL_BYTES = 2 ** 18;

/** For each run and each origin, the end of the line of large replies. */
const lines = new Map<unknown, Promise<void>>();

/** Resolves to the function that ends the turn. */
async function takeTurn(line: unknown): Promise<() => void> {
  const before = lines.get(line);
  let end = (): void => {};
  const turn = new Promise<void>((resolve) => {
    end = resolve;
  });
  lines.set(line, turn);
  await before;
  return () => {
    if (lines.get(line) === turn) lines.delete(line);
    end();
  };
}

/** Not retried, since the next reply would be as large. */
export function tooLarge(endpoint: URL, excess = `is larger than ${REPLY_LIMIT_BYTES / 2 ** 20} MiB`): CloudError {
  return new CloudError("fatal", `the reply from ${endpoint.origin} ${excess}, which is the limit`, REPLY_TOO_LARGE);
}

function hasTooManyMarks(bytes: Buffer): boolean {
  let count = 0;
  for (const mark of bytes.length > MARKS_LIMIT ? MARKS : []) {
    for (let at = bytes.indexOf(mark); at >= 0 && count <= MARKS_LIMIT; at = bytes.indexOf(mark, at + 1)) count++;
  }
  return count > MARKS_LIMIT;
}

/**
 * The whole body. Past the limit it destroys the stream and rejects with a fatal `CloudError`; otherwise it rejects as
 * the stream does. Nothing is decompressed, and no client asks for compression.
 *
 * `run` is any object that all requests of one run share. Each run and each origin read one large reply at a time, so
 * parallel requests do not multiply the limit. The caller's timeout must destroy the stream, which ends its turn.
 */
export async function readReply(
  body: Readable & { readonly headers?: { readonly "content-length"?: string } },
  endpoint: URL,
  run: object,
): Promise<Buffer> {
  const announced = Number(body.headers?.["content-length"]) || 0;
  const chunks: Buffer[] = [];
  const turns: (() => void)[] = [];
  let size = 0;
  try {
    for await (const chunk of body as AsyncIterable<Buffer>) {
      size += chunk.length;
      // Not before the first chunk: the answer to HEAD announces a body that never comes.
      if (Math.max(size, announced) > REPLY_LIMIT_BYTES) throw tooLarge(endpoint);
      chunks.push(chunk);
      if (size > SMALL_BYTES && turns.length === 0) turns.push(await takeTurn(run), await takeTurn(endpoint.origin));
    }
  } finally {
    for (const end of turns) end();
  }
  const bytes = Buffer.concat(chunks);
  if (hasTooManyMarks(bytes)) throw tooLarge(endpoint, `has more than ${MARKS_LIMIT / 1e6} million parts`);
  return bytes;
}
