/** A program that uses what has been added since version 0.1.0. It is compiled and never run. */
import {
  type Category,
  deleteCluster,
  destroy,
  type Entry,
  type Permission,
  type Related,
  sweep,
  type Usage,
} from "teardown";
import { aws, is } from "./released.js";

const report = await destroy(aws, {
  ownerTags: ["a=b"],
  exact: true,
  requireClean: true,
  checkPermissions: true,
  denyAccounts: ["1"],
  record: "record.jsonl",
  reason: "CHG-1042",
  async beforeRediscovery() {},
  access: { ambient: false, onSwiftDenied: (warning) => is<string | undefined>()(warning) },
  onEvent(event) {
    if (event.type !== "discovered") return;
    is<readonly Related[]>()(event.plan.related);
    is<readonly (Entry & { reason: string; ms: number })[]>()(event.lingering());
  },
});
is<readonly Related[]>()(report.related);
is<readonly (Entry & { reason: string })[]>()(report.related);
is<readonly { category?: Category; sizeBytes?: number; pvc?: string }[] | undefined>()(report.unapproved);
is<readonly Permission[] | undefined>()(report.permissions?.lacking);

await destroy({
  platform: "azure",
  cloudName: "AzureChinaCloud",
  infraID: "a",
  identifiers: [],
  resourceGroupName: "b",
});
await destroy({ platform: "gcp", projectID: "fleet-ci", networkProjectID: "corp-host", infraID: "demo-x7k2p" });
await destroy({ platform: "vsphere", vCenters: ["vc1.example.com"], infraID: "demo-x7k2p" });

await deleteCluster("", { providerComponents: ["core.yaml", "aws.yaml"] as const });

const swept = await sweep(aws, {
  match: ["ci-*"],
  olderThanMs: 1,
  graceMs: 1,
  maxClusters: 1,
  deleteData: true,
  cost: true,
});
type Decision = "planned" | "destroyed" | "marked" | "spared" | "failed";
is<readonly { infraID: string; account: string | null; decision: Decision; reason: string }[]>()(swept.clusters);
is<readonly Usage[]>()(report.usage);
