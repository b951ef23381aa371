/** One HTTP exchange, for the clients that have no transport of their own. Redirects are not followed. */
import { once } from "node:events";
import { request as http, type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import { request as https } from "node:https";
import { CloudError, messageOf } from "../engine/errors.js";
import type { Agents } from "./agent.js";
import { readReply } from "./reply.js";

export interface HttpRequest {
  /** For messages: "neutron:DELETE ports at https://cloud.example:9696". */
  readonly action: string;
  readonly method: string;
  readonly base: URL;
  /** Appended to `base` as it is, so that no name in it is read as `..`. */
  readonly path: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
  /** What to do about a certificate that is not trusted. */
  readonly tlsAdvice: string;
  readonly onHeaders?: (headers: IncomingHttpHeaders) => void;
}

export interface Reply {
  readonly action: string;
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly text: string;
}

/** Gives the reply whatever its status. Throws `CloudError` if there is none. */
export async function sendRequest(agents: Agents, sent: HttpRequest, signal: AbortSignal): Promise<Reply> {
  const { action, method, base } = sent;
  const headers = { "user-agent": "teardown", ...sent.headers };
  const path = base.pathname.replace(/\/$/, "") + sent.path;
  try {
    const send = base.protocol === "https:" ? https : http;
    const request = send(base, { method, path, headers, signal, agent: agents.for(base) });
    request.on("error", () => {}).end(sent.body);
    const [response] = (await once(request, "response")) as [IncomingMessage];
    sent.onHeaders?.(response.headers);
    const text = (await readReply(response, base, agents)).toString();
    return { action, status: response.statusCode ?? 0, headers: response.headers, text };
  } catch (error) {
    throw connectionError(sent, error);
  }
}

function connectionError({ action, tlsAdvice }: HttpRequest, error: unknown): CloudError {
  const { code = "" } = error as { code?: string };
  const message = `${action} failed: ${messageOf(error).trim() || code}`;
  if (error instanceof CloudError) return new CloudError(error.errorClass, message);
  if (/CERT|SIGNATURE|ISSUER/.test(code)) return new CloudError("fatal", `${message}; ${tlsAdvice}`);
  return new CloudError(/SSL|EPROTO/.test(code) ? "fatal" : "transient", message);
}
