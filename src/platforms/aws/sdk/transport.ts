import { readFileSync } from "node:fs";
import { NodeHttpHandler } from "@smithy/node-http-handler";
import { Failure, messageOf } from "../../../engine/errors.js";
import type { Runtime } from "../../../engine/runtime.js";
import { Agents } from "../../../net/agent.js";

type Handle = NodeHttpHandler["handle"];

function caBundle(): Buffer | undefined {
  const path = process.env.AWS_CA_BUNDLE;
  try {
    return path ? readFileSync(path) : undefined;
  } catch (error) {
    throw new Failure("InvalidInput", `AWS_CA_BUNDLE cannot be read: ${messageOf(error)}`);
  }
}

/** The SDK's request handler for one run: through the proxy if any, and only while the run may act. */
export class Transport {
  private readonly agents: Agents;

  constructor(private readonly runtime: Runtime) {
    this.agents = new Agents(() => runtime.assertActive(), { ca: caBundle() });
  }

  handle(...[request, options]: Parameters<Handle>): ReturnType<Handle> {
    // Signing may have waited for credentials.
    this.runtime.assertActive();
    const { protocol, hostname, port } = request;
    const agent = this.agents.for(new URL(`${protocol}//${hostname}${port ? `:${port}` : ""}`));
    const handler = new NodeHttpHandler(protocol === "https:" ? { httpsAgent: agent } : { httpAgent: agent });
    return handler.handle(request, { abortSignal: this.runtime.signal, ...options });
  }

  destroy(): void {
    this.agents.close();
  }
}
