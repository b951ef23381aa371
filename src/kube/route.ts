/** The connections to one API server: direct, or through the proxy that the kubeconfig or the environment names. */
import type { Agent } from "node:http";
import { isIP } from "node:net";
import { type ConnectionOptions, checkServerIdentity } from "node:tls";
import { HttpProxyAgent } from "http-proxy-agent";
import { HttpsProxyAgent } from "https-proxy-agent";
import { CloudError } from "../engine/errors.js";
import { Agents, TUNNEL_REFUSED } from "../net/agent.js";
import { proxyFor } from "../net/proxy.js";
import type { Cluster } from "./kubeconfig.js";

export class Route {
  /** One pool serves readers and writers, so each exchange brings its own guard. */
  private readonly agents: Agents;
  private readonly tls: ConnectionOptions;
  /** For what `Agents` cannot do: a given proxy, or another name than the server's behind one. */
  private proxied?: Promise<Agent>;

  constructor(private readonly cluster: Cluster) {
    const name = cluster.tlsServerName ?? URL.parse(cluster.server)?.hostname.replace(/^\[|\]$/g, "") ?? "";
    this.tls = {
      rejectUnauthorized: !cluster.skipTLSVerify,
      // As in Go, an intermediate authority is enough.
      allowPartialTrustChain: true,
      servername: isIP(name) ? "" : name,
      checkServerIdentity: (_, certificate) => checkServerIdentity(name, certificate),
    };
    const { rejectUnauthorized, allowPartialTrustChain } = this.tls;
    const unnamed = { rejectUnauthorized, allowPartialTrustChain };
    this.agents = new Agents(() => {}, cluster.tlsServerName ? this.tls : unnamed);
  }

  /** As in kubectl, the cluster's authority `ca` also vouches for a `proxy-url` that speaks TLS. */
  async agentFor(url: URL, ca: string | undefined): Promise<Agent> {
    const { proxyUrl, tlsServerName } = this.cluster;
    const proxy = proxyUrl ? new URL(proxyUrl) : tlsServerName && proxyFor(url);
    return proxy ? (this.proxied ??= this.through(proxy, url, proxyUrl && ca)) : this.agents.for(url);
  }

  dropIdle(): void {
    this.agents.dropIdle();
    void this.proxied?.then(({ freeSockets }) => {
      for (const socket of Object.values(freeSockets).flat()) socket?.destroy();
    });
  }

  close(): void {
    this.agents.close();
    void this.proxied?.then((agent) => agent.destroy());
  }

  private async through(proxy: URL, url: URL, ca: string | undefined): Promise<Agent> {
    const options = { keepAlive: true, ca, rejectUnauthorized: this.tls.rejectUnauthorized };
    const socks = proxy.protocol.startsWith("socks") && (await import("socks-proxy-agent"));
    if (!socks && url.protocol === "http:") return new HttpProxyAgent(proxy, options);
    // With the "h" it is the proxy that resolves names, as in Go.
    const agent = socks
      ? new socks.SocksProxyAgent(proxy.href.replace(/^socks5:/, "socks5h:"), options)
      : new HttpsProxyAgent(proxy, options);
    const connect = agent.connect.bind(agent);
    agent.connect = async (request, to) => {
      let status = 200;
      request.once("proxyConnect", ({ statusCode }: { statusCode: number }) => (status = statusCode));
      const socket = await connect(request, Object.assign({}, to, this.tls));
      if (status === 200) return socket;
      // It would pass the refusal off as the server's own answer.
      const message = `the proxy ${proxy.host} answered HTTP ${status} when asked for ${url.host}`;
      throw new CloudError(status >= 500 || status === 429 ? "transient" : "fatal", message, TUNNEL_REFUSED);
    };
    return agent;
  }
}
