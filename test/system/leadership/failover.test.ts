import { afterAll, afterEach, beforeAll, expect, jest, test } from "@jest/globals";
import { inventory, listing, object, PROVISIONINGS, provisioning, untilReason } from "../provisioning/objects.js";
import { startAws } from "../../support/aws.js";
import { until } from "../../support/command.js";
import { OPERATOR_NAMESPACE, startKube } from "../../support/kube.js";
import { deprovision, startOperator, untilStatus } from "../../support/operator.js";

const LEASE_MS = 15_000;
const SMALL = ["--zones", "1", "--workers", "1"];
jest.setTimeout(360_000);
let kube, aws, neighbourAlone;
const replicas = [];

beforeAll(async () => {
  await Promise.all([startKube().then((one) => (kube = one)), startAws().then((one) => (aws = one))]);
  await Promise.all([kube.install(), aws.seed("demo-x7k2p2", "--cluster-name", "demo2", ...SMALL)]);
  neighbourAlone = await aws.inventory();
});
afterEach(async () => {
  await Promise.all(replicas.splice(0).map((one) => one.stop("SIGKILL")));
  await kube.kubectl("delete", "lease", "teardown", "-n", OPERATOR_NAMESPACE, "--ignore-not-found");
});
afterAll(async () => {
  aws?.stop();
  await kube?.stop();
});

/** Each has its own token and its own AWS key, so that both servers' logs tell the replicas apart. */
async function replica(key, lead) {
  const kubeconfig = await kube.kubeconfigOf(OPERATOR_NAMESPACE, "teardown");
  const flags = ["--lease-duration", `${LEASE_MS / 1000}s`, "--ambient-credentials-namespaces", "default"];
  const known = new Set(kube.audit().map(({ credential }) => credential));
  const started = await startOperator(kubeconfig, { flags, lead, env: { ...aws.env, AWS_ACCESS_KEY_ID: key } });
  replicas.push(started);
  const { credential } = await until("a request", () => kube.audit().find((one) => !known.has(one.credential)));
  return {
    ...started,
    requests: () => kube.audit().filter((request) => request.credential === credential),
    cloudWrites: async () => (await aws.writes()).filter((call) => call.key === key),
  };
}

const isWrite = ({ verb }) => !["get", "list", "watch"].includes(verb);
const untilCompleted = (name) => untilStatus(kube, "default", name, ({ completed }) => completed);

/** Two replicas, and a cluster whose deletion the leader has begun. */
async function midRun(name, infraID, clusterName) {
  await aws.configure({ slow: 0.1 });
  await aws.seed(infraID, "--cluster-name", clusterName, ...SMALL);
  await aws.forgetCalls();
  const leader = await replica("AKIALEADER", true);
  const standby = await replica("AKIASTANDBY", false);
  await standby.logged("Another replica leads");
  const spec = { infraID, clusterName, baseDomain: "example.com" };
  await kube.apply(deprovision("default", name, { ...spec, platform: { aws: { region: "us-east-1" } } }));
  await until("the first deletions", async () => (await leader.cloudWrites()).length >= 3);
  return { leader, standby };
}

/** The standby's first write anywhere came a whole lease duration after the leader's last renewal. */
async function expectOrderlyTakeover(leader, standby) {
  const renewedAt = leader.requests().findLast((one) => isWrite(one) && one.resource === "leases").at;
  const [takeover] = standby.requests().filter(isWrite);
  expect(takeover.resource).toBe("leases");
  expect(takeover.at - renewedAt).toBeGreaterThanOrEqual(LEASE_MS);
  expect((await standby.cloudWrites())[0].time * 1000).toBeGreaterThan(takeover.at);
}

test("when the leader is killed mid-run, the other waits for the Lease to expire and finishes", async () => {
  const { leader, standby } = await midRun("killed", "demo-x7k2p", "demo");
  await leader.stop("SIGKILL");
  await untilCompleted("killed");
  await expectOrderlyTakeover(leader, standby);
  expect(await aws.inventory()).toEqual(neighbourAlone);
  expect(kube.refusals()).toEqual([]);
});

test("a leader frozen mid-run is replaced, and writes nothing when it wakes", async () => {
  const { leader, standby } = await midRun("frozen", "demo-x7k2", "dem");
  // From here the leader's writes fail, so it is frozen with retries pending.
  const faults = [{ action: ":(Delete|Terminate|Change|Re[lmv]|Detach)", rate: 1, code: "InternalError", status: 500 }];
  await aws.configure({ faults });
  await until("a write to retry", async () => (await leader.cloudWrites()).some(({ status }) => status === 500));
  leader.child.kill("SIGSTOP");
  await standby.logged('"Leading"');
  const written = async () => [leader.requests().filter(isWrite).length, (await leader.cloudWrites()).length];
  const before = await written();
  await aws.configure({ faults: [] });
  leader.child.kill("SIGCONT");
  await leader.logged("was not renewed in time");
  await untilCompleted("frozen");
  expect(await written()).toEqual(before);
  await expectOrderlyTakeover(leader, standby);
  expect(await aws.inventory()).toEqual(neighbourAlone);
});

test("resources created after the API server was down for longer than the Lease are served", async () => {
  const only = await replica("AKIALEADER", true);
  await kube.stopApi();
  await only.logged("was not renewed in time");
  await kube.startApi();
  await kube.apply(
    object("default", "Secret/late"),
    object("default", "Secret/late2"),
    provisioning("default", { resources: listing("Secret/late") }),
    deprovision("default", "late", { infraID: "other-a1b2c", platform: { aws: { region: "us-east-1" } } }),
  );
  await untilCompleted("late");
  await untilReason(kube, "default", "AsExpected");
  await kube.kubectl("delete", PROVISIONINGS, "default", "--timeout=120s");
  expect(await inventory(kube, "default", "secrets")).toEqual(["Secret/late2"]);
});

test("a leader that keeps its Lease through an API server restart goes on watching", async () => {
  const only = await startOperator(await kube.kubeconfigOf(OPERATOR_NAMESPACE, "teardown"), {
    flags: ["--lease-duration", "5m"],
  });
  replicas.push(only);
  await kube.apply(provisioning("before", {}));
  await untilReason(kube, "before", "AsExpected");
  await kube.stopApi();
  await kube.startApi();
  await kube.apply(provisioning("after", {}));
  await untilReason(kube, "after", "AsExpected");
  expect(only.log().match(/"Leading"/g)).toHaveLength(1);
});
