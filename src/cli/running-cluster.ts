/** `destroy cluster --kubeconfig`: the cluster itself says what it is, and which volumes it retains. */
import type { Report } from "../engine/report.js";
import { Runtime } from "../engine/runtime.js";
import { KubeClient } from "../kube/client.js";
import { openKubeConfig } from "../kube/config.js";
import type { DestroyExtras } from "../operations/destroy/cluster.js";
import { retainedBy } from "../operations/destroy/retained.js";
import { targetOfCluster } from "../operations/destroy/running-cluster.js";
import type { Access } from "../platforms/shared/connection.js";
import type { Target } from "../platforms/shared/targets.js";
import { flagNamer } from "./platform-flags.js";
import type { Session } from "./session.js";
import { flagsFor, givenFor, type TargetFlags, withFlags } from "./target.js";

interface Flags extends TargetFlags {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly deleteRetained?: boolean;
}

/** Destroys `target`. With `ask`, it shows the plan and asks first, unless the flags say not to. */
export type Destroy = (
  target: Target,
  extras?: DestroyExtras & { ask?: boolean; account?: string; access?: Access },
) => Promise<Report>;

export async function destroyRunning(flags: Flags, session: Session, destroy: Destroy): Promise<Report> {
  const { signal, timeoutMs } = session.options;
  const cluster = KubeClient.from(await openKubeConfig(flags.kubeconfig, flags.context, session.options));
  const runtime = new Runtime({ signal, timeoutMs, dryRun: true });
  try {
    const client = cluster.during(runtime);
    const found = await targetOfCluster(client, givenFor(flags), (platform, field) => flagNamer(platform)(field));
    const target = withFlags(found, flags, cluster.server);
    const again = `Once its machines have stopped, name the cluster with ${flagsFor(target)}`;
    if (!flags.dryRun) session.log.info(again);
    const findRetained = flags.deleteRetained ? undefined : retainedBy(client, "--delete-retained");
    const report = await destroy(target, { ask: true, answersAt: cluster.server, findRetained });
    const unfinished = !flags.dryRun && ["Incomplete", "Cancelled"].includes(report.outcome);
    return unfinished ? { ...report, warnings: [...report.warnings, again] } : report;
  } finally {
    runtime.close();
    cluster.close();
  }
}
