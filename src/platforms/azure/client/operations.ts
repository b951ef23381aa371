/** The writes that go on after their reply. */
import * as z from "zod";
import type { Runtime } from "../../../engine/runtime.js";
import { jsonOf } from "../../../input/parse.js";
import type { Reply } from "../../../net/request.js";
import { ERROR, errorOf, retryAfter, strangeReply } from "./errors.js";
import { type Address, bodyOf, type Sending, type Service } from "./service.js";

const STATUS = z.object({ status: z.string(), error: ERROR.nullish().catch(undefined) });
const SHORTEST_WAIT_MS = 1000;

export class Operation {
  private askAt = 0;
  private readonly statusLink?: string;
  private readonly location?: string;

  private constructor(
    private readonly arm: Service,
    private readonly runtime: Runtime,
    private readonly type: string,
    reply: Reply,
  ) {
    this.statusLink = reply.headers["azure-asyncoperation"]?.toString();
    this.location = reply.status === 202 ? reply.headers.location : undefined;
    this.heed(reply);
  }

  /** Undefined if the write is done already. */
  static async begin(
    arm: Service,
    runtime: Runtime,
    address: Address,
    sending: Sending,
  ): Promise<Operation | undefined> {
    return arm.send(address, sending, (reply) => {
      if (reply.text.trim() && jsonOf(reply.text) === undefined) throw strangeReply(reply);
      const operation = new Operation(arm, runtime, address.type, reply);
      return (operation.statusLink ?? operation.location ?? reply.status === 202) ? operation : undefined;
    });
  }

  /** Whether the time that Azure has asked for has passed. */
  get isDue(): boolean {
    return this.runtime.clock.now() >= this.askAt;
  }

  /** Throws its failure, which may come inside a 200. One that gave no link counts as done. */
  async hasEnded(): Promise<boolean> {
    const { arm, type, statusLink, location } = this;
    const link = statusLink ?? location;
    if (!link) return true;
    const { status, error } = await arm.send({ type: `${type}/operation`, path: "" }, { link }, (reply) => {
      this.heed(reply);
      return statusLink
        ? bodyOf(STATUS, reply)
        : { status: reply.status === 202 ? "InProgress" : "Succeeded", error: undefined };
    });
    if (/^(Failed|Cancell?ed)$/i.test(status)) throw errorOf(`The operation on ${type}`, error ?? { code: status });
    return /^Succeeded$/i.test(status);
  }

  async end(): Promise<void> {
    do await this.runtime.sleep(Math.max(0, this.askAt - this.runtime.clock.now()));
    while (!(await this.hasEnded()));
  }

  private heed(reply: Reply): void {
    this.askAt = this.runtime.clock.now() + Math.max(retryAfter(reply), SHORTEST_WAIT_MS);
  }
}
