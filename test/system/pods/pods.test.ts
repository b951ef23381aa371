import { describe, expect, jest, test } from "@jest/globals";
import { configMap, KEYS, reasonIs } from "../operator/world.js";
import { until } from "../../support/command.js";
import { OPERATOR_NAMESPACE } from "../../support/kube.js";
import { condition, secret } from "../../support/operator.js";
import { describeOn } from "../../support/rigs.js";
import { testChart } from "./helm.js";
import { IMAGE, PRIVATE_ENDPOINT, proxyOf, useHub } from "./hub.js";
import { NODE_MAJOR } from "./image.js";
import { GATEWAY } from "./node.js";

jest.setTimeout(400_000);

/** A network with its subnet, and the route table and security group that it comes with. */
const SMALL = 4;
const all = (total) => ({ total, deleted: total, remaining: 0 });
const running = (_, object) => condition(object, "Ready")?.message.includes("is carrying out the plan");
const quota = (hard) => ({ kind: "ResourceQuota", spec: { hard } });

describeOn("node", "on a kubelet", () => {
  const hub = useHub();
  const tenants = async (...names) => {
    const made = [];
    for (const name of names) made.push(await hub.tenant(...[name].flat()));
    return made;
  };

  test("the shipped manifests give two ready replicas of the Dockerfile's Node.js, and one leads", async () => {
    const names = (await hub.replicas()).map(({ metadata }) => metadata.name);
    expect(names).toHaveLength(2);
    expect(names).toContain(await hub.leader());
    const inPod = (...command) => hub.inSystem("exec", names[0], "--", ...command);
    expect(await inPod("node", "--version")).toMatch(`v${NODE_MAJOR}.`);
    expect(await inPod("id", "-un")).toBe("teardown\n");
    await expect(inPod("touch", "/opt/teardown/file")).rejects.toThrow("Read-only");
    // Both streams of the command line, where Node.js 24 warns of what the libraries use.
    const command = "teardown delete cluster none --kubeconfig /nonexistent --dry-run 2>&1; true";
    expect(await inPod("sh", "-c", command)).toMatch(/^InvalidInput: .*nonexistent.*\n$/);
  });

  test("in process, a run outlives the deletion of the leader's Pod, and every resource is counted", async () => {
    const tenant = await hub.tenant("handover", { whole: true });
    const first = await hub.leader();
    await hub.stall();
    await hub.aws.forgetCalls();
    await tenant.request("InProcess");
    const { total } = (await tenant.status(reasonIs("Deleting"))).status.progress;
    expect(total).toBeGreaterThan(50);
    await until("deletions", async () => (await hub.aws.writes()).length >= 15);
    await hub.inSystem("delete", "pod", first);
    expect(await hub.leader()).not.toBe(first);
    await hub.aws.calm();
    expect((await tenant.completed()).progress).toEqual(all(total));
    expect(await hub.replicas()).toHaveLength(2);
  });

  test("a Job whose Pod is drained mid-run gives its result, and the next one counts on from there", async () => {
    const tenant = await hub.tenant("drain", { whole: true });
    await hub.stall();
    await tenant.request("Job");
    const { total } = (await tenant.status(running)).status.progress;
    await tenant.midRun();
    await hub.kube.kubectl(
      "drain",
      "rig-node",
      "--pod-selector=app.kubernetes.io/component=job",
      "--delete-emptydir-data",
    );
    await hub.kube.kubectl("uncordon", "rig-node");
    const message = await tenant.event("Cancelled");
    expect(message).toMatch(/was stopped on the Node rig-node \(EvictionByEvictionAPI\)/);
    expect(message).toMatch(new RegExp(`[1-9]\\d* of ${total} resources deleted`));
    expect(message).not.toMatch(/\blog\b/);
    await hub.aws.calm();
    expect((await tenant.completed()).progress).toEqual(all(total));
  });

  test("a Job that is deleted, suspended, killed or late, or loses its Pod, says which, and is tried again", async () => {
    const cases = {
      async "pod-deleted"(tenant, pod) {
        await tenant.kubectl("delete", "pod", pod.metadata.name);
        expect(await tenant.event("Cancelled")).toMatch(/Pod .* was deleted on the Node rig-node .* 1 of 4 resources/);
      },
      async "job-deleted"(tenant) {
        await tenant.kubectl("delete", "jobs", "--all");
        expect(await tenant.event("Cancelled")).toMatch(/^The Job \S+ was deleted before .* 1 of 4 resources/);
      },
      async killed(tenant, { status }) {
        await hub.exec(
          "ctr",
          "tasks",
          "kill",
          "--signal=SIGKILL",
          status.containerStatuses[0].containerID.split("//")[1],
        );
        expect(await tenant.event("Error")).toMatch(/exit code 137, after: [A-Z]\w+ /);
      },
      async late(tenant) {
        await tenant.patchJob({ activeDeadlineSeconds: 1 });
        expect(await tenant.event("Incomplete")).toMatch(/reached its deadline.* 1 of 4 resources/);
      },
      async suspended(tenant) {
        await tenant.patchJob({ suspend: true });
        await tenant.degraded(/is suspended/);
        await tenant.patchJob({ suspend: false });
        expect(condition(await tenant.status(running), "Degraded").status).toBe("False");
      },
    };
    const made = await tenants(...Object.keys(cases));
    await hub.stall();
    await Promise.all(
      made.map(async (tenant) => {
        await tenant.request("Job");
        await cases[tenant.ns](tenant, await tenant.midRun());
      }),
    );
    await hub.aws.calm();
    for (const tenant of made) expect((await tenant.completed()).progress).toEqual(all(SMALL));
  });

  test("a Pod that is deleted while no replica runs is reported as lost, and the count is made up", async () => {
    const tenant = await hub.tenant("away");
    await hub.stall();
    await tenant.request("Job");
    const pod = await tenant.midRun();
    await hub.inSystem("scale", "deployment/teardown", "--replicas=0");
    await until("no replica", async () => !(await hub.kube.get("pods", "-n", OPERATOR_NAMESPACE)));
    await tenant.kubectl("delete", "pod", pod.metadata.name);
    await hub.aws.calm();
    await hub.inSystem("scale", "deployment/teardown", "--replicas=2");
    await hub.replicas();
    expect(await tenant.event("Cancelled")).toContain("was deleted before the operator could read its result");
    expect((await tenant.completed()).progress).toEqual(all(SMALL));
  });

  test("a Pod that is refused shows as Degraded once, until the refusal passes or the deadline names it", async () => {
    const limits = [{ type: "Container", max: { memory: "256Mi", cpu: "1" } }];
    const policy = `
      {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: rule}, spec: {
        matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]},
        validations: [{expression: "request.namespace != 'policy'", message: every Pod needs a cost centre}]}}`;
    const binding = `
      {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: rule},
        spec: {policyName: rule, validationActions: [Deny]}}`;
    await hub.kube.apply(policy, binding);
    const [full, limited, policed, late] = await tenants(
      ["quota", { objects: [quota({ pods: "0" })] }],
      ["limits", { objects: [{ kind: "LimitRange", spec: { limits } }] }],
      "policy",
      ["deadline", { objects: [quota({ "limits.memory": "100Mi" })] }],
    );
    const refused = async (tenant, pattern, lift) => {
      await tenant.request("Job");
      await tenant.degraded(pattern);
      const tries = async () => (await tenant.events()).filter(({ reason }) => reason === "FailedCreate").length;
      await until("three tries", async () => (await tries()) >= 3);
      const writes = hub.kube
        .writes()
        .filter(({ namespace, body }) => namespace === tenant.ns && pattern.test(JSON.stringify(body)));
      expect(writes.map(({ resource }) => resource)).toEqual(["clusterdeprovisions", "events"]);
      await lift();
      const { status } = await tenant.status(running);
      expect(status.conditions.filter(({ status }) => status === "True")).toMatchObject([{ type: "Progressing" }]);
    };
    await hub.stall();
    await Promise.all([
      refused(full, /cannot create its Pod: exceeded quota: rule/, () => full.kubectl("delete", "quota", "rule")),
      refused(limited, /maximum memory usage per Container is 256Mi/, () =>
        limited.kubectl("delete", "limits", "rule"),
      ),
      refused(policed, /needs a cost centre/, () =>
        policed.kubectl("delete", "validatingadmissionpolicybinding", "rule"),
      ),
      (async () => {
        await late.request("Job");
        await late.degraded(/exceeded quota/);
        await late.patchJob({ activeDeadlineSeconds: 1 });
        expect(await late.event("Incomplete")).toMatch(/reached its deadline.*exceeded quota: rule.*limits.memory/);
        await late.kubectl("delete", "quota", "rule");
      })(),
    ]);
    await hub.aws.calm();
    for (const tenant of [full, limited, policed, late]) await tenant.completed();
  });

  // The tests that follow run under the settings that this one rolls out.
  test("a rolling update hands over a run in process and a running Job", async () => {
    const [inProcess, delegated] = await tenants("rolling", "rolling-job");
    await hub.stall();
    await Promise.all([inProcess.request("InProcess"), delegated.request("Job")]);
    await inProcess.status(({ progress }) => progress?.deleted === 1);
    const pod = await delegated.midRun();
    const old = (await hub.replicas()).map(({ metadata }) => metadata.name);

    const next = "registry.example/teardown:next";
    await hub.exec("ctr", "images", "tag", `docker.io/library/${IMAGE}`, next);
    await hub.kube.apply(configMap(OPERATOR_NAMESPACE, "ca", { "ca.crt": hub.certificate }));
    const [{ args }] = (await hub.replicas())[0].spec.containers;
    const flags =
      "--job-pull-secret=pull --job-toleration=dedicated=teardown:NoSchedule --job-node-selector=pool=cleanup --job-ca-bundle=trust --job-proxy-secret=proxy";
    const env = {
      AWS_ENDPOINT_URL: PRIVATE_ENDPOINT,
      HTTPS_PROXY: proxyOf("operator"),
      NO_PROXY: `${GATEWAY}:443`,
      NODE_EXTRA_CA_CERTS: "/ca/ca.crt",
    };
    const container = {
      name: "operator",
      image: next,
      args: [...args, ...flags.split(" ")],
      env: Object.entries(env).map(([name, value]) => ({ name, value })),
      volumeMounts: [{ name: "ca", mountPath: "/ca" }],
    };
    const spec = { containers: [container], volumes: [{ name: "ca", configMap: { name: "ca" } }] };
    await hub.inSystem("patch", "deployment/teardown", "-p", JSON.stringify({ spec: { template: { spec } } }));
    expect((await hub.replicas()).map(({ spec }) => spec.containers[0].image)).toEqual([next, next]);
    expect(old).not.toContain(await hub.leader());

    await hub.aws.calm();
    for (const tenant of [inProcess, delegated]) {
      expect((await tenant.completed()).progress).toEqual(all(SMALL));
      expect((await tenant.events()).filter(({ type }) => type === "Warning")).not.toContainEqual(
        expect.objectContaining({ source: { component: "teardown" } }),
      );
    }
    expect((await delegated.pod()).metadata.uid).toBe(pod.metadata.uid);
  });

  test("a Job gets the tenant's pull secret, CAs and proxy, and each thing that holds its Pod up is named", async () => {
    const { kube } = hub;
    const tenant = await hub.tenant("settings");
    const { ns } = tenant;
    const proxy = secret(ns, "proxy", { HTTPS_PROXY: proxyOf("tenant"), NODE_OPTIONS: "--no-such-flag" });
    await kube.kubectl("taint", "node", "rig-node", "dedicated=teardown:NoSchedule");
    await tenant.request("Job");
    await tenant.degraded(/Secret pull, .*ConfigMap trust, .*Secret proxy, .* not exist in the namespace settings/);
    await kube.apply(
      { ...secret(ns, "pull", { ".dockerconfigjson": '{"auths":{}}' }), type: "kubernetes.io/dockerconfigjson" },
      configMap(ns, "trust", { "ca-bundle.crt": hub.certificate }),
      proxy,
    );

    await tenant.degraded(/cannot be scheduled: .*didn't match Pod's node affinity\/selector/);
    const { metadata, spec } = await tenant.pod();
    expect(spec.imagePullSecrets).toEqual([{ name: "pull" }]);
    const setImage = (image) => tenant.kubectl("set", "image", `pod/${metadata.name}`, `teardown=${image}`);
    await tenant.kubectl("delete", "secret", "aws", "proxy");
    await setImage("127.0.0.1:1/absent:1");
    await kube.kubectl("label", "node", "rig-node", "pool=cleanup");
    await tenant.degraded(/cannot start: MountVolume.* secret "aws" not found/);
    await kube.apply(secret(ns, "aws", KEYS));
    await tenant.degraded(/cannot get its image: .*127.0.0.1:1\/absent/);
    await setImage(spec.containers[0].image);
    await tenant.degraded(/cannot start: secret "proxy" not found/);
    expect([...hub.proxyUsers]).toEqual(["operator"]);
    await kube.apply(proxy);

    const { progress, warnings } = await tenant.completed();
    expect({ progress, warnings }).toEqual({ progress: all(SMALL), warnings: [] });
    expect([...hub.proxyUsers]).toEqual(["operator", "tenant"]);
  });

  describe("the chart", () => testChart(hub));
});
