/** What Hive has done with a cluster before teardown: a faked install, or an uninstall Job of its own. */
import type { KubeObject, OwnerReference } from "../../../kube/objects.js";
import type { Result } from "../attempt.js";
import type { RequestSpec } from "../target.js";

export const HIVE_JOB_SELECTOR = "hive.openshift.io/job-type=deprovision";
/** What Hive's install manager writes in place of running the installer: today, and in older releases. */
const FAKE_INFRA_ID = /^(fake-cluster-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|fake-infra-id)$/;

export interface HiveJob extends KubeObject {
  status?: { conditions?: { type: string; status: string }[] };
}

export interface History {
  /** The ClusterDeployment is annotated as a fake cluster. */
  readonly fake: boolean;
  /** The name of Hive's Job, if that has not ended. */
  readonly running?: string;
  /** Hive's Job has succeeded. It exits 0 after some errors too, so that is no proof that all is gone. */
  readonly succeeded: boolean;
}

export const controllerOf = ({ metadata }: KubeObject): OwnerReference | undefined =>
  metadata.ownerReferences?.find(({ controller }) => controller);

export function historyOf(fake: boolean, jobs: readonly HiveJob[]): History {
  const has = ({ status }: HiveJob, type: string): boolean =>
    status?.conditions?.some((one) => one.type === type && one.status === "True") ?? false;
  const running = jobs.find((job) => !has(job, "Complete") && !has(job, "Failed"))?.metadata.name;
  return { fake, running, succeeded: jobs.some((job) => has(job, "Complete")) };
}

/** The annotation alone is not enough, since anybody may have put it on a real cluster. */
export function verdictOn(
  { fake, running }: History,
  { infraID = "", ownerTags, dryRun }: RequestSpec,
): Result | undefined {
  if (fake && FAKE_INFRA_ID.test(infraID) && !ownerTags?.length) {
    const message = `${infraID} is a fake cluster of Hive's. No installer ran for it, so it owns nothing.`;
    return { outcome: dryRun ? "Planned" : "Completed", message };
  }
  if (running === undefined || dryRun) return undefined;
  return {
    outcome: "Refused",
    message: `Hive's own Job ${running} has not ended. This request goes on when it has; delete the Job to go on now.`,
  };
}
