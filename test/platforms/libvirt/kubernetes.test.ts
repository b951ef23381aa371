import { cpSync, readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { startKube } from "../../support/kube.js";
import { Libvirt } from "../../support/libvirt.js";
import { condition, deprovision, secret, startOperator, untilStatus } from "../../support/operator.js";
import { describeOn } from "../../support/rigs.js";
import { tlsProxy } from "./proxy.js";

describeOn("libvirt", "libvirt with a Kubernetes API", () => {
  let host;
  let others;
  let proxy;
  let kube;
  let operator;

  beforeAll(async () => {
    const starting = startKube();
    host = new Libvirt();
    host.cluster("test10", { "master-0": "paused" });
    others = host.inventory();
    proxy = await tlsProxy(host);
    kube = await starting;
    operator = await startOperator(await kube.install(), { flags: ["--ambient-credentials-namespaces", "lab-*"] });
    for (const namespace of ["lab-1", "tenant"]) await kube.kubectl("create", "namespace", namespace);
  });
  afterAll(async () => {
    await operator?.stop();
    await kube?.stop();
    proxy?.stop();
    host?.stop();
  });

  test("a ClusterDeprovision on the local socket is refused to a tenant, and served in an allowed namespace", async () => {
    const { dir } = host.cluster("test1", { "master-0": "running" });
    const before = host.inventory();
    await kube.apply(deprovision("tenant", "local", { infraID: "test1", platform: { libvirt: { uri: host.uri } } }));
    const refused = await untilStatus(kube, "tenant", "local", ({ phase }) => phase === "Blocked");
    expect(condition(refused, "Degraded").message).toContain("--ambient-credentials-namespaces");
    expect(host.inventory()).toEqual(before);

    const data = { "metadata.json": readFileSync(`${dir}/metadata.json`, "utf8") };
    await kube.apply(
      { apiVersion: "v1", kind: "ConfigMap", metadata: { namespace: "lab-1", name: "test1" }, data },
      deprovision("lab-1", "test1", { metadataConfigMapRef: { name: "test1" }, platform: { libvirt: {} } }),
    );
    const { status } = await untilStatus(kube, "lab-1", "test1", ({ phase }) => /Completed|Blocked/.test(phase));
    expect(status).toMatchObject({ completed: true, progress: { total: 6, deleted: 6, remaining: 0 } });
    expect(host.inventory()).toEqual(others);
  });

  test("a tenant destroys a cluster with the certificates of its own Secret, which reach no log", async () => {
    host.cluster("test1", { "master-0": "off" });
    const uri = host.asUser(`qemu+tls://${proxy.address}/system`);
    await kube.apply(
      secret("tenant", "libvirt", proxy.secret),
      deprovision("tenant", "remote", {
        infraID: "test1",
        platform: { libvirt: { uri, credentialsSecretRef: { name: "libvirt" } } },
      }),
    );
    const { status } = await untilStatus(kube, "tenant", "remote", ({ phase }) => /Completed|Blocked/.test(phase));
    expect([status.completed, host.inventory()]).toEqual([true, others]);
    expect(operator.log()).not.toContain(proxy.secret["tls.key"].split("\n")[1]);
  });

  test("destroy bootstrap refuses an unfinished bootstrap, and takes the Node of a finished one", async () => {
    const { dir } = host.cluster("test2", { bootstrap: "off" });
    host.stopNetworkAndPool("test2");
    cpSync(kube.kubeconfig, `${dir}/auth/kubeconfig`);
    const node = (name) => ({ apiVersion: "v1", kind: "Node", metadata: { name } });
    await kube.apply(node("test2-bootstrap"), node("test2-master-0"));
    const refused = await host.destroy("bootstrap", dir);
    expect([refused.code, refused.writes]).toEqual([5, []]);

    await kube.kubectl("-n", "kube-system", "create", "configmap", "bootstrap", "--from-literal=status=complete");
    expect((await host.destroy("bootstrap", dir)).code).toBe(0);
    expect(await kube.kubectl("get", "nodes", "-o", "name")).toBe("node/test2-master-0\n");
    expect(host.inventory().filter((row) => row.includes("test2-bootstrap"))).toEqual([]);
  });
});
