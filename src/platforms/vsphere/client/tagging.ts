/** The REST service of one vCenter, which alone has the tags. It has a session of its own. */
import * as z from "zod";
import { CloudError } from "../../../engine/errors.js";
import { parseIfValid } from "../../../input/parse.js";
import type { Reply } from "../../../net/request.js";
import { strangeReply } from "./faults.js";
import { rejectionOf, sparingly } from "./lockout.js";
import type { Login } from "./logins.js";
import { EXPIRED, Session } from "./session.js";
import type { Request, Wire } from "./wire.js";

const ROOT = "/rest/com/vmware/cis";
const HEADER = "vmware-api-session-id";
const ERROR = z.object({ type: z.string().regex(/^com\.vmware\.vapi\.std\.errors\.\w+$/) });

export interface TaggingCall {
  readonly method: "GET" | "POST" | "PATCH" | "DELETE";
  readonly collection: "category" | "tag" | "tag-association";
  readonly id?: string;
  /** Every POST here is one of these, and only reads. */
  readonly action?: `list-${string}`;
  readonly body?: object;
  /** Of a write: what a denial asks for. */
  readonly privilege?: string;
}

function refusalIn(reply: Reply, privilege = "System.Read"): CloudError {
  const { action, status, text } = reply;
  const type = parseIfValid(ERROR, text)?.type.replace(/^.*\./, "");
  if (status === 401) return new CloudError("denied", `${action} does not accept the session`, EXPIRED);
  if (status === 403) return new CloudError("denied", `${action} was denied; grant the privilege ${privilege}`);
  // It may be a proxy's, so only the next listing proves that anything is gone.
  if (status === 404) return new CloudError("gone", `${action} answered 404`);
  return type && status < 500 ? new CloudError("fatal", `${action} failed with ${type}`) : strangeReply(reply);
}

function valueIn<T>(schema: z.ZodType<T>, reply: Reply): T {
  const parsed = parseIfValid(z.object({ value: z.unknown() }), reply.text);
  const result = parsed && "value" in parsed ? schema.safeParse(parsed.value) : undefined;
  if (!result?.success) throw strangeReply(reply);
  return result.data;
}

export class Tagging {
  private readonly session: Session;

  constructor(
    private readonly wire: Wire,
    login: Login,
  ) {
    this.session = new Session(() => sparingly(login, wire.runtime, () => this.signIn(login)));
  }

  read<T>(call: TaggingCall, schema: z.ZodType<T>): Promise<T> {
    return this.send(call, (reply) => valueIn(schema, reply));
  }

  write(call: TaggingCall): Promise<void> {
    return this.send(call, (reply) => {
      if (reply.text.trim()) throw strangeReply(reply);
    });
  }

  logout(): Request[] {
    return this.session.tokens.map((token) => ({
      method: "DELETE",
      path: `${ROOT}/session`,
      headers: { [HEADER]: token },
    }));
  }

  private send<T>(call: TaggingCall, read: (reply: Reply) => T): Promise<T> {
    const { method, collection, id, action, body, privilege } = call;
    // An ID is a URN, whose colons stay as they are.
    const at = id === undefined ? "" : `/id:${encodeURIComponent(id).replaceAll("%3A", ":")}`;
    const path = `${ROOT}/tagging/${collection}${at}${action ? `?~action=${action}` : ""}`;
    const write = method === "PATCH" || method === "DELETE";
    const gate = { action: `tagging:${action ?? `${method} ${collection}`}`, write, path: `${this.wire.host}${path}` };
    return this.session.use((token) => {
      const headers = { [HEADER]: token, accept: "application/json", "content-type": "application/json" };
      return this.wire.send(gate, { method, path, headers, body: body && JSON.stringify(body) }, (reply) => {
        if (reply.status >= 300) throw refusalIn(reply, privilege);
        return read(reply);
      });
    });
  }

  private signIn(login: Login): Promise<string> {
    const { username, password } = login;
    const authorization = `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
    const request = { method: "POST", path: `${ROOT}/session`, headers: { authorization, accept: "application/json" } };
    return this.wire.send({ action: "tagging:Login", write: false, attempts: 1 }, request, (reply) => {
      if ([401, 403].includes(reply.status)) throw rejectionOf(login);
      if (reply.status >= 300) throw strangeReply(reply);
      return valueIn(z.string().regex(/^[\w.-]+$/), reply);
    });
  }
}
