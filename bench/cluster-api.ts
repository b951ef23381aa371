/** A Cluster of 500 Machines on a real control plane, with stand-ins for the controllers. */
import assert from "node:assert/strict";
import { seedCluster, startManagement } from "../test/system/clusterapi/fixtures.js";
import { startGateway } from "../test/system/clusterapi/gateway.js";
import { figure, measure } from "./support/measure.js";

const management = await startManagement();
const gateway = await startGateway(management);
try {
  for (const machines of [5, 500]) {
    const namespace = await management.namespace();
    const { objects } = await seedCluster(management.api, namespace, "prod", { workers: machines - 1 });
    gateway.reset();
    const args = [
      "delete",
      "cluster",
      "prod",
      "-n",
      namespace,
      "--kubeconfig",
      gateway.kubeconfig,
      "--yes",
      "--output",
      "json",
    ];
    const { report, seconds, megabytes } = await measure(args, { env: { PATH: "/nonexistent" } });
    assert.equal(report.outcome, "Completed", report.message);
    assert.equal(report.deleted.length, objects.length);
    assert.deepEqual(await management.api.inventory(namespace), {});

    const count = (pattern) => gateway.calls.filter(({ url }) => pattern.test(url)).length;
    figure(`${machines} Machines: seconds`, seconds);
    figure(`${machines} Machines: peak MB`, megabytes, 200);
    figure(`${machines} Machines: watches`, count(/watch=true/));
    figure(`${machines} Machines: other requests`, gateway.calls.length - count(/watch=true/), 100);
    figure(`${machines} Machines: requests for one Machine`, count(/machines\/./), 0);
  }
} finally {
  gateway.stop();
  await management.stop();
}
