import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { createServer } from "node:net";
import { join } from "node:path";
import { createServer as createTlsServer } from "node:tls";
import { afterAll, afterEach, beforeAll, beforeEach, expect } from "@jest/globals";
import { KEYS, NEIGHBOUR, pause, SECRET_KEY, SPEC } from "../operator/world.js";
import { startAws } from "../../support/aws.js";
import { ROOT, scratch, until } from "../../support/command.js";
import { OPERATOR_NAMESPACE } from "../../support/kube.js";
import { condition, deprovision, secret, untilStatus } from "../../support/operator.js";
import { GATEWAY, relayTo, startNode } from "./node.js";

const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
export const IMAGE = `teardown:${version}`;
const PASSWORDS = { operator: "operator-Zq81xK", tenant: "tenant-Lm47pW" };
export const proxyOf = (user) => `http://${user}:${PASSWORDS[user]}@${GATEWAY}:3128`;
/** The emulator behind TLS. Nothing but the proxy leads there. */
export const PRIVATE_ENDPOINT = `https://${GATEWAY}:5443`;
const PATIENCE_MS = 150_000;

/** A proxy that wants a password, in front of a certificate that no system trusts. */
function privateWay(toEmulator, users) {
  const { dir, remove } = scratch();
  const request = `req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=aws -addext subjectAltName=IP:${GATEWAY}`;
  execFileSync("openssl", request.split(" "), { cwd: dir, stdio: "ignore" });
  const [key, cert] = ["key", "cert"].map((file) => readFileSync(join(dir, file), "utf8"));
  remove();
  const tls = createTlsServer({ key, cert }, toEmulator);
  const proxy = createHttpServer().on("connect", ({ headers, url }, socket) => {
    const [user, password] = atob(headers["proxy-authorization"]?.replace("Basic ", "") ?? "").split(":");
    socket.on("error", () => {});
    if (!password || PASSWORDS[user] !== password) return socket.end("HTTP/1.1 407 Who are you\r\n\r\n");
    if (`https://${url}` !== PRIVATE_ENDPOINT) return socket.end("HTTP/1.1 403 Not there\r\n\r\n");
    users.add(user);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    tls.emit("connection", socket);
  });
  return { proxy, cert };
}

/**
 * One node with the shipped manifests installed, and an account that holds the neighbour. Each test must leave only
 * that, cause no refused request, leak no password, and have its Pods log nothing but JSON.
 */
export function useHub() {
  /** By Pod: all that it has logged, once it has ended. */
  const logs = new Map();
  const ended = [];
  let before;
  const pods = async (namespace) => (await hub.kube.get("pods", "-n", namespace))?.items ?? [];
  const isRunning = ({ metadata, status }) => status.phase === "Running" && !metadata.deletionTimestamp;

  /** Follows a Pod's log from now on, so that its deletion loses none of it. */
  function listen({ metadata: { namespace, name } }) {
    if (logs.has(name)) return;
    const follow = hub.kube.kubectl("logs", "--follow", "-n", namespace, name);
    logs.set(
      name,
      follow.then((text) => ended.push(text)).catch(() => {}),
    );
  }

  const hub = {
    proxyUsers: new Set(),
    inSystem: (...args) => hub.kube.kubectl("-n", OPERATOR_NAMESPACE, ...args),
    /** Waits for the rollout, and resolves to the Pods. */
    async replicas() {
      await hub.inSystem("rollout", "status", "deployment/teardown", "--timeout=170s");
      const replicas = (await pods(OPERATOR_NAMESPACE)).filter(isRunning);
      replicas.forEach(listen);
      return replicas;
    },
    leader: () =>
      until("a leader", async () => {
        const holder = (await hub.kube.get("lease", "teardown", "-n", OPERATOR_NAMESPACE))?.spec.holderIdentity;
        const leads = (pod) => isRunning(pod) && holder?.startsWith(pod.metadata.name);
        return (await pods(OPERATOR_NAMESPACE)).find(leads)?.metadata.name;
      }),
    /** Keeps every run under way until `aws.calm()`. */
    stall: () =>
      hub.aws.configure({ faults: [{ action: "ec2:DeleteVpc$", rate: 1, code: "DependencyViolation", status: 400 }] }),

    /** A namespace with the Secret `aws`, `objects`, and a cluster: a whole one, or a network with one subnet. */
    async tenant(ns, { whole = false, objects = [] } = {}) {
      const { kube, aws } = hub;
      const infraID = whole ? SPEC.infraID : `${ns}-x7k2p`;
      const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
      await kube.apply(
        { apiVersion: "v1", kind: "Namespace", metadata: { name: ns, labels } },
        secret(ns, "aws", KEYS),
        ...objects.map((one) => ({
          apiVersion: "v1",
          ...one,
          metadata: { name: "rule", ...one.metadata, namespace: ns },
        })),
      );
      if (whole) await aws.seed(infraID, "--cluster-name", ns, "--workers", "2", "--zones", "2");
      else {
        const Tags = [{ Key: `kubernetes.io/cluster/${infraID}`, Value: "owned" }];
        const tagged = (ResourceType, CidrBlock) => ({ CidrBlock, TagSpecifications: [{ ResourceType, Tags }] });
        const { VpcId } = (await aws.api("ec2").create_vpc(tagged("vpc", "10.9.0.0/16"))).Vpc;
        await aws.api("ec2").create_subnet({ VpcId, ...tagged("subnet", "10.9.1.0/24") });
      }
      const events = async () => (await kube.get("events", "-n", ns))?.items ?? [];
      const tenant = {
        ns,
        kubectl: (...args) => kube.kubectl("-n", ns, ...args),
        request: (runner) => kube.apply(deprovision(ns, "demo", { ...SPEC, infraID, clusterName: ns, runner })),
        status: (holds) => untilStatus(kube, ns, "demo", holds),
        completed: async () => (await tenant.status(({ completed }) => completed)).status,
        /** Resolves to the message of `Degraded`, once that is true and matches. */
        async degraded(pattern) {
          const matches = ({ status, message }) => status === "True" && pattern.test(message);
          return condition(await tenant.status((_, one) => matches(condition(one, "Degraded"))), "Degraded").message;
        },
        /** Resolves to the message. An attempt's end stays in the status only until the next one. */
        async event(reason) {
          const ours = (event) => event.reason === reason && event.source.component === "teardown";
          return (await until(`${reason} in ${ns}`, async () => (await events()).find(ours), PATIENCE_MS)).message;
        },
        events,
        job: async () => (await until(`a Job in ${ns}`, () => kube.get("jobs", "-n", ns), PATIENCE_MS)).items[0],
        patchJob: async (spec) =>
          tenant.kubectl("patch", "job", (await tenant.job()).metadata.name, "-p", JSON.stringify({ spec })),
        pod: (holds = () => true) => until(`a Pod in ${ns}`, async () => (await pods(ns)).find(holds), PATIENCE_MS),
        /** Resolves to the Job's Pod, once it has deleted something. */
        async midRun() {
          const pod = await tenant.pod(isRunning);
          listen(pod);
          const deleting = async () => (await tenant.kubectl("logs", pod.metadata.name)).includes('"msg":"Deleted ');
          await until(`a deletion in ${ns}`, async () => (await deleting()) || pause(1000), PATIENCE_MS);
          return pod;
        },
      };
      return tenant;
    },
  };

  beforeAll(async () => {
    const toEmulator = (client) => relayTo({ host: "127.0.0.1", port: new URL(hub.aws.endpoint).port })(client);
    const { proxy, cert } = privateWay(toEmulator, hub.proxyUsers);
    hub.certificate = cert;
    await Promise.all([
      startNode(IMAGE, { 5000: createServer(toEmulator), 3128: proxy }).then((node) => Object.assign(hub, node)),
      startAws().then(async (aws) => {
        hub.aws = aws;
        await aws.seed(NEIGHBOUR, "--cluster-name", "mydemo", "--workers", "1", "--zones", "1");
      }),
    ]);
    await hub.kube.install();
    const endpoint = `AWS_ENDPOINT_URL=http://${GATEWAY}:5000`;
    await hub.inSystem("set", "env", "deployment/teardown", endpoint, "AWS_EC2_METADATA_DISABLED=true");
  }, 600_000);

  beforeEach(async () => {
    before = await hub.aws.inventory();
  });

  afterEach(async () => {
    const { kube, aws } = hub;
    await aws.calm();
    const written = await kube.kubectl("get", "tcd,events,jobs", "-A", "-o", "json");
    const { items } = await kube.get("pods", "-A");
    const present = await Promise.all(
      items.map(({ metadata }) => kube.kubectl("logs", "-n", metadata.namespace, metadata.name).catch(() => "")),
    );
    await kube.kubectl("delete", "tcd", "--all", "-A");
    const said = [...ended.splice(0), ...present].join("");
    expect(said).toContain('"msg":"Leading"');
    expect(said.split("\n").filter((line) => line && !isJson(line))).toEqual([]);
    expect([SECRET_KEY, ...Object.values(PASSWORDS)].filter((key) => (said + written).includes(key))).toEqual([]);
    expect(kube.refusals()).toEqual([]);
    expect(await aws.inventory()).toEqual(before);
  });

  afterAll(async () => {
    await hub.stop?.();
    hub.aws?.stop();
    await Promise.all(logs.values());
  });
  return hub;
}

function isJson(line) {
  try {
    return typeof JSON.parse(line) === "object";
  } catch {
    return false;
  }
}
