import { expect, test } from "@jest/globals";
import { deniedAccounts } from "../../../src/operations/denied-accounts.js";

test.each([
  ["1 2", ["1", "2"]],
  ["'1';'2'", ["1", "2"]],
  ["Prod East, 2", ["Prod East", "2"]],
])("%s denies %j", (list, denied) => {
  expect(deniedAccounts([list])).toEqual(expect.arrayContaining(denied));
});
