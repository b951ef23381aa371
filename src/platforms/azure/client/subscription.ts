/** Signs in, and finds the subscription. */
import * as z from "zod";
import { CloudError, Failure } from "../../../engine/errors.js";
import { remember } from "../../../engine/lists.js";
import { RateLimit } from "../../../engine/rate-limit.js";
import type { Runtime } from "../../../engine/runtime.js";
import { parseIfValid } from "../../../input/parse.js";
import type { Access } from "../../shared/connection.js";
import { CLOUDS } from "../definition.js";
import { credentialsOf } from "./credentials.js";
import { Service } from "./service.js";
import { Bearer, issuerFor } from "./tokens.js";
import { Wire } from "../../shared/wire.js";

const SUBSCRIPTION = z.object({
  subscriptionId: z.string().toLowerCase(),
  displayName: z.string().optional(),
  tenantId: z.string().optional(),
});
const CLAIMS = z.object({ upn: z.string(), appid: z.string(), oid: z.string() }).partial();

export interface Subscription {
  readonly id: string;
  /** `/subscriptions/ID` */
  readonly root: string;
  /** Its name and its tenant. */
  readonly aliases: readonly string[];
  /** The IDs of the others that the caller can see. */
  readonly siblings: readonly string[];
  readonly caller?: string;
  readonly arm: Service;
  readonly graph: Service;
}

/** Resource Manager counts for each caller in each subscription, so the runs of one process share these. */
const budgets = new Map<string, Service["limits"]>();

export async function openSubscription(
  cloudName: keyof typeof CLOUDS,
  runtime: Runtime,
  access?: Access,
): Promise<Subscription> {
  const [hosts, wire] = [CLOUDS[cloudName], new Wire(runtime, ["x-ms-request-id", "request-id"])];
  const credentials = await credentialsOf(access, runtime.signal);
  const issue = await issuerFor(credentials, hosts.login, wire);
  const now = (): number => runtime.clock.now();
  const bearer = new Bearer(() => issue(hosts.arm), now);
  // The run can go on without Graph.
  const orDenied = (error: unknown): never => {
    throw error instanceof Failure && error.outcome === "AuthenticationFailed"
      ? new CloudError("denied", error.message)
      : error;
  };
  const graph = new Service(wire, hosts.graph, new Bearer(() => issue(hosts.graph).catch(orDenied), now));
  const arm = new Service(wire, hosts.arm, bearer);

  const token = await bearer.get();
  const all = await arm.list(
    { type: "Microsoft.Resources/subscriptions", path: "/subscriptions", version: "2021-01-01" },
    SUBSCRIPTION,
  );
  const wanted = (token.subscription ?? credentials.subscriptionId)?.toLowerCase();
  const own = all.find(({ subscriptionId }) => subscriptionId === wanted || (!wanted && all.length === 1));
  if (!own) {
    const cause = wanted
      ? `have no role in the subscription ${wanted} of ${cloudName}, or there is none such`
      : "name no subscription";
    const seen =
      all
        .slice(0, 5)
        .map(({ subscriptionId }) => subscriptionId)
        .join(", ") || "none";
    throw new Failure(
      "AuthenticationFailed",
      `The credentials of ${credentials.source} ${cause}. They can see: ${seen}.`,
    );
  }
  const { subscriptionId: id, displayName = [], tenantId = [] } = own;
  const claims = parseIfValid(CLAIMS, Buffer.from(token.value.split(".")[1] ?? "", "base64url").toString());
  const caller = claims?.upn ?? claims?.appid ?? claims?.oid ?? credentials.clientId;
  arm.limits = remember(budgets, `${id} ${caller}`, () => ({
    read: new RateLimit(250, 25),
    write: new RateLimit(200, 10),
    delete: new RateLimit(200, 10),
  }));
  const siblings = all.flatMap((one) => (one === own ? [] : one.subscriptionId));
  return { id, root: `/subscriptions/${id}`, aliases: [displayName, tenantId].flat(), siblings, caller, arm, graph };
}
