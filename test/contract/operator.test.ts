import { createHash } from "node:crypto";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { startAws } from "../support/aws.js";
import { until } from "../support/command.js";
import { startKube } from "../support/kube.js";
import { condition, DEPROVISIONS, deprovision, secret, startOperator, untilStatus } from "../support/operator.js";
import { hasNetwork, STUCK_GATEWAYS, seed } from "./clusters.js";
import { added, expectFacts, factsOf, factsOfMetrics, released } from "./facts.js";
import { deleteDeployment, installHive, JOB_FLAGS, namespace, requestsToPin } from "./requests.js";

const stored = released("stored");
let kube, aws, kubeconfig, operator;

beforeAll(async () => {
  await Promise.all([startKube().then((one) => (kube = one)), startAws().then((one) => (aws = one))]);
  kubeconfig = await kube.install();
}, 400_000);
afterAll(async () => {
  await operator?.stop();
  aws?.stop();
  await kube?.stop();
});

async function operate(...flags) {
  operator = await startOperator(kubeconfig, { flags: [...JOB_FLAGS, ...flags], env: aws.env });
}

const typeOf = ({ apiVersion, kind }) =>
  kind === "Pod" ? "pods" : `${kind.toLowerCase()}s.${apiVersion.split("/")[0]}`;
const address = (object) => {
  const { name, namespace } = object.metadata;
  return [typeOf(object), name, ...(namespace ? ["-n", namespace] : [])];
};
const read = (object) => kube.get(...address(object));
const patch = (object, change, ...flags) =>
  kube.kubectl("patch", ...address(object), "--type=merge", "-p", JSON.stringify(change), ...flags);
const reaches = (object, holds) =>
  untilStatus(kube, object.metadata.namespace, object.metadata.name, holds, typeOf(object));
const completed = ({ completed }) => completed;
const refused = (_, object) => condition(object, "DeprovisionFailed")?.reason === "Refused";

/** Puts back what the release stored, and fails if the CRD refuses or drops any of it. */
async function restore({ status, ...object }) {
  await kube.apply(object);
  if (status) await patch(object, { status }, "--subresource=status");
  const now = await read(object);
  expect(now).toMatchObject({ ...object, ...(status && { status }) });
  return now;
}

/** The request gets a new UID, from which its Job's name and label follow as they did in the release. */
async function restoreJob({ request, job }) {
  const { uid, name } = (await restore(request)).metadata;
  const copy = JSON.parse(JSON.stringify(job).replaceAll(job.metadata.ownerReferences[0].uid, uid));
  copy.metadata.name = `${name}-teardown-${createHash("sha256").update(uid).digest("hex").slice(0, 8)}`;
  await kube.apply(copy);
}

/** Does the kubelet's part: the Pod ends as the release's did. */
async function endPod({ request, terminated }) {
  const { uid, namespace } = (await read(request)).metadata;
  const pod = await until("the Job's Pod", async () =>
    (await kube.get("pods", "-n", namespace))?.items.find(
      (one) => one.metadata.labels["teardown.dev/request-uid"] === uid,
    ),
  );
  const [{ name, image }] = pod.spec.containers;
  const containerStatuses = [{ name, image, imageID: "", ready: false, restartCount: 0, state: { terminated } }];
  const phase = terminated.exitCode === 0 ? "Succeeded" : "Failed";
  await patch(pod, { status: { phase, containerStatuses } }, "--subresource=status");
}

const jobWrites = ({ request }) =>
  kube
    .writes()
    .filter(({ resource, name }) => resource === "jobs" && name?.startsWith(`${request.metadata.name}-teardown-`));

describe("the rules of the CRDs", () => {
  const { accepted, rejected, changes } = released("rules");
  const objectOf = (spec, name) =>
    spec.platform
      ? deprovision("rules", name, spec)
      : { apiVersion: "teardown.dev/v1alpha1", kind: "Provisioning", metadata: { name }, spec };
  const verdict = (write) =>
    write.then(
      () => "accepted",
      ({ message }) => (/ is invalid/.test(message) ? "rejected" : message),
    );

  // No operator runs yet, and nothing is left for one.
  beforeAll(() => kube.apply(...namespace("rules")));
  afterAll(() => kube.kubectl("delete", "tcd,tprov", "--all", "-A"));

  test("what was valid is valid", async () => {
    expect(await verdict(kube.apply(...accepted.map((spec, index) => objectOf(spec, `valid-${index}`))))).toBe(
      "accepted",
    );
  });

  test.each(rejected)("%j is rejected", async (spec) => {
    expect(await verdict(kube.apply(objectOf(spec, "invalid")))).toBe("rejected");
  });

  test.each(Object.entries(changes))(
    "%s: what names the cluster is immutable, and the rest is not",
    async (name, { spec, status, ...expected }) => {
      const object = await restore({ ...objectOf(spec, name), status });
      const found = { accepted: [], rejected: [] };
      for (const change of [...expected.accepted, ...expected.rejected])
        (found[await verdict(patch(object, { spec: change }, "--dry-run=server"))] ??= []).push(change);
      expect(found).toEqual(expected);
    },
  );
});

describe("an operator that takes over from the release", () => {
  const { planned, running, blocked, finished, repinned } = stored.requests;
  const { succeeded, failed } = stored.jobs;
  const { provisioning } = stored;
  const digests = released("digests");

  beforeAll(async () => {
    await kube.apply(...namespace("stored"), secret("stored", "password", {}), ...requestsToPin(digests));
    for (const request of Object.values(stored.requests)) await seed(aws, request.spec.infraID);
    await Promise.all([
      ...[...Object.values(stored.requests), provisioning].map(restore),
      restoreJob(succeeded),
      restoreJob(failed),
    ]);
    await operate();
  });
  afterAll(async () => {
    await kube.kubectl("delete", "tcd", "--all", "-A");
    await operator?.stop();
  });

  test.each(Object.entries(digests))("pins %s as the release did", async (name, { target }) => {
    const { status } = await untilStatus(kube, "pins", name, ({ phase }) => phase === "Blocked");
    expect(status).toMatchObject({ target });
  });

  test.each([
    ["Running", running],
    ["Blocked", blocked],
  ])("completes a request that was %s", async (_, request) => {
    const { status } = await reaches(request, completed);
    expect(status.target).toMatchObject(request.status.target);
    // The network, its route table and its default group.
    expect(status.progress.deleted).toBe(request.status.progress.deleted + 3);
    expect(await hasNetwork(aws, request.spec.infraID)).toBe(false);
  });

  test("refuses a request whose stored digest is another cluster's", async () => {
    await reaches(repinned, refused);
    expect(await hasNetwork(aws, repinned.spec.infraID)).toBe(true);
  });

  test("leaves a Completed request and a Planned one as they are, until the plan is let run", async () => {
    for (const request of [finished, planned]) {
      expect((await read(request)).status).toMatchObject(request.status);
      expect(await hasNetwork(aws, request.spec.infraID)).toBe(true);
    }
    await patch(planned, { spec: { dryRun: false } });
    await reaches(planned, completed);
    expect(await hasNetwork(aws, planned.spec.infraID)).toBe(false);
  });

  test("adopts a Job, and reads its success", async () => {
    await endPod(succeeded);
    const { status } = await reaches(succeeded.request, completed);
    const { progress, kept } = JSON.parse(succeeded.terminated.message);
    expect(status).toMatchObject({ progress, kept });
    expect(jobWrites(succeeded)).toEqual([]);
  });

  // Its Secret is absent, so no later attempt replaces them.
  test("adopts a Job, and reads its blockers", async () => {
    expect(jobWrites(failed)).toEqual([]);
    await endPod(failed);
    const { blockers } = JSON.parse(failed.terminated.message);
    expect((await reaches(failed.request, ({ phase }) => phase === "Blocked")).status).toMatchObject({ blockers });
  });

  test("honours the finalizer of a Provisioning", async () => {
    await kube.kubectl("delete", ...address(provisioning), "--timeout=60s");
    expect(await kube.get("secret", "password", "-n", "stored")).toBeUndefined();
  });

  test("gives new requests the fields and conditions that the release did, and reports its metrics", async () => {
    await aws.configure({ faults: [STUCK_GATEWAYS] });
    await kube.apply(...namespace("fresh"));
    const cases = [[planned], [finished], [blocked, "stranger"], [running, "gateway"]];
    for (const [{ spec }, extra] of cases) if (extra) await seed(aws, spec.infraID, extra);
    await seed(aws, planned.spec.infraID);
    await kube.apply(...cases.map(([{ metadata, spec }]) => deprovision("fresh", metadata.name, spec)));
    for (const [{ metadata, status }] of cases) {
      const promised = [...factsOf(status), ...(added.statuses[status.phase] ?? [])];
      const shown = async () => factsOf((await kube.get(DEPROVISIONS, metadata.name, "-n", "fresh")).status);
      // A status may show its phase before its findings. Past the wait, the check names what is missing.
      await until(
        "the status",
        async () => (await shown()).filter((fact) => promised.includes(fact)).length === promised.length,
      ).catch(async () => expectFacts(await shown(), promised));
    }
    const metrics = await (await operator.fetch("/metrics")).text();
    expectFacts(factsOfMetrics(metrics), [...released("metrics").facts, ...added.metrics]);
  });
});

describe("an operator that takes over Hive's requests from the release", () => {
  const { pinned, repinned, ...jobs } = stored.hive;

  beforeAll(async () => {
    await aws.calm();
    await installHive(kube);
    await kube.apply(...namespace("hive"));
    for (const one of Object.values(stored.hive)) {
      one.request.metadata.ownerReferences = await deleteDeployment(kube, one.request, one.options);
      await (one.job ? restoreJob(one) : restore(one.request));
    }
    for (const { request } of [pinned, repinned]) await seed(aws, request.spec.infraID, "gateway");
    await operate("--watch-hive");
  });

  test("goes on under the pin and the options in the annotations", async () => {
    const { metadata } = await reaches(pinned.request, completed);
    const pinOf = ({ annotations }) => JSON.parse(annotations["teardown.dev/target"]);
    expect(pinOf(metadata)).toMatchObject(pinOf(pinned.request.metadata));
    const { infraID } = pinned.request.spec;
    const Filters = [{ Name: "tag-key", Values: [`kubernetes.io/cluster/${infraID}`] }];
    expect((await aws.api("ec2").describe_internet_gateways({ Filters })).InternetGateways).toEqual([]);
    expect(await hasNetwork(aws, infraID)).toBe(true);
  });

  test("refuses a request whose annotation pins another cluster", async () => {
    await reaches(repinned.request, refused);
    expect(await hasNetwork(aws, repinned.request.spec.infraID)).toBe(true);
  });

  // A Job's ticket holds a hash of the options as they were read, so one that is read differently costs the Job.
  test.each(Object.entries(jobs))("adopts the Job of a request with %s options", async (_, one) => {
    await endPod(one);
    await reaches(one.request, (status) => status.completed || jobWrites(one).length > 0);
    expect(jobWrites(one)).toEqual([]);
  });
});
