/** Who a request goes out as. Where a user has several forms of credentials, the order is kubectl's. */

import { createPrivateKey, X509Certificate } from "node:crypto";
import { statSync } from "node:fs";
import { unescape } from "node:querystring";
import { messageOf } from "../engine/errors.js";
import { remember } from "../engine/lists.js";
import { readUpTo, readUpToSync } from "../input/file.js";
import type { Cluster, KubeConfig, Proof, User } from "./kubeconfig.js";

const FILE_LIMIT_BYTES = 2 ** 20;
const PIPE_TIMEOUT_MS = 30_000;
const REREAD_MS = 10_000;
/** Neither a failure, a refusal nor an expiry makes a plugin run more often. */
const SHORTEST_LIFE_MS = 1000;
/** As long as a plugin may take, since a leader that waited for one would lose its Lease. */
const AHEAD_MS = 120_000;

export interface Identity {
  readonly tls: Pick<Proof, "ca" | "cert" | "key">;
  readonly headers: Readonly<Record<string, string | string[]>>;
  /** Says that the server answered 401, so that a later request gets them afresh. */
  refused(): void;
}

interface Held {
  readonly proof: Proof;
  /** From when the next one is made, while this one still serves. */
  readonly due: number;
  expires: number;
}

/** One proof at a time, whose making all requests share. A request waits for that only if none is valid. */
class Renewable {
  private held?: Held;
  private latest?: Promise<Held>;
  private earliest = 0;

  constructor(private readonly make: () => Promise<Proof>) {}

  async get(): Promise<{ proof: Proof; refused(): void }> {
    const now = Date.now();
    const valid = this.held && now < this.held.expires ? this.held : undefined;
    const wanted = (!valid || now >= valid.due) && performance.now() >= this.earliest;
    const latest = wanted || !this.latest ? this.renew() : this.latest;
    const held = valid ?? (await latest);
    return { proof: held.proof, refused: () => void (held.expires = 0) };
  }

  private renew(): Promise<Held> {
    this.earliest = Infinity;
    this.latest = this.make().then((proof) => {
      const { expires = Infinity } = proof;
      return (this.held = { proof, expires, due: expires - Math.min(AHEAD_MS, (expires - Date.now()) / 2) });
    });
    const rest = (): void => void (this.earliest = performance.now() + SHORTEST_LIFE_MS);
    this.latest.then(rest, rest);
    return this.latest;
  }
}

export class Credentials {
  private static readonly shared = new WeakMap<KubeConfig, Credentials>();
  /** Without the password and the query that the file's may have. */
  readonly server: string;
  private readonly user: Partial<User>;
  private readonly basic?: string;
  private readonly impersonation: Record<string, string[]>;
  private readonly stored = new Renewable(() => this.readStored());
  private readonly issued?: Renewable;
  private readonly pipes = new Map<string, Promise<Buffer>>();
  private lastStored?: Proof;

  static of(config: KubeConfig): Credentials {
    return remember(Credentials.shared, config, () => new Credentials(config.cluster, config.user));
  }

  private constructor(
    private readonly cluster: Cluster,
    user: User = { name: "" },
  ) {
    const url = URL.parse(cluster.server);
    this.server = cluster.server
      .replace(/[?#].*/s, "")
      .replace(/\/\/[^/]*@/, "//")
      .replace(/(?<!\/)\/+$/, "");
    this.impersonation = impersonationOf(user);
    // Like kubectl, it sends no secret in the clear, unless the cluster is marked as insecure.
    this.user = url?.protocol === "https:" || cluster.skipTLSVerify ? user : {};
    const { token, tokenFile, certData, certFile, username, password = "", exec, oidc } = this.user;
    if (url?.username) this.basic = unescape(`${url.username}:${url.password}`);
    else if (username) this.basic = `${username}:${password}`;
    if (token ?? tokenFile ?? this.basic) return;
    if (oidc) this.issued = new Renewable(async () => (await import("./oidc.js")).idToken(user, oidc, readFile));
    else if (exec && !(certData ?? certFile)) {
      this.issued = new Renewable(async () => {
        const [{ runPlugin }, { proof }] = await Promise.all([import("./plugin.js"), this.stored.get()]);
        return withKeyPair(await runPlugin(exec, cluster, proof.ca));
      });
    }
  }

  /** Rejects, with no secret in its message, rather than give less than the user's entry names. */
  async get(): Promise<Identity> {
    const stored = await this.stored.get();
    const issued = await this.issued?.get();
    const { ca, cert, key, token } = { ...stored.proof, ...issued?.proof };
    if (token && /[^\t -~]/.test(token))
      throw new Error("its token has a line break or another sign that none may have");
    const authorization = this.basic
      ? `Basic ${Buffer.from(this.basic).toString("base64")}`
      : token && `Bearer ${token}`;
    return {
      tls: { ca, cert, key },
      headers: { ...this.impersonation, ...(authorization && { Authorization: authorization }) },
      refused() {
        stored.refused();
        issued?.refused();
      },
    };
  }

  /** Files are rotated, and one may be caught half written. The last good reading serves meanwhile. */
  private async readStored(): Promise<Proof> {
    const { cluster, user } = this;
    const pem = async (data?: string, path?: string): Promise<string | undefined> =>
      data ? Buffer.from(data, "base64").toString() : path && this.read(path);
    try {
      const ca = /^http:/i.test(this.server) ? undefined : await pem(cluster.caData, cluster.caFile);
      if (ca?.includes("-----BEGIN") === false) throw new Error("its certificate authority is not in PEM form");
      const cert = await pem(user.certData, user.certFile);
      const key = cert && (await pem(user.keyData, user.keyFile));
      this.lastStored = withKeyPair({ ca, cert, key, token: await this.readToken() });
    } catch (error) {
      if (!this.lastStored) throw error;
    }
    return { ...this.lastStored, expires: Date.now() + REREAD_MS };
  }

  private async readToken(): Promise<string | undefined> {
    const { token, tokenFile } = this.user;
    try {
      return (tokenFile ? await this.read(tokenFile) : token)?.trim();
    } catch (error) {
      if (token && !this.lastStored) return token.trim();
      throw error;
    }
  }

  /** A pipe can be read only once. A file is read at once, so that a Lease's renewal waits for no thread. */
  private async read(path: string): Promise<string> {
    if (!this.pipes.has(path) && statSync(path, { throwIfNoEntry: false })?.isFIFO()) {
      this.pipes.set(path, readUpTo(FILE_LIMIT_BYTES, path, { timeoutMs: PIPE_TIMEOUT_MS }));
    }
    return readFile(path, await this.pipes.get(path));
  }
}

function readFile(path: string, piped?: Buffer): string {
  let bytes: Buffer;
  try {
    bytes = piped ?? readUpToSync(FILE_LIMIT_BYTES, path);
  } catch (error) {
    throw new Error(`${path} cannot be read (${(error as NodeJS.ErrnoException).code})`, { cause: error });
  }
  if (bytes.length > FILE_LIMIT_BYTES) throw new Error(`${path} is larger than 1 MiB`);
  if (bytes.toString().trim() === "") throw new Error(`${path} is empty`);
  return bytes.toString();
}

/** TLS goes on without a certificate that it cannot use, and the request would then be anonymous. */
function withKeyPair(proof: Proof): Proof {
  const { cert, key = "" } = proof;
  try {
    if (cert === undefined || new X509Certificate(cert).checkPrivateKey(createPrivateKey(key))) return proof;
  } catch (error) {
    throw new Error(`its client certificate or key is not in PEM form (${messageOf(error)})`, { cause: error });
  }
  throw new Error("its client key is not that of its client certificate");
}

function impersonationOf({ as, asUid, asGroups = [], asExtra = {} }: User): Record<string, string[]> {
  const headers: Record<string, string[]> = {};
  const add = (header: string, values: readonly (string | undefined)[] = []): void => {
    // Node writes each character of a header as one byte, and the server reads UTF-8.
    for (const value of values)
      if (value !== undefined) (headers[header] ??= []).push(Buffer.from(value).toString("latin1"));
  };
  add("Impersonate-User", [as]);
  add("Impersonate-Uid", [asUid]);
  add("Impersonate-Group", asGroups);
  for (const [key, values] of Object.entries(asExtra)) {
    const escaped = encodeURIComponent(key).replaceAll("(", "%28").replaceAll(")", "%29");
    add(`Impersonate-Extra-${escaped.toLowerCase()}`, values);
  }
  return headers;
}
