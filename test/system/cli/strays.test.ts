import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { scratch, start, teardown, until } from "../../support/command.js";

const { dir, remove } = scratch();
afterAll(remove);

/** Acts as a talkative library does, once the program's own code runs. SIGUSR2 makes it crash. */
const library = join(dir, "library.cjs");
writeFileSync(
  library,
  `process.on("newListener", function talk(name) {
    if (name !== "uncaughtException") return;
    process.off("newListener", talk);
    process.emitWarning("an old way", "DeprecationWarning", "DEP0169");
    process.emitWarning("two\\nlines");
    console.warn("from %s", "the console");
    console.log("chatter");
  });
  process.on("SIGUSR2", () => Promise.reject(new Error("a crash")));`,
);
const kubeconfig = join(dir, "kubeconfig");
writeFileSync(
  kubeconfig,
  `{current-context: c, contexts: [{name: c, context: {cluster: c, user: c}}], users: [{name: c, user: {token: t}}],
    clusters: [{name: c, cluster: {server: "https://127.0.0.1:1"}}]}`,
);
const env = { NODE_OPTIONS: `--require ${library}` };
const entries = (text) =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
const WARNINGS = [
  expect.objectContaining({ level: "warn", msg: "Warning: two\nlines" }),
  expect.objectContaining({ level: "warn", msg: "from the console" }),
];

test("the operator logs warnings, the console and its own crash as JSON", async () => {
  const flags = ["--kubeconfig", kubeconfig, "--health-address=0", "--metrics-address=0", "--log-level=debug"];
  const { child, output, done } = start(["operator", ...flags], { env });
  await until("the start", () => output.stderr.includes("Waiting for the Lease") || child.exitCode !== null);
  child.kill("SIGUSR2");
  const { code, stdout, stderr } = await done;
  expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
  expect(entries(stderr)).toEqual(
    expect.arrayContaining([
      ...WARNINGS,
      expect.objectContaining({ level: "debug", msg: "DeprecationWarning: an old way" }),
      expect.objectContaining({ level: "error", msg: "a crash", stack: expect.stringContaining("library.cjs") }),
    ]),
  );
});

test("a Job writes only JSON lines, also when it fails", async () => {
  const { code, stdout, stderr } = await teardown(["run-job", "--order={}", "--result", join(dir, "result")], { env });
  expect(code).toBe(2);
  expect(entries(stderr)).toEqual(expect.arrayContaining(WARNINGS));
  expect(entries(stdout)).toMatchObject([{ outcome: "InvalidInput", message: expect.stringContaining("version") }]);
});

test("the command line logs warnings in its own format, and deprecations only when debugging", async () => {
  const { stdout, stderr } = await teardown(["destroy", "cluster", "--dir", dir, "--dry-run", "-o", "json"], { env });
  expect(JSON.parse(stdout).outcome).toBe("InvalidInput");
  expect(stderr).toMatch(/^(\S+Z warn .*\n){2}InvalidInput: .*\n$/);
});
