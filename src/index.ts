export type { Plan, Progress, RunEvent } from "./engine/events.js";
export type { Entry, Kept, Outcome, Related, Remaining, Report, Unchecked } from "./engine/report.js";
export { destroyBootstrap } from "./operations/bootstrap/index.js";
export { deleteCluster } from "./operations/delete-cluster/index.js";
export { destroy } from "./operations/destroy/index.js";
export type { BootstrapOptions, DeleteClusterOptions, DestroyOptions, ScanOptions } from "./operations/options.js";
export { scan } from "./operations/scan/index.js";
export type { FoundCluster, ScanReport } from "./operations/scan/report.js";
export type * from "./platforms/shared/targets.js";
