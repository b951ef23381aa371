/** Runs vCenter's tasks to their end. One poll asks for all that are under way. */
import { CloudError } from "../../../engine/errors.js";
import { type Element, select, textAt } from "../../shared/xml.js";
import { throwFaultAt } from "./faults.js";
import { type Query, readEach } from "./properties.js";
import type { SoapCall } from "./soap.js";
import type { Vim } from "./vim.js";
import type { Wire } from "./wire.js";

const INFO: Query<[key: string, info: Element | undefined]> = {
  paths: { Task: ["info"] },
  pageSize: 200,
  read: (task) => [task.key, task.value("info")],
};

interface Waiter {
  readonly since: number;
  resolve(info: Element | undefined): void;
  reject(error: unknown): void;
}

export class Tasks {
  private readonly waiters = new Map<string, Waiter>();
  private polling = false;

  constructor(
    private readonly wire: Wire,
    private readonly vim: Vim,
  ) {}

  /** Throws the task's fault, or that of a volume in its result. */
  async run(call: SoapCall): Promise<void> {
    const { host, runtime } = this.wire;
    const action = `${call.method} at ${host}`;
    const key = textAt(await this.vim.send(call), "returnval");
    const info = await new Promise<Element | undefined>((resolve, reject) => {
      this.waiters.set(key, { since: runtime.clock.now(), resolve, reject });
      if (!this.polling) void this.poll();
    });
    if (!info) throw new CloudError("transient", `${action} began the task ${key}, which vCenter no longer knows`);
    throwFaultAt(action, info, "error");
    throwFaultAt(action, info, "result/volumeResults/fault");
    if (call.service === "vsan" && select(info, "result/volumeResults").length === 0)
      throw new CloudError("transient", `${action} ended with no result for the volume`);
    if (textAt(info, "state") !== "success") throw new CloudError("fatal", `${action} failed, and gave no cause`);
  }

  private async poll(): Promise<void> {
    const { waiters } = this;
    const { runtime } = this.wire;
    this.polling = true;
    try {
      while (waiters.size > 0) {
        const newest = Math.max(...[...waiters.values()].map(({ since }) => since));
        await runtime.sleep(Math.min(Math.max(100, (runtime.clock.now() - newest) / 20), 2000));
        const keys = [...waiters.keys()];
        const tasks = keys.map((key) => ({ type: "Task", key }));
        const infos = new Map(await readEach(this.vim, tasks, INFO));
        for (const key of keys) {
          const info = infos.get(key);
          if (info && ["queued", "running"].includes(textAt(info, "state"))) continue;
          waiters.get(key)?.resolve(info);
          waiters.delete(key);
        }
      }
    } catch (error) {
      for (const waiter of waiters.values()) waiter.reject(error);
      waiters.clear();
    }
    this.polling = false;
  }
}
