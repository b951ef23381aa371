/** Asks a cluster whether it still needs its bootstrap machine. */
import { existsSync } from "node:fs";
import { sleep, systemClock } from "../../engine/clock.js";
import { formatDuration } from "../../engine/duration.js";
import { CloudError, cancelled, clauseOf, Failure, isClass, unless } from "../../engine/errors.js";
import { type CallOptions, KubeClient } from "../../kube/client.js";
import { openKubeConfig } from "../../kube/config.js";
import { KubeError, NOT_THE_API } from "../../kube/errors.js";
import { CONFIG_MAPS, INFRASTRUCTURES, type KubeObject, type ResourceType } from "../../kube/objects.js";
import { TUNNEL_REFUSED } from "../../net/agent.js";
import { REPLY_TOO_LARGE } from "../../net/reply.js";
import type { Target } from "../../platforms/shared/targets.js";
import type { BootstrapOptions } from "../options.js";

const POLL_MS = 2000;
const REQUEST_TIMEOUT_MS = 10_000;
/** A cluster that cannot be asked lets the teardown go on, so one dropped connection must not count as that. */
const RETRY_DELAYS_MS = [300, 1000];

const ETCDS: ResourceType = {
  apiVersion: "operator.openshift.io/v1",
  kind: "Etcd",
  plural: "etcds",
  namespaced: false,
};
const MEMBER_REMOVED = "EtcdBootstrapMemberRemoved";
const MEMBER_ADDRESS = "alpha.installer.openshift.io/etcd-bootstrap";

type Answer =
  | { readonly state: "ready"; readonly client: KubeClient }
  | { readonly state: "unfinished"; readonly client: KubeClient; readonly cause: string }
  | { readonly state: "silent" | "withheld" | "another"; readonly client?: undefined; readonly cause: string };

/**
 * Resolves when the teardown may go on, with a client if the cluster answers, and throws a `Failure` otherwise. The
 * caller closes the client.
 */
export async function awaitBootstrap(
  target: Target,
  options: BootstrapOptions,
): Promise<{ client?: KubeClient; warning?: string }> {
  const { waitMs, force, clock = systemClock, signal = new AbortController().signal } = options;
  const deadline = clock.now() + (waitMs ?? 0);
  const resource = { kind: "cluster", id: target.infraID ?? target.clusterName ?? "", evidence: "the target" };
  const delays = waitMs === undefined ? [...RETRY_DELAYS_MS] : [];
  let announced: string | undefined;
  try {
    for (;;) {
      const answer = await ask(target, options, { signal, timeoutMs: REQUEST_TIMEOUT_MS }, delays);
      if (answer.state === "ready" || (force && answer.client)) return { client: answer.client };
      answer.client?.close();
      const { state, cause } = answer;
      if (force) return { warning: `The bootstrap Node, if there is one, is left: ${cause}.` };
      if (state === "another") throw refusal(`The cluster cannot be asked whether it is ready: ${cause}`);
      if (waitMs === undefined) {
        if (state === "unfinished") throw refusal(`Bootstrapping is not complete: ${cause}`, "--wait 45m waits for it");
        if (state === "withheld")
          throw refusal(`The cluster answers, but does not say whether bootstrapping is complete: ${cause}`);
        const gap =
          "Whether bootstrapping is complete was not checked, and the bootstrap Node, if there is one, is left";
        return { warning: `${gap}: ${cause}.` };
      }
      const left = deadline - clock.now();
      if (left <= 0) throw refusal(`Bootstrapping is not complete after ${formatDuration(waitMs)}: ${cause}`);
      if (cause !== announced) options.onEvent?.({ type: "waiting", resource, status: cause });
      announced = cause;
      await sleep(clock, Math.min(POLL_MS, left), signal);
    }
  } catch (error) {
    throw signal.aborted ? cancelled() : error;
  }
}

function refusal(what: string, advice?: string): Failure {
  return new Failure(
    "Refused",
    `${what}. Nothing was changed. ${advice ? `${advice}, and ` : ""}--force skips the check.`,
  );
}

/** The file is read each time, since an installer that is still running may yet write it. */
async function ask(
  target: Target,
  options: BootstrapOptions,
  call: CallOptions & { signal: AbortSignal },
  delays: number[],
): Promise<Answer> {
  const { kubeconfig, force, clock = systemClock } = options;
  if (!kubeconfig || !existsSync(kubeconfig))
    return { state: "silent", cause: `there is no ${kubeconfig ?? "kubeconfig"}` };
  let client: KubeClient | undefined;
  try {
    client = KubeClient.from(await openKubeConfig(kubeconfig, undefined, options));
    const infraID = await infraIDOf(client, call);
    if (infraID && target.infraID && infraID !== target.infraID) {
      client.close();
      return { state: "another", cause: `${kubeconfig} reaches cluster ${infraID}, and not ${target.infraID}` };
    }
    const cause = await unfinishedWork(client, call);
    return cause ? { state: "unfinished", client, cause } : { state: "ready", client };
  } catch (error) {
    client?.close();
    call.signal.throwIfAborted();
    if (!(error instanceof CloudError || (force && !client))) throw error;
    const delay = isClass(error, "transient", "throttled") ? delays.shift() : undefined;
    const state = isAnswer(error) ? "withheld" : "silent";
    if (delay === undefined) return { state, cause: clauseOf(error) };
    await sleep(clock, delay, call.signal);
    return ask(target, options, call, delays);
  }
}

/** What stands in front of the cluster may hide one that is still bootstrapping. */
function isAnswer(error: unknown): boolean {
  const codes = [NOT_THE_API, TUNNEL_REFUSED, REPLY_TOO_LARGE];
  return error instanceof KubeError || (error instanceof CloudError && codes.includes(error.code ?? ""));
}

async function infraIDOf(client: KubeClient, call: CallOptions): Promise<string | undefined> {
  type Infrastructure = KubeObject & { status?: { infrastructureName?: string } };
  const found = await unless("denied", client.find<Infrastructure>(INFRASTRUCTURES, { name: "cluster" }, call));
  return found?.status?.infrastructureName;
}

async function unfinishedWork(client: KubeClient, call: CallOptions): Promise<string | undefined> {
  type Progress = KubeObject & { data?: { status?: string } };
  const progress = await client.find<Progress>(CONFIG_MAPS, { namespace: "kube-system", name: "bootstrap" }, call);
  if (!progress) return "ConfigMap kube-system/bootstrap does not exist yet";
  const status = progress.data?.status ?? "";
  if (status !== "complete") return `ConfigMap kube-system/bootstrap has the status "${status}"`;
  try {
    return (await isEtcdMember(client, call)) ? "the bootstrap machine is still a member of etcd" : undefined;
  } catch (error) {
    if (!(error instanceof CloudError)) throw error;
    return `the bootstrap machine may still be a member of etcd (${error.message})`;
  }
}

/** Releases from before the condition only drop the member's address from the list of endpoints. */
async function isEtcdMember(client: KubeClient, call: CallOptions): Promise<boolean> {
  type Etcd = KubeObject & { status?: { conditions?: { type: string; status: string }[] } };
  const etcd = await client.find<Etcd>(ETCDS, { name: "cluster" }, call);
  if (!etcd) return false;
  const removed = etcd.status?.conditions?.find(({ type }) => type === MEMBER_REMOVED);
  if (removed) return removed.status !== "True";
  const endpoints = await client.find(CONFIG_MAPS, { namespace: "openshift-etcd", name: "etcd-endpoints" }, call);
  return !endpoints || Boolean(endpoints.metadata.annotations?.[MEMBER_ADDRESS]);
}
