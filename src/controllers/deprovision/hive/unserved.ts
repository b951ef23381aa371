/** Hive's requests for a platform that teardown lacks. With Hive's controller off, nothing else would tell of them. */
import { Gauge } from "prom-client";
import type { KubeObject } from "../../../kube/objects.js";
import type { ControllerContext } from "../../controller.js";

/** The API server keeps an event for an hour. */
const RETELL_MS = 45 * 60_000;

export class Unserved {
  private readonly waiting = new Map<string, { readonly request: KubeObject; readonly platform: string }>();

  constructor(
    private readonly context: ControllerContext,
    private readonly served: string,
  ) {
    const { waiting } = this;
    new Gauge({
      name: "teardown_hive_requests_unserved",
      help: "Unfinished requests of Hive's for a platform that is not served.",
      labelNames: ["platform"],
      registers: [context.registry],
      collect() {
        this.reset();
        for (const { platform } of waiting.values()) this.inc({ platform });
      },
    });
    const timer = setInterval(() => {
      for (const { request, platform } of waiting.values()) this.tell(request, platform);
    }, RETELL_MS).unref();
    context.leadership.signal.addEventListener("abort", () => clearInterval(timer));
  }

  /** `platform` is undefined if the request does not wait. */
  see(key: string, request: KubeObject | undefined, platform: string | undefined): void {
    if (!request || !platform) return void this.waiting.delete(key);
    if (this.waiting.get(key)?.request.metadata.uid !== request.metadata.uid) this.tell(request, platform);
    this.waiting.set(key, { request, platform });
  }

  private tell(request: KubeObject, platform: string): void {
    const text = `teardown serves ${this.served}, and not ${platform}. This request waits for Hive's own controller.`;
    void this.context.events.record(request, "Warning", "PlatformNotServed", text);
  }
}
