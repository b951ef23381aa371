/** A program that uses what has been added since version 0.1.0. It is compiled and never run. */
import { deleteCluster, destroy, type Entry, type Related } from "teardown";
import { aws, is } from "./released.js";

const report = await destroy(aws, {
  ownerTags: ["a=b"],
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

await deleteCluster("", { providerComponents: ["core.yaml", "aws.yaml"] as const });
