// The operator beside 5,000 Secrets that are none of its business, with 500 completed resources.
import { randomBytes } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import { CLUSTER_DEPROVISIONS } from "../src/api/clusterdeprovision.js";
import { KubeClient } from "../src/kube/client.js";
import { openKubeConfig } from "../src/kube/config.js";
import { SECRETS } from "../src/kube/objects.js";
import { startAws } from "../test/support/aws.js";
import { startKube } from "../test/support/kube.js";
import { deprovision, secret, startOperator, untilStatus } from "../test/support/operator.js";
import { figure, memoryProbe } from "./support/measure.js";

const platform = { aws: { region: "us-east-1", credentialsSecretRef: { name: "aws" } } };

async function times(count, work) {
  let next = 0;
  const lane = async () => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: 16 }, lane));
}

const [kube, aws] = await Promise.all([startKube(), startAws()]);
const admin = KubeClient.from(await openKubeConfig(kube.kubeconfig));
let operator;
try {
  const kubeconfig = await kube.install();
  const destroy = async (name) => {
    await aws.seed(name);
    await kube.apply(deprovision("default", name, { infraID: name, platform }));
    return untilStatus(kube, "default", name, ({ completed }) => completed);
  };
  await kube.apply(secret("default", "aws", { aws_access_key_id: "AKIATENANT", aws_secret_access_key: "dummy" }));

  // One real run gives the status that the other 499 copy.
  operator = await startOperator(kubeconfig, { env: aws.env });
  const { spec, status } = await destroy("first-x7k2p");
  await operator.stop();
  await times(499, async (i) => {
    const { metadata } = await admin.create(CLUSTER_DEPROVISIONS, deprovision("default", `done-${i}`, spec));
    await admin.patchStatus(CLUSTER_DEPROVISIONS, metadata, { status });
  });
  await times(5000, (i) =>
    admin.create(SECRETS, secret("default", `other-${i}`, { key: randomBytes(4096).toString("hex") })),
  );

  kube.forgetAudit();
  const memory = memoryProbe();
  operator = await startOperator(kubeconfig, { env: { ...aws.env, ...memory.env } });
  // Long enough for each watch to be renewed.
  await pause(45_000);
  if (!(await operator.fetch("/readyz")).ok) throw new Error(`The operator is not ready:\n${operator.log()}`);
  figure("idle: writes other than to the Lease", kube.writes().length, 0);
  figure("idle: requests for Secrets", kube.audit().filter(({ resource }) => resource === "secrets").length, 0);
  figure("idle: resident memory, MB", (await operator.metric("process_resident_memory_bytes")) / 2 ** 20, 150);
  await destroy("second-b8m4q");
  await operator.stop();
  figure("peak memory with one more destroy, MB", memory.megabytes(), 150);
} finally {
  await operator?.stop();
  admin.close();
  aws.stop();
  await kube.stop();
}
