/** The flags of an operation's options, which follow from their rows. */
import { type Command, Option as Flag } from "commander";
import { DEFAULT_TIMEOUT_MS, parseDuration } from "../engine/duration.js";
import { Failure } from "../engine/errors.js";
import { DESTROY_OPTIONS, type Option, type OptionTable } from "../operations/options.js";
import { parseKeyOrTag } from "../platforms/shared/identifiers.js";
import { attributeOf, listFlag, type OutputFlags, parseCount, valueFlag } from "./flags.js";

function parseTimeout(text: string): number {
  const ms = parseDuration(text);
  if (ms === 0) throw new Failure("InvalidInput", "Every run has a deadline, so it must be more than 0.");
  return ms;
}

function flagOf(option: Option): Flag {
  const { type, normalise } = option;
  const { usage, help } = option.flag;
  if (option === DESTROY_OPTIONS.timeoutMs)
    return valueFlag(usage, help, parseTimeout).default(DEFAULT_TIMEOUT_MS, "1h");
  if (type === "boolean") return new Flag(usage, help);
  if (type === "count") return valueFlag(usage, help, parseCount);
  if (type === "text" || type === "duration")
    return valueFlag(usage, help, type === "text" ? normalise : parseDuration);
  return listFlag(usage, help, type === "tags" ? parseKeyOrTag : normalise);
}

export function addOptionFlags(command: Command, table: Readonly<Record<string, Option>>): Command {
  // A group's place in the help is that of its first flag.
  const last = ({ flag }: Option): number => Number(flag.group === DESTROY_OPTIONS.timeoutMs.flag.group);
  for (const option of Object.values(table).sort((a, b) => last(a) - last(b))) {
    command.addOption(flagOf(option).helpGroup(option.flag.group));
  }
  return command;
}

export function optionsOf<Options>(table: OptionTable<Options>, flags: OutputFlags): Options {
  const values = Object.entries<Option>(table).map(([name, { flag }]) => [name, flags[attributeOf(flag)]]);
  return Object.fromEntries(values) as Options;
}
