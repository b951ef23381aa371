/** Where clouds.yaml and the certificates that it names come from: this machine's files, or a tenant's Secrets. */
import { createReadStream, existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { Failure, messageOf } from "../../../engine/errors.js";
import type { Runtime } from "../../../engine/runtime.js";
import type { Access } from "../../shared/connection.js";

const LIMIT_BYTES = 2 ** 20;
/** Where Hive's deprovision Pod has the two Secrets, and the bundle to which it adds the certificates. */
const HIVE_CREDENTIALS = "/etc/openstack/";
const HIVE_CERTIFICATES = "/etc/openstack-ca/";
const HIVE_BUNDLE = "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem";

export interface ConfigFiles {
  /** Where it looks, for messages. */
  readonly place: string;
  find(stem: "clouds" | "secure" | "clouds-public"): Promise<{ name: string; text: string } | undefined>;
  /** The PEM text at the path that `field` gives, or undefined for what is trusted anyway. */
  pem(field: string, path: string): Promise<string | undefined>;
}

export function configFilesOf(access: Access | undefined, runtime: Runtime): ConfigFiles {
  if (access?.secret) return secretFiles(access.secret, access.certificates ?? {});
  if (access && !access.ambient) {
    throw new Failure("Refused", "The operator's own clouds.yaml may not be used here. Set credentialsSecretRef.");
  }
  return localFiles(runtime);
}

async function readText(path: string): Promise<string> {
  const bytes = await buffer(createReadStream(path, { end: LIMIT_BYTES })).catch((error: unknown) => {
    throw new Failure("InvalidInput", `${path} cannot be read: ${messageOf(error)}.`);
  });
  if (bytes.length > LIMIT_BYTES) throw new Failure("InvalidInput", `${path} is larger than 1 MiB.`);
  return legacyHookDecode(bytes);
}

function localFiles(runtime: Runtime): ConfigFiles {
  const folders = [process.cwd(), join(homedir(), ".config/openstack"), "/etc/openstack"];
  const chosen = process.env.OS_CLIENT_CONFIG_FILE;
  if (chosen && !existsSync(chosen)) runtime.warn(`OS_CLIENT_CONFIG_FILE names ${chosen}, which does not exist.`);
  return {
    place: [chosen ?? "$OS_CLIENT_CONFIG_FILE", ...folders].join(", "),
    async find(stem) {
      const usual = ["yaml", "yml"].flatMap((ending) => folders.map((folder) => join(folder, `${stem}.${ending}`)));
      const name = (stem === "clouds" && chosen ? [chosen, ...usual] : usual).find((path) => existsSync(path));
      return name === undefined ? undefined : { name, text: await readText(name) };
    },
    pem: (_field, path) => readText(path.replace(/^~(?=\/)/, homedir())),
  };
}

/** It reads no file: a path is only a name for a key of one of the Secrets. */
function secretFiles(
  secret: Readonly<Record<string, string>>,
  certificates: Readonly<Record<string, string>>,
): ConfigFiles {
  const mounted = new Map([
    ...Object.entries(secret).map(([key, text]) => [HIVE_CREDENTIALS + key, text] as const),
    ...Object.entries(certificates).map(([key, text]) => [HIVE_CERTIFICATES + key, text] as const),
  ]);
  return {
    place: "the keys of the credentials Secret",
    async find(stem) {
      const key = [`${stem}.yaml`, `${stem}.yml`].find((one) => Object.hasOwn(secret, one));
      return key === undefined ? undefined : { name: `${key} of the Secret`, text: secret[key] ?? "" };
    },
    async pem(field, path) {
      if (mounted.has(path) || (field === "cacert" && path === HIVE_BUNDLE)) return mounted.get(path);
      throw new Failure(
        "Refused",
        `${field} in the Secret's clouds.yaml names a file, and a Secret may not make the operator read one. Put the PEM text in the certificates Secret, and write ${HIVE_CERTIFICATES}KEY.`,
      );
    },
  };
}
