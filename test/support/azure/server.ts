/**
 * Azure's hosts, as an HTTPS proxy on loopback. It opens no tunnel: it answers for each name itself, with a certificate
 * of its own authority. So a client needs no setting but `HTTPS_PROXY` and that authority.
 */
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer as createProxy } from "node:http";
import { createServer } from "node:https";
import { join } from "node:path";
import { text as textOf } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { failure } from "./deletions.js";

export const HOSTS = {
  AzurePublicCloud: [
    "management.azure.com",
    "login.microsoftonline.com",
    "graph.microsoft.com",
    "management.core.windows.net",
  ],
  AzureUSGovernmentCloud: [
    "management.usgovcloudapi.net",
    "login.microsoftonline.us",
    "graph.microsoft.us",
    "management.core.usgovcloudapi.net",
  ],
  AzureChinaCloud: [
    "management.chinacloudapi.cn",
    "login.chinacloudapi.cn",
    "microsoftgraph.chinacloudapi.cn",
    "management.core.chinacloudapi.cn",
  ],
};
/** No client should ever ask for it. */
export const STRANGE_HOST = "management.azure.com.example";

function certify(dir) {
  const names = [...Object.values(HOSTS).flat(), STRANGE_HOST].map((host) => `DNS:${host}`).join();
  const make = (name, ...args) =>
    execFileSync(
      "openssl",
      [
        "req",
        "-x509",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
        "-noenc",
        "-days",
        "30",
        "-config",
        "/dev/null",
        "-subj",
        `/CN=${name}`,
        "-keyout",
        `${name}.key`,
        "-out",
        `${name}.pem`,
        ...args,
      ],
      { cwd: dir, stdio: "pipe" },
    );
  make("ca", "-addext", "basicConstraints=critical,CA:TRUE", "-addext", "keyUsage=critical,keyCertSign");
  make("server", "-CA", "ca.pem", "-CAkey", "ca.key", "-addext", `subjectAltName=${names}`);
  return { key: readFileSync(join(dir, "server.key")), cert: readFileSync(join(dir, "server.pem")) };
}

export class Server {
  /** `{ method, url, path, body, write, status, code }` of each request. */
  calls = [];
  /** Sees each call first. It may give "drop", "lose" (only the reply), "page" or a reply. */
  gate;
  latencyMs = 0;
  cloudName = "AzurePublicCloud";
  url;
  private readonly proxy = createProxy((_, response) => response.writeHead(403).end());
  private readonly sockets = new Set();

  constructor(
    dir,
    private readonly arm,
    private readonly entra,
  ) {
    const tls = createServer(certify(dir), (request, response) => {
      void this.serve(request)
        .catch((error) => failure(501, "NotInTheStandIn", String(error.stack)))
        .then((reply) => {
          if (reply === "drop") return response.destroy();
          const { status, headers, body } = reply;
          const all = { "content-type": "application/json", "x-ms-request-id": crypto.randomUUID(), ...headers };
          return response.writeHead(status, all).end(typeof body === "string" ? body : JSON.stringify(body));
        });
    });
    this.proxy.on("connect", (_, socket) => {
      this.sockets.add(socket.on("error", () => {}).on("close", () => this.sockets.delete(socket)));
      socket.write("HTTP/1.1 200 Connection established\r\n\r\n");
      tls.emit("connection", socket);
    });
  }

  async listen() {
    await once(this.proxy.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.proxy.address().port}`;
  }

  close() {
    this.proxy.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private async serve(request) {
    const { method, headers } = request;
    const [url, text] = [new URL(`https://${headers.host}${request.url}`), await textOf(request)];
    const body = text && headers["content-type"]?.includes("json") ? JSON.parse(text) : undefined;
    const call = {
      method,
      url,
      path: url.pathname.toLowerCase(),
      headers,
      text,
      body,
      write: !["GET", "POST"].includes(method),
    };
    this.calls.push(call);
    if (this.latencyMs) await sleep(this.latencyMs);
    const verdict = await this.gate?.(call);
    if (verdict === "page") return { status: 200, body: "<html><body>Sign in to the proxy</body></html>" };
    const reply = verdict && verdict !== "lose" ? verdict : this.route(call);
    Object.assign(call, { status: reply.status, code: reply.body?.error?.code });
    return verdict === "lose" ? "drop" : reply;
  }

  private route(call) {
    const [arm, login, graph, classic] = HOSTS[this.cloudName];
    const { host } = call.url;
    if (host === login) return this.entra.login(call);
    if (host !== arm && host !== graph) return failure(404, "NoSuchHost", `${host} is not of ${this.cloudName}.`);
    const audience = this.entra.tokens.get(call.headers.authorization?.replace(/^Bearer /, ""));
    if (!audience) return failure(401, "ExpiredAuthenticationToken", "The access token has expired.");
    if (![host, host === arm && classic].some((one) => audience === `https://${one}`))
      return failure(
        401,
        "InvalidAuthenticationTokenAudience",
        "The access token has been obtained for a wrong audience.",
      );
    return host === arm ? this.arm.serve(call) : this.entra.graph(call);
  }
}
