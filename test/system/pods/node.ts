import { execFile } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { promisify } from "node:util";
import { ROOT } from "../../support/command.js";
import { controlPlaneIn } from "../../support/kube.js";
import { layOut } from "./image.js";

const RIG = join(ROOT, "test/rigs/node.sh");
const run = promisify(execFile);

/** Where Pods find the API server, and what a test offers them. */
export const GATEWAY = "10.0.0.1";

export const relayTo = (address) => (client) => pipeline(client, connect(address), client, () => {});

/**
 * Starts a one-node cluster that has the product's image under the name `image`. `servers` are what Pods reach at the
 * gateway, by port.
 */
export async function startNode(image, servers) {
  // TMPDIR may be closed to the rig's uid.
  const dir = mkdtempSync("/tmp/teardown-node-");
  const env = { ...process.env, RIG_TIMEOUT: "300", RIG_PORTS: Object.keys(servers).join(" ") };
  const rig = (verb, ...args) => run(RIG, [verb, dir, ...args], { env });
  const api = createServer(relayTo({ path: join(dir, "api.sock") }));
  const stop = async () => {
    await rig("down");
    for (const server of [api, ...Object.values(servers)]) server.close();
    rmSync(dir, { recursive: true, force: true });
  };
  try {
    await rig("up");
    const [files, tarball] = [join(dir, "files"), join(dir, "image.tar")];
    const config = JSON.stringify(layOut(files));
    const pack = 'chmod -R a+rX "$1" && "$0" image "$1" "$2" "$3" >"$4"';
    await run("bash", ["-c", pack, RIG, files, image, config, tarball]);
    await rig("load", tarball);
    for (const [port, server] of Object.entries(servers)) {
      await once(server.listen(join(dir, `${port}.sock`)), "listening");
      chmodSync(join(dir, `${port}.sock`), 0o666);
    }
    await once(api.listen(0, "127.0.0.1"), "listening");
  } catch (error) {
    await stop();
    throw error;
  }
  const kubeconfig = join(dir, "kubeconfig");
  const inner = readFileSync(join(dir, "kube/kubeconfig"), "utf8");
  writeFileSync(kubeconfig, inner.replace(":6443", `:${api.address().port}`));
  return {
    kube: controlPlaneIn(join(dir, "kube"), kubeconfig).kube,
    dir,
    /** Runs a command on the node, and resolves to its stdout. */
    exec: async (...command) => (await rig("exec", ...command)).stdout,
    stop,
  };
}
