import { Agent as HttpAgent } from "node:http";
import { type AgentOptions, Agent as HttpsAgent } from "node:https";
import type { Socket } from "node:net";
import { checkServerIdentity, type PeerCertificate, TLSSocket } from "node:tls";
import { HttpProxyAgent } from "http-proxy-agent";
import { HttpsProxyAgent } from "https-proxy-agent";
import { CloudError } from "../engine/errors.js";
import { remember } from "../engine/lists.js";
import { proxyFor } from "./proxy.js";

/** The `code` of the error for a tunnel that a proxy would not open. */
export const TUNNEL_REFUSED = "TunnelRefused";

/** An unused connection is closed after this long, so that a run which only waits keeps one and not dozens. */
const IDLE_MS = 10_000;

export type TlsOptions = Pick<AgentOptions, "ca" | "cert" | "key" | "rejectUnauthorized" | "secureContext">;

/**
 * Makes `agent` ask `guard` once more when a new connection opens, so that a request which waited for its
 * connection is dropped if the right to send it has lapsed meanwhile.
 */
export function guardConnections<A extends HttpAgent>(agent: A, guard: () => void): A {
  const create = agent.createConnection.bind(agent);
  agent.createConnection = (...args) => {
    const socket = create(...args) as Socket;
    const check = (): void => {
      try {
        guard();
      } catch (error) {
        socket.destroy(error as Error);
      }
    };
    // A proxy agent hands over a socket that is already open. In the next tick the request can hear an error.
    if (!socket.connecting) process.nextTick(check);
    return socket.prependOnceListener(socket instanceof TLSSocket ? "secureConnect" : "connect", check);
  };
  return agent;
}

/** The connections of one run: kept alive, guarded, and through `HTTPS_PROXY` or `HTTP_PROXY` unless in `NO_PROXY`. */
export class Agents {
  private readonly agents = new Map<string, HttpAgent>();

  constructor(
    private readonly guard: () => void,
    private readonly tls: TlsOptions = {},
  ) {}

  for(url: URL): HttpAgent {
    const proxy = proxyFor(url);
    const key = `${url.protocol}${proxy?.href}`;
    return remember(this.agents, key, () =>
      guardConnections(this.create(url.protocol === "https:", proxy), this.guard),
    );
  }

  dropIdle(): void {
    for (const { freeSockets } of this.agents.values()) {
      for (const socket of Object.values(freeSockets).flat()) socket?.destroy();
    }
  }

  close(): void {
    for (const agent of this.agents.values()) agent.destroy();
  }

  private create(secure: boolean, proxy: URL | undefined): HttpAgent {
    const options = { keepAlive: true, timeout: IDLE_MS, ...this.tls };
    if (!proxy) return secure ? new HttpsAgent(options) : new HttpAgent(options);
    if (!secure) return new HttpProxyAgent(proxy, options);
    // The agent applies its own TLS options to the proxy alone; the server behind it needs them too.
    const agent = new HttpsProxyAgent(proxy, options);
    const connect = agent.connect.bind(agent);
    agent.connect = async (request, to) => {
      // It would also check the certificate of a server that has only an IP address against "localhost".
      const identity = (_: string, certificate: PeerCertificate): Error | undefined =>
        checkServerIdentity(to.host ?? "", certificate);
      let status = 200;
      request.once("proxyConnect", ({ statusCode }: { statusCode: number }) => (status = statusCode));
      const socket = await connect(request, {
        ...to,
        ...this.tls,
        ...(to.secureEndpoint && { checkServerIdentity: identity }),
      });
      if (status === 200) return socket;
      // It would pass the refusal off as the server's own answer, and a 404 would then mean "gone".
      const message = `the proxy ${proxy.host} answered HTTP ${status} when asked for ${to.host}:${to.port}`;
      throw new CloudError(status >= 500 || status === 429 ? "transient" : "fatal", message, TUNNEL_REFUSED);
    };
    return agent;
  }
}
