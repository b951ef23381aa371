import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "@jest/globals";
import { parse, stringify } from "yaml";
import { until } from "../support/command.js";
import { withUpstreamCrds } from "../support/kube.js";
import { deleteCluster, names, ownedBy, seedCluster, sorted, startDeletion, startManagement } from "./fixtures.js";
import { startGateway } from "./gateway.js";
import { COMPONENTS, DEFINITIONS, deployment } from "./providers.js";
import { standIn } from "./tools.js";

withUpstreamCrds(describe)("delete cluster, for one that manages itself", () => {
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
    "the unpause": ({ body }) => body.spec?.paused === null,
    "the delete": ({ method }) => method === "DELETE",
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
    expect(source.controllers.destroyed).toEqual([]);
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

  beforeAll(async () => {
    const started = [
      startManagement().then((one) => (source = one)),
      startManagement({ bare: true }).then((one) => (external = one)),
    ];
    for (const { reason } of await Promise.allSettled(started)) if (reason) throw reason;
    [from, to] = await Promise.all([startGateway(source), startGateway(external)]);
    await source.kube.apply(...DEFINITIONS);
    await source.kube.kubectl("wait", "--for=condition=Established", "--timeout=120s", "crd", "--all");
    await source.kube.apply(...COMPONENTS);
  }, 400_000);
  afterAll(async () => {
    for (const gateway of [from, to]) gateway?.stop();
    await Promise.all([source?.stop(), external?.stop()]);
  });
  beforeEach(async () => {
    ns = await source.namespace();
    prod = await seedCluster(source.api, ns, "prod", { kubeconfig: source.kubeconfigText() });
    for (const { controllers } of [source, external])
      Object.assign(controllers, { destroyed: [], held: false, podsPending: false });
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
      expectRefusal(/have the CRD \w+\.cluster\.x-k8s\.io/, [
        ...toExternal(),
        "-p",
        source.file(stringify(COMPONENTS[2])),
      ]));

    test("a dry run says where it would go, and neither writes nor starts anything", async () => {
      const kind = standIn("kind", source.kube.dir, to.text);
      for (const flags of [["--dry-run"], ["--dry-run", "--to-kubeconfig", to.kubeconfig]]) {
        const { code, report } = await run(flags, kind.env);
        expect([code, names(report.planned), report.warnings]).toEqual([
          0,
          prod.objects,
          [expect.stringContaining("so it is moved to the")],
        ]);
      }
      expect([kind.running(), from.writes(), to.writes()]).toEqual([undefined, [], []]);
    });

    test("installs cert-manager and then the providers, through kills, and pauses nothing until they are ready", async () => {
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
      ]);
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
      sorted([...prod.objects, "Secret/cloud", "Secret/extra", "Secret/prod-ca", "Secret/ring"]),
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

  test("killed after the delete, it finishes while the source can still be read but its webhooks are gone", async () => {
    external.controllers.held = true;
    await killAfter("the delete");
    from.drops = ({ method, url }) => method !== "GET" || /machines|devclusters/.test(url);
    const { child, output, done } = startDeletion("prod", ns, from.kubeconfig, toExternal());
    await until("the resumed run", () => output.stderr.includes("Waiting for Cluster") || child.exitCode !== null);
    external.controllers.held = false;
    await expectDeletedExternally(await done);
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
    await seedCluster(external.api, theirs.metadata.name, "prod", { workers: 0 });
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
      expect(JSON.parse((await done).stdout).warnings).toContainEqual(
        expect.stringMatching(`Kept the temporary ${tool} cluster ${running()}.*same command again`),
      );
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
