/** The authorities of a vCenter's certificate. The installer's users have put theirs where Go looks. */
import { readdir, readFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { createSecureContext } from "node:tls";
import { clauseOf, Failure } from "../../../engine/errors.js";
import type { TlsOptions } from "../../../net/agent.js";
import { usualAuthorities } from "../../../net/authorities.js";
import type { Access } from "../../shared/connection.js";

/** Of Debian and of Fedora, with their kin. */
const SYSTEM_BUNDLES = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"];

const pathsIn = (variable: string): string[] => (process.env[variable] ?? "").split(delimiter).filter(Boolean);
const ifReadable = (path: string): Promise<string | []> => readFile(path, "utf8").catch(() => []);

function pemOf(source: string, text: string): string {
  if (text.includes("-----BEGIN ")) return text;
  throw new Failure("InvalidInput", `${source} holds no PEM certificate.`);
}

async function namedBy(variable: string): Promise<string[]> {
  const read = async (path: string): Promise<string> => {
    const text = await readFile(path, "utf8").catch((error: unknown) => {
      throw new Failure("InvalidInput", `${variable} names a file that cannot be read: ${clauseOf(error)}.`);
    });
    return pemOf(`${path}, which ${variable} names,`, text);
  };
  return Promise.all(pathsIn(variable).map(read));
}

async function inFolders(): Promise<string[]> {
  const filesIn = async (dir: string): Promise<string[]> =>
    (await readdir(dir).catch(() => [])).map((name) => join(dir, name));
  return (await Promise.all(pathsIn("SSL_CERT_DIR").map(filesIn))).flat();
}

export async function trustOf(access: Access | undefined): Promise<TlsOptions> {
  const given = Object.entries(access?.certificates ?? {})
    .filter(([, text]) => text.trim())
    .map(([key, text]) => pemOf(`The key ${key} of the certificates Secret`, text));
  const files = [...(process.env.SSL_CERT_FILE ? [] : SYSTEM_BUNDLES), ...(await inFolders())];
  const more = await Promise.all([
    usualAuthorities(),
    namedBy("SSL_CERT_FILE"),
    namedBy("GOVC_TLS_CA_CERTS"),
    ...files.map(ifReadable),
  ]);
  // One context, since each connection would parse the list again. No variable turns the check off.
  return { secureContext: createSecureContext({ ca: [...given, ...more.flat()] }), rejectUnauthorized: true };
}
