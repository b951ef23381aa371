import { Failure } from "../../../engine/errors.js";
import type { Runtime } from "../../../engine/runtime.js";
import { Agents } from "../../../net/agent.js";
import type { Access } from "../../shared/connection.js";
import { Catalog, type Service } from "./catalog.js";
import { readConfig, readTls } from "./config.js";
import { configFilesOf } from "./config-files.js";
import { confirmWrite, exchange, hasStatus, type Reply } from "./http.js";
import { authenticate, type Token } from "./keystone.js";

const REQUEST_TIMEOUT_MS = 60_000;
/** Early, since Nova goes on using the token of a request long after it has answered. */
const RENEW_AT_SHARE = 0.75;
/** After this many fresh tokens, a 401 is the service's denial and not an expiry. */
const RENEWALS = 2;
/** Keystone may refuse once what it has accepted before, as while its keys rotate or its directory is away. */
const SECOND_ASKING_MS = 1000;

/** The microversions to ask for, the best first. A service answers 406 to one that it lacks. */
const VERSIONS: Partial<Record<Service, readonly string[]>> = {
  nova: ["2.26"],
  // They add, in turn: a snapshot's metadata, the listing of access rules, a share's group.
  manila: ["2.73", "2.45", "2.31", "2.7"],
};

function versionHeader(service: Service, version: string | undefined): Record<string, string> {
  if (!version) return {};
  if (service === "cinder") return { "openstack-api-version": `volume ${version}` };
  return { [`x-openstack-${service}-api-version`]: version };
}

export type Query = Readonly<Record<string, string | readonly string[]>>;

/** One collection of one service, such as Neutron's `ports`. */
export interface Collection {
  readonly service: Service;
  readonly path: string;
  /** What logs and metrics call it, if not `path`. */
  readonly label?: string;
  /** In place of the service's microversions. */
  readonly versions?: readonly string[];
}

export interface Call {
  /** The segments that follow the collection's path. They are escaped here. */
  readonly at?: readonly string[];
  readonly query?: Query;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: unknown;
  /** Throws a `CloudError` unless the reply means success. By default a write's must echo the field of `body`. */
  readonly check?: (reply: Reply) => void;
}

interface Session {
  readonly token: Token;
  readonly renewAt: number;
}

/** Requests to the services of one project in one region. */
export class Client {
  readonly project: Token["project"];
  readonly user: Token["user"];
  private session: Promise<Session>;
  /** The microversions that were refused, each after its service's name. */
  private readonly lacking = new Set<string>();

  private constructor(
    private readonly runtime: Runtime,
    private readonly agents: Agents,
    private readonly signIn: () => Promise<Token>,
    token: Token,
    readonly catalog: Catalog,
  ) {
    this.project = token.project;
    this.user = token.user;
    this.session = Promise.resolve(this.sessionOf(token));
  }

  static async open(cloud: string, runtime: Runtime, access?: Access): Promise<Client> {
    const files = configFilesOf(access, runtime);
    const config = await readConfig(cloud, files);
    const tls = await readTls(config, files, Object.values(access?.certificates ?? {}));
    const agents = new Agents(() => runtime.assertActive(), tls);
    runtime.signal.addEventListener("abort", () => agents.close());
    const signIn = (): Promise<Token> => authenticate(config, agents, runtime);
    const token = await signIn();
    return new Client(runtime, agents, signIn, token, new Catalog(token.endpoints, config, token.project.id, runtime));
  }

  async send(method: string, collection: Collection, call: Call = {}): Promise<Reply> {
    const { service, path, label = path, versions = VERSIONS[service] ?? [] } = collection;
    const { at = [], query = {}, body, check } = call;
    const action = `${service}:${method} ${label}`;
    const search = Object.entries(query).flatMap(([name, values]) =>
      [values].flat().map((value) => `${encodeURIComponent(name)}=${encodeURIComponent(value)}`),
    );
    const segments = [...(path ? [path] : []), ...at.map(encodeURIComponent)].map((segment) => `/${segment}`);
    const target = segments.join("") + (search.length > 0 ? `?${search.join("&")}` : "");
    const request = { action, write: method !== "GET", path: target, timeoutMs: REQUEST_TIMEOUT_MS };
    const base = this.catalog.urlOf(service);
    for (let renewals = 0; ; ) {
      const { token } = await this.current();
      const [version, fallback] = versions.filter((one) => !this.lacking.has(service + one));
      const headers = { "x-auth-token": token.id, ...versionHeader(service, version), ...call.headers };
      try {
        return await this.runtime.call(request, async (signal, onRequestID) => {
          const reply = await exchange(
            this.agents,
            { action, method, base, path: target, headers, body, onRequestID },
            signal,
          );
          if (check) check(reply);
          else if (request.write) confirmWrite(reply, Object.keys(body ?? {})[0]);
          return reply;
        });
      } catch (error) {
        if (hasStatus(error, 406) && fallback) this.lacking.add(service + version);
        else if (hasStatus(error, 401) && renewals++ < RENEWALS) await this.current(token);
        else throw error;
      }
    }
  }

  delete(collection: Collection, id: string, query?: Query): Promise<Reply> {
    return this.send("DELETE", collection, { at: [id], query });
  }

  private sessionOf(token: Token): Session {
    return { token, renewAt: this.runtime.clock.now() + token.lifetimeMs * RENEW_AT_SHARE };
  }

  /** The session, renewed if it is due or has the `refused` token. Requests that find it so share one renewal. */
  private async current(refused?: Token): Promise<Session> {
    const pending = this.session;
    const session = await pending;
    if (session.token !== refused && this.runtime.clock.now() < session.renewAt) return session;
    if (this.session === pending) this.session = this.renew(session);
    return this.session;
  }

  private async renew(old: Session): Promise<Session> {
    let token: Token;
    try {
      token = await this.signIn().catch(async (error: unknown) => {
        if (!(error instanceof Failure)) throw error;
        await this.runtime.sleep(SECOND_ASKING_MS);
        return this.signIn();
      });
    } catch (error) {
      if (error instanceof Failure) throw error;
      // While Keystone is away the old token may still be good, and a 401 leads here again.
      return { token: old.token, renewAt: Infinity };
    }
    if (token.project.id === this.project.id) return this.sessionOf(token);
    throw new Failure("AuthenticationFailed", `The credentials no longer lead to project ${this.project.id}.`);
  }
}
