/** As whom to sign in. No message quotes a key. */
import { createPrivateKey } from "node:crypto";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import * as z from "zod";
import { Failure } from "../../../engine/errors.js";
import { jsonOf, parse } from "../../../input/parse.js";
import type { Access } from "../../shared/connection.js";
import { readSmallFile, setting } from "../../shared/credential-files.js";

const FILE = "osServiceAccount.json";
/** The installer's, in its order. */
const VARIABLES = [
  "GOOGLE_APPLICATION_CREDENTIALS",
  "GOOGLE_CREDENTIALS",
  "GOOGLE_CLOUD_KEYFILE_JSON",
  "GCLOUD_KEYFILE_JSON",
];
export const PUBLIC_UNIVERSE = "googleapis.com";
/** Each takes the place of googleapis.com in every host name. */
const UNIVERSES = [PUBLIC_UNIVERSE, "apis-berlin-build0.goog", "s3nsapis.fr"];

const text = z.string().trim();
const optional = text.nullish().transform((value) => value || undefined);
const ANY = z.looseObject({ type: text, project_id: optional, universe_domain: optional, client_email: optional });
const KEY = z.object({
  client_email: text.min(1, "is empty"),
  private_key: text.refine(isKey, "is not a private key"),
});

export interface Credentials {
  /** For messages. */
  readonly source: string;
  /** Without it, Google's default credentials count. */
  readonly json?: z.infer<typeof ANY>;
}

function isKey(pem: string): boolean {
  try {
    return createPrivateKey(pem).asymmetricKeyType === "rsa";
  } catch {
    return false;
  }
}

function parsed(content: string, source: string): Required<Credentials> {
  const [given, nameOf] = [jsonOf(content), (field: string): string => `${source}: ${field}`];
  if (given === undefined) throw new Failure("InvalidInput", `${source} is not JSON.`);
  const json = parse(ANY, given, nameOf, source);
  if (json.type === "service_account") parse(KEY, given, nameOf, source);
  return { source, json };
}

/** Every other type can read a file, call a URL or run a command. */
function ofTenant(secret: NonNullable<Access["secret"]>): Credentials {
  const content = secret[FILE];
  if (!content?.trim()) throw new Failure("AuthenticationFailed", `The credentials Secret has no key ${FILE}.`);
  const { source, json } = parsed(content, `${FILE} in the credentials Secret`);
  const { type, project_id, universe_domain = PUBLIC_UNIVERSE, client_email, private_key } = json;
  const cause =
    (type !== "service_account" &&
      "is not of the type service_account, and any other may read a file or run a command") ||
    (!UNIVERSES.includes(universe_domain) && `has a universe_domain other than ${UNIVERSES.join(", ")}`);
  if (cause) throw new Failure("Refused", `${source} ${cause}. Nothing was changed.`);
  return { source, json: { type, project_id, universe_domain, client_email, private_key } };
}

async function usual(signal: AbortSignal): Promise<Credentials> {
  const inFile = async (path: string, source: string): Promise<Credentials> =>
    parsed(legacyHookDecode(await readSmallFile(path, signal)), source);
  const variable = VARIABLES.find(setting);
  const value = variable && setting(variable);
  // What is in place of a path may be a key, in whatever encoding.
  if (value && !value.startsWith("{") && !existsSync(value))
    throw new Failure("AuthenticationFailed", `${variable} is neither JSON nor the path of a file.`);
  if (value) return value.startsWith("{") ? parsed(value, variable) : inFile(value, value);
  const path = join(homedir(), ".gcp", FILE);
  return existsSync(path) ? inFile(path, path) : { source: "Google's default credentials" };
}

export async function credentialsOf(access: Access | undefined, signal: AbortSignal): Promise<Credentials> {
  if (access?.secret) return ofTenant(access.secret);
  if (access?.ambient ?? true) return usual(signal);
  throw new Failure("AuthenticationFailed", `GCP needs a credentials Secret with the key ${FILE}.`);
}
