/** The connections of one run to a cloud with public hosts. Each request passes its gate. */
import type { Call, Runtime } from "../../engine/runtime.js";
import { Turns } from "../../engine/turns.js";
import { Agents } from "../../net/agent.js";
import { type Reply, sendRequest } from "../../net/request.js";

const REQUESTS_AT_ONCE = 24;
const TLS_ADVICE = "behind a proxy that inspects TLS, trust its CA with NODE_EXTRA_CA_CERTS";

export interface Request {
  readonly method: string;
  /** The path is sent as it is. */
  readonly url: Pick<URL, "origin" | "host" | "pathname" | "search">;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
}

export class Wire {
  private readonly agents: Agents;
  private readonly turns = new Turns(REQUESTS_AT_ONCE);

  /** `idHeaders` are those in which the cloud names a request. */
  constructor(
    readonly runtime: Runtime,
    private readonly idHeaders: readonly string[],
  ) {
    this.agents = new Agents(() => runtime.assertActive(), { rejectUnauthorized: true });
    runtime.signal.addEventListener("abort", () => this.agents.close());
  }

  /** `read` gives the result, or throws a `CloudError`. */
  async send<T>(
    call: Call,
    { url, ...request }: Request,
    read: (reply: Reply, onRequestID: (id: string | undefined) => void) => T,
  ): Promise<T> {
    const { runtime } = this;
    const [base, path] = [new URL(url.origin), url.pathname + url.search];
    const endTurn = await this.turns.take(url.host, runtime.signal);
    return runtime
      .call(call, async (signal, onRequestID) => {
        const sent = { ...request, action: `${call.action} at ${url.host}`, base, path, tlsAdvice: TLS_ADVICE };
        const reply = await sendRequest(this.agents, sent, signal);
        onRequestID(this.idHeaders.map((name) => reply.headers[name]?.toString()).find(Boolean));
        return read(reply, onRequestID);
      })
      .finally(endTurn);
  }
}
