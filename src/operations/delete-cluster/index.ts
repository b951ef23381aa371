import { cancelled, Failure, messageOf } from "../../engine/errors.js";
import { emptyReport, type Report } from "../../engine/report.js";
import { run } from "../../engine/run.js";
import { openKubeConfig } from "../../kube/config.js";
import { recordFile } from "../audit/file.js";
import { RunRecord } from "../audit/record.js";
import { checkOptions } from "../check-options.js";
import { DELETE_CLUSTER_OPTIONS, type DeleteClusterOptions } from "../options.js";
import { planIdOf } from "../plan/format.js";
import { Deletion } from "./deletion.js";
import { readComponents } from "./move/components.js";

/**
 * Deletes a Cluster API Cluster and follows it until all its objects are gone. One that manages itself is moved to an
 * external cluster first. It never rejects: the report's `outcome` says how it ended.
 */
export async function deleteCluster(name: string, asked: DeleteClusterOptions = {}): Promise<Report> {
  let options: DeleteClusterOptions = {};
  let deletion: Deletion;
  let record: RunRecord | undefined;
  try {
    const checked = checkOptions(asked, DELETE_CLUSTER_OPTIONS, ["signal", "onEvent", "approve"]);
    options = checked;
    const {
      kubeconfig,
      context,
      toKubeconfig = options.toContext && kubeconfig,
      toContext,
      providerComponents,
    } = options;
    const clusterName = checkName("a Cluster", name, /^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/);
    const source = await openKubeConfig(kubeconfig, context, options);
    const given = options.namespace ?? source.namespace ?? "default";
    const namespace = checkName("a namespace", given, /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/);
    const input = {
      name: { name: clusterName, namespace },
      source,
      external:
        (toKubeconfig ?? toContext) === undefined ? undefined : await openKubeConfig(toKubeconfig, toContext, options),
      components:
        providerComponents === undefined ? undefined : await readComponents([providerComponents].flat(), options),
      options,
    };
    const sink = recordFile(checked);
    const target = { platform: "clusterapi", clusterName, namespace, server: source.cluster.server };
    record =
      sink &&
      new RunRecord(sink, {
        command: "delete cluster",
        target,
        options,
        approval: options.approve ? "answer" : "none",
        planID: ({ planned, kept, remaining }) => planIdOf({ target, planned, kept, remaining }),
      });
    deletion = new Deletion({ ...input, record });
  } catch (error) {
    if (options.signal?.aborted) return emptyReport("Cancelled", cancelled().message);
    return emptyReport("InvalidInput", messageOf(error));
  }
  const report = await run({}, (runtime) => deletion.connect(runtime), {
    ...options,
    journal: record,
    locks: true,
    approved: () => deletion.approval,
    beforeStart: (plan) => deletion.beforeStart(plan),
  });
  const concluded = await deletion.conclude(report);
  return record?.end(concluded) ?? concluded;
}

function checkName(what: string, text: unknown, pattern: RegExp): string {
  const name = typeof text === "string" ? text.trim() : "";
  if (pattern.test(name)) return name;
  const advice = name.includes("/")
    ? "Give the name alone, and the namespace with --namespace"
    : 'It has lower-case letters, digits and "-"';
  throw new Failure("InvalidInput", `"${name}" is not the name of ${what}. ${advice}.`);
}
