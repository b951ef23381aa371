import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "@jest/globals";
import { teardown, until } from "../../support/command.js";
import {
  deleteCluster,
  HOOK,
  NAME_LABEL,
  names,
  ownedBy,
  seedCluster,
  sorted,
  startDeletion,
  startManagement,
} from "./fixtures.js";
import { startGateway } from "./gateway.js";

describe("delete cluster, in place", () => {
  let management, api, controllers, gateway, ns, prod, neighbour;
  const run = (...flags) => deleteCluster("prod", ns, gateway.kubeconfig, flags);
  const only = (inventory, keys) => Object.fromEntries(keys.map((key) => [key, inventory[key]]));
  const secret = (name, metadata, stringData) =>
    api.create({ kind: "Secret", metadata: { namespace: ns, name, ...metadata }, stringData });
  const deletionBegun = () =>
    until("the deletion", async () => (await api.get("Cluster", ns, "prod")).metadata.deletionTimestamp);

  async function expectRefusal(pattern, flags = ["--yes"], kubeconfig = gateway.kubeconfig) {
    const before = await api.inventory(ns);
    const { code, report } = await deleteCluster("prod", ns, kubeconfig, flags);
    expect(report.message).toMatch(pattern);
    expect([code, report.outcome]).toEqual([5, "Refused"]);
    expect(gateway.writes()).toEqual([]);
    expect(await api.inventory(ns)).toEqual(before);
  }

  /** A kubeconfig, through the gateway, of an account that has these rights in the namespace alone. */
  async function restricted(...rules) {
    const metadata = { name: "tenant", namespace: ns };
    const rbac = { apiVersion: "rbac.authorization.k8s.io/v1", metadata };
    await management.kube.apply(
      { apiVersion: "v1", kind: "ServiceAccount", metadata },
      { ...rbac, kind: "Role", rules },
      {
        ...rbac,
        kind: "RoleBinding",
        roleRef: { kind: "Role", name: "tenant" },
        subjects: [{ kind: "ServiceAccount", ...metadata }],
      },
    );
    const token = (await management.kube.kubectl("create", "token", "tenant", "-n", ns)).trim();
    return management.file(gateway.text.replace(/token: .*/, `token: ${token}`));
  }
  const READ = {
    apiGroups: ["", "cluster.x-k8s.io", "infrastructure.cluster.x-k8s.io"],
    resources: ["*"],
    verbs: ["get", "list", "watch"],
  };
  const DELETE = { apiGroups: ["cluster.x-k8s.io"], resources: ["clusters"], verbs: ["delete"] };

  beforeAll(async () => {
    management = await startManagement();
    ({ api, controllers } = management);
    gateway = await startGateway(management);
  }, 400_000);
  afterAll(async () => {
    gateway?.stop();
    await management?.stop();
  });
  beforeEach(async () => {
    await management.forgetClusters();
    ns = await management.namespace();
    [prod, neighbour] = await Promise.all([
      seedCluster(api, ns, "prod"),
      seedCluster(api, ns, "prod-2", { workers: 1 }),
    ]);
    Object.assign(controllers, { destroyed: [], held: false });
    gateway.reset();
  });

  test("removes prod with one write, and touches neither prod-2 nor a prod in another namespace", async () => {
    const elsewhere = await management.namespace();
    await seedCluster(api, elsewhere, "prod", { workers: 0 });
    const [before, beforeElsewhere] = await Promise.all([api.inventory(ns), api.inventory(elsewhere)]);

    const { code, report } = await run("--yes");
    expect([code, report.outcome, report.remaining, report.warnings]).toEqual([0, "Completed", [], []]);
    expect(names(report.deleted)).toEqual(prod.objects);
    expect(report.target).toMatchObject({ platform: "clusterapi", clusterName: "prod", namespace: ns });
    expect(await api.inventory(ns)).toEqual(only(before, neighbour.objects));
    expect(await api.inventory(elsewhere)).toEqual(beforeElsewhere);
    expect(controllers.destroyed.toSorted()).toEqual(prod.cloud);
    expect(gateway.writes()).toEqual([
      {
        method: "DELETE",
        url: `/apis/cluster.x-k8s.io/v1beta2/namespaces/${ns}/clusters/prod`,
        body: { propagationPolicy: "Background", preconditions: { uid: prod.cluster.metadata.uid } },
      },
    ]);
    expect(gateway.calls.filter(({ url }) => /machines\/./.test(url))).toEqual([]);

    const again = await run("--yes");
    expect([again.code, again.report.outcome]).toEqual([0, "NothingFound"]);
    expect(again.report.warnings).toContain(`Namespace ${elsewhere} has a Cluster prod. --namespace selects it.`);
  });

  test("a dry run lists everything with its evidence, and writes nothing", async () => {
    const before = await api.inventory(ns);
    const { code, report } = await run("--dry-run");
    expect([code, report.outcome]).toEqual([0, "Planned"]);
    expect(names(report.planned)).toEqual(prod.objects);
    expect(report.planned).toContainEqual({
      kind: "DevMachine",
      id: "prod-cp",
      evidence: "a part of Machine prod-cp",
      category: "machines",
    });
    expect(gateway.writes()).toEqual([]);
    expect(await api.inventory(ns)).toEqual(before);
  });

  test("the record has the caller, and the one write with all that it takes along", async () => {
    const file = management.file("");
    expect((await run("--yes", "--record", file)).code).toBe(0);
    const [start, write, result] = readFileSync(file, "utf8")
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
    const user = JSON.parse(await management.kube.kubectl("auth", "whoami", "-o", "json")).status.userInfo.username;
    expect(start).toMatchObject({ command: "delete cluster", caller: user, planID: expect.stringMatching(/^plan-/) });
    expect(write.path).toContain(`/namespaces/${ns}/clusters/prod`);
    expect(names(write.resources[0].takes)).toContain(names([{ kind: "DevMachine", id: "prod-cp" }])[0]);
    expect(result).toMatchObject({ result: "ok", requestID: expect.stringMatching(/^[\da-f-]{36}$/) });
  });

  test.each(["labels", "annotations"])("teardown.dev/protect among a Machine's %s locks the Cluster", async (field) => {
    await api.patch(prod.workers[0], { metadata: { [field]: { "teardown.dev/protect": "true" } } });
    await expectRefusal(/locked by teardown.dev\/protect on Machine/);
  });

  test("takes the namespace from the context, in a kubeconfig saved as UTF-16", async () => {
    const text = gateway.text.replace("namespace: default", `namespace: ${ns}`).replaceAll("\n", "\r\n");
    const env = { KUBECONFIG: management.file(Buffer.from(`\ufeff${text}`, "utf16le")), PATH: "/nonexistent" };
    const { report } = await teardown(["delete", "cluster", " prod ", "--dry-run", "--output", "json"], { env });
    expect(names(report.planned)).toEqual(prod.objects);
  });

  test("a stuck finalizer gives exit 3 at the timeout, names the Machine and what may leak, and stays on", async () => {
    const [stuck] = prod.workers;
    await api.patch(stuck, { metadata: { annotations: { [HOOK]: "", [HOOK.replace("terminate", "drain")]: "" } } });
    const lastTransitionTime = "2026-01-01T00:00:00Z";
    await api.patchStatus(stuck, {
      conditions: [
        {
          type: "Deleting",
          status: "True",
          reason: "WaitingForPreTerminateHook",
          message: "* one\n* hook",
          lastTransitionTime,
        },
      ],
    });
    await api.delete(prod.cluster);
    await until(
      "the other Machines to go",
      async () => (await api.list("Machine", ns)).filter((one) => one.spec.clusterName === "prod").length === 1,
    );

    const { code, report } = await run("--yes", "--timeout", "12s");
    expect([code, report.outcome]).toEqual([3, "Incomplete"]);
    const reason = `held by finalizer machine.cluster.x-k8s.io (WaitingForPreTerminateHook: * one * hook); it waits for the hook ${HOOK}; removing the finalizer by hand may leak ${stuck.spec.providerID}`;
    expect(report.remaining[0]).toMatchObject({ kind: "Machine", id: "prod-worker0", reason });
    expect(report.message).toContain(`Machine prod-worker0: ${reason}.`);
    expect(names(report.remaining.find(({ kind }) => kind === "Cluster").blockedBy)).toEqual(["Machine/prod-worker0"]);
    expect((await api.get("Machine", ns, "prod-worker0")).metadata.finalizers).toEqual(["machine.cluster.x-k8s.io"]);
    expect(gateway.writes()).toEqual([]);

    await api.patch(stuck, { metadata: { annotations: { [HOOK]: null } } });
    expect((await run("--yes")).code).toBe(0);
    expect(controllers.destroyed.toSorted()).toEqual(prod.cloud);
  });

  test("a Cluster that is gone is no success while one of its objects remains", async () => {
    await api.patch(prod.template, { metadata: { finalizers: ["example.com/hold"] } });
    await api.delete(prod.cluster);
    await until(
      "the Cluster to go",
      async () =>
        !(await api.get("Secret", ns, "prod-join")) &&
        (await api.get("DevMachineTemplate", ns, "prod-md")).metadata.deletionTimestamp,
    );
    const { code, report } = await run("--yes", "--timeout", "10s");
    expect(code).toBe(3);
    expect(report.remaining).toMatchObject([
      { kind: "DevMachineTemplate", reason: expect.stringContaining("example.com/hold") },
    ]);
  });

  test("a Machine that nothing will delete is reported at once, and left", async () => {
    await api.create({
      kind: "Machine",
      metadata: { namespace: ns, name: "stray" },
      spec: {
        ...prod.controlPlane.spec,
        clusterName: "lost",
        infrastructureRef: { ...prod.controlPlane.spec.infrastructureRef, name: "stray" },
      },
    });
    const { code, report } = await deleteCluster("lost", ns, gateway.kubeconfig);
    expect(code).toBe(3);
    expect(report.remaining).toMatchObject([
      { id: "stray", reason: expect.stringContaining("no controller will delete it") },
    ]);
    expect(gateway.writes()).toEqual([]);
  });

  test("reports as kept what another Cluster also owns, and what nothing owns", async () => {
    await api.patch(prod.template, { metadata: { ownerReferences: ownedBy(prod.cluster, neighbour.cluster) } });
    await Promise.all([secret("prod-ca"), secret("prod-2-ca"), secret("cloud", { labels: { [NAME_LABEL]: "prod" } })]);
    const { code, report } = await run("--yes");
    expect(code).toBe(0);
    expect(names(report.kept)).toEqual(["DevMachineTemplate/prod-md", "Secret/cloud", "Secret/prod-ca"]);
    expect(Object.keys(await api.inventory(ns)).sort()).toEqual(
      sorted([...neighbour.objects, ...names(report.kept), "Secret/prod-2-ca"]),
    );
  });

  test("plans and reports what goes with the Cluster in kinds that are no provider's", async () => {
    const add = (kind, name, owner, rest) =>
      api.create({ kind, metadata: { namespace: ns, name, ownerReferences: ownedBy(owner) }, ...rest });
    const ports = { spec: { ports: [{ port: 443 }] } };
    await add("ServiceAccount", "prod-api", await add("Service", "prod-api", prod.infrastructure, ports));
    await add("Service", "prod-2-api", neighbour.infrastructure, ports);
    const going = sorted([...prod.objects, "Service/prod-api", "ServiceAccount/prod-api"]);
    expect(names((await run("--dry-run")).report.planned)).toEqual(going);
    expect(names((await run("--yes")).report.deleted)).toEqual(going);
    expect((await api.list("Service", ns)).map(({ metadata }) => metadata.name)).toEqual(["prod-2-api"]);
  });

  test("goes on when its connections are dropped", async () => {
    controllers.held = true;
    const { done } = startDeletion("prod", ns, gateway.kubeconfig);
    await until("a watch", () => gateway.calls.some(({ url }) => url.includes("/machines?watch")));
    gateway.dropConnections();
    controllers.held = false;
    expect((await done).code).toBe(0);
    expect(Object.keys(await api.inventory(ns)).sort()).toEqual(neighbour.objects);
  });

  test("SIGINT ends it with a report of what is left", async () => {
    controllers.held = true;
    const { child, done } = startDeletion("prod", ns, gateway.kubeconfig);
    await deletionBegun();
    child.kill("SIGINT");
    const { code, stdout } = await done;
    expect([code, names(JSON.parse(stdout).remaining)]).toEqual([130, prod.objects]);
  });

  test("leaves alone a Cluster that is created again under the same name", async () => {
    controllers.held = true;
    const { child, done } = startDeletion("prod", ns, gateway.kubeconfig);
    await deletionBegun();
    child.kill("SIGSTOP");
    await api.patch(prod.cluster, { metadata: { finalizers: null } });
    const reborn = await api.create({
      kind: "Cluster",
      metadata: { namespace: ns, name: "prod" },
      spec: prod.cluster.spec,
    });
    child.kill("SIGCONT");
    const { code, stdout } = await done;
    expect([code, JSON.parse(stdout).message]).toEqual([3, expect.stringContaining("was created during the run")]);
    expect(await api.get("Cluster", ns, "prod")).toEqual(reborn);
  });

  test("without --yes and without a terminal it refuses", () => expectRefusal(/no terminal/, []));

  test.each([
    [
      "spec.paused",
      { spec: { paused: true } },
      /paused by spec\.paused.*kubectl patch -n fleet-\d+ clusters\.cluster\.x-k8s\.io prod /,
    ],
    [
      "the annotation",
      { metadata: { annotations: { "cluster.x-k8s.io/paused": "" } } },
      /paused by the annotation.*kubectl annotate/,
    ],
  ])("explains a Cluster that is paused by %s", async (_, patch, pattern) => {
    await api.patch(prod.cluster, patch);
    await expectRefusal(pattern);
  });

  test("refuses when the deletion would take what another Cluster uses", async () => {
    await api.patch(neighbour.cluster, { spec: { infrastructureRef: { name: "prod" } } });
    await expectRefusal(/would delete DevCluster prod, which is also used by Cluster prod-2/);
  });

  test("refuses when the deletion would take what is marked to be kept", async () => {
    await api.patch(prod.controlPlane, { metadata: { labels: { "teardown.dev/keep": "" } } });
    await expectRefusal(/would delete Machine prod-cp, which is marked teardown\.dev\/keep/);
  });

  test("needs no right outside the namespace", async () => {
    const { code } = await deleteCluster("prod", ns, await restricted(READ, DELETE));
    expect([code, Object.keys(await api.inventory(ns)).sort()]).toEqual([0, neighbour.objects]);
  });

  test("a denied deletion ends the run without waiting for the timeout", async () => {
    const { code, report } = await deleteCluster("prod", ns, await restricted(READ));
    expect([code, names(report.remaining)]).toEqual([3, prod.objects]);
    expect(report.message).toMatch(/cannot delete resource "clusters"/);
  });

  test("a kind that may not be listed holds the Cluster back, unless it is skipped", async () => {
    const kubeconfig = await restricted(
      { ...READ, apiGroups: READ.apiGroups.slice(1) },
      { ...READ, apiGroups: [""], resources: ["secrets"] },
      DELETE,
    );
    const held = await deleteCluster("prod", ns, kubeconfig);
    expect([held.code, held.report.unchecked.map(({ kind }) => kind), gateway.writes()]).toEqual([
      3,
      ["ConfigMap"],
      [],
    ]);
    expect((await deleteCluster("prod", ns, kubeconfig, ["--yes", "--skip-kind", "ConfigMap"])).code).toBe(0);
  });

  test("wrong credentials give exit 4", async () => {
    const kubeconfig = management.file(gateway.text.replace(/token: .*/, "token: wrong"));
    expect((await deleteCluster("prod", ns, kubeconfig)).code).toBe(4);
  });

  test.each([
    [["fleet/prod"], /namespace with --namespace/],
    [["prod*"], /not the name of a Cluster/],
    [[""], /not the name of a Cluster/],
    [["prod", "-n", "Fleet"], /not the name of a namespace/],
    [["prod", "prod-2"], /too many arguments/],
    [["prod", "--to-kubeconfig", "/nonexistent/other"], /cannot be read as a kubeconfig/],
    [["prod", "--context", "typo"], /context "typo"/],
    [["prod", "-p", "/nonexistent/components.yaml"], /components\.yaml: ENOENT/],
  ])("%j is invalid, and nothing is called", async (args, pattern) => {
    const { code, report } = await teardown(
      ["delete", "cluster", ...args, "--yes", "--kubeconfig", gateway.kubeconfig, "--output", "json"],
      { env: { PATH: "/nonexistent" } },
    );
    expect([code, report.message, gateway.calls]).toEqual([2, expect.stringMatching(pattern), []]);
  });

  describe("tells whether a Cluster manages itself", () => {
    const kubeconfigSecret = (value) =>
      secret("prod-kubeconfig", { ownerReferences: ownedBy(prod.cluster) }, { value });
    const unreachable = (edit?) =>
      management.kubeconfigText(
        (parts) => (Object.assign(parts.cluster, { server: "https://127.0.0.1:1" }), edit?.(parts)),
      );
    const withoutAuthority = ({ cluster }) => delete cluster["certificate-authority-data"];

    test("by what its kubeconfig reaches, under any address, and then refuses while it manages others", async () => {
      await kubeconfigSecret(management.kubeconfigText());
      await expectRefusal(new RegExp(`manages itself, and also manages ${ns}/prod-2`));
    });

    test("with no right outside the namespace", async () => {
      await kubeconfigSecret(management.kubeconfigText());
      const { code, report } = await deleteCluster("prod", ns, await restricted(READ, DELETE));
      expect([code, report.message, gateway.writes()]).toEqual([5, expect.stringContaining("manages itself"), []]);
    });

    test.each([
      ["providerID", () => ({ spec: { providerID: prod.controlPlane.spec.providerID } })],
      [
        "annotations",
        () => ({
          metadata: { name: "node", annotations: { [NAME_LABEL]: "prod", "cluster.x-k8s.io/cluster-namespace": ns } },
        }),
      ],
    ])("by the %s of a Node", async (_, fields) => {
      const node = await api.create({ kind: "Node", metadata: { name: "node" }, ...fields() });
      await expectRefusal(/manages itself/).finally(() => api.delete(node));
    });

    test("by the certificate authority, when its address cannot be reached from here", async () => {
      await kubeconfigSecret(unreachable());
      await until("the root certificate", () => api.get("ConfigMap", ns, "kube-root-ca.crt"));
      await expectRefusal(/manages itself/);
    });

    test("and deletes a workload cluster that is down, without running a command from its Secret", async () => {
      const trace = join(management.kube.dir, "ran");
      const exec = { apiVersion: "client.authentication.k8s.io/v1", command: "/usr/bin/touch", args: [trace] };
      await kubeconfigSecret(
        unreachable((parts) => (withoutAuthority(parts), delete parts.user.token, (parts.user.exec = exec))),
      );
      const { code, report } = await run("--yes");
      expect([code, report.warnings, existsSync(trace)]).toEqual([
        0,
        [expect.stringContaining("is taken not to manage itself")],
        false,
      ]);
    });

    test("and refuses when it may read no evidence", async () => {
      const kubeconfig = await restricted({ ...READ, apiGroups: READ.apiGroups.slice(1) }, DELETE);
      await expectRefusal(/cannot be told/, ["--yes"], kubeconfig);
    });
  });
});
