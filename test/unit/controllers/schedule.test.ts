import { expect, test } from "@jest/globals";
import { nextTime } from "../../../src/controllers/sweep/schedule.js";

test.each([
  ["30 2 * * *", "UTC", "2027-01-10T02:30:00Z", "2027-01-11T02:30:00.000Z"],
  [" 0 9 * * MON ", "America/New_York", "2027-07-01T00:00:00Z", "2027-07-05T13:00:00.000Z"],
  ["@daily", "Asia/Kolkata", "2027-01-10T00:00:00Z", "2027-01-10T18:30:00.000Z"],
  // The night on which Berlin has no 2:30: it runs when the clocks have gone forward.
  ["30 2 * * *", "Europe/Berlin", "2027-03-27T12:00:00Z", "2027-03-28T01:00:00.000Z"],
])("%s in %s after %s", (schedule, timeZone, since, next) => {
  expect(nextTime({ schedule, timeZone }, new Date(since)).toISOString()).toBe(next);
});

test.each([
  ["* * * * * *", "UTC", "five fields"],
  ["2027-01-01T00:00:00", "UTC", "five fields"],
  ["61 * * * *", "UTC", "cannot be read"],
  ["0 0 30 2 *", "UTC", "never comes"],
  ["@daily", "Europe/Berlim", "not a time zone"],
])("%s in %s is refused", (schedule, timeZone, cause) => {
  expect(() => nextTime({ schedule, timeZone }, new Date())).toThrow(cause);
});
