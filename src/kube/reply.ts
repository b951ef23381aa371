/** Reads replies, and tells the API's own from those of a proxy, a portal or the wrong server. */

import type { IncomingMessage } from "node:http";
import * as z from "zod";
import { CloudError } from "../engine/errors.js";
import { jsonOf } from "../input/parse.js";
import { REPLY_LIMIT_BYTES, readReply, tooLarge } from "../net/reply.js";
import { classOf, KubeError, NOT_THE_API } from "./errors.js";

const LONGEST_MESSAGE = 4096;
const NEWLINE = 0x0a;

const statusSchema = z.object({
  kind: z.literal("Status"),
  message: z.string().optional(),
  reason: z.string().optional(),
});
/** Older servers answer an unknown path with the list of those that they know. */
const pathsSchema = z.object({ paths: z.array(z.string()) });

export class Reply {
  readonly status: number;

  /** `request` is for messages: "GET /api". All replies of one `pool` share a bound on memory. */
  constructor(
    private readonly body: IncomingMessage,
    private readonly url: URL,
    private readonly request: string,
    private readonly pool: object,
  ) {
    this.status = body.statusCode ?? 0;
  }

  /** The whole body, with the fields that `shape` does not name. */
  async json(shape: z.ZodType): Promise<unknown> {
    return this.checked(await readReply(this.body, this.url, this.pool), shape);
  }

  /** One value a line. The stream may be endless, so the limit is that of a line. */
  async *lines(shape: z.ZodType): AsyncGenerator {
    let parts: Buffer[] = [];
    let size = 0;
    for await (let chunk of this.body as AsyncIterable<Buffer>) {
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE)) {
        yield this.checked(Buffer.concat([...parts, chunk.subarray(0, end)]), shape);
        [parts, size, chunk] = [[], 0, chunk.subarray(end + 1)];
      }
      parts.push(chunk);
      if ((size += chunk.length) > REPLY_LIMIT_BYTES) throw tooLarge(this.url);
    }
    if (size > 0) yield this.checked(Buffer.concat(parts), shape);
  }

  /** What a status of 300 or more means. Only the API itself can say that something is absent or forbidden. */
  async refusal(): Promise<CloudError> {
    const { status, url, request } = this;
    const bytes = await readReply(this.body, url, this.pool);
    const json = jsonOf(bytes);
    const { data } = statusSchema.safeParse(json);
    const said = data?.message?.slice(0, LONGEST_MESSAGE) ?? `HTTP ${status} to ${request}`;
    if (status === 401) return new KubeError(status, `${url.origin} refused the credentials: ${said}`, data?.reason);
    if (data || this.isPlainRefusal(bytes, json)) return new KubeError(status, said, data?.reason);
    return this.foreign();
  }

  /**
   * The API server has no `Status` for an unknown path, for too many requests, or for an aggregated API that is down.
   * Any Go program says "404 page not found", such as an ingress with no route, but the API server adds its headers.
   */
  private isPlainRefusal(bytes: Buffer, json: unknown): boolean {
    const { status } = this;
    const { headers } = this.body;
    const signed = headers["audit-id"] !== undefined || headers["cache-control"] === "no-cache, private";
    if (status !== 404) return signed && (status === 429 || status === 503);
    return (signed && bytes.toString().trim() === "404 page not found") || pathsSchema.safeParse(json).success;
  }

  private checked(bytes: Buffer, shape: z.ZodType): unknown {
    const json = jsonOf(bytes);
    if (json === undefined || !shape.safeParse(json).success) throw this.foreign();
    return json;
  }

  private foreign(): CloudError {
    const { status, url, request } = this;
    const usual = status < 300 ? "transient" : classOf(status);
    return new CloudError(
      usual === "transient" || usual === "throttled" ? usual : "fatal",
      `${url.origin} answered ${request} with HTTP ${status}, in a reply that is not the Kubernetes API's; check the server's address and any proxy`,
      NOT_THE_API,
    );
  }
}
