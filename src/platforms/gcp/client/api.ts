/** Google's REST APIs: their hosts, pages and errors. No link of a reply is ever called. */
import * as z from "zod";
import { CloudError, Failure, hasCode, isClass } from "../../../engine/errors.js";
import type { RateLimit } from "../../../engine/rate-limit.js";
import { parseIfValid } from "../../../input/parse.js";
import { at, textAt, textsAt } from "../../shared/json.js";
import type { Wire } from "../../shared/wire.js";
import { refusalIn, strangeReply, UNAUTHENTICATED } from "./errors.js";
import type { Identity } from "./tokens.js";

const MOST_PAGES = 100_000;
const ROOTS = {
  compute: "/compute/v1",
  dns: "/dns/v1",
  storage: "/storage/v1",
  iam: "/v1",
  file: "/v1",
  cloudresourcemanager: "/v3",
};
export type ServiceName = keyof typeof ROOTS;

export const OBJECT = z.record(z.string(), z.unknown());
export type Json = z.infer<typeof OBJECT>;

export interface Request {
  /** As the discovery documents have it, which begins with its service: "compute.disks.delete". */
  readonly id: `${ServiceName}.${string}`;
  /** Default GET. */
  readonly method?: "POST" | "PUT" | "PATCH" | "DELETE";
  /** Already encoded. */
  readonly path: string;
  readonly query?: Readonly<Record<string, string | undefined>>;
  readonly body?: object;
  /** Of a POST that changes nothing. */
  readonly reads?: true;
}

export class Api {
  constructor(
    private readonly wire: Wire,
    private readonly identity: Identity,
    private readonly hostOf: (service: ServiceName) => string,
    private readonly limitOf: (service: ServiceName) => RateLimit,
  ) {}

  /** A reply with no body is an empty object, but only after a DELETE. */
  async send<T = Json>({ id, method, path, query = {}, body, reads }: Request, schema?: z.ZodType<T>): Promise<T> {
    const service = id.split(".")[0] as ServiceName;
    const host = this.hostOf(service);
    const search = new URLSearchParams(
      Object.entries(query).filter((pair): pair is [string, string] => pair[1] !== undefined),
    ).toString();
    const url = {
      origin: `https://${host}`,
      host,
      pathname: `${ROOTS[service]}/${path}`,
      search: search && `?${search}`,
    };
    const call = { action: id, write: method !== undefined && !reads, path, limit: this.limitOf(service) };
    for (let renewed = false; ; renewed = true) {
      const headers = { ...(await this.identity.headers()), ...(body && { "content-type": "application/json" }) };
      try {
        return await this.wire.send(
          call,
          { method: method ?? "GET", url, headers, body: JSON.stringify(body) },
          (reply, onRequestID) => {
            if (reply.status >= 300) throw refusalIn(reply);
            const result = parseIfValid(
              schema ?? (OBJECT as z.ZodType as z.ZodType<T>),
              reply.text || (method === "DELETE" ? "{}" : ""),
            );
            if (result === undefined) throw strangeReply(reply);
            const name = textAt(result, "name");
            if (name?.includes("operation")) onRequestID(name);
            return result;
          },
        );
      } catch (error) {
        if (!hasCode(error, UNAUTHENTICATED)) throw error;
        if (renewed) throw new Failure("AuthenticationFailed", `${error.message}.`);
        this.identity.forget();
      }
    }
  }

  /** An empty page is not the last, and a place that did not answer makes the whole list fail. */
  async *pages(request: Request): AsyncGenerator<Json> {
    const tokens = new Set<string>();
    // These always say what they are. The others leave out even an empty list.
    const schema = /^(compute|storage)\./.test(request.id) ? z.looseObject({ kind: z.string() }) : OBJECT;
    for (let pageToken: string | undefined; ; ) {
      const page: Json = await this.send({ ...request, query: { ...request.query, pageToken } }, schema);
      const scopes = request.id.endsWith("aggregatedList") ? Object.entries(Object(page.items) as Json) : [];
      const warned = [["a part", page] as const, ...scopes].filter(([, part]) =>
        ["UNREACHABLE", "PARTIAL_SUCCESS"].includes(textAt(part, "warning.code") ?? ""),
      );
      const [away] = [...textsAt(page, "unreachables", "unreachable"), ...warned.map(([scope]) => scope)];
      if (away ?? page.error)
        throw new CloudError("fatal", `${request.id} is incomplete, since ${away ?? "a part"} cannot be reached`);
      yield page;
      pageToken = textAt(page, "nextPageToken");
      if (!pageToken) return;
      if (tokens.has(pageToken) || tokens.add(pageToken).size > MOST_PAGES)
        throw new CloudError("fatal", `The pages of ${request.id} do not end`);
    }
  }

  /** `field` has the items, in each scope if the list is aggregated. A project that is not found has no empty list. */
  async list<T>(request: Request, field: string, read: (item: Json) => T): Promise<T[]> {
    const found: T[] = [];
    try {
      for await (const page of this.pages(request)) {
        const parts = request.id.endsWith("aggregatedList") ? Object.values(Object(page.items) as Json) : [page];
        for (const item of parts.flatMap((part) => at(part, field))) found.push(read(Object(item) as Json));
      }
    } catch (error) {
      throw isClass(error, "gone") ? new CloudError("fatal", error.message, NOT_FOUND) : error;
    }
    return found;
  }
}

/** The `code` of a list whose parent is not there. */
export const NOT_FOUND = "ParentNotFound";

/** For the parts of something that may just have gone. */
export function noneIfGone<T>(listing: Promise<T[]>): Promise<T[]> {
  return listing.catch((error: unknown) => (hasCode(error, NOT_FOUND) ? [] : Promise.reject(error)));
}
