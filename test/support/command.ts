import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const MAIN = join(ROOT, "dist/main.js");

/** A new empty folder, and the way to remove it. */
export function scratch() {
  const dir = mkdtempSync(join(tmpdir(), "teardown-"));
  return { dir, remove: () => rmSync(dir, { recursive: true, force: true }) };
}

/** Nothing of the developer's own clouds or clusters is inherited, and no default leads off this machine. */
export const SEALED_ENV = {
  PATH: process.env.PATH,
  HOME: "/nonexistent",
  AWS_EC2_METADATA_DISABLED: "true",
  AWS_ENDPOINT_URL: "http://127.0.0.1:1",
  AWS_ACCESS_KEY_ID: "AKIATEST",
  AWS_SECRET_ACCESS_KEY: "dummy-secret-key",
  METADATA_SERVER_DETECTION: "none",
  GCE_METADATA_HOST: "127.0.0.1:1",
  KUBECONFIG: "/nonexistent/kubeconfig",
};

/** Hundreds of short runs share a few cores, where optimising costs more than it saves. Benchmarks go without. */
const THRIFT = process.env.JEST_WORKER_ID
  ? ["--no-opt", "--sparkplug", "--single-threaded-gc", "--min-semi-space-size=16"]
  : [];

/** Starts the built command. `output` grows as it writes, and `done` resolves when it has exited. */
export function start(args, { env = {}, input, cwd } = {}) {
  const child = spawn(process.execPath, [...THRIFT, MAIN, ...args], { env: { ...SEALED_ENV, ...env }, cwd });
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
  child.stdin.on("error", () => {}).end(input);
  const done = new Promise((resolve) => child.on("close", (code, signal) => resolve({ code, signal, ...output })));
  return { child, output, done };
}

/** Runs the built command to its end. With `--output json`, `report` is the parsed result. */
export async function teardown(args, options = {}) {
  const result = await start(args, options).done;
  return { ...result, report: args.includes("json") && result.stdout ? JSON.parse(result.stdout) : undefined };
}

/** Polls until `probe` returns something truthy, and returns that. */
export async function until(what, probe, timeoutMs = 60_000) {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const value = await probe();
    if (value) return value;
    if (performance.now() > deadline) throw new Error(`Timed out waiting for ${what}`);
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
}
