/** The flags of the platforms' fields, which follow from their definitions. */

import type { Command } from "commander";
import { Failure } from "../engine/errors.js";
import { pluck } from "../engine/lists.js";
import { longFlag, type Option } from "../operations/options.js";
import { definitionOf, PLATFORMS, platformNames } from "../platforms/registry.js";
import { textOf } from "../platforms/shared/definition.js";
import type { Target } from "../platforms/shared/targets.js";
import type { Stated } from "../target/merge.js";
import { attributeOf, choiceFlag, listFlag, type OutputFlags, valueFlag } from "./flags.js";

export interface PlatformFlags extends OutputFlags {
  readonly platform?: Target["platform"];
}

const FLAGS = PLATFORMS.flatMap((platform) =>
  Object.entries(platform.fields).flatMap(([field, { flag, site, list }]) =>
    flag ? [{ ...flag, platform, field, site, list }] : [],
  ),
);

const sharersOf = (flag: { usage: string }): typeof FLAGS => FLAGS.filter((one) => longFlag(one) === longFlag(flag));

/** Adds `--platform` and the flags of the sites, and with `all` those of the other fields too. One that `table` has is left to that. */
export function addPlatformFlags(
  command: Command,
  { all, table = {} }: { all: boolean; table?: Readonly<Record<string, Option>> },
): Command {
  const taken = Object.values(table).map(({ flag }) => longFlag(flag));
  command.addOption(choiceFlag("--platform <name>", "the platform", pluck(PLATFORMS, "name")));
  for (const flag of FLAGS.filter(
    (one) => (all || one.site) && sharersOf(one)[0] === one && !taken.includes(longFlag(one)),
  )) {
    const helps = sharersOf(flag).map(
      ({ platform, help, env }) => `${platform.title}: ${help}${env ? ` (default: $${env})` : ""}`,
    );
    command.addOption((flag.list ? listFlag : valueFlag)(flag.usage, helps.join("; ")));
  }
  return command;
}

/** The flag that sets a field of a target: "--infra-id" for `infraID`. */
export const flagNamer =
  (platform: Target["platform"]) =>
  (field: string): string => {
    const flag = definitionOf({ platform }).fields[field]?.flag;
    return flag ? longFlag(flag) : `--${field.replace(/[A-Z]+/g, "-$&").toLowerCase()}`;
  };

/** What the flags give of this platform's fields. One of another is refused, as it may have been meant to narrow the run. */
export function fieldsOf(flags: OutputFlags, platform: Target["platform"]): Record<string, string> {
  const fields: Record<string, string> = {};
  for (const flag of FLAGS) {
    const value = textOf(flags[attributeOf(flag)]);
    if (value === undefined) continue;
    const owners = sharersOf(flag).map((one) => one.platform);
    if (!owners.some(({ name }) => name === platform)) {
      throw new Failure(
        "InvalidInput",
        `${longFlag(flag)} is for ${platformNames("and", owners)}, but the platform is ${platform}.`,
      );
    }
    if (flag.platform.name === platform) fields[flag.field] = value;
  }
  return fields;
}

/** The place that the flags name with no file, with the platform's own variables as defaults. Not yet checked. */
export function siteOf(flags: PlatformFlags): Stated {
  const { platform } = flags;
  if (!platform) throw new Failure("InvalidInput", `--platform is missing. It is ${platformNames("or")}.`);
  const defaults = FLAGS.flatMap((flag) =>
    flag.env && flag.platform.name === platform ? [[flag.field, process.env[flag.env]]] : [],
  );
  return { ...Object.fromEntries(defaults), ...fieldsOf(flags, platform), platform };
}
