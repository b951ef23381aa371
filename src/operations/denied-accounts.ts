import { DENY_ACCOUNTS_VARIABLE } from "./options.js";

/** Those given and those of the variable, however each list is parted or quoted. A project's name may hold spaces. */
export function deniedAccounts(given: readonly string[] = []): string[] {
  const lists = [...given, process.env[DENY_ACCOUNTS_VARIABLE] ?? ""];
  const items = lists.flatMap((list) => list.split(/[\n,;"[\]]/));
  const words = items.flatMap((item) => item.split(/[\s']/));
  return [...new Set([...items, ...words].map((one) => one.trim()).filter(Boolean))];
}
