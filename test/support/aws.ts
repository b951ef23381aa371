import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { ROOT, SEALED_ENV, scratch, until } from "./command.js";

const OWN_RIG = join(ROOT, "test/rigs/aws");
/** AWS_RIG names another copy of the emulator. */
const RIG = process.env.AWS_RIG ?? OWN_RIG;

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** One Python process serves all set-up and inspection, since starting boto3 costs more than most calls. */
function startAdmin(env) {
  const child = spawn("python3", [join(OWN_RIG, "admin.py")], { env, stdio: ["pipe", "pipe", "inherit"] });
  const replies = createInterface(child.stdout)[Symbol.asyncIterator]();
  return {
    async ask(...request) {
      child.stdin.write(`${JSON.stringify(request)}\n`);
      const line = await replies.next();
      const { value, error } = line.done ? { error: "admin.py has ended" } : JSON.parse(line.value);
      if (error) throw new Error(error);
      return value;
    },
    stop: () => child.kill("SIGKILL"),
  };
}

/** Starts the AWS emulator on loopback. */
export async function startAws() {
  const port = await freePort();
  const endpoint = `http://127.0.0.1:${port}`;
  const base = { ...SEALED_ENV, PYTHONDONTWRITEBYTECODE: "1", AWS_ENDPOINT_URL: endpoint };
  const server = spawn("python3", [join(RIG, "strict_moto.py"), String(port)], { env: base });
  let log = "";
  server.stdout.resume();
  server.stderr.on("data", (text) => (log = (log + text).slice(-20_000)));
  const folder = scratch();
  const post = (path, body) => fetch(`${endpoint}${path}`, { method: "POST", body: JSON.stringify(body) });
  const admin = startAdmin({ ...base, AWS_ACCESS_KEY_ID: "RIGADMIN", AWS_RIG: process.env.AWS_RIG });
  const answers = () => {
    if (server.exitCode === null) return fetch(`${endpoint}/_rig/calls`).catch(() => undefined);
    admin.stop();
    throw new Error(`The emulator has ended: ${log}`);
  };
  await until("the emulator", answers, 180_000);

  const aws = {
    endpoint,
    /** The end of what the emulator has printed, which explains its HTTP 500s. */
    log: () => log,
    /** How long the emulator has computed so far. It answers one call at a time. */
    cpuSeconds() {
      const [user, system] = readFileSync(`/proc/${server.pid}/stat`, "utf8").split(" ").slice(13, 15);
      return (Number(user) + Number(system)) / 100;
    },
    /** For the command under test. */
    env: { AWS_ENDPOINT_URL: endpoint },
    /** For an SDK client that sets up or inspects: its calls are never delayed, failed or logged. */
    admin: { endpoint, region: "us-east-1", credentials: { accessKeyId: "RIGADMIN", secretAccessKey: "dummy" } },
    /** Creates a cluster with the flags of seed_cluster.py, and returns the folder of its metadata.json. */
    async seed(infraID, ...flags) {
      const dir = join(folder.dir, infraID);
      await admin.ask("seed", ["--infra-id", infraID, "--dir", dir, ...flags]);
      return dir;
    },
    /** Creates the network, zone and roles that `seed(infraID, "--capa", "2.10", "--user", name)` borrows. */
    seedUser: (name, ...flags) => admin.ask("seed", ["--create-user", name, ...flags]),
    /** All that is alive, listed without the product's own discovery. */
    inventory: (region = "us-east-1", account = null) => admin.ask("inventory", region, account),
    /** A boto3 client of any service, as `admin`: `await aws.api("sqs").create_queue({ QueueName: "jobs" })`. */
    api: (service, { region = "us-east-1", account = null } = {}) =>
      new Proxy(
        {},
        {
          get:
            (_, operation) =>
            (params = {}) =>
              admin.ask("call", service, operation, params, region, account),
        },
      ),
    /** Puts many objects into a bucket at once. */
    fill: (bucket, count) => post("/_rig/fill", { bucket, count }),
    /** Makes a volume, and so its cluster, look this old. */
    backdate: (id, days) => post("/_rig/backdate", { id, days }),
    /** Changes the settings that strict_moto.py lists. */
    configure: (settings) => post("/_rig/config", settings),
    calls: async () => (await fetch(`${endpoint}/_rig/calls`)).json(),
    writes: async () => (await aws.calls()).filter((call) => call.mutating),
    forgetCalls: () => fetch(`${endpoint}/_rig/calls`, { method: "DELETE" }),
    /** No faults, delays or denials. */
    calm: () =>
      aws.configure({
        slow: 0,
        stale: false,
        latency: 0,
        throttle: false,
        faults: [],
        allow: null,
        page: 0,
        statements: [],
        scp: [],
      }),
    /** An empty account with no faults. */
    async reset() {
      await aws.calm();
      await post("/moto-api/reset", {});
      await aws.forgetCalls();
    },
    stop() {
      server.kill("SIGKILL");
      admin.stop();
      folder.remove();
    },
  };
  return aws;
}
