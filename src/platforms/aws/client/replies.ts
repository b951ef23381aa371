/**
 * Tells the API's own reply from anything else. The SDK reads whatever comes with a status of 2xx as a success, and so
 * a proxy's page as an empty listing.
 */
import { STATUS_CODES } from "node:http";
import type { STSClient } from "@aws-sdk/client-sts";
import { CloudError } from "../../../engine/errors.js";
import { tooLarge } from "../../../net/reply.js";
import { errorOf, NO_ANSWER } from "./errors.js";
import { originOf, type Reply, type SdkRequest } from "./transport.js";

/** How a service writes its replies. S3 differs from the other XML services in its errors. */
export type Format = "xml" | "s3" | "json";

export type Plugin = Parameters<STSClient["middlewareStack"]["use"]>[0];

type Traits = { readonly xmlName?: string; readonly http?: readonly [string, string, status: number] } | number;
type Structure = readonly [3, namespace: string, name: string, Traits, members: readonly string[]];
/** An action, as the SDK's generated model lays it out. */
type Operation = readonly [9, namespace: string, name: string, Traits, input: unknown, () => Structure | "unit"];

/** What the model says of an action's reply. */
interface Expected {
  readonly roots: readonly string[];
  readonly members: readonly string[];
  /** The status of an action whose success has nothing to say. */
  readonly silent?: number;
}

function expectedOf([, , name, traits, , outputOf]: Operation): Expected {
  const output = outputOf();
  const [, , shape = "", own = 0, members = []] = output === "unit" ? [] : output;
  const status = typeof traits === "object" ? traits.http?.[2] : undefined;
  return {
    roots: [`${name}Response`, (typeof own === "object" && own.xmlName) || shape],
    members,
    silent: status === 204 || members.length === 0 ? status : undefined,
  };
}

type Verdict = "result" | "error" | "cut" | "foreign";

function judgeXml(text: string, format: Format, { roots }: Expected): Verdict {
  const [, root = "", closed] = /^(?:<\?[^>]*>\s*)?<(\w+)(?:\s[^>]*?)?(\/)?>/.exec(text) ?? [];
  const isError = (format === "s3" ? ["Error", "ErrorResponse"] : ["Response", "ErrorResponse"]).includes(root);
  if (!root || !(isError || roots.includes(root))) return "foreign";
  if (!closed && !text.endsWith(`</${root}>`)) return "cut";
  if (!isError) return "result";
  return text.includes("<Code>") && (root === "Error" || /<Error[\s>]/.test(text)) ? "error" : "foreign";
}

function judgeJson(text: string, { headers }: Reply, { members, silent }: Expected): Verdict {
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch {
    return text.startsWith("{") ? "cut" : "foreign";
  }
  if (typeof parsed !== "object" || parsed === null || Array.isArray(parsed)) return "foreign";
  if (headers["x-amzn-errortype"] || "__type" in parsed) return "error";
  const fields = Object.entries(parsed);
  // Page tokens are common to all listings. What names the action is its list, which comes even when it is empty.
  const answers = fields.some(([name, value]) => members.includes(name) && typeof value === "object" && value !== null);
  return answers || (silent && fields.length === 0 && hasRequestID(headers)) ? "result" : "foreign";
}

const hasRequestID = (headers: Reply["headers"]): boolean =>
  Boolean(headers["x-amzn-requestid"] ?? headers["x-amz-request-id"]);

function judge(text: string, reply: Reply, format: Format, expected: Expected): Verdict {
  if (text) return format === "json" ? judgeJson(text, reply, expected) : judgeXml(text, format, expected);
  if (format === "json" && reply.headers["x-amzn-errortype"]) return "error";
  // With no body, only the request's ID shows who has answered.
  return reply.statusCode === expected.silent && hasRequestID(reply.headers) ? "result" : "foreign";
}

const LONGEST_TEXT = 2 ** 20;
const ELEMENT = new RegExp(`<(?:[^<>=]|="[^<"]{0,999}"){1,999}>[^<]{0,${LONGEST_TEXT}}`, "g");

/** The SDK's parser builds each name and text by the character, at thirty times its size. */
const hasHugePart = (xml: string): boolean =>
  xml.length > LONGEST_TEXT && xml.replace(ELEMENT, "").length > LONGEST_TEXT;

/** S3's word that a bucket is served in another region. */
export class Moved extends CloudError {
  constructor(readonly region: string) {
    super("fatal", `S3 says that the bucket is in ${region}, which does not serve it either`, "PermanentRedirect");
  }
}

function check(request: SdkRequest, reply: Reply, format: Format, operation: Operation): void {
  const { statusCode: status, headers } = reply;
  const endpoint = originOf(request);
  const region = headers["x-amz-bucket-region"] ?? "";
  if (format === "s3" && [301, 307, 400].includes(status) && /^[a-z]+(-[a-z]+){1,2}-\d\d?$/.test(region)) {
    if (!request.headers.authorization?.includes(`/${region}/s3/`)) throw new Moved(region);
  }
  const text = reply.body.toString().trim();
  // Route 53 refuses a batch of changes under a root of its own, which has no code.
  const [, refusal] =
    status === 400
      ? (/^(?:<\?[^>]*>\s*)?<InvalidChangeBatch[\s>].*?<Message>([^<]*)/s.exec(text.slice(0, 4096)) ?? [])
      : [];
  if (refusal !== undefined) throw errorOf(`route53:${operation[2]}`, "InvalidChangeBatch", refusal);
  const verdict = reply.cut && status < 300 ? "cut" : judge(text, reply, format, expectedOf(operation));
  if (verdict !== "foreign" && format !== "json" && hasHugePart(text))
    throw tooLarge(endpoint, "has a text of more than 1 MiB");
  if (verdict === (status < 300 ? "result" : "error")) return;
  // S3 sends its status before it knows how a long call ends.
  if (verdict === "error" && format === "s3") {
    reply.statusCode = 500;
    return;
  }
  const http = `HTTP ${status} ${STATUS_CODES[status] ?? ""}`.trim();
  const fault = verdict === "cut" ? "is cut short" : text ? "is not that API's answer" : "is empty";
  const message = `the reply to ${operation[2]} from ${endpoint.origin} (${http}) ${fault}; check the proxy and the endpoint`;
  if (status < 300) throw new CloudError("transient", message, NO_ANSWER);
  const passing = status >= 500 || status === 408;
  throw new CloudError(status === 429 ? "throttled" : passing ? "transient" : "fatal", message, `HTTP${status}`);
}

/** Checks each reply before the SDK reads it. The client must send through a `Transport`. */
export function ownRepliesOnly(format: Format): Plugin {
  return {
    applyToStack: (stack) =>
      stack.add(
        (next, context) => async (args) => {
          const result = await next(args);
          const operation = context.__smithy_context?.operationSchema as Operation;
          check(args.request as SdkRequest, result.response as Reply, format, operation);
          return result;
        },
        { step: "deserialize", priority: "low" },
      ),
  };
}
