/** The writes that go on after their reply. */
import { randomUUID } from "node:crypto";
import * as z from "zod";
import type { Runtime } from "../../../engine/runtime.js";
import type { Api, Request } from "./api.js";
import { ERROR, errorOf } from "./errors.js";

/** Compute Engine's has `status` and `selfLink`. That of the others has `done`, and its path as its name. */
const OPERATION = z.object({
  name: z.string(),
  selfLink: z.string().optional(),
  status: z.string().optional(),
  done: z.boolean().optional(),
  error: ERROR.optional(),
});
type Operation = z.infer<typeof OPERATION>;

export interface Pending {
  /** The method that began it. */
  readonly id: Request["id"];
  /** In the project and the scope of its resource. */
  readonly path: string;
  readonly done: boolean;
}

/** Links name `www.googleapis.com`, and sometimes `beta`, whatever was called. */
export const pathOf = (link: string): string => link.slice(Math.max(0, link.indexOf("projects/")));

/** Throws its failure, which comes with `DONE`. */
function isDone(id: string, { status, done, error }: Operation): boolean {
  if (error) throw errorOf(`The operation of ${id}`, error);
  return done ?? status === "DONE";
}

export async function begin(api: Api, request: Request): Promise<Pending> {
  const { id } = request;
  // It makes a request that is sent again, after a lost reply, count once.
  const requestId = id.startsWith("compute.") && request.method === "DELETE" ? randomUUID() : undefined;
  const operation = await api.send({ ...request, query: { ...request.query, requestId } }, OPERATION);
  return { id, path: pathOf(operation.selfLink ?? operation.name), done: isDone(id, operation) };
}

export async function hasEnded(api: Api, { id, path, done }: Pending): Promise<boolean> {
  return (
    done || isDone(id, await api.send({ id: id.replace(/\..*/, ".operations.get") as Request["id"], path }, OPERATION))
  );
}

/** Sends a write, and waits for its end. */
export async function change(api: Api, runtime: Runtime, request: Request): Promise<void> {
  const pending = await begin(api, request);
  for (let waitMs = 250; !pending.done; waitMs = Math.min(2 * waitMs, 2000)) {
    await runtime.sleep(waitMs);
    if (await hasEnded(api, pending)) return;
  }
}
