// As many attempts as one namespace may have under way, each waiting for a volume that never goes.
import { startAws } from "../test/support/aws.js";
import { until } from "../test/support/command.js";
import { startKube } from "../test/support/kube.js";
import { DEPROVISIONS, deprovision, secret, startOperator, untilStatus } from "../test/support/operator.js";
import { figure, memoryProbe } from "./support/measure.js";

const STUCK = 80;
const KEYS = { aws_access_key_id: "AKIATENANT", aws_secret_access_key: "dummy" };
const platform = { aws: { region: "us-east-1", credentialsSecretRef: { name: "aws" } } };

const [kube, aws] = await Promise.all([startKube(), startAws()]);
let operator;
try {
  const kubeconfig = await kube.install();
  await aws.seed("healthy-x7k2p");
  const names = Array.from({ length: STUCK }, (_, i) => `stuck${i}-x7k2p`);
  for (const name of names) {
    const Tags = [{ Key: `kubernetes.io/cluster/${name}`, Value: "owned" }];
    const TagSpecifications = [{ ResourceType: "volume", Tags }];
    await aws.api("ec2").create_volume({ AvailabilityZone: "us-east-1a", Size: 1, TagSpecifications });
  }
  await aws.configure({ mishaps: { stuck_volumes: true } });
  await kube.apply(
    { apiVersion: "v1", kind: "Namespace", metadata: { name: "stuck" } },
    ...["stuck", "default"].map((namespace) => secret(namespace, "aws", KEYS)),
    ...names.map((name) => deprovision("stuck", name, { infraID: name, platform })),
  );

  const memory = memoryProbe();
  operator = await startOperator(kubeconfig, { env: { ...aws.env, ...memory.env } });
  await until("all to wait", async () => (await operator.metric("teardown_runs_waiting")) === STUCK, 600_000);
  // In the cloud's word, which comes with the first poll. That of the last to start waits behind the others' polls.
  const saysSo = ({ status }) => status.awaiting?.[0].reason === "deleting";
  const allSaySo = async () => (await kube.get(DEPROVISIONS, "-n", "stuck")).items.every(saysSo);
  await until("all to say so", allSaySo);
  await aws.configure({ mishaps: {} });
  figure("turns held by the waiting", await operator.metric("teardown_runs_active"), 0);

  kube.forgetAudit();
  const began = performance.now();
  await kube.apply(deprovision("default", "healthy", { infraID: "healthy-x7k2p", platform }));
  await untilStatus(kube, "default", "healthy", ({ completed }) => completed);
  figure("a new healthy one takes, s", (performance.now() - began) / 1000, 60);
  figure("writes for the waiting meanwhile", kube.writes().filter(({ namespace }) => namespace === "stuck").length, 0);
  await operator.stop();
  figure("operator's peak memory, MB", memory.megabytes(), 400);
} finally {
  await operator?.stop();
  aws.stop();
  await kube.stop();
}
