import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { text } from "node:stream/consumers";

/**
 * A server on loopback that records every request, as `{service, method, path, query, headers, body, status}`. The
 * first segment of a path names the service. `intercept`, if set, may answer in place of `serve`.
 */
export async function startProxy(serve, tls) {
  const proxy = {
    calls: [],
    intercept: undefined,
    /** If set, `serve` asks for pages of this size. */
    pageSize: undefined,
    /** Hears of each request once it has taken effect, before its answer is sent. */
    onServed: undefined,
    writes: () => proxy.calls.filter(({ service, method }) => service !== "identity" && method !== "GET"),
    reset() {
      Object.assign(proxy, { calls: [], intercept: undefined, onServed: undefined, pageSize: undefined });
    },
    /** Resolves once no request is being served, not even one whose sender has died. */
    idle: () => Promise.all(pending),
    stop: () => server.close().closeAllConnections(),
  };
  const pending = new Set();
  async function handle(request, response) {
    const [, service, path, search = ""] = /^\/([^/?]*)([^?]*)(\?.*)?$/.exec(request.url);
    const { method, headers } = request;
    const query = new URLSearchParams(search);
    const call = { service, method, path, search, query, headers, body: await text(request) };
    proxy.calls.push(call);
    const reply = (await proxy.intercept?.(call)) ?? (await serve(call, proxy));
    call.status = reply.status;
    await proxy.onServed?.(call);
    const body = typeof reply.body === "object" ? JSON.stringify(reply.body) : reply.body;
    response.writeHead(reply.status, reply.headers).end(body);
  }
  const listener = (request, response) => {
    const work = handle(request, response).catch((error) => response.destroy(error));
    pending.add(work);
    void work.then(() => pending.delete(work));
  };
  const server = (tls ? createSecureServer(tls, listener) : createServer(listener)).listen(0, "127.0.0.1");
  await once(server, "listening");
  proxy.url = `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}`;
  return proxy;
}
