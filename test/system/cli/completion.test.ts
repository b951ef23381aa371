/** Real shells on a terminal, in which the tests press Tab. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { MAIN, SEALED_ENV, scratch, teardown, until } from "../../support/command.js";
import { TOOLS } from "../../support/tools.js";

const { dir, remove } = scratch();
const BASH = ["bash", "--norc", "--noprofile", "-i"];
const ZSH = [join(TOOLS, "zsh"), "-f", "-i"];
const COMPINIT = "bindkey -e; autoload -U compinit; compinit -u -D";

beforeAll(() => {
  for (const folder of ["bin", "functions", "my cluster", "plans"]) mkdirSync(join(dir, folder));
  for (const file of ["my notes.txt", "plans/first.json"]) writeFileSync(join(dir, file), "");
  writeFileSync(join(dir, "bin/teardown"), `#!/bin/sh\nexec "${process.execPath}" "${MAIN}" "$@"\n`, { mode: 0o755 });
});
afterAll(remove);

function useShell(command, setup) {
  let child;
  let screen = "";
  /** Types keys, and resolves to what then stands between << and >>, once the shell prompts again. */
  async function type(keys) {
    screen = "";
    child.stdin.write(`${keys}\n`);
    return (await until(`the shell after ${keys}`, () => /<<([^%\n]*)>>[^]*ready:/.exec(screen)))[1];
  }
  beforeAll(async () => {
    const env = {
      ...SEALED_ENV,
      PATH: `${join(dir, "bin")}:${SEALED_ENV.PATH}`,
      HOME: dir,
      TERM: "xterm",
      PS1: "ready:",
    };
    child = spawn("python3", ["-c", "import pty, sys; pty.spawn(sys.argv[1:])", ...command], { cwd: dir, env });
    child.stdout.setEncoding("utf8").on("data", (text) => (screen += text));
    await until("a prompt", () => screen.includes("ready:"));
    await type(`show() { local IFS='|'; printf '<''<%s>''>\\n' "$*"; }; ${setup}; show`);
  });
  afterAll(async () => {
    child.stdin.end("\x03\nexit\n");
    await once(child, "close");
  });
  /** The words of the line after these keys. Ctrl-A puts `show` before them, so that the command itself never runs. */
  return async (keys) => (await type(`teardown ${keys}\x01show `)).split("|").slice(1).join("|").replace(/\/$/, "");
}

describe.each([
  ["bash", BASH, "source <(teardown completion bash)"],
  ["zsh", ZSH, `${COMPINIT}; source <(teardown completion zsh)`],
])("in %s", (_, command, setup) => {
  const complete = useShell(command, setup);

  test.each([
    ["commands and flags", "des\tcl\t--dry\t", "destroy|cluster|--dry-run"],
    ["a choice", "scan --platform vs\t-o c\t", "scan|--platform|vsphere|-o|csv"],
    ["a choice after =", "scan --output=j\t--log-level=d\t", "scan|--output=json|--log-level=debug"],
    ["a flag after a value with : and =", "sweep --keep tag:a=b --del\t", "sweep|--keep|tag:a=b|--delete-data"],
    ["a file", "destroy cluster --plan pl\tf\t", "destroy|cluster|--plan|plans/first.json"],
    ["a file after =", "destroy cluster --plan=plans/\t", "destroy|cluster|--plan=plans/first.json"],
    ["a directory with a space, and no file", "destroy cluster --dir my\t", "destroy|cluster|--dir|my cluster"],
    ["no path where none belongs", "destroy cluster --infra-id pl\t", "destroy|cluster|--infra-id|pl"],
  ])("Tab completes %s", async (_, keys, words) => {
    expect(await complete(keys)).toBe(words);
  });
});

describe("in zsh, from a file on fpath", () => {
  const complete = useShell(ZSH, `teardown completion zsh >functions/_teardown; fpath+=(~/functions); ${COMPINIT}`);

  test("the first Tab completes, and so does the next", async () => {
    expect(await complete("comp\tz\t")).toBe("completion|zsh");
  });
});

test("another shell is refused by name", async () => {
  const { code, stdout, stderr } = await teardown(["completion", "fish"]);
  expect([code, stdout, stderr]).toEqual([2, "", expect.stringMatching(/^InvalidInput: .*'fish'.*bash, zsh/)]);
});
