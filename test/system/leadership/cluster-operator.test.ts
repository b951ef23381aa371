import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import {
  listing,
  namespace,
  object,
  PROVISIONINGS,
  provisioning,
  refuseDeletion,
  untilReason,
} from "../provisioning/objects.js";
import { ROOT, until } from "../../support/command.js";
import { OPERATOR_NAMESPACE, startKube } from "../../support/kube.js";
import { condition, deprovision, secret, startOperator, untilStatus } from "../../support/operator.js";

const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));

describe("the ClusterOperator", () => {
  let kube, kubeconfig, operator;

  beforeAll(async () => {
    kube = await startKube();
    kubeconfig = await kube.install();
  });
  afterAll(async () => {
    await operator?.stop("SIGKILL");
    await kube?.stop();
  });

  const current = () => kube.get("clusteroperator", "teardown");
  const untilCondition = (type, status) =>
    until(`${type} to be ${status}`, async () => {
      const found = condition(await current(), type);
      return found?.status === status && found;
    });
  const ownWrites = () => kube.writes().filter(({ resource }) => resource === "clusteroperators");

  test("is not written where its kind is absent, and appears once the kind does", async () => {
    operator = await startOperator(kubeconfig);
    await until("a look for the kind", () => kube.audit().some(({ resource }) => resource === "clusteroperators"));
    await until("readiness", async () => (await operator.fetch("/readyz")).ok);
    expect(kube.writes()).toEqual([]);
    await kube.installUpstream("clusteroperators");
    await untilCondition("Available", "True");
    expect(ownWrites().map(({ verb, subresource, code }) => [verb, subresource, code])).toEqual([
      ["create", undefined, 201],
      ["patch", "status", 200],
    ]);
    expect(kube.refusals()).toEqual([]);
  });

  test("does not appear, and nothing is written, until the Lease rule is back in the RBAC", async () => {
    await operator.stop();
    await kube.kubectl("delete", "clusteroperator", "teardown");
    await kube.kubectl("patch", "role", "teardown-leader-election", "-n", OPERATOR_NAMESPACE, "-p", '{"rules":[]}');
    await kube.apply(provisioning("idle", {}));
    kube.forgetAudit();
    operator = await startOperator(kubeconfig, { lead: false, flags: ["--lease-duration", "20s"] });
    await operator.logged("Cannot use the Lease teardown-system/teardown");
    await until("three attempts", () => kube.refusals().length >= 3);
    const readiness = await operator.fetch("/readyz");
    expect([readiness.status, await readiness.text()]).toEqual([503, expect.stringContaining("forbidden")]);
    expect(new Set(kube.audit().map(({ verb, resource }) => `${verb} ${resource}`))).toEqual(new Set(["get leases"]));
    expect(await current()).toBeUndefined();

    await kube.install();
    await untilCondition("Available", "True");
    await untilReason(kube, "idle", "AsExpected");
    const { status } = await current();
    expect(Object.fromEntries(status.conditions.map((one) => [one.type, one.status]))).toEqual({
      Available: "True",
      Progressing: "False",
      Degraded: "False",
      Upgradeable: "True",
    });
    expect(status.versions).toEqual([{ name: "operator", version }]);
    expect(status.relatedObjects).toContainEqual({ group: "", resource: "namespaces", name: OPERATOR_NAMESPACE });
  });

  test("comes back when somebody deletes it", async () => {
    const { uid } = (await current()).metadata;
    await kube.kubectl("delete", "clusteroperator", "teardown", "--wait=false");
    await untilCondition("Available", "True");
    expect((await current()).metadata.uid).not.toBe(uid);
  });

  test("is Degraded by a failing cleanup, and not by a tenant's bad credentials", async () => {
    const platform = { aws: { region: "us-east-1", credentialsSecretRef: { name: "empty" } } };
    await kube.apply(
      namespace("tenant"),
      secret("tenant", "empty", { note: "no keys here" }),
      object("tenant", "Secret/evidence"),
      deprovision("tenant", "broken", { infraID: "demo-x7k2p", platform }),
      provisioning("tenant", { resources: listing("Secret/evidence") }),
    );
    await untilStatus(kube, "tenant", "broken", (_, one) => condition(one, "Degraded")?.status === "True");
    await untilReason(kube, "tenant", "AsExpected");
    const allow = await refuseDeletion(kube, "tenant", "evidence");
    expect(condition(await current(), "Degraded").status).toBe("False");

    await kube.kubectl("delete", PROVISIONINGS, "tenant", "--wait=false");
    expect(await untilCondition("Degraded", "True")).toMatchObject({
      reason: "CleanupFailed",
      message: expect.stringMatching(/Provisioning tenant: .*legal hold/),
    });
    expect(await untilCondition("Progressing", "True")).toMatchObject({ reason: "CleaningUp" });
    await allow();
    await untilCondition("Degraded", "False");
    await untilCondition("Progressing", "False");
  });

  test("takes the next leader's version, keeps its times, and is Degraded while a watch is refused", async () => {
    const before = condition(await current(), "Available");
    await operator.stop();
    await kube.kubectl("delete", "clusterrolebinding", "teardown-provisioning");
    operator = await startOperator(kubeconfig, { env: { RELEASE_VERSION: "4.99.0" } });
    expect(await untilCondition("Degraded", "True")).toMatchObject({
      reason: "WatchFailed",
      message: expect.stringContaining("provisionings.teardown.dev is forbidden"),
    });
    await kube.install();
    await untilCondition("Degraded", "False");
    const after = await current();
    expect(after.status.versions).toEqual([{ name: "operator", version: "4.99.0" }]);
    expect(condition(after, "Available").lastTransitionTime).toBe(before.lastTransitionTime);
  });
});
