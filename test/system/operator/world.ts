import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, expect } from "@jest/globals";
import { startAws } from "../../support/aws.js";
import { until } from "../../support/command.js";
import { startKube } from "../../support/kube.js";
import { condition, secret, startOperator } from "../../support/operator.js";

export const ACCOUNT = "123456789012";
export const SECRET_KEY = "tenant-secret-wJalrXUtnFEMI";
export const KEYS = { aws_access_key_id: "AKIATENANT", aws_secret_access_key: SECRET_KEY };
export const WRONG_KEYS = { ...KEYS, aws_access_key_id: "AKIAINVALID" };
/** The emulator lets these act in an empty account. */
export const OTHER_ACCOUNT_KEYS = {
  aws_config: `[default]\nrole_arn = arn:aws:iam::222222222222:role/r\nsource_profile = keys\n[profile keys]\naws_access_key_id = AKIATENANT\naws_secret_access_key = ${SECRET_KEY}\n`,
};
export const AWS = { aws: { region: "us-east-1", credentialsSecretRef: { name: "aws" } } };
export const INFRA_ID = "demo-x7k2p";
export const NEIGHBOUR = "demo-x7k2p2";
export const SPEC = { infraID: INFRA_ID, clusterName: "demo", baseDomain: "example.com", platform: AWS };

export const holds = (type) => (_, object) => condition(object, type)?.status === "True";
export const reasonIs = (reason) => (_, object) => condition(object, "Ready")?.reason === reason;

/**
 * A control plane with the shipped RBAC and an AWS emulator for one file. Each test gets a namespace `ns` with the
 * Secret `aws`, and an account that holds only the neighbour. No test may cause a refused request or leak the key.
 */
export function useWorld(prepare) {
  let count = 0;
  let operators = [];
  let neighbourDir;
  let dirty = true;
  const world = {
    async start(...flags) {
      const operator = await startOperator(world.kubeconfig, { flags, env: world.aws.env });
      operators.push(operator);
      return operator;
    },
    /** Creates the cluster, and returns its metadata.json. */
    async seed() {
      // The emulator cannot create the same DNS records twice.
      dirty = true;
      const dir = await world.aws.seed(INFRA_ID, "--workers", "1", "--zones", "1");
      return readFileSync(join(dir, "metadata.json"), "utf8");
    },
    /** A cluster of one tagged network, where the size does not matter. */
    async seedVpc(infraID = INFRA_ID) {
      const Tags = [{ Key: `kubernetes.io/cluster/${infraID}`, Value: "owned" }];
      const request = { CidrBlock: "10.9.0.0/16", TagSpecifications: [{ ResourceType: "vpc", Tags }] };
      return (await world.aws.api("ec2").create_vpc(request)).Vpc.VpcId;
    },
    neighbourMetadata: () => readFileSync(join(neighbourDir, "metadata.json"), "utf8"),
    expectOnlyNeighbour: async () => expect(await world.aws.inventory()).toEqual(world.before),
    /** Keeps a run under way until `aws.calm()`. */
    stall: () =>
      world.aws.configure({
        faults: [{ action: "ec2:DeleteVpc$", rate: 1, code: "DependencyViolation", status: 400 }],
      }),
    stalled: () =>
      until("a refused DeleteVpc", async () =>
        (await world.aws.writes()).some((call) => call.action.endsWith("DeleteVpc")),
      ),
    /** Lets a stalled run go on, and fails if anything takes the chance. */
    async expectNoMoreWrites() {
      await pause(1000);
      await world.aws.forgetCalls();
      await world.aws.calm();
      await pause(5000);
      expect(await world.aws.writes()).toEqual([]);
    },
    events: async (namespace = world.ns) => (await world.kube.get("events", "-n", namespace))?.items ?? [],
    event: (reason, text = "", namespace = world.ns) =>
      until(`the event ${reason}`, async () =>
        (await world.events(namespace)).find((event) => event.reason === reason && event.message.includes(text)),
      ),
    patch: (type, name, patch) =>
      world.kube.kubectl("patch", type, name, "-n", world.ns, "--type=merge", "-p", JSON.stringify(patch)),
    /** Gives the Secret `aws` exactly these keys. */
    setKeys(keys) {
      const value = Object.fromEntries(
        Object.entries(keys).map(([key, text]) => [key, Buffer.from(text).toString("base64")]),
      );
      const patch = JSON.stringify([{ op: "add", path: "/data", value }]);
      return world.kube.kubectl("patch", "secret", "aws", "-n", world.ns, "--type=json", "-p", patch);
    },
  };

  beforeAll(async () => {
    await Promise.all([startKube().then((kube) => (world.kube = kube)), startAws().then((aws) => (world.aws = aws))]);
    world.kubeconfig = await world.kube.install();
    await prepare?.(world);
  }, 400_000);

  beforeEach(async () => {
    const { kube, aws } = world;
    world.ns = `tenant-${++count}`;
    await kube.apply(
      { apiVersion: "v1", kind: "Namespace", metadata: { name: world.ns } },
      secret(world.ns, "aws", KEYS),
    );
    if (dirty) {
      await aws.reset();
      neighbourDir = await aws.seed(NEIGHBOUR, "--cluster-name", "mydemo", "--workers", "1", "--zones", "1");
      world.before = await aws.inventory();
      dirty = false;
    }
    await aws.forgetCalls();
    kube.forgetAudit();
  });

  afterEach(async () => {
    const { kube, aws } = world;
    const logs = (await Promise.all(operators.map((operator) => operator.stop()))).map(({ stderr }) => stderr);
    operators = [];
    await aws.calm();
    dirty ||= JSON.stringify(await aws.inventory()) !== JSON.stringify(world.before);
    const written = await kube.kubectl("get", "tcd,events,jobs", "-A", "-o", "json");
    await kube.kubectl("delete", world.requestTypes ?? "tcd", "--all", "-A", "--wait=false");
    expect(kube.refusals()).toEqual([]);
    for (const key of [SECRET_KEY, Buffer.from(SECRET_KEY).toString("base64")]) {
      expect([...logs, written].filter((text) => text.includes(key))).toEqual([]);
    }
  });

  afterAll(async () => {
    world.aws?.stop();
    await world.kube?.stop();
  });
  return world;
}

/** Only for showing that nothing happens. */
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export const configMap = (namespace, name, data) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { namespace, name },
  data,
});
