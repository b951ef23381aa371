import * as z from "zod";
import { Failure, messageOf } from "../engine/errors.js";
import { emptyReport, type Report } from "../engine/report.js";
import { type RunOptions, run } from "../engine/run.js";
import { openKubeConfig } from "../kube/config.js";
import { checkOptions } from "../metadata/check.js";
import { Deletion } from "./deletion.js";
import { readComponents } from "./move/components.js";

export interface DeleteClusterOptions
  extends Pick<RunOptions, "dryRun" | "timeoutMs" | "signal" | "onEvent" | "approve" | "skipKinds"> {
  /** Default: that of the kubeconfig's context. */
  readonly namespace?: string;
  /** The file that reaches the management cluster. Default: kubectl's. */
  readonly kubeconfig?: string;
  readonly context?: string;
  /** The file that reaches the cluster to which a self-managed Cluster is moved. Default: a temporary cluster. */
  readonly toKubeconfig?: string;
  readonly toContext?: string;
  /** One or more YAML files of what to install there. Default: what the source runs. */
  readonly providerComponents?: string | readonly string[];
}

const OPTIONS = {
  dryRun: z.boolean(),
  timeoutMs: z.number(),
  signal: z.unknown(),
  onEvent: z.function(),
  approve: z.function(),
  skipKinds: z.array(z.string()),
  namespace: z.string(),
  kubeconfig: z.string(),
  context: z.string(),
  toKubeconfig: z.string(),
  toContext: z.string(),
  providerComponents: z.union([z.string(), z.array(z.string()).min(1)]),
} satisfies Record<keyof DeleteClusterOptions, unknown>;

/**
 * Deletes a Cluster API Cluster and follows it until all its objects are gone. One that manages itself is moved to an
 * external cluster first. It never rejects: the report's `outcome` says how it ended.
 */
export async function deleteCluster(name: string, options: DeleteClusterOptions = {}): Promise<Report> {
  let deletion: Deletion;
  try {
    checkOptions(OPTIONS, options);
    const {
      kubeconfig,
      context,
      toKubeconfig = options.toContext && kubeconfig,
      toContext,
      providerComponents,
    } = options;
    const clusterName = checkName("a Cluster", name, /^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/);
    const source = await openKubeConfig(kubeconfig, context, options);
    const given =
      options.namespace ?? (source.getContextObject(source.getCurrentContext())?.namespace?.trim() || "default");
    const namespace = checkName("a namespace", given, /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/);
    deletion = new Deletion({
      name: { name: clusterName, namespace },
      source,
      external:
        (toKubeconfig ?? toContext) === undefined ? undefined : await openKubeConfig(toKubeconfig, toContext, options),
      components:
        providerComponents === undefined ? undefined : await readComponents([providerComponents].flat(), options),
      options,
    });
  } catch (error) {
    if (options.signal?.aborted) return emptyReport("Cancelled", "The run was cancelled.");
    return emptyReport("InvalidInput", messageOf(error));
  }
  const report = await run({}, (runtime) => deletion.connect(runtime), {
    ...options,
    approve: (plan) => deletion.approve(plan),
  });
  return deletion.conclude(report);
}

function checkName(what: string, text: unknown, pattern: RegExp): string {
  const name = typeof text === "string" ? text.trim() : "";
  if (pattern.test(name)) return name;
  const advice = name.includes("/")
    ? "Give the name alone, and the namespace with --namespace"
    : 'It has lower-case letters, digits and "-"';
  throw new Failure("InvalidInput", `"${name}" is not the name of ${what}. ${advice}.`);
}
