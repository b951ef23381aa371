import { readFile } from "node:fs/promises";
import { rootCertificates } from "node:tls";

/** What Node.js trusts when it is given no list. It has warned at its start of a file that it cannot read. */
export async function usualAuthorities(): Promise<string[]> {
  const path = process.env.NODE_EXTRA_CA_CERTS;
  const extra = path && (await readFile(path, "utf8").catch(() => undefined));
  return extra ? [...rootCertificates, extra] : [...rootCertificates];
}
