/** A second address for an API server, on loopback, that sees each of the command's requests. */
import { once } from "node:events";
import { createServer } from "node:http";
import { request } from "node:https";
import { buffer } from "node:stream/consumers";
import { connectionOf } from "../../support/kube-http.js";

const isWrite = ({ method, url }) => method !== "GET" && !url.endsWith("?dryRun=All");

export async function startGateway(management) {
  const { server: upstream, agent } = connectionOf(management.kube.kubeconfig);
  const server = createServer(async (incoming, outgoing) => {
    const body = await buffer(incoming).catch(() => undefined);
    if (!body || gateway.drops?.(incoming)) return incoming.socket.destroy();
    const { method, url, headers } = incoming;
    const call = { method, url, body: body.length > 0 ? JSON.parse(body.toString()) : undefined };
    gateway.calls.push(call);
    const forwarded = request(
      `${upstream}${url}`,
      { method, agent, headers: { ...headers, host: new URL(upstream).host } },
      async (reply) => {
        if (isWrite(call) && reply.statusCode < 300) await gateway.onWrite?.(call);
        outgoing.writeHead(reply.statusCode, reply.headers).flushHeaders();
        reply.on("error", () => outgoing.destroy()).pipe(outgoing);
      },
    );
    outgoing.on("close", () => outgoing.writableFinished || forwarded.destroy());
    forwarded.on("error", () => outgoing.destroy()).end(body);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  const text = management.kubeconfigText(({ cluster }) => {
    cluster.server = `http://127.0.0.1:${server.address().port}`;
    cluster["insecure-skip-tls-verify"] = true;
  });
  const gateway = {
    text,
    kubeconfig: management.file(text),
    calls: [],
    /** Says of a request whether its connection is dropped. */
    drops: undefined,
    /** Called when a write has been applied, before the command hears of it. */
    onWrite: undefined,
    writes: () => gateway.calls.filter(isWrite),
    reset: () => Object.assign(gateway, { calls: [], drops: undefined, onWrite: undefined }),
    dropConnections: () => server.closeAllConnections(),
    stop() {
      server.close().closeAllConnections();
      agent.destroy();
    },
  };
  return gateway;
}
