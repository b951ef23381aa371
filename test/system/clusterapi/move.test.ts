import { readFileSync } from "node:fs";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "@jest/globals";
import { parse, stringify } from "yaml";
import { until } from "../../support/command.js";
import {
  clusterctlInit,
  deleteCluster,
  HOOK,
  names,
  ownedBy,
  seedCluster,
  sorted,
  startDeletion,
  startManagement,
} from "./fixtures.js";
import { startGateway } from "./gateway.js";
import { CORE, coreManager, DEV, deployment, EXTENSION, OPENSTACK } from "./providers.js";
import { standIn } from "./tools.js";

describe("delete cluster, for one that manages itself", () => {
  let source, external, from, to, ns, prod;
  const toExternal = () => ["--yes", "--to-kubeconfig", to.kubeconfig];
  const run = (flags = toExternal(), env = {}) => deleteCluster("prod", ns, from.kubeconfig, flags, env);
  const clusterIn = ({ api }) => api.get("Cluster", ns, "prod");
  const secret = ({ api }, name, stringData, metadata = {}) =>
    api.create({ kind: "Secret", metadata: { namespace: ns, name, ...metadata }, stringData });

  const creates =
    (plural) =>
    ({ method, url }) =>
      method === "POST" && url.endsWith(`/${plural}`);
  const STEPS = {
    "the pause": ({ method, body }) => method === "PATCH" && body.spec?.paused === true,
    "the copy of a Machine": creates("machines"),
    "the mark of a complete copy": ({ body }) => body.metadata?.annotations?.["teardown.dev/move"] === "complete",
    "the receipt": ({ method, url }) => method === "PATCH" && url === `/api/v1/namespaces/${ns}`,
    "the delete": ({ method }) => method === "DELETE",
    "the unpause": ({ body }) => body.spec?.paused === null,
    "the first lifted hold": ({ body }) => body.metadata?.annotations?.["teardown.dev/held"] === null,
    "the last mark in the source": ({ body }) => body.metadata?.annotations?.["teardown.dev/move"] === "deleted",
  };

  /** Runs the command, and kills it as soon as a write that `isStep` accepts has been applied. */
  async function runUntil(isStep, flags = toExternal(), env = {}) {
    const { child, done } = startDeletion("prod", ns, from.kubeconfig, flags, env);
    from.onWrite = to.onWrite = (call) => isStep(call) && child.kill("SIGKILL") && done;
    const result = await done;
    from.onWrite = to.onWrite = undefined;
    return result;
  }

  async function killAfter(step, flags, env) {
    expect(await runUntil(STEPS[step], flags, env)).toMatchObject({ signal: "SIGKILL" });
    await expectOneSideAtMost();
  }

  async function expectOneSideAtMost() {
    const [original, copy] = await Promise.all([clusterIn(source), clusterIn(external)]);
    if (copy) expect(original.spec.paused).toBe(true);
    if (copy && !copy.spec.paused) expect(copy.metadata.annotations["teardown.dev/move"]).toBe("complete");
  }

  async function expectDeletedExternally({ code, stdout }) {
    expect({ code, stdout }).toMatchObject({ code: 0 });
    expect(sorted(new Set(external.controllers.destroyed))).toEqual(prod.cloud);
    expect(await external.api.inventory(ns)).toEqual({});
    expect([source.controllers.destroyed, [...external.controllers.created]]).toEqual([[], []]);
    expect(from.writes().filter(({ method, url }) => method !== "PATCH" || !url.endsWith("/clusters/prod"))).toEqual(
      [],
    );
  }

  async function expectRefusal(pattern, flags, env) {
    for (const gateway of [from, to]) gateway.reset();
    const { code, report } = await run(flags, env);
    expect([code, report.message]).toEqual([5, expect.stringMatching(pattern)]);
    expect([...from.writes(), ...to.writes()]).toEqual([]);
  }

  async function expectRefusalOfBoth(pattern, ...flags) {
    await expectRefusal(pattern, ["--dry-run", "--to-kubeconfig", to.kubeconfig, ...flags]);
    await expectRefusal(pattern, [...toExternal(), ...flags]);
  }

  const components = (objects) => source.file(objects.map((object) => JSON.stringify(object)).join("\n---\n"));

  /** Lets the external cluster's controllers act after each write, as they would if the command were killed there. */
  function runStepwise() {
    to.onWrite = () => external.controllers.pass();
    return run();
  }

  async function useTopology() {
    await source.api.create({ kind: "ClusterClass", metadata: { namespace: ns, name: "quick" }, spec: {} });
    const machineDeployments = [
      { class: "worker", name: "md" },
      { class: "worker", name: "new" },
    ];
    const topology = { classRef: { name: "quick" }, version: "v1.34.0", workers: { machineDeployments } };
    await source.api.patch(prod.cluster, { spec: { topology } });
  }

  beforeAll(async () => {
    const started = [
      startManagement().then((one) => (source = one)),
      startManagement({ bare: true }).then((one) => (external = one)),
    ];
    for (const { reason } of await Promise.allSettled(started)) if (reason) throw reason;
    [from, to] = await Promise.all([startGateway(source), startGateway(external)]);
    await clusterctlInit(source);
  }, 400_000);
  afterAll(async () => {
    for (const gateway of [from, to]) gateway?.stop();
    await Promise.all([source?.stop(), external?.stop()]);
  });
  beforeEach(async () => {
    ns = await source.namespace();
    prod = await seedCluster(source.api, ns, "prod", { kubeconfig: source.kubeconfigText() });
    for (const { controllers } of [source, external])
      Object.assign(controllers, {
        destroyed: [],
        created: new Set(),
        asked: [],
        vetoes: false,
        held: false,
        podsPending: false,
      });
    for (const gateway of [from, to]) gateway.reset();
  });
  afterEach(() => Promise.all([source.forgetClusters(), external.forgetClusters()]));

  // The tests of this block need the external cluster bare, and the last of them fills it.
  describe("into a cluster with no providers", () => {
    test("with no external cluster it exits 5 unchanged", () =>
      expectRefusal(/manages itself.*neither kind nor minikube.*--to-kubeconfig/, ["--yes"]));

    test("the cluster itself, under another address, is no external cluster", () =>
      expectRefusal(/is that same cluster/, ["--yes", "--to-kubeconfig", source.kube.kubeconfig]));

    test("components that lack a CRD are refused", () =>
      expectRefusal(/have the CRD \w+\.cluster\.x-k8s\.io/, [...toExternal(), "-p", components(DEV)]));

    test.each([
      [
        "a kind that no CRD defines",
        { apiVersion: "monitoring.coreos.com/v1", kind: "ServiceMonitor" },
        /cannot hold a ServiceMonitor/,
      ],
      [
        "a version that is not served",
        { apiVersion: "policy/v1beta1", kind: "PodDisruptionBudget" },
        /would not serve that version/,
      ],
      [
        "an object that the server rejects",
        { apiVersion: "v1", kind: "Service" },
        /would refuse Service capdev-system\/odd.*ports/,
      ],
    ])("components with %s are refused, by the dry run as by the real one", async (_, odd, pattern) => {
      const crds = await source.api.list("CustomResourceDefinition");
      const given = crds.map(({ kind, metadata: { name }, spec }) => ({
        apiVersion: "apiextensions.k8s.io/v1",
        kind,
        metadata: { name },
        spec,
      }));
      const file = components([...given, { ...odd, metadata: { name: "odd", namespace: "capdev-system" } }]);
      await expectRefusalOfBoth(pattern, "-p", file);
    });

    test("a dry run refuses what a temporary cluster could not store, without starting one", async () => {
      const kind = standIn("kind", source.kube.dir, to.text);
      await expectRefusal(/have the CRD/, ["--dry-run", "-p", components(DEV)], kind.env);
      expect(kind.running()).toBeUndefined();
    });

    test("a dry run says where it would go, and neither writes nor starts anything", async () => {
      const kind = standIn("kind", source.kube.dir, to.text);
      for (const flags of [["--dry-run"], ["--dry-run", "--to-kubeconfig", to.kubeconfig]]) {
        const { code, report } = await run(flags, kind.env);
        expect([code, names(report.planned), report.warnings]).toEqual([
          0,
          prod.objects,
          [
            expect.stringMatching(
              /so it is moved to the.*installed or updated there.*cert-manager.*orc-controller-manager/,
            ),
          ],
        ]);
      }
      expect([kind.running(), from.writes(), to.writes()]).toEqual([undefined, [], []]);
    });

    test("installs what clusterctl init did, and ORC, through kills, and pauses nothing until all is ready", async () => {
      external.controllers.podsPending = true;
      for (const plural of ["customresourcedefinitions", "deployments"]) {
        expect(await runUntil(creates(plural))).toMatchObject({ signal: "SIGKILL" });
      }
      const { child, output, done } = startDeletion("prod", ns, from.kubeconfig, toExternal());
      await until("the wait", () => output.stderr.includes("Deployment cert-manager/cert-manager is not ready"));
      child.kill("SIGTERM");
      const { message, remaining } = JSON.parse((await done).stdout);
      expect([message, names(remaining)]).toEqual([expect.stringContaining("cert-manager is not ready"), prod.objects]);
      expect([from.writes(), await external.api.get("Namespace", undefined, "capdev-system")]).toEqual([[], undefined]);

      external.controllers.podsPending = false;
      for (const plural of ["secrets", "certificates"])
        expect(await runUntil(creates(plural))).toMatchObject({ signal: "SIGKILL" });
      await expectDeletedExternally(await run());
      const secrets = await external.api.list("Secret", "capdev-system");
      expect(secrets.map(({ metadata, data }) => [metadata.name, atob(data.key)])).toEqual([
        ["account", "provider-key"],
        [
          "serving",
          expect.not.stringContaining(atob((await source.api.get("Secret", "capdev-system", "serving")).data.key)),
        ],
      ]);
      const inExternal = async (kind, namespace) =>
        (await external.api.list(kind, namespace)).map(({ metadata }) => metadata.name);
      expect(await inExternal("Provider")).toEqual(["infrastructure-dev", "cluster-api", "infrastructure-openstack"]);
      expect([await inExternal("Deployment", "orc-system"), await inExternal("ClusterRole")]).toEqual([
        ["orc-controller-manager"],
        expect.arrayContaining(["orc-manager-role"]),
      ]);
      const { subjects } = await external.api.get("ClusterRoleBinding", undefined, "orc-manager-rolebinding");
      expect(subjects.map(({ name }) => name)).toEqual(["orc-controller-manager"]);
      expect(to.calls.find(creates("services")).body.spec).not.toHaveProperty("clusterIP");
      expect((await external.kube.get("deployment", "manager", "-n", "capdev-system")).status.readyReplicas).toBe(1);
    }, 400_000);
  });

  test("is deleted by the external cluster's controllers, and at no moment are both sides active", async () => {
    const checks = [];
    from.onWrite = to.onWrite = () => checks[checks.push(expectOneSideAtMost()) - 1].catch(() => {});
    const result = await run();
    await Promise.all(checks);
    await expectDeletedExternally(result);
    expect(names(result.report.deleted)).toEqual(prod.objects);
    expect(result.report.target.movedTo).toMatch(/^http:\/\/127\.0\.0\.1/);
    expect(result.report.warnings).toContainEqual(expect.stringContaining("still answers"));
    expect(result.stdout + result.stderr).not.toMatch(/join-token|provider-key/);

    to.reset();
    const again = await run();
    expect([again.code, again.report.outcome, to.writes()]).toEqual([0, "NothingFound", []]);
  });

  test("a lock refuses the move, and the record of one has every write on both sides", async () => {
    const lock = (value) =>
      source.api.patch(prod.cluster, { metadata: { annotations: { "teardown.dev/protect": value } } });
    await lock("true");
    await expectRefusalOfBoth(/locked by teardown.dev\/protect on Cluster prod/);
    await lock(null);
    const file = source.file("");
    const result = await run([...toExternal(), "--record", file]);
    expect(result.code).toBe(0);
    const lines = readFileSync(file, "utf8")
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
    const sent = [...from.writes(), ...to.writes()].filter(({ url }) => !/selfsubjectreviews|dryRun/.test(url));
    expect(lines.filter(({ type }) => type === "write").length).toBeGreaterThanOrEqual(sent.length);
    expect(lines.findLast(({ type }) => type === "write").path).toContain("Cluster");
    expect([lines[0].planID, lines.at(-1).outcome]).toEqual([expect.stringMatching(/^plan-/), "Completed"]);
  });

  test("the copy has its owners, finalizers, status and credentials, and nothing unrelated", async () => {
    const { api } = source;
    await api.patchStatus(prod.controlPlane, { nodeRef: { name: "cp" } });
    const spec = { identityRef: { kind: "DevIdentity", name: "team" }, cloud: { credentialsRef: { name: "cloud" } } };
    await api.create({
      kind: "DevConfig",
      metadata: { namespace: ns, name: "prod", ownerReferences: ownedBy(prod.cluster) },
      spec,
    });
    const ring = await secret(source, "ring", {}, { ownerReferences: ownedBy(prod.controlPlane) });
    const unrelated = await secret(source, "prod-2-ca");
    const ownerReferences = [...prod.controlPlane.metadata.ownerReferences, ...ownedBy(ring, unrelated)];
    await api.patch(prod.controlPlane, { metadata: { ownerReferences } });
    await Promise.all([
      secret(source, "cloud", { key: "cloud-key" }),
      secret(source, "prod-ca"),
      secret(source, "extra", {}, { labels: { "clusterctl.cluster.x-k8s.io/move": "" } }),
    ]);
    await killAfter("the mark of a complete copy");

    expect(Object.keys(await external.api.inventory(ns)).sort()).toEqual(
      sorted([...prod.objects, "DevConfig/prod", "Secret/cloud", "Secret/extra", "Secret/prod-ca", "Secret/ring"]),
    );
    const [cluster, machine, part] = await Promise.all([
      clusterIn(external),
      ...["Machine", "DevMachine"].map((kind) => external.api.get(kind, ns, "prod-cp")),
    ]);
    expect(machine.metadata).toMatchObject({
      finalizers: ["machine.cluster.x-k8s.io"],
      ownerReferences: [
        { ...ownedBy(cluster)[0], controller: true },
        ...ownedBy(await external.api.get("Secret", ns, "ring")),
      ],
    });
    expect([machine.spec, machine.status]).toEqual([prod.controlPlane.spec, { nodeRef: { name: "cp" } }]);
    expect(part.metadata.ownerReferences).toMatchObject(ownedBy(machine));
    expect((await external.api.get("DevIdentity", undefined, "team")).spec).toEqual({ secretRef: "identity" });
    expect(atob((await external.api.get("Secret", "capdev-system", "identity")).data.key)).toBe("identity-key");

    expect((await run()).code).toBe(0);
    expect(await external.api.get("Secret", ns, "prod-ca")).toBeUndefined();
  });

  test.each(Object.keys(STEPS))("killed after %s, it finishes when run again", async (step) => {
    await killAfter(step);
    await expectDeletedExternally(await run());
  });

  test.each(["the mark of a complete copy", "the delete"])(
    "killed after %s, it finishes with the source gone",
    async (step) => {
      await killAfter(step);
      from.drops = () => true;
      await expectDeletedExternally(await run());
    },
  );

  test("killed after the unpause, it finishes while the source can still be read but its webhooks are gone", async () => {
    external.controllers.held = true;
    await killAfter("the unpause");
    from.drops = ({ method, url }) => method !== "GET" || /machines|devclusters/.test(url);
    const { child, output, done } = startDeletion("prod", ns, from.kubeconfig, toExternal());
    await until("the resumed run", () => output.stderr.includes("Waiting for Cluster") || child.exitCode !== null);
    external.controllers.held = false;
    await expectDeletedExternally(await done);
  });

  test("a move that is resumed cannot skip a kind either", async () => {
    await killAfter("the mark of a complete copy");
    await expectRefusal(/cannot skip a kind/, [...toExternal(), "--skip-kind", "MachineSet"]);
    await expectDeletedExternally(await run());
  });

  test("a source that was unpaused after the handover is paused again", async () => {
    await killAfter("the unpause");
    await source.api.patch(prod.cluster, { spec: { paused: false } });
    await expectDeletedExternally(await run());
    expect((await clusterIn(source)).spec.paused).toBe(true);
  });

  test("an incomplete copy is neither unpaused nor deleted, by either road, and no second one is made", async () => {
    await killAfter("the copy of a Machine");
    const direct = await deleteCluster("prod", ns, to.kubeconfig);
    expect([direct.code, direct.report.message]).toEqual([5, expect.stringContaining("incomplete copy")]);
    await expectRefusal(
      /being moved to another external cluster/,
      ["--yes"],
      standIn("kind", source.kube.dir, to.text).env,
    );
    from.drops = () => true;
    const { code, report } = await run();
    expect([code, report.message, to.writes()]).toEqual([3, expect.stringContaining("is incomplete"), []]);
  });

  test("a source that does not answer is not mistaken for another one whose Cluster has the same name", async () => {
    const [ours, theirs] = ["ours", "theirs"].map((authority) => {
      const config = parse(from.text);
      config.clusters[0].cluster["certificate-authority-data"] = btoa(authority);
      return source.file(stringify(config));
    });
    const { child, done } = startDeletion("prod", ns, ours, toExternal());
    to.onWrite = (call) => STEPS["the mark of a complete copy"](call) && child.kill("SIGKILL") && done;
    await done;
    to.reset();
    from.drops = () => true;
    const { code } = await deleteCluster("prod", ns, theirs, [...toExternal(), "--timeout", "3s"]);
    expect([code, to.writes()]).toEqual([3, []]);
    await expectDeletedExternally(await deleteCluster("prod", ns, ours, toExternal()));
  });

  test("a source that does not answer is no success when nothing was moved", async () => {
    from.drops = () => true;
    expect([(await run()).code, to.writes()]).toEqual([3, []]);
  });

  test("an object that appears during the copy is moved too, once nothing blocks the move", async () => {
    const annotations = (value) => ({ metadata: { annotations: { "clusterctl.cluster.x-k8s.io/block-move": value } } });
    await source.api.patch(prod.infrastructure, annotations(""));
    const { output, done } = startDeletion("prod", ns, from.kubeconfig, toExternal());
    await until("the wait", () => output.stderr.includes("DevCluster prod has the annotation"));
    expect(await clusterIn(external)).toBeUndefined();
    to.onWrite = (call) =>
      creates("clusters")(call) && secret(source, "late", {}, { ownerReferences: ownedBy(prod.cluster) });
    await source.api.patch(prod.infrastructure, annotations(null));
    const result = await done;
    await expectDeletedExternally(result);
    expect(names(JSON.parse(result.stdout).deleted)).toContain("Secret/late");
  });

  test("a source that is unpaused during the move keeps the copy paused", async () => {
    to.onWrite = (call) => creates("clusters")(call) && source.api.patch(prod.cluster, { spec: { paused: false } });
    const { code, report } = await run();
    expect([code, report.message, (await clusterIn(external)).spec.paused]).toEqual([
      3,
      expect.stringContaining("Something unpaused"),
      true,
    ]);
    await expectDeletedExternally(await run());
  });

  describe("no controller creates anything", () => {
    test("for a Cluster whose deletion has stopped at one worker's hook", async () => {
      await source.forgetClusters();
      ns = await source.namespace();
      prod = await seedCluster(source.api, ns, "prod", { workers: 4, kubeconfig: source.kubeconfigText() });
      const [stuck] = prod.workers;
      await source.api.patch(stuck, { metadata: { annotations: { [HOOK]: "" } } });
      await source.api.delete(prod.cluster);
      await until("the other Machines to go", async () => (await source.api.list("Machine", ns)).length === 1);
      prod.cloud = prod.cloud.filter((id) => !source.controllers.destroyed.includes(id));
      source.controllers.destroyed = [];

      const done = runStepwise();
      const copy = () => external.api.get("Machine", ns, stuck.metadata.name);
      await until("the copy to wait for its hook", async () => {
        const { deletionTimestamp, annotations } = (await copy())?.metadata ?? {};
        return deletionTimestamp && !("cluster.x-k8s.io/paused" in annotations);
      });
      await external.controllers.pass();
      expect(external.controllers.destroyed).toEqual([]);
      await external.api.patch(await copy(), { metadata: { annotations: { [HOOK]: null } } });
      await expectDeletedExternally(await done);
    });

    test("in the middle of a scale-up, a rollout, a repair and a change of topology", async () => {
      const { api } = source;
      const { cluster, controlPlane, workers } = prod;
      const infrastructure = (kind, name) => ({ apiGroup: "infrastructure.cluster.x-k8s.io", kind, name });
      await api.patch(prod.set, { spec: { replicas: 5 } });
      await api.patch(prod.deployment, { spec: { template: { spec: { version: "v1.35.0" } } } });
      const kcp = await prod.add(
        "KubeadmControlPlane",
        "prod",
        [cluster],
        { spec: { replicas: 3 } },
        "kubeadm.controlplane.cluster.x-k8s.io",
      );
      const annotations = { "pre-terminate.delete.hook.machine.cluster.x-k8s.io/kcp-cleanup": "" };
      await api.patch(controlPlane, { metadata: { ownerReferences: ownedBy(kcp), annotations } });
      const controlPlaneRef = { apiGroup: "controlplane.cluster.x-k8s.io", kind: kcp.kind, name: "prod" };
      await api.patch(cluster, { spec: { controlPlaneRef } });
      const remediation = { templateRef: { kind: "DevRemediationTemplate", name: "reboot" } };
      await prod.add("MachineHealthCheck", "prod", [cluster], { spec: { clusterName: "prod", remediation } });
      await api.patch(workers[0], { metadata: { annotations: { "cluster.x-k8s.io/remediate-machine": "" } } });
      const template = {
        spec: { ...prod.set.spec.template.spec, infrastructureRef: infrastructure("DevMachinePool", "prod") },
      };
      const pool = await prod.add(
        "MachinePool",
        "prod",
        [cluster],
        { spec: { clusterName: "prod", replicas: 2, template } },
        "machinepool.cluster.x-k8s.io",
      );
      await prod.add("DevMachinePool", "prod", [pool], { spec: {} }, "devmachinepool.infrastructure.cluster.x-k8s.io");
      // A Machine so new that it has neither an owner nor an instance.
      const spec = {
        ...workers[0].spec,
        providerID: undefined,
        infrastructureRef: infrastructure("DevMachine", "fresh"),
      };
      const fresh = await prod.add("Machine", "fresh", [], { spec }, "machine.cluster.x-k8s.io");
      await prod.add(
        "DevMachine",
        "fresh",
        [fresh],
        { spec: { backend: { inMemory: {} } } },
        "devmachine.infrastructure.cluster.x-k8s.io",
      );
      await useTopology();
      await source.controllers.pass();
      expect(sorted(source.controllers.created)).toEqual([
        "Machine of KubeadmControlPlane prod",
        "Machine of MachineSet prod-md-a",
        "MachineDeployment new",
        "MachineSet of MachineDeployment prod-md",
        "instance of DevMachine fresh",
        "instance of DevMachinePool prod",
        "remediation of Machine prod-worker0",
      ]);

      const result = await runStepwise();
      await expectDeletedExternally(result);
      expect(names(result.report.deleted)).toEqual(prod.objects);
      expect(external.controllers.destroyed.slice(-2)).toEqual([controlPlane.spec.providerID, `network of ${ns}/prod`]);
    });

    test("for what was deleting when its owner had gone, nor for a network that was never made", async () => {
      const { api } = source;
      source.controllers.held = true;
      await api.patchStatus(prod.cluster, { initialization: { infrastructureProvisioned: false } });
      await api.patch(prod.set, { metadata: { ownerReferences: null } });
      await api.delete(prod.set);
      await expectDeletedExternally(await runStepwise());
    });

    test("from a ClusterResourceSet, whose binding is in the plan and the report, as an IP address is", async () => {
      const { api } = source;
      const labels = { "clusterctl.cluster.x-k8s.io/move": "" };
      const spec = { clusterSelector: { matchLabels: prod.cluster.metadata.labels } };
      const draft = { kind: "ClusterResourceSet", metadata: { namespace: ns, name: "cni", labels }, spec };
      const metadata = { namespace: ns, name: "prod", ownerReferences: ownedBy(await api.create(draft)) };
      await api.create({ kind: "ClusterResourceSetBinding", metadata, spec: { clusterName: "prod" } });
      const claim = await prod.add("IPAddressClaim", "prod-cp", [prod.controlPlane], { spec: {} });
      await prod.add("IPAddress", "prod-cp", [claim, await secret(source, "pool")], { spec: {} });
      await api.patchStatus(claim, { addressRef: { name: "prod-cp" } });
      const going = sorted([...prod.objects, "ClusterResourceSetBinding/prod"]);
      expect(names((await run(["--dry-run", "--to-kubeconfig", to.kubeconfig])).report.planned)).toEqual(going);

      await external.api.create({ kind: "Namespace", metadata: { name: ns } });
      const theirs = await external.api.create(draft);
      await expectRefusalOfBoth(/has a ClusterResourceSet cni that would apply its resources/);
      await external.api.delete(theirs);
      const result = await runStepwise();
      await expectDeletedExternally(result);
      expect([names(result.report.planned), names(result.report.deleted)]).toEqual([going, going]);
    });
  });

  test("a machine whose Machine was removed by force is reported, not released with its instance left", async () => {
    source.controllers.held = true;
    await source.api.patch(prod.controlPlane, { metadata: { finalizers: null } });
    await source.api.delete(prod.controlPlane);
    const orphan = ({ api }) => api.get("DevMachine", ns, "prod-cp");
    await until("the garbage collector", async () => (await orphan(source)).metadata.deletionTimestamp);
    const { child, done } = startDeletion("prod", ns, from.kubeconfig, toExternal());
    await until("the rest to go", () => external.controllers.destroyed.includes(`network of ${ns}/prod`));
    child.kill("SIGTERM");
    expect(names(JSON.parse((await done).stdout).remaining)).toContain("DevMachine/prod-cp");
    expect((await orphan(external)).metadata.finalizers).toHaveLength(1);
  });

  test("a move that is interrupted after the pause says that the source stays paused", async () => {
    const annotations = { "clusterctl.cluster.x-k8s.io/block-move": "" };
    await source.api.patch(prod.infrastructure, { metadata: { annotations } });
    const { child, output, done } = startDeletion("prod", ns, from.kubeconfig, toExternal());
    await until("the wait", () => output.stderr.includes("DevCluster prod has the annotation"));
    child.kill("SIGTERM");
    expect(JSON.parse((await done).stdout).warnings).toContainEqual(
      expect.stringContaining("stays paused in the source"),
    );
  });

  test("the plan warns of a field that the external cluster's CRD would drop", async () => {
    const config = await prod.add("DevConfig", "prod", [prod.cluster], { spec: { region: "north" } });
    const crd = await external.api.get(
      "CustomResourceDefinition",
      undefined,
      "devconfigs.infrastructure.cluster.x-k8s.io",
    );
    const { versions } = crd.spec;
    const schema = { openAPIV3Schema: { type: "object", properties: { spec: { type: "object" } } } };
    await external.api.patch(crd, { spec: { versions: [{ ...versions[0], schema }] } });
    try {
      const probe = { kind: config.kind, metadata: { namespace: "default", name: "probe" }, spec: config.spec };
      await until("the older schema", async () => !(await external.api.create(probe, "?dryRun=All")).spec.region);
      const { report } = await run(["--dry-run", "--to-kubeconfig", to.kubeconfig]);
      expect(report.warnings.filter((one) => one.includes("drops"))).toEqual([
        expect.stringContaining("drops spec.region from a DevConfig"),
      ]);
    } finally {
      await external.api.patch(crd, { spec: { versions } });
    }
  });

  test("components that would not run, or would ignore a MachinePool, are refused", async () => {
    const stopped = coreManager();
    stopped.spec.replicas = 0;
    await expectRefusal(/capi-controller-manager is scaled to zero/, [...toExternal(), "-p", components([stopped])]);
    const { template } = prod.set.spec;
    await prod.add("MachinePool", "prod", [prod.cluster], { spec: { clusterName: "prod", template } });
    const gated = components([coreManager("MachinePool=false")]);
    await expectRefusal(/MachinePool off, which EXP_MACHINE_POOL=true/, [...toExternal(), "-p", gated]);
  });

  test("the plan says what the report will: a loose Secret goes, and what cannot be moved is named", async () => {
    await secret(source, "prod-ca");
    const owned = {
      namespace: ns,
      name: "boot",
      ownerReferences: ownedBy(prod.cluster),
      finalizers: ["openstack.k-orc.cloud/image"],
    };
    await source.api.create({ kind: "Image", metadata: owned });
    const plan = (await run(["--dry-run", "--to-kubeconfig", to.kubeconfig])).report;
    const result = await run();
    await expectDeletedExternally(result);
    expect(names(plan.planned)).toEqual(sorted([...prod.objects, "Secret/prod-ca"]));
    expect(plan.kept).toMatchObject([
      { id: "boot", reason: expect.stringMatching(/not moved.*openstack.k-orc.cloud\/image/) },
    ]);
    expect([names(result.report.deleted), result.report.kept]).toEqual([names(plan.planned), plan.kept]);
    expect(await external.api.list("Image", ns)).toEqual([]);
  });

  test("its namespace keeps its labels, and one of the external cluster's own is left as it is", async () => {
    const level = { "pod-security.kubernetes.io/enforce": "privileged" };
    const namespace = { kind: "Namespace", metadata: { name: ns } };
    await source.api.patch(namespace, { metadata: { labels: level } });
    await killAfter("the pause");
    expect((await external.api.get("Namespace", undefined, ns)).metadata.labels).toMatchObject(level);

    await external.api.patch(namespace, { metadata: { labels: null, annotations: null } });
    const { report } = await run();
    expect(report.warnings).toContainEqual(expect.stringMatching(/own Namespace.*without the labels pod-security/));
    expect((await external.api.get("Namespace", undefined, ns)).metadata.labels).not.toMatchObject(level);
  });

  test("a copy that the external cluster's admission would refuse shows in the dry run, and nothing is paused", async () => {
    await external.api.create({ kind: "Namespace", metadata: { name: ns } });
    const metadata = { namespace: ns, name: "none" };
    const hard = { "count/machines.cluster.x-k8s.io": "0" };
    await external.api.patchStatus(await external.api.create({ kind: "ResourceQuota", metadata, spec: { hard } }), {
      hard,
      used: hard,
    });
    await expectRefusalOfBoth(/would refuse Machine .*exceeded quota/);
  });

  describe("with a topology", () => {
    beforeEach(useTopology);
    const withCore = (manager) => components([...CORE.filter(({ kind }) => kind !== "Deployment"), manager]);

    test("components without CLUSTER_TOPOLOGY are refused in the plan", () =>
      expectRefusalOfBoth(
        /feature gate ClusterTopology off, which CLUSTER_TOPOLOGY=true/,
        "-p",
        withCore(coreManager("ClusterTopology=false")),
      ));

    test("a webhook's refusal comes before the pause, and corrected components replace the first", async () => {
      const hidden = coreManager("$(GATES)", [{ name: "GATES", value: "ClusterTopology=false" }]);
      const { code, report } = await run([...toExternal(), "-p", withCore(hidden)]);
      expect([code, report.message]).toEqual([
        5,
        expect.stringMatching(/would refuse ClusterClass .*ClusterTopology feature flag/),
      ]);
      expect([from.writes(), await external.api.inventory(ns)]).toEqual([[], {}]);
      await expectDeletedExternally(await run([...toExternal(), "-p", withCore(coreManager()), "-p", components(DEV)]));
    });

    test("its BeforeClusterDelete hook is called from the external cluster, and holds everything back", async () => {
      await source.kube.apply(...EXTENSION);
      const config = () => source.api.get("ExtensionConfig", undefined, "backup");
      await until("its discovery", async () => (await config()).status?.handlers);
      try {
        await expectRefusalOfBoth(/feature gate RuntimeSDK off/, "-p", withCore(coreManager("ClusterTopology=true")));
        const hidden = coreManager("$(GATES)", [{ name: "GATES", value: "ClusterTopology=true" }]);
        const { report } = await run([...toExternal(), "-p", withCore(hidden)]);
        expect([report.message, from.writes()]).toEqual([expect.stringContaining("RuntimeSDK feature flag"), []]);

        external.controllers.vetoes = true;
        const done = runStepwise();
        await until("the hook's second call", () => external.controllers.asked.length > 1);
        const copies = await Promise.all(["MachineDeployment", "Machine"].map((kind) => external.api.list(kind, ns)));
        expect(copies.flat().map(({ metadata }) => metadata.deletionTimestamp)).toEqual(Array(4).fill(undefined));
        external.controllers.vetoes = false;
        await expectDeletedExternally(await done);
        const { spec } = await external.api.get("ExtensionConfig", undefined, "backup");
        expect(spec.namespaceSelector).toEqual({ matchLabels: { "kubernetes.io/metadata.name": ns } });
      } finally {
        await source.api.delete(await config());
      }
    });
  });

  test("an ExtensionConfig of the external cluster's own that would skip the hook is refused", async () => {
    await useTopology();
    const draft = (spec) => ({
      kind: "ExtensionConfig",
      metadata: { name: "audit" },
      spec: { clientConfig: { service: { namespace: "default", name: "audit" } }, ...spec },
    });
    const status = { handlers: [{ requestHook: { hook: "BeforeClusterDelete" } }] };
    const ours = await source.api.patchStatus(await source.api.create(draft({})), status);
    const elsewhere = draft({ namespaceSelector: { matchLabels: { team: "other" } } });
    const theirs = await external.api.patchStatus(await external.api.create(elsewhere), status);
    try {
      await expectRefusal(/has its own ExtensionConfig audit, whose BeforeClusterDelete hook would not be called/);
    } finally {
      await Promise.all([source.api.delete(ours), external.api.delete(theirs)]);
    }
  });

  test("a change to an immutable field makes a Deployment again, but never deletes a volume's claim", async () => {
    const metadata = { namespace: "default", name: "store", annotations: { "teardown.dev/installed": "true" } };
    const claim = (mode) => ({
      apiVersion: "v1",
      kind: "PersistentVolumeClaim",
      metadata,
      spec: { accessModes: [mode], resources: { requests: { storage: "1Gi" } } },
    });
    await external.api.create(claim("ReadWriteOnce"));
    const { report } = await run([...toExternal(), "-p", components([claim("ReadWriteMany")])]);
    expect(report.message).toMatch(/refused PersistentVolumeClaim default\/store.*immutable/);
    expect(to.writes().filter(({ method }) => method === "DELETE")).toEqual([]);

    await external.api.create({ ...deployment({ name: "older" }), metadata });
    await killAfter("the pause", [...toExternal(), "-p", components([deployment(metadata)])]);
    const { spec } = await external.api.get("Deployment", "default", "store");
    expect(spec.selector.matchLabels).toEqual({ app: "store" });
  });

  test("corrected credentials reach a deletion that is under way, and start new Pods", async () => {
    const account = (key) =>
      DEV.map((one) => (one.metadata.name === "account" ? { ...one, stringData: { key } } : one));
    const pods = async () => (await external.api.list("Pod", "capdev-system")).map(({ metadata }) => metadata.name);
    await killAfter("the unpause", [...toExternal(), "-p", components(account("wrong"))]);
    const before = await pods();
    from.drops = () => true;
    await expectDeletedExternally(await run([...toExternal(), "-p", components(account("right"))]));
    expect(atob((await external.api.get("Secret", "capdev-system", "account")).data.key)).toBe("right");
    expect(await pods()).toEqual([expect.not.stringContaining(before[0])]);
  });

  test("what another Cluster's move installed is not updated while that Cluster is there", async () => {
    await external.api.create({
      kind: "Cluster",
      metadata: { namespace: "default", name: "other" },
      spec: { paused: true },
    });
    const before = await external.api.get("Secret", "capdev-system", "account");
    const other = DEV.map((one) => (one.metadata.name === "account" ? { ...one, stringData: { key: "other" } } : one));
    const { report } = await run([...toExternal(), "-p", components(other)]);
    expect(report.warnings).toContainEqual(expect.stringMatching(/Secret capdev-system\/account .* is not updated/));
    expect(await external.api.get("Secret", "capdev-system", "account")).toEqual(before);
  });

  test("the OpenStack provider gets ORC from the source when the components lack it", async () => {
    await external.api.delete(await external.api.get("Deployment", "orc-system", "orc-controller-manager"));
    await expectDeletedExternally(await run([...toExternal(), "-p", components(OPENSTACK)]));
    expect((await external.api.get("Deployment", "orc-system", "orc-controller-manager")).status.readyReplicas).toBe(1);
  });

  test("refuses while it manages another Cluster, or is paused by somebody else", async () => {
    await source.api.patch(prod.cluster, { spec: { paused: true } });
    await expectRefusal(/is paused by spec\.paused/);
    await source.api.patch(prod.cluster, { spec: { paused: false } });
    await source.api.create({
      kind: "Cluster",
      metadata: { namespace: "default", name: "prod-2" },
      spec: prod.cluster.spec,
    });
    await expectRefusal(/also manages default\/prod-2/);
  });

  test("refuses to overwrite, or to rely on, what the external cluster has under the same name", async () => {
    await external.api.create({ kind: "Namespace", metadata: { name: ns } });
    await secret(source, "cloud", { key: "ours" }, { labels: { "clusterctl.cluster.x-k8s.io/move": "" } });
    await secret(external, "cloud", { key: "another account's" });
    await expectRefusal(/has a different Secret fleet-\d+\/cloud/);
    await seedCluster(external.api, ns, "prod", { workers: 0 });
    await expectRefusal(/has its own Cluster/);
  });

  test("a Cluster whose kubeconfig leads elsewhere is deleted in place", async () => {
    const value = btoa(external.kubeconfigText());
    await source.api.patch(
      { kind: "Secret", metadata: { namespace: ns, name: "prod-kubeconfig" } },
      { data: { value } },
    );
    const { code, report } = await run();
    expect([code, report.warnings, to.writes()]).toEqual([0, [expect.stringContaining("does not manage itself")], []]);
    expect(source.controllers.destroyed.toSorted()).toEqual(prod.cloud);
  });

  test("installs what -p names, from a file as Windows saves it, and leaves the external cluster's own Cluster", async () => {
    const theirs = await external.api.create({ kind: "Namespace", metadata: { name: "theirs" } });
    // Halfway through the seeding they would set out to create the rest.
    external.controllers.held = true;
    await seedCluster(external.api, theirs.metadata.name, "prod", { workers: 0 });
    external.controllers.held = false;
    const before = await external.api.inventory("theirs");
    const text = `---\n# providers\n---\n${stringify(deployment({ name: "given", namespace: "given-system" }))}---\n`;
    const file = source.file(Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"));
    await expectDeletedExternally(await run([...toExternal(), "-p", file]));
    expect(to.calls.filter(creates("deployments")).map(({ body }) => body.metadata.name)).toEqual(["given"]);
    expect(await external.api.inventory("theirs")).toEqual(before);
  });

  test.each([
    ["", /holds no objects/],
    ["kind: Secret\ndata: {key: hunter2\n", /is not valid YAML at line 3 \(unexpected end/],
    ["kind: Secret\nkind: Namespace", /duplicated mapping key.*repeat --provider-components/],
    [
      "{apiVersion: v1, kind: Secret, metadata: {name: a}}\n---\n{apiVersion: v1, kind: Secret, metadata: {name: a}, type: b}",
      /its Secret a differs from an earlier one/,
    ],
    ["kind: Secret\nmetadata: {name: a}", /object 1 is not a Kubernetes object \(apiVersion/],
    [
      '{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {key: "${CREDENTIALS}"}}',
      /Secret a still has the variable CREDENTIALS/,
    ],
  ])("the components %j are invalid", async (text, pattern) => {
    const { code, report, stderr } = await run([...toExternal(), "-p", source.file(text)]);
    expect([code, report.message, from.calls, to.calls]).toEqual([2, expect.stringMatching(pattern), [], []]);
    expect(stderr).not.toContain("hunter2");
  });

  describe.each(["kind", "minikube"])("with %s", (tool) => {
    test("the temporary cluster is kept after a failure, found again with the source gone, and removed after success", async () => {
      const { env, running } = standIn(tool, source.kube.dir, to.text);
      external.controllers.held = true;
      const { child, done } = startDeletion("prod", ns, from.kubeconfig, ["--yes"], env);
      await until("the deletion", async () => (await clusterIn(external))?.metadata.deletionTimestamp);
      child.kill("SIGINT");
      expect(JSON.parse((await done).stdout).warnings.slice(-2)).toEqual([
        expect.stringContaining("advances only while this command runs"),
        expect.stringMatching(`Kept the temporary ${tool} cluster ${running()}.*same command again`),
      ]);
      expect(running()).toMatch(new RegExp(`^teardown-${ns}-prod-[0-9a-f]{8}$`));

      from.drops = () => true;
      external.controllers.held = false;
      await expectDeletedExternally(await run(["--yes"], env));
      expect(running()).toBeUndefined();
    });
  });

  test("a temporary cluster is removed by the next run if the deletion ended unobserved", async () => {
    const { env, running } = standIn("kind", source.kube.dir, to.text);
    await killAfter("the last mark in the source", ["--yes"], env);
    expect(running()).toBeDefined();
    from.drops = () => true;
    await expectDeletedExternally(await run(["--yes"], env));
    expect(running()).toBeUndefined();
  });

  test("a temporary cluster that does not start leaves the source as it was", async () => {
    const kind = standIn("kind", source.kube.dir, to.text);
    kind.break();
    const { code, report } = await run(["--yes"], kind.env);
    expect([code, report.message, from.writes()]).toEqual([3, expect.stringContaining("no container runtime"), []]);
  });
});
