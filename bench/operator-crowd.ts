// A leader that takes over 500 failing requests: half with a missing Secret, half with a wrong key.
import { readdirSync, readlinkSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { CLUSTER_DEPROVISIONS } from "../src/api/clusterdeprovision.js";
import { KubeClient } from "../src/kube/client.js";
import { openKubeConfig } from "../src/kube/config.js";
import { NAMESPACES, SECRETS } from "../src/kube/objects.js";
import { startAws } from "../test/support/aws.js";
import { startKube } from "../test/support/kube.js";
import { deprovision, secret, startOperator, untilStatus } from "../test/support/operator.js";
import { figure, longestLeaseGap, memoryProbe } from "./support/measure.js";

const REQUESTS = 500;
/** The healthy request shares the first. With one, it has the whole crowd before it. */
const TENANTS = Number(process.env.TENANTS ?? 1);
const MINUTE = 60_000;

const specOf = (infraID, name) => ({
  infraID,
  platform: { aws: { region: "us-east-1", credentialsSecretRef: { name } } },
});
const keys = (id) => ({ aws_access_key_id: id, aws_secret_access_key: "dummy" });

function socketsOf({ pid }) {
  const isSocket = (fd) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${fd}`).startsWith("socket:");
    } catch {
      return false;
    }
  };
  return readdirSync(`/proc/${pid}/fd`).filter(isSocket).length;
}

const [kube, aws] = await Promise.all([startKube(), startAws()]);
const admin = KubeClient.from(await openKubeConfig(kube.kubeconfig)).bounded(16);
const each = (count, work) => Promise.all(Array.from({ length: count }, (_, i) => work(i, `tenant-${i % TENANTS}`)));
let operator;
try {
  const kubeconfig = await kube.install();
  await aws.seed("healthy-x7k2p");
  await each(TENANTS, async (_, name) => {
    await admin.create(NAMESPACES, { metadata: { name } });
    await admin.create(SECRETS, secret(name, "wrong", keys("AKIAINVALID")));
  });
  await admin.create(SECRETS, secret("tenant-0", "right", keys("AKIATENANT")));
  // None has a status yet, which leaves the leader the most to write.
  await each(REQUESTS, (i, tenant) =>
    admin.create(
      CLUSTER_DEPROVISIONS,
      deprovision(tenant, `r${i}`, specOf(`c${i}-x7k2p`, i < REQUESTS / 2 ? "wrong" : "missing")),
    ),
  );

  kube.forgetAudit();
  const memory = memoryProbe();
  operator = await startOperator(kubeconfig, {
    flags: ["--lease-duration", "15s"],
    env: { ...aws.env, ...memory.env },
  });
  const began = Date.now();
  let sockets = 0;
  const counting = setInterval(() => (sockets = Math.max(sockets, socketsOf(operator.child))), 250).unref();
  await pause(3000);
  await kube.apply(deprovision("tenant-0", "healthy", specOf("healthy-x7k2p", "right")));
  await untilStatus(kube, "tenant-0", "healthy", ({ completed }) => completed);
  const healthyAt = Date.now();
  await pause(began + 5 * MINUTE - Date.now());
  clearInterval(counting);
  const cpu = await operator.metric("process_cpu_seconds_total");
  const ended = Date.now();
  await operator.stop();

  const audit = kube.audit().filter(({ at }) => at < ended);
  const failedAt = new Map();
  for (const { name, at, body } of audit.filter(({ subresource }) => subresource === "status")) {
    if (!failedAt.has(name) && body.at(-1).value.phase === "Blocked") failedAt.set(name, at);
  }
  const late = ({ at }) => at >= began + 3 * MINUTE;
  const reads = audit.filter(({ verb, resource }) => /get|list/.test(verb) && resource !== "leases");

  figure("times the Lease was lost", operator.log().split("No longer leading").length - 1, 0);
  figure("longest gap between renewals, s", longestLeaseGap(audit, ended), 5);
  figure("requests that do not state their failure", REQUESTS - failedAt.size, 0);
  figure("the last states it at second", (Math.max(...failedAt.values()) - began) / 1000, 60);
  figure("a new healthy one is done at second", (healthyAt - began) / 1000, 60);
  figure("writes a minute, in minutes 4 and 5", kube.writes().filter(late).length / 2, 49);
  figure("reads a minute, in minutes 4 and 5", reads.filter(late).length / 2);
  figure("most sockets, the cloud's included", sockets);
  figure("operator's CPU, seconds", cpu);
  figure("operator's peak memory, MB", memory.megabytes(), 200);
} finally {
  await operator?.stop();
  admin.close();
  aws.stop();
  await kube.stop();
}
