import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest, type RequestOptions } from "node:https";
import { TLSSocket } from "node:tls";
import type { KubeConfig } from "@kubernetes/client-node";
import { CloudError, messageOf } from "../engine/errors.js";
import { Agents } from "../net/agent.js";
import { Reply } from "./reply.js";

export interface Exchange {
  readonly method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  readonly path: string;
  readonly query?: Readonly<Record<string, string | number | boolean | undefined>>;
  readonly body?: unknown;
  readonly contentType?: string;
  readonly accept?: string;
  /** For the whole exchange, the reading of the reply included. */
  readonly timeoutMs: number;
  readonly signals: readonly (AbortSignal | undefined)[];
  /** Called when the connection is open and nothing has been sent yet. If it throws, nothing is. */
  readonly guard?: () => void;
}

/** Reads a successful reply. `signal` aborts when the exchange is given up. */
export type Reader<T> = (reply: Reply, signal: AbortSignal) => Promise<T>;

const UNTRUSTED = /CERT|UNABLE_TO_VERIFY/;

/** HTTP to one API server, with the kubeconfig's credentials. It neither retries nor follows redirects. */
export class Transport {
  readonly server: string;
  /** One pool serves readers and writers, so each exchange brings its own guard. */
  private readonly agents = new Agents(() => {});

  constructor(private readonly config: KubeConfig) {
    this.server = config.getCurrentCluster()?.server.replace(/(?<!\/)\/+$/, "") ?? "";
  }

  /** Rejects with a `CloudError`, the reason of an aborted signal, or what the guard threw. */
  async send<T>(exchange: Exchange, read: Reader<T>): Promise<T> {
    const { method, path, timeoutMs, signals } = exchange;
    const url = new URL(`${this.server}${path}`);
    for (const [key, value] of Object.entries(exchange.query ?? {})) {
      if (value !== undefined) url.searchParams.set(key, String(value));
    }
    for (const signal of signals) signal?.throwIfAborted();
    const controller = new AbortController();
    const givenUp = new Promise<never>((_, reject) => {
      controller.signal.addEventListener("abort", () => reject(controller.signal.reason));
    });
    const abort = (): void => controller.abort(signals.find((signal) => signal?.aborted)?.reason);
    for (const signal of signals) signal?.addEventListener("abort", abort);
    const timer = setTimeout(() => {
      const message = `${this.server} gave no answer to ${method} ${path} in ${timeoutMs / 1000}s`;
      controller.abort(new CloudError("transient", message, "Timeout"));
      // Whatever silenced this connection has probably silenced the idle ones too.
      this.agents.dropIdle();
    }, timeoutMs);
    try {
      return await Promise.race([givenUp, this.perform(url, exchange, controller, read)]);
    } catch (error) {
      controller.signal.throwIfAborted();
      if (error instanceof CloudError) throw error;
      const code = (error as NodeJS.ErrnoException).code ?? "";
      const cause = messageOf(error) || code;
      throw new CloudError(UNTRUSTED.test(code) ? "fatal" : "transient", `${this.server}: ${cause}`, code);
    } finally {
      clearTimeout(timer);
      for (const signal of signals) signal?.removeEventListener("abort", abort);
    }
  }

  close(): void {
    this.agents.close();
  }

  private async perform<T>(url: URL, exchange: Exchange, controller: AbortController, read: Reader<T>): Promise<T> {
    const { signal } = controller;
    const body = exchange.body === undefined ? undefined : JSON.stringify(exchange.body);
    const options: RequestOptions = {
      method: exchange.method,
      signal,
      headers: {
        Accept: exchange.accept ?? "application/json",
        "User-Agent": "teardown",
        ...(body && {
          "Content-Type": exchange.contentType ?? "application/json",
          "Content-Length": Buffer.byteLength(body),
        }),
      },
    };
    await this.config.applyToHTTPSOptions(options).catch((error: unknown) => {
      // A JSON error would quote what the plugin printed, which may be a token.
      const cause = error instanceof SyntaxError ? "its credential plugin printed no JSON" : messageOf(error);
      throw new CloudError("badCredentials", `The kubeconfig for ${this.server} cannot be used: ${cause}`);
    });
    signal.throwIfAborted();
    if (!this.config.getCurrentCluster()?.proxyUrl) options.agent = this.agents.for(url);
    const incoming = await new Promise<IncomingMessage>((resolve, reject) => {
      const request = (url.protocol === "https:" ? httpsRequest : httpRequest)(url, options, resolve);
      const transmit = (): void => {
        try {
          exchange.guard?.();
          request.end(body);
        } catch (error) {
          controller.abort(error);
        }
      };
      request.on("error", reject).once("socket", (socket) => {
        if (socket instanceof TLSSocket && !socket.getFinished()) socket.once("secureConnect", transmit);
        else if (socket.connecting) socket.once("connect", transmit);
        else transmit();
      });
    });
    const reply = new Reply(incoming, url, `${exchange.method} ${exchange.path}`, this);
    if (reply.status >= 300) throw await reply.refusal();
    return read(reply, signal);
  }
}
