/** A service principal's certificate, which the installer takes as PEM or as PKCS #12. */
import { createPrivateKey, X509Certificate } from "node:crypto";
import { Failure } from "../../../engine/errors.js";

/** Node.js can open such an archive only for TLS. */
async function pemOfArchive(bytes: Buffer, password = ""): Promise<string> {
  const { asn1, pkcs12, pki } = (await import("node-forge")).default;
  const { safeContents } = pkcs12.pkcs12FromAsn1(asn1.fromDer(bytes.toString("binary")), password);
  return safeContents
    .flatMap(({ safeBags }) => safeBags)
    .map(({ key, cert }) => (key ? pki.privateKeyToPem(key) : cert ? pki.certificateToPem(cert) : ""))
    .join("");
}

export async function certificateIn(
  bytes: Buffer,
  path: string,
  passphrase?: string,
): Promise<{ thumbprintSha256: string; privateKey: string }> {
  try {
    const pem = bytes.includes("-----BEGIN ") ? bytes.toString() : await pemOfArchive(bytes, passphrase);
    const key = createPrivateKey({ key: pem, passphrase: passphrase ?? "" });
    const own = pem
      .match(/-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----/gs)
      ?.map((one) => new X509Certificate(one))
      .find((one) => one.checkPrivateKey(key));
    const privateKey = key.export({ type: "pkcs8", format: "pem" }).toString();
    if (own) return { thumbprintSha256: own.fingerprint256.replaceAll(":", ""), privateKey };
  } catch {
    // What the parsers say may quote the file.
  }
  throw new Failure(
    "AuthenticationFailed",
    `${path} holds no certificate with its key, or clientCertificatePassword is wrong.`,
  );
}
