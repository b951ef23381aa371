/** Where the keys come from: the SDK's own chain, or a tenant's Secret. */
import { AssumeRoleCommand } from "@aws-sdk/client-sts";
import { fromIni, fromNodeProviderChain } from "@aws-sdk/credential-providers";
import { parse } from "ini";
import { CloudError, Failure, isClass } from "../../../engine/errors.js";
import type { Access } from "../../shared/connection.js";
import { type Credentials, openService, providerClients, type Wire } from "./clients.js";
import { sortError } from "./errors.js";
import { callerWith } from "./identity.js";

type Profile = Readonly<Record<string, string | undefined>>;

const RENEW_EARLY_MS = 300_000;
const LONGEST_FILE = 64 * 1024;
const MOST_ROLES = 10;

/** The settings that a Secret may not hold, and why. */
const FORBIDDEN: readonly (readonly [RegExp, string])[] = [
  [/\b(credential_process)\s*[=:]/i, "would run a command"],
  [/\b(web_identity_token_file|ca_bundle|sso_\w+|login_session)\s*[=:]/i, "would read a local file"],
  [/\b(endpoint_url)\s*[=:]/i, "is not read; put the endpoint in the metadata's serviceEndpoints"],
];

export function assumeRole(wire: Wire, source: Credentials, RoleArn: string, ExternalId?: string): Credentials {
  const sts = openService("sts", wire, callerWith(wire, source));
  let session: ReturnType<Credentials> | undefined;
  let renewAt = Infinity;
  async function assume(): ReturnType<Credentials> {
    renewAt = Infinity;
    try {
      const reply = await sts.send(AssumeRoleCommand, { RoleArn, ExternalId, RoleSessionName: "teardown" });
      const { AccessKeyId = "", SecretAccessKey = "", SessionToken, Expiration } = reply.Credentials ?? {};
      renewAt = (Expiration?.getTime() ?? Infinity) - RENEW_EARLY_MS;
      const keys = { accessKeyId: AccessKeyId, secretAccessKey: SecretAccessKey };
      return { ...keys, sessionToken: SessionToken, expiration: Expiration };
    } catch (error) {
      renewAt = 0;
      throw error;
    }
  }
  return () => (session = session && Date.now() < renewAt ? session : assume());
}

function ownIdentity(wire: Wire, access?: Access): Credentials {
  if (access && !access.ambient) {
    throw new Failure(
      "Refused",
      "These credentials need the operator's own identity, which this namespace may not use. Name a Secret with keys, or add the namespace to --ambient-credentials-namespaces.",
    );
  }
  if (access && wire.serviceEndpoints?.length) {
    throw new Failure(
      "Refused",
      "The operator's own identity is never sent to serviceEndpoints. Name a Secret with keys.",
    );
  }
  // The chain would pass over a profile that is misspelt, and take some other identity.
  const { profile } = access ?? {};
  const chain = profile ? fromIni({ ...providerClients(wire), profile }) : fromNodeProviderChain(providerClients(wire));
  // Left as it is, a failure to get keys would be taken for the answer to the call that needed them.
  return () =>
    chain().catch((thrown: unknown) => {
      const error = sortError("sts:AssumeRole", thrown);
      if (!isClass(error, "denied", "gone", "inUse")) throw error;
      throw new CloudError("badCredentials", `AWS did not accept the credentials: ${error.message}.`, error.code);
    });
}

/** Without comments, blank lines and indentation, so that no pattern has long runs of space to search again. */
function linesOf(text: string): string[] {
  return text
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter((line) => /^[^#;]/.test(line));
}

function profilesOf(secret: Readonly<Record<string, string>>, key: string): Map<string, Profile> {
  const text = secret[key] ?? "";
  if (text.length > LONGEST_FILE) {
    throw new Failure("Refused", `${key} in the credentials Secret is over the limit of ${LONGEST_FILE / 1024} KiB.`);
  }
  const lines = linesOf(text).map((line) => line.replace(/^\[.*\]/, escapeDots));
  const sections = Object.entries<unknown>(parse(lines.join("\n")));
  return new Map(
    sections.map(([name, settings]) => [
      name.trim().replace(/^profile\s+/, ""),
      Object.fromEntries(Object.entries(settings ?? {}).map(([key, value]) => [key.toLowerCase(), String(value)])),
    ]),
  );
}

/** The parser would read a dot in a section's name as nesting. */
const escapeDots = (header: string): string => header.replaceAll(".", "\\.");

function keysOf(profile: Profile): Credentials | undefined {
  const [accessKeyId, secretAccessKey, sessionToken] = ["access_key_id", "secret_access_key", "session_token"].map(
    (name) => profile[`aws_${name}`]?.trim() || undefined,
  );
  return accessKeyId && secretAccessKey ? async () => ({ accessKeyId, secretAccessKey, sessionToken }) : undefined;
}

function fromSecret(wire: Wire, access: Access, secret: Readonly<Record<string, string>>): Credentials {
  const settings = Object.entries(secret).map(([key, value]) => `${key}=\n${linesOf(value).join("\n")}`);
  for (const [pattern, why] of FORBIDDEN) {
    const setting = pattern.exec(settings.join("\n"))?.[1];
    if (setting) throw new Failure("Refused", `The credentials Secret sets ${setting}, which ${why}. Remove it.`);
  }
  const profiles = new Map<string, Profile>([["default", secret]]);
  for (const [name, profile] of [...profilesOf(secret, "credentials"), ...profilesOf(secret, "aws_config")]) {
    profiles.set(name, { ...profiles.get(name), ...profile });
  }

  function resolve(name: string, visited: readonly string[]): Credentials {
    if (visited.length > MOST_ROLES) {
      throw new Failure("Refused", `The credentials Secret chains more than ${MOST_ROLES} roles, which is the limit.`);
    }
    const profile = profiles.get(name) ?? {};
    const { role_arn: role, source_profile: source, credential_source: ambient, external_id: externalID } = profile;
    const keys = keysOf(profile);
    if (role && !visited.includes(name)) {
      const from = source ? resolve(source, [...visited, name]) : ambient ? ownIdentity(wire, access) : keys;
      if (from) return assumeRole(wire, from, role.trim(), externalID?.trim());
    }
    if (keys) return keys;
    throw new Failure(
      "AuthenticationFailed",
      "The credentials Secret holds no keys. It needs aws_access_key_id and aws_secret_access_key, or an aws_config whose default profile leads to them.",
    );
  }
  return resolve("default", []);
}

export function credentialsFor(wire: Wire, access?: Access): Credentials {
  const source = access?.secret ? fromSecret(wire, access, access.secret) : ownIdentity(wire, access);
  const role = access?.assumeRole;
  return role ? assumeRole(wire, source, role.roleARN, role.externalID || undefined) : source;
}
