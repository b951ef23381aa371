import { Failure, messageOf } from "../engine/errors.js";
import { readUpTo } from "../metadata/file.js";
import { METADATA_LIMIT_BYTES, parseMetadata } from "../metadata/parse.js";
import type { Target } from "../metadata/target.js";
import type { Session } from "./session.js";

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file. --dir names the install directory; `teardown scan` can write a lost file again",
  ENOTDIR: "--dir takes a directory, and --metadata takes a file",
  EISDIR: "it is a directory. --dir takes a directory, and --metadata takes a file",
  EACCES: "permission is denied",
};

/** The target of a metadata.json. `-` is stdin. Reading stops at the limit, however much there is. */
export async function readMetadata(path: string, { options }: Session, cloud = process.env.OS_CLOUD): Promise<Target> {
  const source = path === "-" ? "stdin" : path;
  let bytes: Buffer;
  try {
    bytes = await readUpTo(METADATA_LIMIT_BYTES, path === "-" ? process.stdin : path, options);
  } catch (error) {
    options.signal.throwIfAborted();
    const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
    throw new Failure("InvalidInput", `${source} cannot be read: ${cause}.`);
  }
  return parseMetadata(bytes, source, { cloud });
}
