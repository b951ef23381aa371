/** The target of a command: from its flags, or from a metadata.json and its flags. */
import { Failure, messageOf } from "../engine/errors.js";
import { readUpTo } from "../input/file.js";
import { RANDOM_END } from "../platforms/shared/names.js";
import type { Target } from "../platforms/shared/targets.js";
import { mergeTarget, targetFromNames } from "../target/merge.js";
import { METADATA_LIMIT_BYTES, parseMetadata } from "../target/metadata.js";
import { attributeOf } from "./flags.js";
import { fieldsOf, flagNamer, type PlatformFlags, siteOf } from "./platform-flags.js";
import type { Session } from "./session.js";

export interface TargetFlags extends PlatformFlags {
  readonly infraId?: string;
  readonly clusterName?: string;
  readonly baseDomain?: string;
}

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file. --dir names the install directory; `teardown scan` can write a lost file again",
  ENOTDIR: "--dir takes a directory, and --metadata takes a file",
  EISDIR: "it is a directory. --dir takes a directory, and --metadata takes a file",
  EACCES: "permission is denied",
};
const NO_NAME = "--base-domain needs --cluster-name.";

export function targetFromFlags(flags: TargetFlags): Target {
  const { baseDomain } = flags;
  const infraID = flags.infraId?.trim();
  const stem = baseDomain && infraID && RANDOM_END.test(infraID) ? infraID.replace(RANDOM_END, "") : undefined;
  const clusterName = flags.clusterName ?? stem;
  if (baseDomain && infraID && !clusterName) throw new Failure("InvalidInput", NO_NAME);
  const site = siteOf(flags);
  return targetFromNames({ ...site, infraID, clusterName, baseDomain }, flagNamer(site.platform));
}

/** `-` is stdin. Flags may change how the file's cluster is reached, and add to what is known of it. */
export async function targetFromFile(path: string, flags: TargetFlags, { options }: Session): Promise<Target> {
  const source = path === "-" ? "stdin" : path;
  const bytes = await readUpTo(METADATA_LIMIT_BYTES, path === "-" ? process.stdin : path, options).catch(
    (error: unknown) => {
      options.signal.throwIfAborted();
      const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
      throw new Failure("InvalidInput", `${source} cannot be read: ${cause}.`);
    },
  );
  const file = parseMetadata(
    bytes,
    source,
    (_, { flag }) => flag && ((flags[attributeOf(flag)] as string | undefined) ?? process.env[flag.env ?? ""]),
  );
  const { platform = file.platform, infraId: infraID, clusterName, baseDomain } = flags;
  if (baseDomain && !(clusterName ?? file.clusterName)) throw new Failure("InvalidInput", NO_NAME);
  const nameOf = flagNamer(file.platform);
  return mergeTarget(
    file,
    { platform, ...fieldsOf(flags, platform), infraID, clusterName, baseDomain },
    {
      from: "flags",
      nameOf,
      disagreement: (field, ours, theirs) =>
        new Failure("InvalidInput", `${nameOf(field)} gives ${ours}, but ${source} has ${theirs}.`),
    },
  );
}
