/** The connections of one run. Each request passes its gate. */
import type { Call, Runtime } from "../../../engine/runtime.js";
import { Turns } from "../../../engine/turns.js";
import { Agents } from "../../../net/agent.js";
import { type Reply, sendRequest } from "../../../net/request.js";

const REQUESTS_AT_ONCE = 24;
const TLS_ADVICE = "behind a proxy that inspects TLS, trust its CA with NODE_EXTRA_CA_CERTS";

export interface Request {
  readonly method: string;
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
}

export class Wire {
  private readonly agents: Agents;
  private readonly turns = new Turns(REQUESTS_AT_ONCE);

  constructor(readonly runtime: Runtime) {
    this.agents = new Agents(() => runtime.assertActive(), { rejectUnauthorized: true });
    runtime.signal.addEventListener("abort", () => this.agents.close());
  }

  /** `read` gives the result, or throws a `CloudError`. */
  async send<T>(call: Call, { url, ...request }: Request, read: (reply: Reply) => T): Promise<T> {
    const { runtime } = this;
    const [base, path] = [new URL(url.origin), url.pathname + url.search];
    const endTurn = await this.turns.take(url.host, runtime.signal);
    return runtime
      .call(call, async (signal, onRequestID) => {
        const sent = { ...request, action: `${call.action} at ${url.host}`, base, path, tlsAdvice: TLS_ADVICE };
        const reply = await sendRequest(this.agents, sent, signal);
        onRequestID((reply.headers["x-ms-request-id"] ?? reply.headers["request-id"])?.toString());
        return read(reply);
      })
      .finally(endTurn);
  }
}
