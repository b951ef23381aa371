import { once } from "node:events";
import { createServer, request } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { buffer } from "node:stream/consumers";
import { aws } from "./world.js";

/** An error of EC2, or of another service with a query API. */
export function refusal(service, code, status = 403) {
  const error = `<Error><Code>${code}</Code><Message>${code}</Message></Error>`;
  const body =
    service === "ec2" ? `<Response><Errors>${error}</Errors></Response>` : `<ErrorResponse>${error}</ErrorResponse>`;
  return { status, body };
}

/**
 * A server in front of the emulator. `intercept` sees each request first, and may answer it with `{status, body}` or
 * lose it with "drop".
 */
export async function startProxy(intercept, tls) {
  const seen = [];
  async function forward(incoming, outgoing) {
    const { method, url, headers } = incoming;
    const body = await buffer(incoming);
    const [, region, service] = /Credential=[^/]+\/\d+\/([^/]+)\/([^/]+)/.exec(headers.authorization ?? "") ?? [];
    const action = headers["x-amz-target"]?.split(".")[1] ?? /(?:^|&)Action=(\w+)/.exec(body)?.[1];
    const write = action
      ? !/^(Describe|List|Get|AssumeRole|Simulate)/.test(action)
      : !/GET|HEAD/.test(method) && !/\/tags\/\w+$/.test(url);
    const call = { service, region, action, method, url, write, body: body.toString() };
    seen.push(call);
    const answer = await intercept?.(call);
    if (answer === "drop") return outgoing.destroy();
    if (answer) return outgoing.writeHead(answer.status, { "content-type": "text/xml" }).end(answer.body);
    const [reply] = await once(
      request(`${aws.endpoint}${url}`, { method, headers, agent: false }).end(body),
      "response",
    );
    return reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
  }
  const handle = (incoming, outgoing) => void forward(incoming, outgoing).catch(() => outgoing.destroy());
  const server = (tls ? createTlsServer(tls, handle) : createServer(handle)).listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  const url = `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}`;
  return { url, env: { AWS_ENDPOINT_URL: url }, seen, stop: () => server.close().closeAllConnections() };
}
