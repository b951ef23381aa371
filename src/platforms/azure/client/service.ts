/** Resource Manager or Graph: one host, with its token, its pages and its errors. */
import * as z from "zod";
import { CloudError, Failure, hasCode } from "../../../engine/errors.js";
import type { RateLimit } from "../../../engine/rate-limit.js";
import { parseIfValid } from "../../../input/parse.js";
import type { Reply } from "../../../net/request.js";
import { refusalIn, strangeReply, UNAUTHORIZED } from "./errors.js";
import type { Bearer } from "./tokens.js";
import type { Wire } from "../../shared/wire.js";

const MOST_PAGES = 10_000;

export type Verb = "read" | "write" | "delete";

export interface Address {
  /** For logs and messages: "Microsoft.Compute/disks". */
  readonly type: string;
  /** Not yet encoded. */
  readonly path: string;
  readonly version?: string;
  readonly query?: Readonly<Record<string, string>>;
}

export interface Sending {
  /** A POST only reads. */
  readonly method?: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  readonly body?: unknown;
  readonly etag?: string;
  /** One that a reply has given, in place of the address. */
  readonly link?: string;
}

const LINK = z.string().nullish();
const PAGE = z.object({ value: z.array(z.unknown()), nextLink: LINK, "@odata.nextLink": LINK });

export function bodyOf<T>(schema: z.ZodType<T>, reply: Reply): T {
  const body = parseIfValid(schema, reply.text);
  if (body === undefined) throw strangeReply(reply);
  return body;
}

export class Service {
  limits?: Readonly<Record<Verb, RateLimit>>;

  constructor(
    private readonly wire: Wire,
    private readonly host: string,
    private readonly bearer: Bearer,
  ) {}

  /** `read` gets each reply that has succeeded. */
  async send<T>(address: Address, sending: Sending, read: (reply: Reply) => T): Promise<T> {
    const { method = "GET", body, etag, link } = sending;
    const verb: Verb = method === "DELETE" ? "delete" : method === "PUT" || method === "PATCH" ? "write" : "read";
    const call = {
      action: `${address.type}/${verb}`,
      write: verb !== "read",
      path: address.path,
      limit: this.limits?.[verb],
    };
    const url = link === undefined ? this.urlOf(address) : this.followed(link, call.action);
    for (let renewed = false; ; renewed = true) {
      const token = this.bearer.get();
      const headers = {
        authorization: `Bearer ${(await token).value}`,
        accept: "application/json",
        ...(body !== undefined && { "content-type": "application/json" }),
        ...(etag && { "if-match": etag }),
      };
      try {
        return await this.wire.send(call, { method, url, headers, body: JSON.stringify(body) }, (reply) => {
          if (reply.status >= 300) throw refusalIn(reply);
          return read(reply);
        });
      } catch (error) {
        if (!hasCode(error, UNAUTHORIZED)) throw error;
        if (renewed) throw new Failure("AuthenticationFailed", `${error.message}.`);
        this.bearer.drop(token);
      }
    }
  }

  get<T>(address: Address, schema: z.ZodType<T>): Promise<T> {
    return this.send(address, {}, (reply) => bodyOf(schema, reply));
  }

  /** An empty page is not the last. Only the first can say that the list's parent is gone. */
  async list<T>(address: Address, item: z.ZodType<T>, method: Sending["method"] = "GET"): Promise<T[]> {
    const [schema, found, links] = [PAGE.extend({ value: z.array(item) }), [] as T[], new Set<string>()];
    for (let link: string | undefined; ; ) {
      const page = await this.send(address, link ? { link } : { method }, (reply) => bodyOf(schema, reply)).catch(
        (error: unknown) => {
          throw link && error instanceof CloudError && error.errorClass === "gone"
            ? new CloudError("fatal", error.message)
            : error;
        },
      );
      found.push(...page.value);
      link = page.nextLink || page["@odata.nextLink"] || undefined;
      if (!link) return found;
      if (links.has(link) || links.add(link).size > MOST_PAGES)
        throw new CloudError("fatal", `The pages of ${address.type} do not end`);
    }
  }

  private urlOf({ path, version, query }: Address): URL {
    const segments = path.split("/");
    // A name from a reply or a tag must not lead elsewhere.
    if (segments.some((one) => /^\.\.?$/.test(one)))
      throw new CloudError("fatal", `${path} is not the path of a resource`);
    const pairs = Object.entries({ ...(version && { "api-version": version }), ...query });
    const search = pairs.map(([name, value]) => `${name}=${encodeURIComponent(value)}`).join("&");
    return new URL(`https://${this.host}${segments.map(encodeURIComponent).join("/")}${search && `?${search}`}`);
  }

  private followed(link: string, action: string): URL {
    const url = URL.parse(link);
    if (url?.origin === `https://${this.host}`) return url;
    throw new CloudError(
      "fatal",
      `${action} gave a link to ${url?.origin ?? "nowhere"}, but its token goes only to ${this.host}`,
    );
  }
}

/** A text inside a `$filter`. */
export const quoted = (text: string): string => `'${text.replaceAll("'", "''")}'`;
