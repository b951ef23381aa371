/** What the errors of Resource Manager and of Graph mean. One comes with its status, or inside an operation. */
import { STATUS_CODES } from "node:http";
import * as z from "zod";
import { CloudError, type ErrorClass } from "../../../engine/errors.js";
import { parseIfValid } from "../../../input/parse.js";
import type { Reply } from "../../../net/request.js";

const MESSAGE_LIMIT = 600;
/** The `code` of an error that a new token may cure. */
export const UNAUTHORIZED = "Unauthorized";

const CAUSE = z.object({ code: z.string(), message: z.string().nullish() });
export const ERROR = CAUSE.extend({ details: z.array(CAUSE).optional().catch(undefined) });

const CLASSES: readonly [ErrorClass, RegExp][] = [
  ["denied", /AuthorizationFailed$|^Authorization_RequestDenied$/],
  ["inUse", /^InUse|InUse$|^NicInUse|^NicReserved|CannotBeDeleted$|^CannotDelete|^OperationNotAllowed$/],
  // These pass, but only a new look at the resource says what to send then.
  [
    "inUse",
    /^(ResourceGroupDeletionBlocked|AnotherOperationInProgress|PreconditionFailed|Conflict)$|^StorageAccountOperationInProgress$/,
  ],
  ["transient", /^Retryable|^Internal\w*Error$|Timeout$|TimedOut$|^(Operation)?(Canceled|Preempted)/],
];

export const firstLine = (text: string): string =>
  text
    .trim()
    .replace(/\.?\s*([\r\n].*)?$/s, "")
    .slice(0, MESSAGE_LIMIT);

const classOfStatus = (status: number): ErrorClass =>
  status === 429 ? "throttled" : status === 408 || (status >= 500 && status !== 501) ? "transient" : "fatal";

/** In milliseconds. */
export const retryAfter = ({ headers }: Reply): number => Number(headers["retry-after"]) * 1000 || 0;

/** For a reply that is not of the API. A proxy's 404 does not say that anything is gone. */
export function strangeReply(reply: Reply): CloudError {
  const { action, status } = reply;
  const message = `${action} answered ${`${status} ${STATUS_CODES[status] ?? ""}`.trim()}, with a reply that is not of Azure's API`;
  return new CloudError(classOfStatus(status), message, undefined, retryAfter(reply));
}

/** `reply` is absent for the error of an operation. */
export function errorOf(
  action: string,
  { code, message, details = [] }: z.infer<typeof ERROR>,
  reply?: Reply,
): CloudError {
  const { status = 200 } = reply ?? {};
  const causes = [message, ...details.slice(0, 2).map((one) => one.message)].filter(Boolean).join(" ");
  const text = `${action} failed with ${code}${causes && `: ${firstLine(causes)}`}`;
  if (status === 401) return new CloudError("denied", text, UNAUTHORIZED);
  if (status === 404 && code.endsWith("NotFound") && !/^(Subscription|Operation)/.test(code))
    return new CloudError("gone", text, code);
  const [byCode] = CLASSES.find(([, codes]) => codes.test(code)) ?? [];
  const errorClass = status === 429 ? "throttled" : (byCode ?? (status === 403 ? "denied" : classOfStatus(status)));
  return new CloudError(errorClass, text, code, reply && retryAfter(reply));
}

export function refusalIn(reply: Reply): CloudError {
  // Azure DNS and Storage may leave out the wrapper.
  const error = parseIfValid(z.union([z.object({ error: ERROR }).transform((body) => body.error), ERROR]), reply.text);
  return error ? errorOf(reply.action, error, reply) : strangeReply(reply);
}
