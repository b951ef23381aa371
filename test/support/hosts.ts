/**
 * A cloud's hosts, as an HTTPS proxy on loopback. It opens no tunnel: it answers for each name itself, with a certificate
 * of its own authority, which is DIR/ca.pem. So a client needs no setting but `HTTPS_PROXY` and that authority.
 */
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer as createProxy } from "node:http";
import { createServer } from "node:https";
import { join } from "node:path";
import { text as textOf } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

function certify(dir, names) {
  const NEW = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 30 -config /dev/null";
  const make = (name, more) =>
    execFileSync("openssl", `${NEW} -subj /CN=${name} -keyout ${name}.key -out ${name}.pem ${more}`.split(" "), {
      cwd: dir,
      stdio: "pipe",
    });
  make("ca", "-addext basicConstraints=critical,CA:TRUE -addext keyUsage=critical,keyCertSign");
  make("server", `-CA ca.pem -CAkey ca.key -addext subjectAltName=${names.map((name) => `DNS:${name}`).join()}`);
  return { key: readFileSync(join(dir, "server.key")), cert: readFileSync(join(dir, "server.pem")) };
}

/** A subclass has `route(call)`, which gives `{ status, headers, body }`, and may have `describe(call)`, which adds to it. */
export class Hosts {
  /** `{ method, url, path, body, write, status }` of each request. */
  calls = [];
  /** Sees each call first. It may give "drop", "lose" (only the reply), "page" or a reply. */
  gate;
  latencyMs = 0;
  url;
  private readonly proxy = createProxy((_, response) => response.writeHead(403).end());
  private readonly sockets = new Set();

  constructor(dir, names) {
    const tls = createServer(certify(dir, names), (request, response) => {
      void this.serve(request).then((reply) => {
        if (reply === "drop") return response.destroy();
        const { status, headers, body } = reply;
        const all = { "content-type": "application/json", ...headers };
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

  /** What the stand-in cannot answer gets 501. */
  private async serve(request) {
    const { method, headers, url: target } = request;
    const url = new URL(`https://${headers.host}${target}`);
    const call = {
      method,
      url,
      target,
      path: url.pathname.toLowerCase(),
      headers,
      write: !["GET", "POST"].includes(method),
    };
    try {
      const text = await textOf(request);
      Object.assign(call, {
        text,
        body: text && headers["content-type"]?.includes("json") ? JSON.parse(text) : undefined,
      });
      this.calls.push(call);
      this.describe?.(call);
      if (this.latencyMs) await sleep(this.latencyMs);
      const verdict = await this.gate?.(call);
      if (verdict === "page") return { status: 200, body: "<html><body>Sign in to the proxy</body></html>" };
      const reply = verdict && verdict !== "lose" ? verdict : this.route(call);
      const { error } = reply.body ?? {};
      Object.assign(call, { status: reply.status, code: error?.errors?.[0].reason ?? error?.code });
      return verdict === "lose" ? "drop" : reply;
    } catch (error) {
      Object.assign(call, { status: 501, code: String(error.stack) });
      return { status: 501, body: { error: { code: "NotInTheStandIn", message: String(error) } } };
    }
  }
}
