/** The flags that several commands share. `--help` loads this, so it imports nothing heavy. */
import { type Command, InvalidArgumentError, Option } from "commander";
import { Failure, messageOf } from "../engine/errors.js";
import type { Tags } from "../engine/model.js";
import type { RunOptions } from "../engine/run.js";
import { parseDuration } from "../metadata/duration.js";
import { parseKeepRule, parseOwnerTag } from "../metadata/identifiers.js";

export type LogLevel = "debug" | "info" | "warn" | "error";

export interface OutputFlags {
  /** Milliseconds. */
  readonly timeout: number;
  readonly output: "text" | "json";
  readonly logLevel: LogLevel;
}

export interface RunFlags extends OutputFlags {
  readonly dryRun?: boolean;
  readonly graph?: string;
}

export interface SafetyFlags {
  readonly ownerTag?: readonly Tags[];
  readonly keep?: readonly string[];
  readonly skipKind?: readonly string[];
  readonly liftProtection?: boolean;
  readonly deleteBackups?: boolean;
  readonly expectAccount?: string;
}

/** An unset shell variable must not select a default, nor make a flag swallow the `--dry-run` after it. */
function read<T>(text: string, parse: (text: string) => T): T {
  if (text.trim() === "") throw new InvalidArgumentError("It is empty.");
  if (text.startsWith("--")) throw new InvalidArgumentError("That is a flag, so the value is missing.");
  try {
    return parse(text);
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}

/** A flag with one value. Given twice with two values, it is refused. */
export function valueFlag(flags: string, description: string, parse: (text: string) => unknown = String): Option {
  let earlier: string | undefined;
  return new Option(flags, description).argParser((text) => {
    if ((earlier ??= text) !== text) throw new InvalidArgumentError(`It was already given as '${earlier}'.`);
    return read(text, parse);
  });
}

export function listFlag(flags: string, description: string, parse: (text: string) => unknown = trim): Option {
  return new Option(flags, `${description} (repeatable)`).argParser((text, earlier: unknown[] | undefined) => [
    ...(earlier ?? []),
    read(text, parse),
  ]);
}

/** One of a few words, in any letter case. */
export function choiceFlag(
  flags: string,
  description: string,
  choices: readonly string[],
  aliases: Readonly<Record<string, string>> = {},
): Option {
  return valueFlag(flags, `${description}: ${choices.join(", ")}`, (text) => {
    const word = text.trim().toLowerCase();
    const choice = choices.find((candidate) => candidate === word || candidate === aliases[word]);
    if (!choice) throw new Failure("InvalidInput", `It must be one of: ${choices.join(", ")}.`);
    return choice;
  });
}

const trim = (text: string): string => text.trim();

/** Takes the installer's and Hive's other level names too. */
export function logLevelFlag(flags = "--log-level <level>"): Option {
  const aliases = { trace: "debug", warning: "warn", fatal: "error", panic: "error" };
  return choiceFlag(flags, "how much to log on stderr", ["debug", "info", "warn", "error"], aliases).default("info");
}

function parseTimeout(text: string): number {
  const ms = parseDuration(text);
  if (ms === 0) throw new Failure("InvalidInput", "Every run has a deadline, so it must be more than 0.");
  return ms;
}

/** Adds `OutputFlags`. */
export function addOutputFlags(command: Command): Command {
  return command
    .addOption(valueFlag("--timeout <duration>", "give up after this long", parseTimeout).default(3_600_000, "1h"))
    .addOption(choiceFlag("-o, --output <format>", "the result on stdout", ["text", "json"]).default("text"))
    .addOption(logLevelFlag());
}

/** Adds `RunFlags`. */
export function addRunFlags(command: Command): Command {
  command
    .optionsGroup("Running:")
    .option("--dry-run", "show what would be deleted and why, and change nothing")
    .addOption(valueFlag("--graph <file>", "draw the plan or the remains in a .svg or .dot file"));
  return addOutputFlags(command);
}

/** Adds `SafetyFlags`. */
export function addSafetyFlags(command: Command): Command {
  return command
    .optionsGroup("What goes and what stays:")
    .addOption(listFlag("--keep <rule>", "leave a KIND, an ID or tag:K[=V], and what it uses", parseKeepRule))
    .addOption(listFlag("--owner-tag <K=V[,K=V]>", "also delete what has all these tags", parseOwnerTag))
    .addOption(listFlag("--skip-kind <kind>", "succeed without listing this kind"))
    .option("--lift-protection", "turn off termination or deletion protection on owned resources")
    .option("--delete-backups", "also delete what a backup tool has made or restored")
    .addOption(valueFlag("--expect-account <id>", "refuse in any other AWS account or OpenStack project", trim));
}

/** The engine's options for these flags. `ownerTag` belongs to the target: see `withOwnerTags`. */
export function safetyOptions(flags: SafetyFlags): RunOptions {
  const { keep, skipKind, liftProtection, deleteBackups, expectAccount } = flags;
  return { keep, skipKinds: skipKind && [...new Set(skipKind)], liftProtection, deleteBackups, expectAccount };
}

export interface SiteFlags {
  readonly platform?: "aws" | "openstack" | "libvirt";
  readonly region?: string;
  readonly cloud?: string;
  readonly libvirtUri?: string;
}

/** Adds `SiteFlags`. */
export function addSiteFlags(command: Command): Command {
  return command
    .addOption(choiceFlag("--platform <name>", "the platform", ["aws", "openstack", "libvirt"]))
    .addOption(valueFlag("--region <region>", "AWS: the region", (text) => text.trim().toLowerCase()))
    .addOption(valueFlag("--cloud <name>", "OpenStack: the entry in clouds.yaml (default: $OS_CLOUD)", trim))
    .addOption(valueFlag("--libvirt-uri <uri>", "libvirt: the connection (default: $LIBVIRT_DEFAULT_URI)", trim));
}

const PLATFORM_OF_FLAG = {
  region: "aws",
  allRegions: "aws",
  hostedZoneRole: "aws",
  cloud: "openstack",
  libvirtUri: "libvirt",
} as const;

/** The flag that sets a field of a target: "--infra-id" for `infraID`. */
export function flagOf(field: string): string {
  return field === "uri" ? "--libvirt-uri" : `--${field.replace(/[A-Z]+/g, "-$&").toLowerCase()}`;
}

/** A flag that would be ignored may have been meant to narrow the run. */
export function refuseFlagsOfOtherPlatforms(
  flags: Partial<Record<keyof typeof PLATFORM_OF_FLAG, unknown>>,
  platform: string,
): void {
  for (const [field, owner] of Object.entries(PLATFORM_OF_FLAG)) {
    if (owner !== platform && field in flags) {
      throw new Failure("InvalidInput", `${flagOf(field)} is for ${owner}, but the platform is ${platform}.`);
    }
  }
}
