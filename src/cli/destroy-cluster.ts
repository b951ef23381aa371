/** What `destroy cluster` does with each way of naming a cluster: flags, metadata, a saved plan, or the cluster itself. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Failure } from "../engine/errors.js";
import type { Report } from "../engine/report.js";
import { destroyWith } from "../operations/destroy/cluster.js";
import { DESTROY_OPTIONS, type DestroyOptions } from "../operations/options.js";
import { checkFileOf } from "../operations/plan/agreement.js";
import type { SavedPlan } from "../operations/plan/format.js";
import { clearInstallDir, installerLog } from "./install-dir.js";
import { optionsOf } from "./option-flags.js";
import { planWriter, readPlanFile } from "./plan-file.js";
import type { Destroy } from "./running-cluster.js";
import type { Session } from "./session.js";
import {
  type Metadata,
  nameOf,
  readMetadata,
  type TargetFlags,
  targetFromFile,
  targetFromFlags,
  withFlags,
} from "./target.js";

export interface Flags extends TargetFlags {
  readonly dir?: string;
  readonly metadata?: string;
  readonly yes?: boolean;
  readonly keepFiles?: boolean;
  readonly out?: string;
  readonly plan?: string;
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly deleteRetained?: boolean;
}

export async function destroyCluster(flags: Flags, session: Session): Promise<Report> {
  const needs = (flag: string, other: string): Failure => new Failure("InvalidInput", `${flag} needs ${other}.`);
  if (flags.out && !flags.dryRun) throw needs("--out", "--dry-run");
  if (!flags.kubeconfig && (flags.context ?? flags.deleteRetained))
    throw needs(flags.context ? "--context" : "--delete-retained", "--kubeconfig");

  const save = flags.out === undefined ? undefined : await planWriter(flags.out, session.options);
  let made: SavedPlan | undefined;
  const report = await route(flags, session, (target, { ask, account, access, ...extras } = {}) => {
    session.cluster = nameOf(target);
    const approve = ask && !flags.yes && !flags.dryRun ? session.confirmation(session.cluster) : undefined;
    const options = {
      ...optionsOf<DestroyOptions>(DESTROY_OPTIONS, flags),
      ...session.options,
      approve,
      access,
      ...(account && { expectAccount: account }),
    };
    return destroyWith({ ...extras, onPlan: save && ((plan) => (made = plan)) }, target, options);
  });
  return save?.(report, made) ?? report;
}

async function route(flags: Flags, session: Session, destroy: Destroy): Promise<Report> {
  if (flags.kubeconfig) return (await import("./running-cluster.js")).destroyRunning(flags, session, destroy);
  const plan = flags.plan === undefined ? undefined : await readPlanFile(flags.plan, session.options);
  const { dir = ".", metadata = join(dir, "metadata.json") } = flags;
  if (!plan && !(flags.dir ?? flags.metadata) && (flags.platform ?? flags.infraId ?? flags.clusterName))
    return destroy(targetFromFlags(flags), { ask: true });

  const { target, ...given }: Metadata = plan
    ? { target: withFlags(plan.target, flags, "the plan") }
    : await targetFromFile(metadata, flags, session);
  if (plan) {
    // A run that has completed may have removed the directory's file.
    if (!flags.metadata && !(flags.dir && existsSync(metadata))) return destroy(target, { plan });
    const planned = new Map(Object.entries(target));
    const file = await readMetadata(metadata, (name) => planned.get(name), session);
    checkFileOf(plan, file.target, metadata);
    given.access = file.access;
  }
  if (!flags.metadata && !flags.dryRun) session.copy = installerLog(dir);
  const report = await destroy(target, { plan, ...given });
  const allGone = report.outcome === "Completed" && report.kept.length + report.unchecked.length === 0;
  if (!allGone || flags.keepFiles || flags.metadata) return report;
  const warning = await clearInstallDir(dir, target);
  return warning ? { ...report, warnings: [...report.warnings, warning] } : report;
}
