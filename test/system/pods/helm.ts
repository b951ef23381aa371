import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { parse } from "yaml";
import { ACCOUNT, configMap, KEYS, reasonIs, SPEC } from "../operator/world.js";
import { PROVISIONINGS, untilReason } from "../provisioning/objects.js";
import { released } from "../../contract/facts.js";
import { ROOT, until } from "../../support/command.js";
import { CHART, documentsIn, helm, TAKE_OVER } from "../../support/helm.js";
import { OPERATOR_NAMESPACE } from "../../support/kube.js";
import { DEPROVISIONS, deprovision, secret, untilStatus } from "../../support/operator.js";
import { IMAGE, PRIVATE_ENDPOINT, proxyOf } from "./hub.js";
import { GATEWAY } from "./node.js";

const textOf = (path) => readFileSync(join(ROOT, path), "utf8");
const envOf = (endpoint) => [
  { name: "AWS_ENDPOINT_URL", value: endpoint },
  { name: "AWS_EC2_METADATA_DISABLED", value: "true" },
];
/** An uninstalled leader cannot free its Lease, so the next one waits that long. */
const PLAIN = { replicas: 1, operator: { leaseDurationSeconds: 10 }, env: envOf(`http://${GATEWAY}:5000`) };

/** The chart's life on the hub's node, in three tests that follow on from each other. They replace what is installed. */
export function testChart(hub) {
  const run = (args, values?) =>
    helm(["--namespace", OPERATOR_NAMESPACE, ...args], { values, kubeconfig: hub.kube.kubeconfig });
  const install = (values, ...flags) => run(["upgrade", "--install", "teardown", CHART, ...flags], values);
  const deleteCrds = () => hub.kube.kubectl("delete", "-k", join(ROOT, "config/crd"), "--timeout=120s");
  const noReplica = () => until("no replica", async () => !(await hub.kube.get("pods", "-n", OPERATOR_NAMESPACE)));
  const inNamespace = (namespace, object) => ({ ...object, metadata: { ...object.metadata, namespace } });
  const { requests, provisioning } = released("stored");

  async function restore({ status, ...object }) {
    await hub.kube.apply(object);
    const { name, namespace = "default" } = object.metadata;
    const patch = ["--type=merge", "--subresource=status", "-p", JSON.stringify({ status })];
    await hub.kube.kubectl("patch", `${object.kind}.teardown.dev`, name, "-n", namespace, ...patch);
  }

  test("helm takes over the released manifests, upgrades their CRDs, and keeps what was stored", async () => {
    const { kube } = hub;
    await kube.kubectl("patch", "node", "rig-node", "-p", '{"spec": {"taints": []}}');
    await deleteCrds();
    await kube.kubectl("delete", "-k", join(ROOT, "manifests"), "--ignore-not-found", "--timeout=120s");

    const objects = documentsIn(textOf("test/contract/released/manifests.yaml"));
    await kube.apply(...objects.filter(({ kind }) => kind !== "Deployment"));
    await kube.established();
    const tenant = await hub.tenant("planned");
    await kube.apply({ apiVersion: "v1", kind: "Namespace", metadata: { name: "stored" } });
    await kube.apply(secret("stored", "password", {}));
    await Promise.all([inNamespace(tenant.ns, requests.planned), requests.finished, provisioning].map(restore));
    const stored = async () =>
      (await kube.get("tcd,tprov", "-A")).items.map(({ metadata, status }) => [
        metadata.uid,
        metadata.finalizers,
        status.phase,
        status.target,
      ]);
    const before = await stored();
    // The release published no image, so this version's stands in. kubectl sets it, as that release's manual says.
    const earlier = "registry.example/teardown:earlier";
    await hub.exec("ctr", "images", "tag", `docker.io/library/${IMAGE}`, earlier);
    const deployment = objects.find(({ kind }) => kind === "Deployment");
    deployment.spec.template.spec.containers[0].env.push(...PLAIN.env);
    await kube.apply({ ...deployment, spec: { ...deployment.spec, replicas: 0 } });
    await hub.inSystem("set", "image", "deployment/teardown", `operator=${earlier}`);
    await hub.inSystem("scale", "deployment/teardown", "--replicas=1");
    await hub.leader();
    const manual = deprovision("stored", "manual", { ...SPEC, approval: "Manual", suspend: true });
    await expect(kube.apply(manual)).rejects.toThrow(/unknown field "spec.approval"/);

    await expect(install(PLAIN)).rejects.toThrow("cannot be imported into the current release");
    await expect(install(PLAIN, ...TAKE_OVER, "--namespace=default")).rejects.toThrow(
      "installed in the namespace teardown-system already",
    );
    await expect(install({ ...PLAIN, rbac: { cleanupNamespaces: ["stored"] } }, ...TAKE_OVER)).rejects.toThrow(
      "kubectl delete clusterrolebinding teardown-cleanup",
    );
    await install(PLAIN, ...TAKE_OVER);
    expect((await hub.replicas()).map(({ spec }) => spec.containers[0].image)).toEqual([IMAGE]);
    // The earlier roles refuse some of what this version asks.
    kube.forgetAudit();
    expect(await stored()).toEqual(before);
    expect(before).toHaveLength(3);
    await kube.apply(manual);
    expect(await kube.get("crd", "sweeps.teardown.dev")).toBeDefined();

    await tenant.kubectl("patch", "tcd", "planned", "--type=merge", "-p", '{"spec": {"dryRun": false}}');
    const { status } = await untilStatus(kube, tenant.ns, "planned", ({ completed }) => completed);
    expect(status.target).toMatchObject(requests.planned.status.target);
  });

  test("helm uninstall starts no cleanup, a running Job ends by itself, and a reinstallation takes up the rest", async () => {
    const { kube, aws } = hub;
    const [inProcess, delegated] = [await hub.tenant("paused"), await hub.tenant("going-on")];
    await untilReason(kube, "demo", "AsExpected");
    await hub.stall();
    await Promise.all([inProcess.request("InProcess"), delegated.request("Job")]);
    await inProcess.status(reasonIs("Deleting"));
    await delegated.midRun();
    const lasting = async () =>
      (await kube.get("crds,namespaces,tcd,tprov,jobs", "-A")).items.map(({ metadata }) => [
        metadata.name,
        metadata.uid,
        metadata.deletionTimestamp,
      ]);
    const before = await lasting();

    await run(["uninstall", "teardown", "--wait"]);
    await noReplica();
    expect(await lasting()).toEqual(before);
    const left = await kube.kubectl("get", "clusterroles,clusterrolebindings,roles,sa,deployments", "-A", "-o", "name");
    expect(left).not.toContain("teardown");
    await aws.calm();
    await delegated.pod(({ status }) => status.phase === "Succeeded");
    const Filters = [{ Name: "tag-key", Values: ["kubernetes.io/cluster/paused-x7k2p"] }];
    expect((await aws.api("ec2").describe_vpcs({ Filters })).Vpcs).toHaveLength(1);

    // The stopping Pod had lost its rights.
    kube.forgetAudit();
    await install(PLAIN);
    await hub.replicas();
    for (const tenant of [inProcess, delegated]) await tenant.completed();
    expect((await kube.get(PROVISIONINGS, "demo")).metadata.deletionTimestamp).toBeUndefined();
    expect(await kube.get("secret", "password", "-n", "stored")).toBeDefined();
  });

  test("freshly installed behind a proxy, it destroys the sample's cluster, and another as its workload identity", async () => {
    const { kube, aws } = hub;
    await deleteCrds();
    await run(["uninstall", "teardown", "--wait"]);
    await noReplica();
    await hub.inSystem("delete", "lease", "teardown");
    expect(await kube.get("secret", "password", "-n", "stored")).toBeDefined();
    kube.forgetAudit();
    hub.proxyUsers.clear();

    await kube.kubectl("taint", "node", "rig-node", "dedicated=chart:NoSchedule");
    await kube.apply(
      secret(OPERATOR_NAMESPACE, "proxy", { HTTPS_PROXY: proxyOf("operator") }),
      configMap(OPERATOR_NAMESPACE, "trust", { "ca-bundle.crt": hub.certificate }),
      secret("default", "aws-creds", KEYS),
    );
    const values = {
      operator: { ambientCredentialsNamespaces: ["lent"] },
      tolerations: [{ key: "dedicated", value: "chart" }],
      proxy: { secret: "proxy" },
      caBundle: { configMap: "trust" },
      workloadIdentity: { aws: { roleARN: `arn:aws:iam::${ACCOUNT}:role/teardown` } },
      rbac: { cleanupNamespaces: ["stored"] },
      env: envOf(PRIVATE_ENDPOINT),
    };
    await Promise.all([
      install(values, "--wait"),
      aws.seed(SPEC.infraID, "--cluster-name", "demo", "--workers", "1", "--zones", "1"),
    ]);
    expect(await hub.replicas()).toHaveLength(2);
    const lent = await hub.tenant("lent");
    await kube.apply(
      parse(textOf("config/samples/clusterdeprovision-aws.yaml")),
      deprovision(lent.ns, "demo", { infraID: "lent-x7k2p", platform: { aws: { region: "us-east-1" } } }),
    );
    await untilStatus(kube, "default", "demo", ({ phase }) => phase === "Planned");
    await kube.kubectl("patch", DEPROVISIONS, "demo", "--type=merge", "-p", '{"spec": {"dryRun": false}}');
    const { status } = await untilStatus(kube, "default", "demo", ({ completed }) => completed);
    expect(status.progress.deleted).toBeGreaterThan(30);
    expect((await lent.completed()).progress.deleted).toBe(4);
    expect([...hub.proxyUsers]).toEqual(["operator"]);
  });
}
