import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { deleteCluster, names, seedCluster, startManagement } from "./fixtures.js";

describe("delete cluster, where only v1beta1 is served", () => {
  let source, external;

  beforeAll(async () => {
    const start = () => startManagement({ version: "v1beta1" });
    const started = [start().then((one) => (source = one)), start().then((one) => (external = one))];
    for (const { reason } of await Promise.allSettled(started)) if (reason) throw reason;
  }, 400_000);
  afterAll(() => Promise.all([source?.stop(), external?.stop()]));

  test("removes prod and leaves prod-2", async () => {
    const ns = await source.namespace();
    await seedCluster(source.api, ns, "prod-2");
    const before = await source.api.inventory(ns);
    const prod = await seedCluster(source.api, ns, "prod");
    const { code, report } = await deleteCluster("prod", ns, source.kube.kubeconfig);
    expect([code, names(report.deleted), await source.api.inventory(ns)]).toEqual([0, prod.objects, before]);
  });

  test("moves a self-managed Cluster, even one whose deletion has begun in place", async () => {
    await source.forgetClusters();
    Object.assign(source.controllers, { held: true, destroyed: [] });
    const ns = await source.namespace();
    const prod = await seedCluster(source.api, ns, "prod", { kubeconfig: source.kubeconfigText() });
    await source.api.delete(prod.cluster);
    const flags = ["--yes", "--to-kubeconfig", external.kube.kubeconfig];
    const { code, report } = await deleteCluster("prod", ns, source.kube.kubeconfig, flags);
    expect([code, names(report.deleted), await external.api.inventory(ns)]).toEqual([0, prod.objects, {}]);
    expect(external.controllers.destroyed.toSorted()).toEqual(prod.cloud);
    expect((await source.api.get("Cluster", ns, "prod")).spec.paused).toBe(true);
  });
});
