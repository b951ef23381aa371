import { Argument, Command } from "commander";
import { exitWith } from "../exit.js";

const EXAMPLES = `
Examples:
  teardown completion bash > ~/.local/share/bash-completion/completions/teardown
  teardown completion zsh > ~/.zfunc/_teardown`;

export function completionCommand(): Command {
  return new Command("completion")
    .summary("print a shell's completion script")
    .description("Prints a script with which the shell completes commands, flags, choices and files.")
    .addArgument(new Argument("<shell>", "the shell").choices(["bash", "zsh"]))
    .addHelpText("after", EXAMPLES)
    .action(async (shell: "bash" | "zsh") => exitWith(0, (await import("../completion/scripts.js"))[shell]));
}

/** What those scripts call at each Tab. People keep saved copies of them, so its words and its answer stay as they are. */
export function completeCommand(root: Command): Command {
  return new Command("__complete").argument("<words...>").action(async (words: string[]) => {
    const { answerTo } = await import("../completion/answer.js");
    return exitWith(0, answerTo(root, words));
  });
}
