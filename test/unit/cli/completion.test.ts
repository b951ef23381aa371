import { expect, test } from "@jest/globals";
import { answerTo } from "../../../src/cli/completion/answer.js";
import { choiceFlag } from "../../../src/cli/flags.js";
import { program } from "../../../src/cli/program.js";

/** The kind of the answer, or its words. A line that ends in a space has begun no word. */
function offered(line, root = program()) {
  const [kind, ...lines] = answerTo(root, line.split(" ")).trimEnd().split("\n");
  return kind === "words" ? lines.map((one) => one.split(":")[0]) : kind;
}

test.each([
  ["", ["destroy", "delete", "scan", "sweep", "aws-tag-deprovision", "operator", "completion", "help"]],
  ["destroy ", ["cluster", "bootstrap", "help"]],
  ["help sw", ["sweep"]],
  ["destory ", []],
  ["--v", ["--version"]],
  ["destroy cluster --dry-run --lift", ["--lift-protection"]],
  ["destroy cluster --reason --dir --lift", ["--lift-protection"]],
  ["destroy cluster --dir=demo --lift", ["--lift-protection"]],
  ["destroy cluster -o ", ["text", "json"]],
  ["scan -o ", ["text", "json", "csv"]],
  ["sweep --platform a", ["aws", "azure"]],
  ["operator --runner ", ["InProcess", "Job"]],
  ["destroy cluster --infra-id ", []],
  ["destroy cluster --infra-id -", []],
  ["delete cluster demo -p ", "files"],
  ["scan --write-metadata ", "directories"],
  ["completion ", ["bash", "zsh"]],
  ["completion bash ", []],
])("after %j comes %j", (line, expected) => {
  expect(offered(line)).toEqual(expected);
});

test("a new command and its flags are offered with no further work", () => {
  const root = program();
  root.command("paint").addOption(choiceFlag("--colour <name>", "of the walls", ["red", "green"]));
  expect(["pa", "paint --", "paint --colour "].map((line) => offered(line, root))).toEqual([
    ["paint"],
    ["--colour", "--help"],
    ["red", "green"],
  ]);
});
