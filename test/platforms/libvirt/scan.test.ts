import { mkdirSync, readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { teardown } from "../../support/command.js";
import { Libvirt } from "../../support/libvirt.js";
import { describeOn } from "../../support/rigs.js";

describeOn("libvirt", "scan on libvirt", () => {
  let host;
  const LONG_AGO = new Date("2019-03-01T00:00:00Z");
  const scan = (...flags) =>
    teardown(["scan", "--platform", "libvirt", "--libvirt-uri", host.uri, "--output", "json", ...flags]);

  beforeAll(() => {
    host = new Libvirt();
    host.pool("default");
    host.cluster("test1", { "master-0": "paused" });
    host.volume("test1", "pvc-1");
    host.cluster("test1-2", { "master-0": "off", "infra-0-x7k2p": "off" }, { early: true });
    utimesSync(host.path("default", "test1-2-base"), LONG_AGO, LONG_AGO);
    // The last remains of five clusters.
    host.network("ci-x7k2p");
    host.network("old", (net) => ({ dns: `<host ip='${net}.11'><hostname>old-api</hostname></host>` }));
    host.pool("demo-bcdfg", host.path("openshift-images/demo-bcdfg"));
    host.volume("default", "gone-worker.ign");
    host.domain("web-bcdfg-master-0");
    // Nobody's: a kubeadm cluster with every name that the installer would give it, and some more.
    host.network("k8s", (net) => ({ dns: `<host ip='${net}.11'><hostname>k8s-apiserver</hostname></host>` }));
    host.pool("k8s");
    host.domain("k8s-master-0", {
      network: "k8s",
      disk: host.volume("k8s", "k8s-master-0", host.volume("k8s", "k8s-base")),
    });
    host.volume("default", "k3s-master-0_cloud-init");
    host.domain("puppet-bootstrap");
    host.network("default");
    host.network("lab-https");
    host.pool("images");
    host.volume("images", "copy-master-0");
    host.volume("default", "fedora-base");
    host.domain("test1-jumpbox");
  });
  afterAll(() => host?.stop());

  test("it lists each cluster down to its last resource, and nothing that is a user's", async () => {
    const before = host.inventory();
    const { code, report } = await scan();
    const whole = { "libvirt:domain": 1, "libvirt:network": 1 };
    const dated = expect.stringMatching(/^20/);
    expect(
      report.clusters.map(({ infraID, running, createdAt, counts }) => [infraID, running, createdAt, counts]),
    ).toEqual([
      ["ci-x7k2p", false, null, { "libvirt:network": 1 }],
      ["demo-bcdfg", false, null, { "libvirt:pool": 1 }],
      ["gone", false, dated, { "libvirt:volume": 1 }],
      ["old", false, null, { "libvirt:network": 1 }],
      ["test1", true, dated, { ...whole, "libvirt:pool": 1, "libvirt:volume": 4 }],
      ["test1-2", false, LONG_AGO.toISOString(), { ...whole, "libvirt:domain": 2, "libvirt:volume": 5 }],
      ["web-bcdfg", false, null, { "libvirt:domain": 1 }],
    ]);
    expect([code, host.inventory()]).toEqual([0, before]);
  });

  test("the metadata that it writes for the old cluster destroys that one alone", async () => {
    const [before, out] = [host.inventory(), join(host.dir, "leaked")];
    mkdirSync(out);
    await scan("--older-than", "30d", "--write-metadata", out);
    expect(readdirSync(out)).toEqual(["test1-2"]);
    expect((await host.destroy("cluster", join(out, "test1-2"))).code).toBe(0);
    expect(host.inventory()).toEqual(before.filter((row) => !row.includes("test1-2")));
  });

  test("a stopped pool is not started, and a stopped default pool gets a warning", async () => {
    host.virsh("pool-destroy test1", "pool-destroy default");
    const before = host.inventory();
    const { report } = await scan("--match", "test1");
    expect(report.clusters).toMatchObject([{ infraID: "test1", counts: { "libvirt:pool": 1 } }]);
    expect([report.warnings, host.inventory()]).toEqual([[expect.stringContaining("Pool default is stopped")], before]);
  });
});
