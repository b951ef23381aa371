export type { Plan, Progress, RunEvent } from "./engine/events.js";
export type { Entry, Kept, Outcome, Remaining, Report, Unchecked } from "./engine/report.js";
export type { AwsTarget, LibvirtTarget, OpenStackTarget, Target } from "./metadata/target.js";
export { type DestroyOptions, destroy } from "./operations/destroy.js";
