import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { ROOT, SEALED_ENV, scratch, until } from "./command.js";

/** AWS_RIG names another copy of the emulator. */
const RIG = process.env.AWS_RIG ?? join(ROOT, "test/rigs/aws");

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Starts the AWS emulator on loopback. */
export async function startAws() {
  const port = await freePort();
  const endpoint = `http://127.0.0.1:${port}`;
  const base = { ...SEALED_ENV, PYTHONDONTWRITEBYTECODE: "1", AWS_ENDPOINT_URL: endpoint };
  const server = spawn("python3", [join(RIG, "strict_moto.py"), String(port)], { env: base, stdio: "ignore" });
  const folder = scratch();
  const post = (path, body) => fetch(`${endpoint}${path}`, { method: "POST", body: JSON.stringify(body) });
  const python = async (...args) => {
    const env = { ...base, AWS_ACCESS_KEY_ID: "RIGADMIN", PYTHONPATH: RIG };
    return (await promisify(execFile)("python3", args, { env, maxBuffer: 2 ** 28 })).stdout;
  };
  await until("the emulator", () => fetch(`${endpoint}/_rig/calls`).catch(() => undefined));

  const aws = {
    endpoint,
    /** For the command under test. */
    env: { AWS_ENDPOINT_URL: endpoint },
    /** For an SDK client that sets up or inspects: its calls are never delayed, failed or logged. */
    admin: { endpoint, region: "us-east-1", credentials: { accessKeyId: "RIGADMIN", secretAccessKey: "dummy" } },
    /** Creates a cluster, and returns the folder of its metadata.json. */
    async seed(infraID, ...flags) {
      const dir = join(folder.dir, infraID);
      await python(join(RIG, "seed_cluster.py"), "--infra-id", infraID, "--dir", dir, ...flags);
      return dir;
    },
    /** All that is alive, listed without the product's own discovery. */
    inventory: async (region = "us-east-1") =>
      JSON.parse(await python(join(RIG, "seed_cluster.py"), "--inventory", "--region", region)),
    /** Sets `slow`, `stale`, `latency`, `throttle` or `faults`. */
    configure: (settings) => post("/_rig/config", settings),
    calls: async () => (await fetch(`${endpoint}/_rig/calls`)).json(),
    writes: async () => (await aws.calls()).filter((call) => call.mutating),
    forgetCalls: () => fetch(`${endpoint}/_rig/calls`, { method: "DELETE" }),
    /** An empty account with no faults. */
    async reset() {
      await aws.configure({ slow: 0, stale: false, latency: 0, throttle: false, faults: [] });
      await post("/moto-api/reset", {});
      await aws.forgetCalls();
    },
    stop() {
      server.kill("SIGKILL");
      folder.remove();
    },
  };
  return aws;
}
