/** The requests to one vCenter. Each passes the run's gate, but for those that end a session. */
import type { Call, Runtime } from "../../../engine/runtime.js";
import { Turns } from "../../../engine/turns.js";
import { Agents, type TlsOptions } from "../../../net/agent.js";
import { type HttpRequest, type Reply, sendRequest } from "../../../net/request.js";

const REQUESTS_AT_ONCE = 8;
const REQUEST_TIMEOUT_MS = 60_000;
const FAREWELL_MS = 3000;
const TLS_ADVICE = "trust the vCenter's CA with SSL_CERT_FILE, NODE_EXTRA_CA_CERTS or the certificates Secret";

export type Request = Pick<HttpRequest, "method" | "path" | "headers" | "body">;

export class Wire {
  private readonly agents: Agents;
  private readonly turns = new Turns(REQUESTS_AT_ONCE);

  constructor(
    readonly host: string,
    readonly runtime: Runtime,
    private readonly tls: TlsOptions,
  ) {
    this.agents = new Agents(() => runtime.assertActive(), tls);
    runtime.signal.addEventListener("abort", () => this.agents.close());
  }

  /** `read` gives the result, or throws a `CloudError`. */
  async send<T>(
    call: Call,
    request: Request,
    read: (reply: Reply, onRequestID: (id: string | undefined) => void) => T,
  ): Promise<T> {
    const { runtime } = this;
    const endTurn = await this.turns.take(this.host, runtime.signal);
    return runtime
      .call({ timeoutMs: REQUEST_TIMEOUT_MS, ...call }, async (signal, onRequestID) =>
        read(await sendRequest(this.agents, this.addressed(call.action, request), signal), onRequestID),
      )
      .finally(endTurn);
  }

  /** Sends these once, even if the run has ended. A session that it fails to end expires by itself. */
  async farewell(requests: readonly Request[]): Promise<void> {
    const agents = new Agents(() => {}, this.tls);
    const signal = AbortSignal.timeout(FAREWELL_MS);
    await Promise.allSettled(requests.map((one) => sendRequest(agents, this.addressed("Logout", one), signal)));
    agents.close();
  }

  private addressed(action: string, request: Request): HttpRequest {
    const base = new URL(`https://${this.host}`);
    return { ...request, action: `${action} at ${this.host}`, base, tlsAdvice: TLS_ADVICE };
  }
}
