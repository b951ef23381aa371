/** The flags that several commands share. `--help` loads this, so it imports nothing heavy. */
import { type Command, InvalidArgumentError, Option } from "commander";
import { Failure, messageOf } from "../engine/errors.js";

export type LogLevel = "debug" | "info" | "warn" | "error";

/** What commander gives an action: each flag's value under its attribute name. Those of options are read by `optionsOf`. */
export interface OutputFlags extends Readonly<Record<string, unknown>> {
  readonly output: "text" | "json" | "csv";
  readonly logLevel: LogLevel;
  readonly graph?: string;
  /** Milliseconds. */
  readonly timeout?: number;
  readonly dryRun?: boolean;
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

export function listFlag(flags: string, description: string, parse: (text: string) => unknown = String): Option {
  return new Option(flags, `${description} (repeatable)`).argParser((text, earlier: unknown[] | undefined) => [
    ...(earlier ?? []),
    read(text, parse),
  ]);
}

/** Commander's own `choices` would replace the parser, and repeat the words in the help. */
const choicesByFlag = new WeakMap<Option, readonly string[]>();

export const choicesOf = (flag: Option): readonly string[] => choicesByFlag.get(flag) ?? [];

/** One of a few words, in any letter case. */
export function choiceFlag(
  flags: string,
  description: string,
  choices: readonly string[],
  aliases: Readonly<Record<string, string>> = {},
): Option {
  const flag = valueFlag(flags, `${description}: ${choices.join(", ")}`, (text) => {
    const word = text.trim().toLowerCase();
    const choice = choices.find((candidate) => candidate === word || candidate === aliases[word]);
    if (!choice) throw new Failure("InvalidInput", `It must be one of: ${choices.join(", ")}.`);
    return choice;
  });
  choicesByFlag.set(flag, choices);
  return flag;
}

/** Takes the installer's and Hive's other level names too. */
export function logLevelFlag(flags = "--log-level <level>"): Option {
  const aliases = { trace: "debug", warning: "warn", fatal: "error", panic: "error" };
  return choiceFlag(flags, "how much to log on stderr", ["debug", "info", "warn", "error"], aliases).default("info");
}

/** Adds `--output` and `--log-level`, and with `graph` that flag too. */
export function addOutputFlags(command: Command, { graph, csv }: { graph: boolean; csv?: boolean }): Command {
  command.optionsGroup("Running:");
  if (graph) command.addOption(valueFlag("--graph <file>", "draw the plan or the remains in a .svg or .dot file"));
  return command
    .addOption(
      choiceFlag("-o, --output <format>", "the result on stdout", ["text", "json", ...(csv ? ["csv"] : [])]).default(
        "text",
      ),
    )
    .addOption(logLevelFlag());
}

/** The name under which commander gives a flag's value. */
export const attributeOf = ({ usage }: { readonly usage: string }): string => new Option(usage).attributeName();

export function parseCount(text: string): number {
  if (!/^[1-9]\d{0,5}$/.test(text.trim())) throw new Failure("InvalidInput", "Write a whole number, 1 or more.");
  return Number(text);
}
