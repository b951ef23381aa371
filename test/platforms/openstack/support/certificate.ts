import { execFileSync } from "node:child_process";

/** A self-signed certificate for 127.0.0.1, which is its own CA. */
export function certificate() {
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=rig -keyout -";
  const args = [...request.split(" "), "-addext", "subjectAltName=IP:127.0.0.1"];
  const pem = execFileSync("openssl", args, { encoding: "utf8", stdio: "pipe" });
  const [key, cert] = pem.split(/(?=-----BEGIN CERTIFICATE)/);
  return { key, cert };
}
