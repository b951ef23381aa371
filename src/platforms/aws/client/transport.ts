import { readFileSync } from "node:fs";
import { NodeHttpHandler } from "@smithy/node-http-handler";
import { CloudError, Failure, messageOf } from "../../../engine/errors.js";
import type { Runtime } from "../../../engine/runtime.js";
import { Agents } from "../../../net/agent.js";
import { readReply } from "../../../net/reply.js";

type Handle = NodeHttpHandler["handle"];
export type SdkRequest = Parameters<Handle>[0];

/** A reply that has been read. */
export interface Reply {
  statusCode: number;
  readonly headers: Readonly<Record<string, string | undefined>>;
  readonly body: Buffer;
  /** The connection ended before the body did. */
  readonly cut?: boolean;
}

export function originOf({ protocol, hostname, port }: SdkRequest): URL {
  return new URL(`${protocol}//${hostname}${port ? `:${port}` : ""}`);
}

function caBundle(): Buffer | undefined {
  const path = process.env.AWS_CA_BUNDLE;
  try {
    return path ? readFileSync(path) : undefined;
  } catch (error) {
    throw new Failure("InvalidInput", `AWS_CA_BUNDLE cannot be read: ${messageOf(error)}`);
  }
}

/** The SDK's request handler for one run: through the proxy if any, only while the run may act, and bounded. */
export class Transport {
  private readonly agents: Agents;

  constructor(private readonly runtime: Runtime) {
    this.agents = new Agents(() => runtime.assertActive(), { ca: caBundle() });
  }

  async handle(...[request, options]: Parameters<Handle>): ReturnType<Handle> {
    // Signing may have waited for credentials.
    this.runtime.assertActive();
    const endpoint = originOf(request);
    const agent = this.agents.for(endpoint);
    const handler = new NodeHttpHandler(request.protocol === "https:" ? { httpsAgent: agent } : { httpAgent: agent });
    const { response } = await handler.handle(request, { abortSignal: this.runtime.signal, ...options });
    try {
      response.body = await readReply(response.body, endpoint, this.runtime);
    } catch (error) {
      if (error instanceof CloudError) throw error;
      // The status is still worth naming.
      Object.assign(response, { body: Buffer.alloc(0), cut: true });
    }
    return { response };
  }

  destroy(): void {
    this.agents.close();
  }
}
