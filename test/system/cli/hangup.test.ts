import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { MAIN, SEALED_ENV, scratch, start } from "../../support/command.js";

/** Runs a command on a terminal, but for its stdout. Closes the terminal when stdin ends, and exits as the command does. */
const WINDOW = `
import os, pty, sys
stdout = os.dup(1)
pid, terminal = pty.fork()
if pid == 0:
    os.dup2(stdout, 1)
    os.execv(sys.argv[1], sys.argv[1:])
sys.stdin.read()
os.close(terminal)
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))`;

const folder = scratch();
const kubeconfig = join(folder.dir, "kubeconfig");
const silent = createServer((socket) => socket.on("error", () => {}).resume());
let env;

beforeAll(async () => {
  await once(silent.listen(0, "127.0.0.1"), "listening");
  const server = `http://127.0.0.1:${silent.address().port}`;
  const clusters = [{ name: "a", cluster: { server, "insecure-skip-tls-verify": true } }];
  const contexts = [{ name: "a", context: { cluster: "a" } }];
  writeFileSync(kubeconfig, JSON.stringify({ clusters, contexts, "current-context": "a" }));
  env = { AWS_ENDPOINT_URL: server, KUBECONFIG: kubeconfig };
});
afterAll(() => {
  silent.close();
  folder.remove();
});

test.each([
  "destroy cluster --platform aws --region us-east-1 --infra-id demo-x7k2p --yes",
  "delete cluster demo --yes",
  "scan --platform aws --region us-east-1",
])("`%s` reports and exits 129 when its terminal is closed", async (line) => {
  const command = [process.execPath, MAIN, ...line.split(" "), "--output", "json"];
  const window = spawn("python3", ["-c", WINDOW, ...command], { env: { ...SEALED_ENV, TERM: "xterm", ...env } });
  await once(silent, "connection");
  window.stdin.end();
  const [stdout, [code]] = await Promise.all([text(window.stdout), once(window, "exit")]);
  expect([code, JSON.parse(stdout).outcome]).toEqual([129, "Cancelled"]);
});

test("the operator stops in good order on SIGHUP", async () => {
  const { child, done } = start(["operator", "--health-address", "0", "--metrics-address", "0"], { env });
  await once(silent, "connection");
  child.kill("SIGHUP");
  expect(await done).toMatchObject({ code: 0, signal: null });
});
