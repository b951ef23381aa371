import { expect, test } from "@jest/globals";
import { interned } from "../../../../src/platforms/aws/client/interned.js";

const role = (name, Value, day = 1) => ({ name, Tags: [{ Key: "owner", Value }], CreateDate: new Date(2026, 0, day) });

test("two listings share what is equal in them, and never what has changed", () => {
  const first = interned([role("same", "a"), role("retagged", "a"), role("remade", "a")]);
  const now = [role("same", "a"), role("retagged", "b"), role("remade", "a", 2)];
  const second = interned(now);
  expect(second).toEqual(now);
  expect(second.map((one, index) => one === first[index])).toEqual([true, false, false]);
});
