import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "@jest/globals";
import { EXIT_CODES } from "../../../src/cli/exit.js";
import { program } from "../../../src/cli/program.js";
import { ROOT, teardown } from "../../support/command.js";
import { anchorsOf, codeBlocks, PAGES, read } from "./pages.js";

const leavesOf = (command) => (command.commands.length === 0 ? [command] : command.commands.flatMap(leavesOf));
const shownIn = (command) =>
  command
    .createHelp()
    .visibleCommands(command)
    .filter((child) => child.name() !== "help");
const pathsOf = (command) => [
  [],
  ...shownIn(command).flatMap((child) => pathsOf(child).map((path) => [child.name(), ...path])),
];

/** Each `teardown` command in a text, up to its first redirection, pipe or comment. */
const commandsIn = (text) =>
  [...text.replaceAll("\\\n", " ").matchAll(/^\s*(?:\$ |\w+=\S+ )*(?:npx )?teardown (.*?)(?: \d?[|>#<;&].*)?$/gm)].map(
    ([, line]) => line,
  );

/** Why the command line refuses these words, if it does. No command runs. */
function complaint(line) {
  // xargs splits as a shell does, and expands nothing. A variable stands for some valid value.
  const input = line.replace(/\$(\{.*?\}|\w+)/g, "1s");
  const words = execFileSync("xargs", ["printf", "%s\\0"], { input, encoding: "utf8" }).split("\0").slice(0, -1);
  const root = program().configureOutput({ writeOut: () => {} });
  for (const leaf of leavesOf(root)) leaf.action(() => {}).configureOutput({ writeOut: () => {} });
  try {
    root.parse(words, { from: "user" });
    return [];
  } catch (error) {
    return error.exitCode === 0 ? [] : [`teardown ${line}: ${error.message}`];
  }
}

test("every command in the manual is one that the command line accepts", () => {
  const lines = ["sh", "bash", "console"]
    .flatMap((language) => codeBlocks(language))
    .flatMap(({ text }) => commandsIn(text));
  expect(lines.length).toBeGreaterThan(10);
  expect(lines.flatMap(complaint)).toEqual([]);
  expect(complaint("destroy cluster --no-such-flag")).toHaveLength(1);
});

test.each(pathsOf(program()).map((path) => [["teardown", ...path].join(" "), path]))(
  "`%s --help` shows examples that are accepted, and flags that the manual has",
  async (_name, path) => {
    const { code, stdout } = await teardown([...path, "--help"]);
    const examples = commandsIn(stdout.split("Examples:")[1] ?? "");
    expect([code, examples.length > 0, examples.flatMap(complaint)]).toEqual([0, true, []]);
    const manual = PAGES.map(read).join("\n");
    const flags = stdout.match(/(?<=^ {2}(-\w, )?)--[\w-]+/gm);
    expect(flags.filter((flag) => !new RegExp(`${flag}(?![\\w-])`).test(manual))).toEqual([]);
  },
);

test("the manual gives each outcome its exit code, and a section in troubleshooting", () => {
  for (const [outcome, code] of Object.entries(EXIT_CODES)) {
    expect(read("docs/cli.md")).toMatch(new RegExp(`^\\| ${code}\\b[^|]*\\|[^|]*\`${outcome}\``, "m"));
    if (outcome !== "Planned") expect(read("docs/troubleshooting.md")).toMatch(new RegExp(`^## ${outcome}\\b`, "m"));
  }
});

test("every link between pages leads to a file and a heading that exist", () => {
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g)]
      .filter(([, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});
