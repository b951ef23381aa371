/** What the errors of Google's APIs mean. One comes with its status, or inside an operation that is done. */
import { STATUS_CODES } from "node:http";
import * as z from "zod";
import { CloudError, type ErrorClass } from "../../../engine/errors.js";
import { parseIfValid } from "../../../input/parse.js";
import type { Reply } from "../../../net/request.js";
import { textAt } from "../../shared/json.js";

const MESSAGE_LIMIT = 600;
/** The `code` of an error that a new token may cure. */
export const UNAUTHENTICATED = "UNAUTHENTICATED";

/** By a reason in lower case, without its underscores. */
const CLASSES: readonly [ErrorClass, RegExp][] = [
  ["throttled", /ratelimitexceeded$|^resourceexhausted$|operationrateexceeded$/],
  ["gone", /^(resource)?notfound$/],
  // These pass, but only a new look at the resource says what to send then.
  ["inUse", /^(resourceinusebyanotherresource|resourcenotready|containernotempty|conflict|aborted|conditionnotmet)$/],
  ["transient", /^(backenderror|internal(error)?|(service)?unavailable|deadlineexceeded|timeout)$/],
];
/** The numbers that an operation of the newer APIs has for some of them. */
const BY_NUMBER: Readonly<Record<string, string>> = {
  4: "DEADLINE_EXCEEDED",
  8: "RESOURCE_EXHAUSTED",
  10: "ABORTED",
  13: "INTERNAL",
  14: "UNAVAILABLE",
};

export const ERROR = z.looseObject({ code: z.number().optional(), message: z.string().optional() });

const classOfStatus = (status: number): ErrorClass =>
  status === 429 ? "throttled" : status === 408 || (status >= 500 && status !== 501) ? "transient" : "fatal";

/** For a reply that is not of the API. A proxy's 404 does not say that anything is gone. */
export function strangeReply({ action, status }: Reply): CloudError {
  const answer = `${status} ${STATUS_CODES[status] ?? ""}`.trim();
  return new CloudError(
    classOfStatus(status),
    `${action} answered ${answer}, with a reply that is not of Google's API`,
  );
}

/** `status` is 200 for the error of an operation. */
export function errorOf(action: string, error: z.infer<typeof ERROR>, status = 200): CloudError {
  const code =
    textAt(error, "errors.reason", "errors.code", "status") ?? BY_NUMBER[String(error.code)] ?? `code ${error.code}`;
  const said = (error.message ?? textAt(error, "errors.message") ?? "")
    .replace(/\s+/g, " ")
    .slice(0, MESSAGE_LIMIT)
    .replace(/\.?\s*$/, "");
  const message = `${action} failed with ${code}${said && `: ${said}`}`;
  if (status === 401) return new CloudError("denied", message, UNAUTHENTICATED);
  const reasons = [code, textAt(error, "details.reason") ?? ""].map((reason) =>
    reason.toLowerCase().replaceAll("_", ""),
  );
  const [byReason] = CLASSES.find(([, pattern]) => reasons.some((reason) => pattern.test(reason))) ?? [];
  return new CloudError(byReason ?? (status === 403 ? "denied" : classOfStatus(status)), message, code);
}

export function refusalIn(reply: Reply): CloudError {
  const body = parseIfValid(z.object({ error: ERROR.required({ code: true }) }), reply.text);
  return body ? errorOf(reply.action, body.error, reply.status) : strangeReply(reply);
}
