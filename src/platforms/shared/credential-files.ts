import { clauseOf, Failure } from "../../engine/errors.js";
import { readUpTo } from "../../input/file.js";

const LIMIT_BYTES = 2 ** 20;

export const setting = (name: string): string | undefined => process.env[name]?.trim() || undefined;

export async function readSmallFile(path: string, signal: AbortSignal): Promise<Buffer> {
  const bytes = await readUpTo(LIMIT_BYTES, path, { signal }).catch((error: unknown) => {
    signal.throwIfAborted();
    throw new Failure("AuthenticationFailed", `${path} cannot be read: ${clauseOf(error)}.`);
  });
  if (bytes.length > LIMIT_BYTES) throw new Failure("InvalidInput", `${path} is larger than 1 MiB.`);
  return bytes;
}
