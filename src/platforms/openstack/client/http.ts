/** One HTTP exchange with an OpenStack service, and what its failure means. Redirects are not followed. */

import { STATUS_CODES } from "node:http";
import * as z from "zod";
import { CloudError, clauseOf, type ErrorClass } from "../../../engine/errors.js";
import { jsonOf } from "../../../input/parse.js";
import type { Agents } from "../../../net/agent.js";
import { type HttpRequest, type Reply, sendRequest } from "../../../net/request.js";

const MESSAGE_LIMIT = 300;
/** Every service puts one of these on its answers. Swift's errors are web pages too. */
const REQUEST_IDS = ["x-openstack-request-id", "x-compute-request-id", "x-trans-id"];

export interface Exchange extends Pick<HttpRequest, "method" | "base" | "path"> {
  /** For messages: "neutron:DELETE ports". */
  readonly action: string;
  readonly headers?: Readonly<Record<string, string>>;
  /** Text is sent as it is, and anything else as JSON. */
  readonly body?: unknown;
  readonly onRequestID?: (id: string | undefined) => void;
}

export type { Reply };

/** A 401 that no service has signed. A fresh token may cure it, but it says nothing of the user's roles. */
export class GatewayDenial extends CloudError {}

/** Throws `CloudError`, whose `code` is the HTTP status if the service itself gave one. */
export async function exchange(agents: Agents, sent: Exchange, signal: AbortSignal): Promise<Reply> {
  const { base, body } = sent;
  const request: HttpRequest = {
    ...sent,
    action: `${sent.action} at ${base.origin}`,
    headers: {
      accept: "application/json",
      ...(body === undefined ? {} : { "content-type": "application/json" }),
      ...sent.headers,
    },
    body: typeof body === "string" ? body : JSON.stringify(body),
    tlsAdvice: "check cacert in clouds.yaml",
    onHeaders: (headers) => sent.onRequestID?.(REQUEST_IDS.map((name) => headers[name]?.toString()).find(Boolean)),
  };
  const reply = await sendRequest(agents, request, signal);
  if (reply.status >= 300) throw refusalIn(reply);
  return reply;
}

/** Whether it has a body that is not JSON, and no service has signed it. */
function isOfProxy({ text, headers }: Reply): boolean {
  return text.trim() !== "" && jsonOf(text) === undefined && !REQUEST_IDS.some((header) => header in headers);
}

function refusalIn(reply: Reply): CloudError {
  const { action, status, headers, text } = reply;
  const answered = `${action} answered ${status} ${STATUS_CODES[status] ?? ""}`.trim();
  if (status < 400) {
    const to = URL.parse(headers.location ?? "")?.origin;
    const cure = "Redirects are not followed; check the URL and the proxy";
    return new CloudError("fatal", `${answered}${to ? `, to ${to}` : ""}. ${cure}`);
  }
  const ofProxy = status === 407 || isOfProxy(reply);
  if (!ofProxy) return statusError(action, status, faultIn(text));
  if (status === 401) return new GatewayDenial("denied", statusError(action, status).message, "401");
  // A proxy's 404 does not say that anything is gone, nor its 403 that a role is missing.
  const errorClass = classOf(status, "");
  const passing = errorClass === "throttled" || errorClass === "transient";
  return new CloudError(passing ? errorClass : "fatal", `${answered}, from a proxy or gateway and not from the API`);
}

/** Octavia has `faultstring`; the others wrap a `message` in one key, such as `NeutronError` or `badRequest`. */
const fault = z.union([
  z.object({ faultstring: z.string() }).transform((body) => body.faultstring),
  z.record(z.string(), z.object({ message: z.string() })).transform((body) => Object.values(body)[0]?.message),
]);

const faultIn = (text: string): string | undefined => fault.safeParse(jsonOf(text)).data;

function classOf(status: number, message: string): ErrorClass {
  // No wait ends these of Manila's.
  if (/Resource lock|dependent (backups|share group)|has replicas/.test(message)) return "fatal";
  // Cinder says 400, and Manila 403, of what is attached, has snapshots or is busy.
  if (/^(Invalid (volume|snapshot|share)|Share is busy)\b/.test(message) || status === 409 || status === 412)
    return "inUse";
  if (status === 404 || status === 410) return "gone";
  if (status === 401 || status === 403) return "denied";
  if (status === 429 || status === 498) return "throttled";
  return status === 408 || (status >= 500 && status !== 501) ? "transient" : "fatal";
}

export function statusError(action: string, status: number, message = STATUS_CODES[status] ?? ""): CloudError {
  const errorClass = classOf(status, message);
  const cause = clauseOf(message.slice(0, MESSAGE_LIMIT));
  const cure = errorClass === "denied" ? "; give the user a role in this project that allows it" : "";
  return new CloudError(errorClass, `${action} answered ${status}: ${cause}${cure}`, String(status));
}

export function hasStatus(error: unknown, ...statuses: number[]): error is CloudError {
  return error instanceof CloudError && statuses.includes(Number(error.code));
}

export function notOfApi({ action, status }: Reply, field?: string): CloudError {
  const where = field ? ` (at ${field.slice(0, MESSAGE_LIMIT)})` : "";
  return new CloudError("fatal", `${action} answered ${status} with a reply that is not of its API${where}`);
}

/** A reply that is not what the API promises is a failure, and never an empty listing. */
export function read<T>(schema: z.ZodType<T>, reply: Reply): T {
  const result = schema.safeParse(jsonOf(reply.text));
  if (result.success) return result.data;
  throw notOfApi(reply, result.error.issues[0]?.path.join("."));
}

/**
 * A list that stops at its first bad item. zod's own describes each of them, which for a million takes a gigabyte.
 */
export function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.custom<unknown[]>(Array.isArray).transform((values, context) => {
    const items: T[] = [];
    for (const value of values) {
      const { success, data, error } = item.safeParse(value);
      if (!success) {
        context.addIssue({ code: "custom", path: [items.length, ...(error.issues[0]?.path ?? [])] });
        return z.NEVER;
      }
      items.push(data);
    }
    return items;
  });
}

/** The services answer a write with 201, 202 or 204, or with 200 and what they have changed, under `field`. */
export function confirmWrite(reply: Reply, field?: string): void {
  if ([201, 202, 204].includes(reply.status) && !isOfProxy(reply)) return;
  if (field === undefined) throw notOfApi(reply);
  if (read(z.record(z.string(), z.unknown()), reply)[field] === undefined) throw notOfApi(reply, field);
}
