/** Decides what a URI and a tenant's Secret may do, and turns them into what `virsh` is started with. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { unescape } from "node:querystring";
import { Failure } from "../../../engine/errors.js";
import type { Access } from "../../shared/connection.js";

export interface Endpoint {
  readonly uri: string;
  readonly env: NodeJS.ProcessEnv;
}

/** A tenant's URI is rebuilt from these parts, so libvirt never gets to read it differently. */
const TENANT_URI =
  /^qemu(?:\+(?<named>unix|tcp|tls|ssh|libssh2?))?:\/\/(?<authority>(?:\w[\w.-]*@)?(?:\w[\w.-]*|\[[\da-fA-F:.]+\])(?::\d+)?)?\/(?<path>system|session)(?:\?(?<query>.*))?$/;

const FLAG = /^[01]$/;
const SOCKET = { socket: /^\/[\w./-]+$/, mode: /^(auto|direct|legacy)$/ };
type Transport = "unix" | "tcp" | "tls" | "libssh";
const PARAMETERS: Record<Transport, Record<string, RegExp>> = {
  unix: SOCKET,
  tcp: {},
  tls: { no_verify: FLAG },
  libssh: { ...SOCKET, proxy: /^(auto|netcat|native)$/, no_verify: FLAG, no_tty: FLAG },
};

/** The file that libvirt reads, and its key in a Secret of type `kubernetes.io/tls`. */
const TLS_FILES = { "cacert.pem": "ca.crt", "clientcert.pem": "tls.crt", "clientkey.pem": "tls.key" };

/** Keys from `access` lie in a private folder until `signal` aborts. */
export function openEndpoint(uri: string, access: Access | undefined, signal: AbortSignal): Endpoint {
  if (/^[^:]*\+ext:|[?&;](command|netcat)=/i.test(unescape(uri))) {
    throw new Failure("Refused", "The libvirt URI names a command to run (ext, command= or netcat=). Take that out.");
  }
  if (!access) return { uri, env: process.env };
  const { transport, authority, path, parameters } = parse(uri);
  if ((transport === "unix" || transport === "tcp") && !access.ambient) {
    const what = transport === "unix" ? "A local libvirt socket" : "Plain TCP to libvirt takes no credentials, so it";
    throw new Failure(
      "Refused",
      `${what} is open only to the namespaces in the operator's --ambient-credentials-namespaces. Add this one, or use qemu+tls or qemu+ssh with a credentialsSecretRef.`,
    );
  }

  signal.throwIfAborted();
  const home = mkdtempSync(join(tmpdir(), "teardown-libvirt-"));
  signal.addEventListener("abort", () => rmSync(home, { recursive: true, force: true }));
  const save = (file: string, content: string): string => {
    writeFileSync(join(home, file), `${content.trim().replaceAll("\r\n", "\n")}\n`, { mode: 0o600 });
    return join(home, file);
  };
  const required = (...keys: string[]): string => {
    const value = keys.map((key) => access.secret?.[key]).find((one) => one?.trim());
    if (value) return value;
    throw new Failure("AuthenticationFailed", `This libvirt URI needs a Secret with the key ${keys.join(" or ")}.`);
  };

  if (transport === "tls") {
    for (const [file, key] of Object.entries(TLS_FILES)) save(file, required(key, file));
    parameters.set("pkipath", home);
  } else if (transport === "libssh") {
    const verify = parameters.get("no_verify") !== "1";
    parameters.set("sshauth", "privkey");
    parameters.set("keyfile", save("key", required("ssh-privatekey")));
    parameters.set("known_hosts", save("known_hosts", verify ? required("known_hosts") : ""));
    parameters.set("known_hosts_verify", verify ? "normal" : "ignore");
  }
  const query = [...parameters].map(([name, value]) => `${name}=${encodeURIComponent(value)}`).join("&");
  return {
    uri: `qemu+${transport}://${authority}/${path}${query && `?${query}`}`,
    // No agent, ticket or password file of this process, and no daemon started on demand.
    env: {
      PATH: process.env.PATH,
      HOME: home,
      XDG_RUNTIME_DIR: process.env.XDG_RUNTIME_DIR,
      KRB5CCNAME: `FILE:${join(home, "none")}`,
      LIBVIRT_AUTH_FILE: save("auth.conf", ""),
      LIBVIRT_AUTOSTART: "0",
    },
  };
}

function parse(uri: string): { transport: Transport; authority: string; path: string; parameters: URLSearchParams } {
  const { named, authority = "", path, query } = TENANT_URI.exec(uri)?.groups ?? {};
  // The `ssh` program would offer this process's own keys; the library offers only the key that it is given.
  const transport = (named?.includes("ssh") ? "libssh" : (named ?? (authority ? "tls" : "unix"))) as Transport;
  if (!path || (transport === "unix") !== (authority === "")) {
    throw new Failure(
      "Refused",
      "The libvirt URI must be qemu:///system, or qemu+TRANSPORT://[USER@]HOST[:PORT]/system with ssh, tls or tcp.",
    );
  }
  const allowed = new Map(Object.entries(PARAMETERS[transport]));
  const parameters = new URLSearchParams(query);
  for (const [name, value] of parameters) {
    if (allowed.get(name)?.test(value)) continue;
    const cause = allowed.has(name) ? "has a value that is not allowed" : "is not allowed; keys come from the Secret";
    throw new Failure("Refused", `The parameter ${name} of the libvirt URI ${cause}.`);
  }
  return { transport, authority, path, parameters };
}
