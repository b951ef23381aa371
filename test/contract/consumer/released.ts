/**
 * A program written for version 0.1.0, whose declarations it was checked against. It is compiled and never run. It
 * writes what the library takes and reads what it gives, so that a new field or platform does not break it.
 */
import type { AwsTarget, BootstrapOptions, DeleteClusterOptions, DestroyOptions, Entry, FoundCluster } from "teardown";
import type { Kept, LibvirtTarget, OpenStackTarget, Outcome, Plan, Progress, Remaining, Report } from "teardown";
import type { RunEvent, ScanOptions, ScanReport, Site, Target, Unchecked } from "teardown";
import { deleteCluster, destroy, destroyBootstrap, scan } from "teardown";

type Maybe = string | undefined;
type Tags = Readonly<Record<string, string>>;

/** Compiles if the value is a `T`, and its type has not decayed to `any` or `never`. */
export declare function is<T>(): <V extends T>(
  value: V,
  ...unsound: 0 extends 1 & V ? [0] : [V] extends [never] ? [0] : []
) => void;
const [text, maybe, number, flag] = [is<string>(), is<Maybe>(), is<number>(), is<boolean>()];

declare const words: readonly string[];
declare const identifiers: readonly Tags[];
declare const signal: AbortSignal;

export const aws: AwsTarget = { platform: "aws", region: "", identifiers };
const openstack: OpenStackTarget = { platform: "openstack", cloud: "", identifiers };
const libvirt: LibvirtTarget = { platform: "libvirt", uri: "" };
const targets: Target[] = [
  { ...aws, infraID: "", clusterName: "", clusterID: "", clusterDomain: "", hostedZoneRole: "" },
  { ...aws, serviceEndpoints: [{ name: "", url: "" }] as const },
  { ...openstack, infraID: "", clusterName: "", clusterID: "" },
  { ...libvirt, infraID: "", clusterName: "", clusterID: "" },
];
const sites: Site[] = [
  { platform: "aws", region: "" },
  { platform: "openstack", cloud: "" },
  { platform: "libvirt", uri: "" },
];
export const outcomes: Outcome[] = [
  "Completed",
  "Planned",
  "NothingFound",
  "Error",
  "InvalidInput",
  "Incomplete",
  "AuthenticationFailed",
  "Refused",
  "Cancelled",
];
export const results: Extract<RunEvent, { type: "call" }>["result"][] = [
  "ok",
  "gone",
  "inUse",
  "throttled",
  "transient",
  "denied",
  "badCredentials",
  "fatal",
];

async function approve(plan: Plan): Promise<Maybe> {
  readPlan(plan);
  return undefined;
}
const destroyOptions: DestroyOptions = {
  dryRun: true,
  keep: words,
  skipKinds: words,
  liftProtection: true,
  deleteBackups: true,
  expectAccount: "",
  timeoutMs: 1,
  signal,
  onEvent,
  approve,
  beforeWrite() {},
  clock: { now: () => 0, after: (_ms: number, _callback: () => void) => () => {}, random: () => 0 },
  access: {
    ambient: false,
    secret: { key: "" },
    certificates: { key: "" },
    assumeRole: { roleARN: "", externalID: "" },
  },
};
const bootstrapOptions: BootstrapOptions = { ...destroyOptions, kubeconfig: "", waitMs: 1, force: true };
export const inherited: keyof BootstrapOptions = "" as keyof DestroyOptions;
const deleteOptions: DeleteClusterOptions = {
  dryRun: true,
  timeoutMs: 1,
  signal,
  onEvent,
  approve,
  skipKinds: words,
  namespace: "",
  kubeconfig: "",
  context: "",
  toKubeconfig: "",
  toContext: "",
  providerComponents: "",
};
const scanOptions: ScanOptions = {
  timeoutMs: 1,
  signal,
  onEvent,
  allRegions: true,
  skipKinds: words,
  match: words,
  excludeTags: [{ key: "" }, { key: "", value: "" }] as const,
  olderThanMs: 1,
  includeUndated: true,
};

for (const target of targets) {
  readReport(await destroy(target));
  readReport(await destroy(target, destroyOptions));
  readReport(await destroy(target, { access: { ambient: true, assumeRole: { roleARN: "" } } }));
  readReport(await destroy(target, { access: { ambient: true } }));
  readReport(await destroyBootstrap(target));
  readReport(await destroyBootstrap(target, bootstrapOptions));
}
readReport(await deleteCluster(""));
readReport(await deleteCluster("", deleteOptions));
for (const site of sites) readScan(await scan(site, scanOptions));
export const everyOptionIsOptional: [DestroyOptions, BootstrapOptions, DeleteClusterOptions, ScanOptions] = [
  {},
  {},
  {},
  {},
];
is<Promise<Report>[]>()([destroy(aws), destroyBootstrap(aws), deleteCluster("")]);
is<Promise<ScanReport>>()(scan(aws));

function readTarget(target: Target) {
  is<{ infraID: Maybe; clusterName: Maybe; clusterID: Maybe }>()({
    infraID: target.infraID,
    clusterName: target.clusterName,
    clusterID: target.clusterID,
  });
  if (target.platform === "libvirt") text(target.uri);
  if (target.platform === "openstack") is<{ cloud: string; identifiers: readonly Tags[] }>()(target);
  if (target.platform !== "aws") return;
  is<{ region: string; identifiers: readonly Tags[] }>()(target);
  maybe(target.clusterDomain);
  maybe(target.hostedZoneRole);
  is<readonly { name: string; url: string }[] | undefined>()(target.serviceEndpoints);
}

function readEntry(entry: Entry) {
  is<{ kind: string; id: string; evidence: string }>()(entry);
  maybe(entry.name);
}

function readFindings(found: Plan | Report) {
  found.planned.forEach(readEntry);
  is<readonly Kept[]>()(found.kept);
  is<readonly Remaining[]>()(found.remaining);
  is<readonly Unchecked[]>()(found.unchecked);
  is<readonly (Entry & { reason: string })[]>()(found.kept);
  is<readonly (Entry & { reason: string; blockedBy: readonly Entry[] })[]>()(found.remaining);
  is<readonly { kind: string; reason: string }[]>()(found.unchecked);
}

function readPlan(plan: Plan) {
  readFindings(plan);
  maybe(plan.account);
  is<readonly Record<"from" | "to", { kind: string; id: string }>[]>()(plan.edges());
}

function readResult(result: Report | ScanReport) {
  is<Outcome>()(result.outcome);
  text(result.message);
  is<Readonly<Record<string, Maybe>>>()(result.target);
  is<readonly string[]>()(result.warnings);
}

function readReport(report: Report) {
  readResult(report);
  readFindings(report);
  report.deleted.forEach(readEntry);
}

function readScan(report: ScanReport) {
  readResult(report);
  is<readonly Unchecked[]>()(report.unchecked);
  maybe(report.unchecked[0].region);
  const cluster: FoundCluster = report.clusters[0];
  is<{ infraID: string; region: string | null; createdAt: string | null; running: boolean }>()(cluster);
  is<Readonly<Record<string, number>>>()(cluster.counts);
  maybe(cluster.withheld);
  if (cluster.target) readTarget(cluster.target);
}

function readProgress(progress: Progress) {
  is<{ total: number; deleted: number; remaining: number }>()(progress);
}

function onEvent(event: RunEvent) {
  switch (event.type) {
    case "connected":
      return [text(event.place), maybe(event.account)];
    case "discovering":
      return number(event.round);
    case "discovered":
      return [number(event.round), readPlan(event.plan), readProgress(event.progress)];
    case "deleting":
      return readEntry(event.resource);
    case "waiting":
      return [readEntry(event.resource), text(event.status)];
    case "deleted":
      return [readEntry(event.resource), readProgress(event.progress)];
    case "retrying":
    case "failed":
      return [readEntry(event.resource), text(event.reason)];
    case "settling":
      return number(event.ms);
    case "warning":
      return text(event.message);
    case "call":
      return [text(event.action), flag(event.write), text(event.result), number(event.ms)];
  }
}

// @ts-expect-error An AWS target needs its region.
await destroy({ platform: "aws", identifiers });
// @ts-expect-error No such platform.
await scan({ platform: "no-such-cloud", region: "" });
// @ts-expect-error A misspelt option.
await destroy(aws, { dryrun: true });
// @ts-expect-error An option of the wrong type.
await destroyBootstrap(aws, { keep: "ec2:vpc" });
// @ts-expect-error An option of the wrong type.
await deleteCluster("", { timeoutMs: "1h" });
// @ts-expect-error No such outcome.
outcomes.push("Done");
// @ts-expect-error Only some events have a resource.
await scan(aws, { onEvent: (event) => event.resource });
// @ts-expect-error What is `any` does not pass.
text(JSON.parse(""));
