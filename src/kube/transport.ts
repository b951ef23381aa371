import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest, type RequestOptions } from "node:https";
import { TLSSocket } from "node:tls";
import { CloudError, messageOf } from "../engine/errors.js";
import { Credentials, type Identity } from "./credentials.js";
import type { KubeConfig } from "./kubeconfig.js";
import { Reply } from "./reply.js";
import { Route } from "./route.js";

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
  /** Hears the ID under which the server's audit log has the request. */
  readonly onRequestID?: (id: string | undefined) => void;
}

/** Reads a successful reply. `signal` aborts when the exchange is given up. */
export type Reader<T> = (reply: Reply, signal: AbortSignal) => Promise<T>;

const UNTRUSTED = /CERT|UNABLE_TO_VERIFY/;

/** Gives `work` a controller that aborts with any of `signals`. `AbortSignal.any` would leak from a long-lived one. */
export async function whileActive<T>(
  signals: Exchange["signals"],
  work: (controller: AbortController) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const abort = (): void => controller.abort(signals.find((signal) => signal?.aborted)?.reason);
  for (const signal of signals) signal?.throwIfAborted();
  for (const signal of signals) signal?.addEventListener("abort", abort);
  try {
    return await work(controller);
  } finally {
    for (const signal of signals) signal?.removeEventListener("abort", abort);
  }
}

/** HTTP to one API server, with the kubeconfig's credentials. It neither retries nor follows redirects. */
export class Transport {
  readonly server: string;
  private readonly route: Route;
  /** All the transports of one config share them. */
  private readonly credentials: Credentials;

  constructor(config: KubeConfig) {
    this.credentials = Credentials.of(config);
    this.server = this.credentials.server;
    this.route = new Route(config.cluster);
  }

  /** Rejects with a `CloudError`, the reason of an aborted signal, or what the guard threw. */
  send<T>(exchange: Exchange, read: Reader<T>): Promise<T> {
    return whileActive(exchange.signals, (controller) => this.timed(exchange, controller, read));
  }

  close(): void {
    this.route.close();
  }

  private async timed<T>(exchange: Exchange, controller: AbortController, read: Reader<T>): Promise<T> {
    const { method, path, timeoutMs } = exchange;
    const url = new URL(`${this.server}${path}`);
    for (const [key, value] of Object.entries(exchange.query ?? {})) {
      if (value !== undefined) url.searchParams.set(key, String(value));
    }
    const givenUp = new Promise<never>((_, reject) => {
      controller.signal.addEventListener("abort", () => reject(controller.signal.reason));
    });
    let awaited = `The kubeconfig for ${this.server} gave no credentials for`;
    const timer = setTimeout(() => {
      const message = `${awaited} ${method} ${path} in ${timeoutMs / 1000}s`;
      controller.abort(new CloudError("transient", message, "Timeout"));
      // Whatever silenced this connection has probably silenced the idle ones too.
      this.route.dropIdle();
    }, timeoutMs);
    try {
      const identity = await Promise.race([givenUp, this.identify()]);
      awaited = `${this.server} gave no answer to`;
      return await Promise.race([givenUp, this.perform(url, exchange, identity, controller, read)]);
    } catch (error) {
      controller.signal.throwIfAborted();
      if (error instanceof CloudError) throw error;
      const code = (error as NodeJS.ErrnoException).code ?? "";
      const cause = messageOf(error) || code;
      throw new CloudError(UNTRUSTED.test(code) ? "fatal" : "transient", `${this.server}: ${cause}`, code);
    } finally {
      clearTimeout(timer);
    }
  }

  private identify(): Promise<Identity> {
    return this.credentials.get().catch((error: unknown) => {
      throw new CloudError("badCredentials", `The kubeconfig for ${this.server} cannot be used: ${messageOf(error)}`);
    });
  }

  private async perform<T>(
    url: URL,
    exchange: Exchange,
    identity: Identity,
    controller: AbortController,
    read: Reader<T>,
  ): Promise<T> {
    const { signal } = controller;
    const body = exchange.body === undefined ? undefined : Buffer.from(JSON.stringify(exchange.body));
    const options: RequestOptions = {
      ...identity.tls,
      agent: await this.route.agentFor(url, identity.tls.ca),
      method: exchange.method,
      signal,
      headers: {
        ...identity.headers,
        Accept: exchange.accept ?? "application/json",
        "User-Agent": "teardown",
        ...(body && {
          "Content-Type": exchange.contentType ?? "application/json",
          "Content-Length": body.length,
        }),
      },
    };
    signal.throwIfAborted();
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
    exchange.onRequestID?.(incoming.headers["audit-id"]?.toString());
    const reply = new Reply(incoming, url, `${exchange.method} ${exchange.path}`, this);
    if (reply.status === 401) identity.refused();
    if (reply.status >= 300) throw await reply.refusal();
    return read(reply, signal);
  }
}
