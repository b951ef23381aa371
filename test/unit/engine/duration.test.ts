import { expect, test } from "@jest/globals";
import { formatDuration, parseDuration } from "../../../src/engine/duration.js";

test.each([
  ["90s", 90_000],
  ["1h30m", 5_400_000],
  [" 1h 30m ", 5_400_000],
  ["1.5h", 5_400_000],
  ["250ms", 250],
  ["7d", 604_800_000],
  ["0", 0],
])('"%s" is %d ms', (text, ms) => expect(parseDuration(text)).toBe(ms));

test.each(["", "30", "-1h", "1M", "1w", "1,5h", "h", "1h30", "1 hour"])('"%s" is refused, not guessed at', (text) => {
  expect(() => parseDuration(text)).toThrow("is not a duration");
});

test("a duration is shown in its two largest units", () => {
  expect([999, 59_999, 185_000, 3_660_000, 187_200_000].map(formatDuration)).toEqual([
    "0s",
    "59s",
    "3m5s",
    "1h1m",
    "2d4h",
  ]);
});
