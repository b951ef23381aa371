/** What tests read of a report. */
import { expect } from "@jest/globals";

export const ids = (entries) => entries.map(({ id }): string => id).sort();
/** Less their platform. */
export const kinds = (entries) => [...new Set<string>(entries.map(({ kind }) => kind.replace(/^\w+:/, "")))].sort();
export const blockers = ({ remaining }) => [...new Set(ids(remaining.flatMap(({ blockedBy }) => blockedBy)))];

/** The message shows if the end is another. */
export function expectEnd({ code, message }, expected, text = "") {
  expect({ code, message }).toEqual({ code: expected, message });
  expect(message).toContain(text);
}
