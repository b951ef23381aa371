import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { newFolder } from "./world.js";

/** The files of a self-signed certificate for 127.0.0.1 and localhost.test, and of its key. */
export function certificate() {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(newFolder(), name));
  const subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1,DNS:localhost.test"];
  execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", cert, ...subject], {
    stdio: "ignore",
  });
  return { key, cert };
}
