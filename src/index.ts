export type { Plan, Progress, RunEvent } from "./engine/events.js";
export type { Entry, Kept, Outcome, Related, Remaining, Report, Unchecked } from "./engine/report.js";
export type { AwsTarget, LibvirtTarget, OpenStackTarget, Site, Target } from "./metadata/target.js";
export { type BootstrapOptions, destroyBootstrap } from "./operations/bootstrap.js";
export { type DeleteClusterOptions, deleteCluster } from "./operations/delete-cluster.js";
export { type DestroyOptions, destroy } from "./operations/destroy.js";
export { type FoundCluster, type ScanOptions, type ScanReport, scan } from "./operations/scan.js";
