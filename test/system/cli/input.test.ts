import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { MAIN, SEALED_ENV, scratch, teardown } from "../../support/command.js";
import { metadataOf, REPORT_FIELDS } from "./fixtures.js";

const folder = scratch();
let connections = 0;
const cloud = createServer((socket) => {
  connections++;
  socket.destroy();
});
let env;

beforeAll(async () => {
  await once(cloud.listen(0, "127.0.0.1"), "listening");
  env = { AWS_ENDPOINT_URL: `http://127.0.0.1:${cloud.address().port}` };
  const files = {
    good: JSON.stringify(metadataOf("demo-x7k2p")),
    broken: '{"infraID": "demo-x7k2p",\n "aws": {',
    wordy: JSON.stringify({ infraID: "demo-x7k2p", libvirt: { uri: `test://${":".repeat(1e6)}` } }),
    many: JSON.stringify({
      infraID: "a",
      aws: { region: "us-east-1", identifier: Array(2500).fill({ cluster: "a" }) },
    }),
    crowded: `{${'"a":1,'.repeat(150_000)}"a":1}`,
    nutanix: JSON.stringify({ infraID: "demo-x7k2p", nutanix: {} }),
  };
  const cluster = { server: env.AWS_ENDPOINT_URL, "insecure-skip-tls-verify": true };
  const contexts = Array.from({ length: 500 }, (_, index) => ({
    name: `c${index}`,
    context: { cluster: "a", user: "a" },
  }));
  const kubeconfig = { clusters: [{ name: "a", cluster }], contexts, "current-context": "c499" };
  writeFileSync(join(folder.dir, "kubeconfig"), JSON.stringify(kubeconfig));
  writeFileSync(join(folder.dir, "brackets"), "[".repeat(800_000));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(join(folder.dir, name));
    writeFileSync(join(folder.dir, name, "metadata.json"), text);
  }
});
afterAll(() => {
  cloud.close();
  folder.remove();
});

const run = (args, input?) => teardown(args, { env, cwd: folder.dir, input });

test.each([
  ["destroy cluster", "metadata.json cannot be read: there is no such file"],
  ["destroy cluster --dir broken", "broken/metadata.json: it is not valid JSON: line 2"],
  ["destroy cluster --dir nutanix", "nutanix is not supported"],
  ["destroy cluster --dir good/metadata.json", "--dir takes a directory"],
  ["destroy cluster --metadata good", "it is a directory"],
  ["destroy cluster --metadata /dev/zero", "larger than 1 MiB"],
  ["destroy cluster --dir wordy", "uri is longer than 4096 characters"],
  ["destroy cluster --dir crowded", "it has more than 10000 values"],
  ["destroy cluster --dir many", "identifier is longer than 32768 characters"],
  [
    "delete cluster a --yes --kubeconfig /dev/zero",
    "/dev/zero cannot be read as a kubeconfig: it is larger than 32 MiB",
  ],
  ["delete cluster a --yes --kubeconfig kubeconfig -p /dev/zero", "/dev/zero is larger than 32 MiB"],
  ["delete cluster a --yes --kubeconfig kubeconfig -p brackets", "brackets is nested more than 100 levels deep"],
  ["destroy cluster --metadata -", "stdin: it is empty"],
  ["destroy cluster --dir=", "It is empty"],
  ["destroy cluster --dir good --dir nutanix", "already given"],
  ["destroy cluster --dir good --metadata good/metadata.json", "cannot be used with"],
  ["destroy cluster good", "too many arguments"],
  ["destroy cluster --dir good --dryrun", "Did you mean --dry-run?"],
  ["destroy cluster --dir good --keep --dry-run", "the value is missing"],
  ["destroy cluster --dir good --keep tag:", "Write tag:KEY"],
  ["destroy cluster --dir good --timeout 30", "not a duration"],
  ["destroy cluster --dir good --log-level loud", "one of: debug, info, warn, error"],
  ["destroy cluster --dir good --owner-tag env=prod", "no key that identifies a cluster"],
  ["destroy cluster --dir good --region us-west-2", "--region gives us-west-2, but good/metadata.json has us-east-1"],
  ["destroy cluster --dir good --infra-id demo2-x7k2p", "--infra-id gives demo2-x7k2p"],
  ["destroy cluster --dir good --cloud lab", "--cloud is for openstack"],
  ["destroy cluster --dir good --graph plan.png", "must end in .svg"],
  ["destroy cluster --dir good --graph nowhere/plan.svg", "cannot be written"],
  ["destroy cluster --platform aws --infra-id demo-x7k2p --yes", "--region is missing"],
  ["destroy cluster --platform aws --region us-east-1 --yes", "--infra-id is missing"],
  ["destroy cluster --platform aws --region us-east-1 --infra-id demo-* --yes", "--infra-id may hold only"],
  ["aws-tag-deprovision", "missing required argument"],
  ["aws-tag-deprovision demo", "Write KEY=VALUE"],
  ["aws-tag-deprovision kubernetes.io/cluster/demo=owned env=prod", "no key that identifies a cluster"],
  ["aws-tag-deprovision kubernetes.io/cluster/demo=shared", "does not own"],
])("`%s` exits 2 before any call, and names the cause", async (line, cause) => {
  const { code, report, stderr } = await run([...line.split(" "), "--output", "json"]);
  expect(report.message).toContain(cause);
  expect(stderr).toContain(cause);
  expect(Object.keys(report)).toEqual(REPORT_FIELDS);
  expect([code, report.outcome, connections]).toEqual([2, "InvalidInput", 0]);
});

test.each([
  ["scan", "--platform is missing"],
  ["scan --platform aws", "--region is missing"],
  ["scan --platform openstack --cloud lab --all-regions", "--all-regions is not for openstack"],
  ["scan --platform aws --region us-east-1 --older-than 2", "not a duration"],
  ["scan --platform aws --region us-east-1 --write-metadata good/metadata.json", "cannot be written"],
])("`%s` exits 2 before any call, in the shape of a scan", async (line, cause) => {
  const { code, report } = await run([...line.split(" "), "--output", "json"]);
  expect(report).toMatchObject({ outcome: "InvalidInput", message: expect.stringContaining(cause), clusters: [] });
  expect([code, connections]).toEqual([2, 0]);
});

test("with no file, no --yes and no terminal it refuses, even if a yes is piped in", async () => {
  const args = "destroy cluster --platform aws --region us-east-1 --infra-id demo-x7k2p --output json";
  const { code, report } = await run(args.split(" "), "yes\n");
  expect(report.message).toContain("--yes");
  expect([code, report.outcome, connections]).toEqual([5, "Refused", 0]);
});

test("in text, an error goes to stderr alone, and no file is made or removed", async () => {
  const before = readdirSync(folder.dir, { recursive: true });
  for (const dir of ["nutanix", "absent"]) {
    expect(await run(["destroy", "cluster", "--dir", dir])).toMatchObject({
      code: 2,
      stdout: "",
      stderr: expect.stringMatching(/^InvalidInput: .*\n$/),
    });
  }
  expect(readdirSync(folder.dir, { recursive: true })).toEqual(before);
});

test("a control character in a flag is escaped in the error", async () => {
  const { stderr } = await run(["destroy", "cluster", "--dir", "a\u001b[2J\u009b\nb"]);
  expect(stderr).toContain("a\\u001b[2J\\u009b\\u000ab");
});

test("a stdin that never ends is given up at the timeout", async () => {
  const args = [MAIN, "destroy", "cluster", "--metadata", "-", "--timeout", "200ms"];
  const [code] = await once(spawn(process.execPath, args, { env: SEALED_ENV }), "exit");
  expect(code).toBe(2);
});

test("a pipe is read as a file is, and one that nobody writes to is given up at the timeout", async () => {
  execFileSync("mkfifo", [join(folder.dir, "pipe")]);
  const args = ["destroy", "cluster", "--metadata", "pipe"];
  expect((await run([...args, "--timeout", "200ms"])).stderr).toContain("did not end before the timeout");
  const deletion = await run("delete cluster a --yes --kubeconfig pipe --timeout 200ms".split(" "));
  expect(deletion.stderr).toContain("did not end before the timeout");
  spawn("sh", ["-c", "cat nutanix/metadata.json >pipe"], { cwd: folder.dir });
  expect((await run(args)).stderr).toContain("the platform nutanix is not supported");
});

test("a missing or unknown command exits 2, and --version prints the version", async () => {
  expect(await run(["destroy"])).toMatchObject({ code: 2, stderr: expect.stringContaining("Usage: teardown destroy") });
  expect(await run(["destory"])).toMatchObject({ code: 2, stderr: expect.stringContaining("Did you mean destroy?") });
  expect(await run(["--version"])).toMatchObject({ code: 0, stdout: expect.stringMatching(/^\d+\.\d+\.\d+\n$/) });
});
