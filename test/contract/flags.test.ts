import { expect, test } from "@jest/globals";
import { teardown } from "../support/command.js";
import { added, expectFacts, factsOfHelp, released } from "./facts.js";

const commands = [...Object.entries(released("flags")), ...Object.entries(added.flags)];

test.each(commands)(
  "%s has its flags and their defaults, and takes lists",
  async (command, { flags, repeatable = {} }) => {
    const twice = Object.entries(repeatable).flatMap(([flag, values]) => values.flatMap((value) => [flag, value]));
    // Values are read before --help takes effect.
    const { code, stdout, stderr } = await teardown([...command.split(" ").slice(1), ...twice, "--help"]);
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    expectFacts(factsOfHelp(stdout), flags);
  },
);

test("a flag that is no list is refused a second value, even before --help", async () => {
  expect((await teardown(["destroy", "cluster", "--dir", "a", "--dir", "b", "--help"])).code).toBe(2);
});

test("--version prints a version alone", async () => {
  expect(await teardown(["--version"])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^\d+\.\d+\.\d+\S*\n$/),
  });
});

test.each(added.completion.shells)("there is a completion script for %s", async (shell) => {
  expect(await teardown(["completion", shell])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("_teardown"),
  });
});

test.each(added.completion.answers)("a saved completion script is answered for $words", async ({ words, answer }) => {
  const { stdout } = await teardown(["__complete", "--", ...words]);
  expect(stdout.slice(0, answer.length)).toBe(answer);
});
