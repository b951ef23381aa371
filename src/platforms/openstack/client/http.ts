/** One HTTP exchange with an OpenStack service, and what its failure means. Redirects are not followed. */
import { once } from "node:events";
import { request as http, type IncomingHttpHeaders, type IncomingMessage, STATUS_CODES } from "node:http";
import { request as https } from "node:https";
import * as z from "zod";
import { CloudError, type ErrorClass, messageOf } from "../../../engine/errors.js";
import type { Agents } from "../../../net/agent.js";

const REPLY_LIMIT_BYTES = 64 * 2 ** 20;
const MESSAGE_LIMIT = 300;

export interface Exchange {
  /** For messages: "neutron:DELETE ports". */
  readonly action: string;
  readonly method: string;
  readonly base: URL;
  /** Appended to `base` as it is, so that no name in it is read as `..`. */
  readonly path: string;
  readonly headers?: Readonly<Record<string, string>>;
  /** Text is sent as it is, and anything else as JSON. */
  readonly body?: unknown;
}

export interface Reply {
  readonly action: string;
  readonly headers: IncomingHttpHeaders;
  readonly text: string;
}

/** Throws `CloudError`, whose `code` is the HTTP status if there was one. */
export async function exchange(agents: Agents, sent: Exchange, signal: AbortSignal): Promise<Reply> {
  const { action, method, base, body } = sent;
  const headers = {
    accept: "application/json",
    "user-agent": "teardown",
    ...(body === undefined ? {} : { "content-type": "application/json" }),
    ...sent.headers,
  };
  const path = base.pathname.replace(/\/$/, "") + sent.path;
  let response: IncomingMessage;
  let text: string;
  try {
    const send = base.protocol === "https:" ? https : http;
    const request = send(base, { method, path, headers, signal, agent: agents.for(base) });
    request.on("error", () => {}).end(typeof body === "string" ? body : JSON.stringify(body));
    [response] = (await once(request, "response")) as [IncomingMessage];
    text = await readBody(response);
  } catch (error) {
    throw connectionError(`${action} at ${base.origin}`, error);
  }
  const status = response.statusCode ?? 0;
  if (status >= 300) throw statusError(action, status, faultIn(text));
  return { action, headers: response.headers, text };
}

async function readBody(response: IncomingMessage): Promise<string> {
  let text = "";
  for await (const chunk of response.setEncoding("utf8")) {
    text += chunk;
    if (text.length > REPLY_LIMIT_BYTES) throw new CloudError("fatal", "the reply is larger than 64 MiB");
  }
  return text;
}

function connectionError(what: string, error: unknown): CloudError {
  const { code = "" } = error as { code?: string };
  const message = `${what} failed: ${messageOf(error).trim() || code}`;
  if (/CERT|SIGNATURE|ISSUER/.test(code)) return new CloudError("fatal", `${message}; check cacert in clouds.yaml`);
  return new CloudError(error instanceof CloudError || /SSL|EPROTO/.test(code) ? "fatal" : "transient", message);
}

function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Octavia has `faultstring`; the others wrap a `message` in one key, such as `NeutronError` or `badRequest`. */
const fault = z.union([
  z.object({ faultstring: z.string() }).transform((body) => body.faultstring),
  z.record(z.string(), z.object({ message: z.string() })).transform((body) => Object.values(body)[0]?.message),
]);

const faultIn = (text: string): string | undefined => fault.safeParse(jsonOf(text)).data;

function classOf(status: number, message: string): ErrorClass {
  // Cinder says 400, and Manila 403, of what is attached, has snapshots or is busy.
  if (/^Invalid (volume|snapshot|share)\b/.test(message) || status === 409 || status === 412) return "inUse";
  if (status === 404 || status === 410) return "gone";
  if (status === 401 || status === 403) return "denied";
  if (status === 429 || status === 498) return "throttled";
  return status === 408 || (status >= 500 && status !== 501) ? "transient" : "fatal";
}

export function statusError(action: string, status: number, message = STATUS_CODES[status] ?? ""): CloudError {
  const errorClass = classOf(status, message);
  const cause = message.slice(0, MESSAGE_LIMIT).replace(/\.$/, "");
  const cure = errorClass === "denied" ? "; give the user a role in this project that allows it" : "";
  return new CloudError(errorClass, `${action} answered ${status}: ${cause}${cure}`, String(status));
}

export function hasStatus(error: unknown, ...statuses: number[]): error is CloudError {
  return error instanceof CloudError && statuses.includes(Number(error.code));
}

/** A reply that is not what the API promises is a failure, and never an empty listing. */
export function read<T>(schema: z.ZodType<T>, { action, text }: Reply): T {
  const result = schema.safeParse(jsonOf(text));
  if (result.success) return result.data;
  const field = result.error.issues[0]?.path.join(".");
  throw new CloudError("fatal", `${action} gave a reply that is not of its API${field ? ` (at ${field})` : ""}`);
}
