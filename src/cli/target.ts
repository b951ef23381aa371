/** The target of a command: from its flags, or from a metadata.json and its flags. */
import { Failure, messageOf } from "../engine/errors.js";
import { readUpTo } from "../input/file.js";
import { definitionOf } from "../platforms/registry.js";
import type { Access } from "../platforms/shared/connection.js";
import { type Field, textOf } from "../platforms/shared/definition.js";
import { RANDOM_END } from "../platforms/shared/names.js";
import type { Target } from "../platforms/shared/targets.js";
import { domainOf } from "../target/check.js";
import { mergeTarget, targetFromNames } from "../target/merge.js";
import { accountIn, agreedAccount, METADATA_LIMIT_BYTES, parseMetadata, secretIn } from "../target/metadata.js";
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
export async function targetFromFile(path: string, flags: TargetFlags, session: Session): Promise<Metadata> {
  const { target, account, access } = await readMetadata(path, (_, field) => givenFor(flags)(field), session);
  const expected = agreedAccount("--expect-account", flags.expectAccount as string | undefined, account);
  return { target: withFlags(target, flags, sourceOf(path)), account: expected, access };
}

export interface Metadata {
  readonly target: Target;
  /** The one to expect. */
  readonly account?: string;
  /** The file's own credentials. */
  readonly access?: Access;
}

const sourceOf = (path: string): string => (path === "-" ? "stdin" : path);

/** `fallback` supplies a field that old files lack. */
export async function readMetadata(
  path: string,
  fallback: (name: string, field: Field) => string | undefined,
  { options }: Session,
): Promise<Metadata> {
  const source = sourceOf(path);
  const bytes = await readUpTo(METADATA_LIMIT_BYTES, path === "-" ? process.stdin : path, options).catch(
    (error: unknown) => {
      options.signal.throwIfAborted();
      const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
      throw new Failure("InvalidInput", `${source} cannot be read: ${cause}.`);
    },
  );
  const [target, secret] = [parseMetadata(bytes, source, fallback), secretIn(bytes, source)];
  return { target, account: accountIn(bytes, source), access: secret && { secret, ambient: true } };
}

/** What a field's flag or its variable gives. */
export const givenFor =
  (flags: TargetFlags) =>
  ({ flag }: Field): string | undefined =>
    flag && (textOf(flags[attributeOf(flag)]) ?? process.env[flag.env ?? ""]);

export const nameOf = ({ infraID, clusterName, clusterID }: Target): string =>
  infraID ?? clusterName ?? clusterID ?? "the one with these tags";

/** The flags that name this cluster with no file. */
export function flagsFor(target: Target): string {
  const { platform, infraID, clusterName } = target;
  const known: Readonly<Record<string, unknown>> = { ...target };
  const own = Object.entries(definitionOf(target).fields).flatMap(([name, { flag }]) =>
    flag ? [[name, textOf(known[name])]] : [],
  );
  const baseDomain = domainOf(target)?.slice(`${clusterName}.`.length);
  return [["platform", platform], ...own, ...Object.entries({ infraID, clusterName, baseDomain })]
    .flatMap(([name, value]) => (typeof value === "string" ? [flagNamer(platform)(String(name)), value] : []))
    .join(" ");
}

/** The target that `source` gives, with what the flags add to it. They may not contradict it. */
export function withFlags(file: Target, flags: TargetFlags, source: string): Target {
  const { platform = file.platform, infraId: infraID, clusterName, baseDomain } = flags;
  if (baseDomain && !(clusterName ?? file.clusterName)) throw new Failure("InvalidInput", NO_NAME);
  const flagOf = flagNamer(file.platform);
  return mergeTarget(
    file,
    { platform, ...fieldsOf(flags, platform), infraID, clusterName, baseDomain },
    {
      from: "flags",
      nameOf: flagOf,
      disagreement: (field, ours, theirs) =>
        new Failure("InvalidInput", `${flagOf(field)} gives ${ours}, but ${source} has ${theirs}.`),
    },
  );
}
