import { expect, test } from "@jest/globals";
import { nextStep } from "../../../src/engine/step.js";

const node = (role, more) => ({ kind: { role }, ownership: { verdict: "ours" }, ...more });
const [disk, tag, kept] = [node(), node("last"), node(undefined, { kept: "asked for" })];

test.each([
  ["what can go goes, even beside a blocker", [disk, tag, kept], false, false, { next: "delete", work: [disk] }],
  ["evidence stays while anything is blocked", [tag], false, true, { next: "end", outcome: "Incomplete" }],
  ["evidence waits for the cloud's lag", [tag], true, false, { next: "wait" }],
  ["evidence goes last", [tag, kept], true, true, { next: "delete", work: [tag] }],
  ["an empty discovery within the lag proves nothing", [], true, false, { next: "wait" }],
  ["one after it that finds only what is kept is success", [kept], true, true, { next: "end", outcome: "Completed" }],
])("%s", (_, nodes, hopeful, settled, step) => {
  expect(nextStep({ nodes, hopeful, settled })).toEqual(step);
});
