export type { Plan, Progress, RunEvent } from "./engine/events.js";
export type { Category, Permission, Permissions } from "./engine/model.js";
export type { Entry, Kept, Outcome, Related, Remaining, Report, Unchecked } from "./engine/report.js";
export type { Cost, Usage } from "./engine/usage.js";
export { destroyBootstrap } from "./operations/bootstrap/index.js";
export { deleteCluster } from "./operations/delete-cluster/index.js";
export { destroy } from "./operations/destroy/index.js";
export type {
  BootstrapOptions,
  DeleteClusterOptions,
  DestroyOptions,
  ScanOptions,
  SweepOptions,
} from "./operations/options.js";
export { scan } from "./operations/scan/index.js";
export type { FoundCluster, ScanReport } from "./operations/scan/report.js";
export { sweep } from "./operations/sweep/index.js";
export type { SweepReport, SweptCluster } from "./operations/sweep/report.js";
export type * from "./platforms/shared/targets.js";
