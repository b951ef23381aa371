/**
 * By default, five wrong passwords in three minutes lock an account. The runs of a sweep or of an operator often share
 * one, so they sign in one at a time, and share a rejection for a minute.
 */
import { createHash } from "node:crypto";
import { Failure, outcomeOf } from "../../../engine/errors.js";
import type { Runtime } from "../../../engine/runtime.js";
import { Turns } from "../../../engine/turns.js";
import type { Login } from "./logins.js";

const REMEMBERED_MS = 60_000;

const turns = new Turns(Infinity, undefined, 1);
const rejectedAt = new Map<string, number>();

export function rejectionOf({ host, username }: Login, when = ""): Failure {
  return new Failure(
    "AuthenticationFailed",
    `The vCenter ${host} rejected the user ${username} or its password${when}. A few wrong ones lock the account, so correct it first: in the Secret of a request, which waits for that, or else in metadata.json, which goes before GOVC_PASSWORD.`,
  );
}

export async function sparingly(
  login: Login,
  { clock, signal }: Runtime,
  signIn: () => Promise<string>,
): Promise<string> {
  const key = createHash("sha256").update(JSON.stringify(login)).digest("hex");
  const endTurn = await turns.take(key, signal);
  try {
    for (const [old, time] of rejectedAt) if (clock.now() - time > REMEMBERED_MS) rejectedAt.delete(old);
    if (rejectedAt.has(key)) throw rejectionOf(login, " less than a minute ago");
    return await signIn().catch((error: unknown) => {
      if (outcomeOf(error) === "AuthenticationFailed") rejectedAt.set(key, clock.now());
      throw error;
    });
  } finally {
    endTurn();
  }
}
