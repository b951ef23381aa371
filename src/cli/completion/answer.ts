/** What may come next on a command line, read from the tree of commands itself. */
import type { Command, Option } from "commander";
import { choicesOf } from "../flags.js";

type Candidate = readonly [word: string, help?: string];
type Offer = "files" | "directories" | readonly Candidate[];

interface Place {
  readonly command: Command;
  /** The flag whose value comes next. */
  readonly flag?: Option;
  /** How many arguments the command has been given. */
  readonly operands: number;
}

/**
 * `words` follow the program's name, and the last is what has been typed of the present one. The answer's first line is
 * `files`, `directories` or `words`. After the last come the words, each as `WORD` or `WORD:HELP`.
 */
export function answerTo(root: Command, words: readonly string[]): string {
  const typed = words.at(-1) ?? "";
  const offer = offerAt(words.slice(0, -1).reduce(advance, { command: root, operands: 0 }), typed);
  if (typeof offer === "string") return `${offer}\n`;
  const lines = offer.filter(([word]) => word.startsWith(typed)).map((candidate) => candidate.join(":"));
  return `${["words", ...lines].join("\n")}\n`;
}

function advance(place: Place, word: string): Place {
  const { command, flag, operands } = place;
  // bash makes three words of --flag=value.
  if (flag) return word === "=" ? place : { command, operands };
  if (word.startsWith("-")) {
    const named = command.options.find(({ short, long }) => word === short || word === long);
    return { command, operands, flag: named?.required ? named : undefined };
  }
  const child = command.commands.find((one) => one.name() === word);
  if (child) return { command: child, operands: 0 };
  return word === "help" && command.commands.length > 0 ? place : { command, operands: operands + 1 };
}

function offerAt({ command, flag, operands }: Place, typed: string): Offer {
  if (flag) return valuesOf(flag);
  const help = command.createHelp();
  if (typed.startsWith("-"))
    return help.visibleOptions(command).flatMap(({ long, description }) => (long ? [[long, description]] : []));
  const choices = command.registeredArguments[operands]?.argChoices;
  if (choices) return choices.map((choice) => [choice]);
  if (operands > 0) return [];
  return help.visibleCommands(command).map((child) => [child.name(), help.subcommandDescription(child)]);
}

/** A flag says by its placeholder that it takes a path. */
function valuesOf(flag: Option): Offer {
  if (flag.flags.endsWith("<file>")) return "files";
  if (flag.flags.endsWith("<dir>")) return "directories";
  return choicesOf(flag).map((choice) => [choice]);
}
