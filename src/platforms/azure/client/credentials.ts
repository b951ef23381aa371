/** As whom to sign in. No message quotes a secret. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { clauseOf, Failure } from "../../../engine/errors.js";
import { fieldOf, parseJson, valueOf } from "../../../input/json.js";
import type { Access } from "../../shared/connection.js";
import { readSmallFile, setting } from "../../shared/credential-files.js";

const FILE = "osServicePrincipal.json";
const FIELDS = [
  "subscriptionId",
  "tenantId",
  "clientId",
  "clientSecret",
  "clientCertificate",
  "clientCertificatePassword",
  "armEndpoint",
] as const;

type Fields = Partial<Record<(typeof FIELDS)[number], string>>;

/** The first of `clientCertificate`, `clientSecret`, `tokenFile` and `cli` that is set counts. With none, it is the machine's managed identity. */
export interface Credentials extends Fields {
  /** For messages. */
  readonly source: string;
  /** Of a workload identity. */
  readonly tokenFile?: string;
  /** Whoever has run `az login`. */
  readonly cli?: true;
}

function fieldsIn(text: string, source: string): Credentials {
  try {
    const root = parseJson(text);
    if (root.type !== "object") throw new Error("it must hold one JSON object");
    const read = (name: string): string | undefined => {
      const value = valueOf(fieldOf(root, name));
      if (value !== undefined && typeof value !== "string") throw new Error(`${name} must be in quotes`);
      return (name === "clientCertificatePassword" ? value : value?.trim()) || undefined;
    };
    const fields: Fields = Object.fromEntries(FIELDS.map((name) => [name, read(name)]));
    // As `az ad sp create-for-rbac` prints them, these would pass for a wish to use the machine's identity.
    if (!fields.clientSecret && fieldOf(root, "password"))
      throw new Error("it has a password. Write clientId, clientSecret and tenantId for appId, password and tenant");
    return { ...fields, source };
  } catch (error) {
    throw new Failure("InvalidInput", `${source}: ${clauseOf(error)}.`);
  }
}

function ofTenant(secret: NonNullable<Access["secret"]>): Credentials {
  const text = secret[FILE];
  if (!text?.trim()) throw new Failure("AuthenticationFailed", `The credentials Secret has no key ${FILE}.`);
  const credentials = fieldsIn(text, `${FILE} in the credentials Secret`);
  const { clientCertificate, armEndpoint, clientSecret, source } = credentials;
  const cause =
    (clientCertificate && "has clientCertificate, which would read a local file") ||
    (armEndpoint && "has armEndpoint, but tokens go only to Azure's own hosts") ||
    (!clientSecret && "has no clientSecret, which would mean this machine's own identity");
  if (cause) throw new Failure("Refused", `${source} ${cause}. Nothing was changed.`);
  return credentials;
}

async function usual(signal: AbortSignal): Promise<Credentials> {
  const subscriptionId = setting("AZURE_SUBSCRIPTION_ID");
  async function inFile(path: string): Promise<Credentials> {
    const file = fieldsIn(legacyHookDecode(await readSmallFile(path, signal)), path);
    if (new Set([file.subscriptionId ?? [], subscriptionId ?? []].flat().map((id) => id.toLowerCase())).size > 1)
      throw new Failure(
        "InvalidInput",
        `${path} names another subscription than AZURE_SUBSCRIPTION_ID. Drop one of them.`,
      );
    return { ...file, subscriptionId: file.subscriptionId ?? subscriptionId };
  }
  const [named, clientSecret, tokenFile] = ["AUTH_LOCATION", "CLIENT_SECRET", "FEDERATED_TOKEN_FILE"].map((name) =>
    setting(`AZURE_${name}`),
  );
  if (named) return inFile(named);
  if (clientSecret ?? tokenFile) {
    const [tenantId, clientId] = [setting("AZURE_TENANT_ID"), setting("AZURE_CLIENT_ID")];
    return { source: "the AZURE_ variables", subscriptionId, tenantId, clientId, clientSecret, tokenFile };
  }
  const folder = join(homedir(), ".azure");
  if (existsSync(join(folder, FILE))) return inFile(join(folder, FILE));
  if (existsSync(join(setting("AZURE_CONFIG_DIR") ?? folder, "azureProfile.json")))
    return { source: "az login", subscriptionId, cli: true };
  throw new Failure(
    "AuthenticationFailed",
    `No Azure credentials were found. Run az login, or set AZURE_AUTH_LOCATION to the installer's ${FILE}.`,
  );
}

export async function credentialsOf(access: Access | undefined, signal: AbortSignal): Promise<Credentials> {
  if (access?.secret) return ofTenant(access.secret);
  if (access?.ambient ?? true) return usual(signal);
  throw new Failure("AuthenticationFailed", `Azure needs a credentials Secret with the key ${FILE}.`);
}
