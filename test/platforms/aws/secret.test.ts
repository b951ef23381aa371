/** Credentials from a tenant's Secret, as the operator hands them to the library. */
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { destroy } from "../../../src/operations/destroy/index.js";
import { SEALED_ENV } from "../../support/command.js";

const KEYS = { aws_access_key_id: "AKIATENANT", aws_secret_access_key: "tenant-secret" };
const keys = (id) => `aws_access_key_id = ${id}\naws_secret_access_key = tenant-secret\n`;
const role = (name) => `arn:aws:iam::111122223333:role/${name}`;

let calls, url;

/** STS alone: the key of a session is named after its role. */
async function answer(request, response) {
  const asked = new URLSearchParams(await text(request));
  const [action, key] = [asked.get("Action"), /Credential=(\w+)/.exec(request.headers.authorization)[1]];
  calls.push([key, asked.get("RoleArn"), asked.get("ExternalId")].filter(Boolean).join(" "));
  const result =
    action === "AssumeRole"
      ? `<Credentials><AccessKeyId>${asked.get("RoleArn").split("/")[1]}</AccessKeyId><SecretAccessKey>s</SecretAccessKey></Credentials>`
      : "<Account>111122223333</Account><Arn>arn:aws:iam::111122223333:user/tenant</Arn>";
  response.end(`<${action}Response><${action}Result>${result}</${action}Result></${action}Response>`);
}

const sts = createServer((request, response) => void answer(request, response));
beforeAll(async () => {
  await once(sts.listen(0, "127.0.0.1"), "listening");
  url = `http://127.0.0.1:${sts.address().port}`;
  for (const name of Object.keys(process.env)) if (/^AWS_|_proxy$/i.test(name)) delete process.env[name];
  Object.assign(process.env, SEALED_ENV, { AWS_ENDPOINT_URL: url, AWS_ACCESS_KEY_ID: "AKIAOPERATOR" });
});
afterAll(() => void sts.close());

/** Signs in, and stops there, since another account is expected. */
async function signIn(access, fields = {}) {
  calls = [];
  const identifiers = [{ "kubernetes.io/cluster/alpha-x7k2p": "owned" }];
  const target = { platform: "aws", region: "us-east-1", infraID: "alpha-x7k2p", identifiers, ...fields };
  const report = await destroy(target, { access: { ambient: false, ...access }, expectAccount: "000000000000" });
  expect(JSON.stringify(report)).not.toContain("tenant-secret");
  return report;
}

test.each([
  [
    "keys that end in a newline",
    { aws_access_key_id: "AKIATENANT\n", aws_secret_access_key: "tenant-secret\n" },
    ["AKIATENANT"],
  ],
  ["a credentials file", { credentials: `[default]\n${keys("AKIAFILE")}` }, ["AKIAFILE"]],
  ["an aws_config, which beats the keys", { ...KEYS, aws_config: `[default]\n${keys("AKIACONFIG")}` }, ["AKIACONFIG"]],
  [
    "an aws_config as Windows saves it",
    { aws_config: `\ufeff[default]\n${keys("AKIACONFIG")}`.replaceAll("\n", "\r\n") },
    ["AKIACONFIG"],
  ],
  [
    "an aws_config with only a region",
    { ...KEYS, aws_config: "# credential_process = old\n[default]\nregion = eu-west-1\n" },
    ["AKIATENANT"],
  ],
  [
    "a chain of roles",
    {
      aws_config: `[default]\nrole_arn = ${role("second")}\nexternal_id = a:1/b\nsource_profile = hop.1
[profile hop.1]\nrole_arn = ${role("first")}\nsource_profile = base\n[profile base]\n${keys("AKIABASE")}`,
    },
    [`AKIABASE ${role("first")}`, `first ${role("second")} a:1/b`, "second"],
  ],
  [
    "a profile whose keys and role are in two files",
    {
      credentials: `[default]\n${keys("AKIAFILE")}`,
      aws_config: `[default]\nrole_arn = ${role("admin")}\nsource_profile = default\n`,
    },
    [`AKIAFILE ${role("admin")}`, "admin"],
  ],
])("a Secret may hold %s", async (_, secret, expected) => {
  await signIn({ secret });
  expect(calls).toEqual(expected);
});

test("credentialsAssumeRole starts from the Secret's keys, or from the operator's own where that is allowed", async () => {
  const assumeRole = { roleARN: role("destroyer"), externalID: "tenant-1" };
  await signIn({ secret: KEYS, assumeRole });
  expect(calls).toEqual([`AKIATENANT ${role("destroyer")} tenant-1`, "destroyer"]);
  await signIn({ assumeRole, ambient: true });
  expect(calls).toEqual([`AKIAOPERATOR ${role("destroyer")} tenant-1`, "destroyer"]);
});

test.each([
  ["Credential_Process", { aws_config: "[default]\nCredential_Process=true\n" }],
  ["credential_process", { ...KEYS, credential_process: "true" }],
  [
    "web_identity_token_file",
    { credentials: `[default]\nrole_arn = ${role("pod")}\nweb_identity_token_file = /nonexistent\n` },
  ],
  ["own identity", { aws_config: `[default]\nrole_arn = ${role("pod")}\ncredential_source = Environment\n` }],
])("a Secret that needs %s is refused before any call", async (cause, secret) => {
  expect(await signIn({ secret })).toMatchObject({ outcome: "Refused", message: expect.stringContaining(cause) });
  expect(calls).toEqual([]);
});

test.each([
  ["no keys", {}],
  ["half a key", { aws_access_key_id: "AKIATENANT" }],
  [
    "roles in a ring",
    {
      aws_config: `[default]\nrole_arn = ${role("a")}\nsource_profile = b\n[profile b]\nrole_arn = ${role("b")}\nsource_profile = default\n`,
    },
  ],
])("a Secret with %s never falls back on the operator's own identity", async (_, secret) => {
  expect((await signIn({ secret, ambient: true })).outcome).toBe("AuthenticationFailed");
  expect(calls).toEqual([]);
});

test("a Secret's config file is bounded in size and in roles, and blank space costs nothing", async () => {
  const hop = (n) => `[${n || "default"}]\nrole_arn = ${role("a")}\nsource_profile = ${n + 1}\n`;
  for (const [aws_config, cause] of [
    ["[a]\n".repeat(20_000), "aws_config in the credentials Secret is over the limit of 64 KiB"],
    [
      Array.from({ length: 1000 }, (_, n) => hop(n))
        .join("")
        .slice(0, 60_000),
      "more than 10 roles",
    ],
  ]) {
    const report = await signIn({ secret: { ...KEYS, aws_config } });
    expect(report).toMatchObject({ outcome: "Refused", message: expect.stringContaining(cause) });
  }
  // A pattern that searched these again from each line would outlast the test.
  await signIn({ secret: { ...KEYS, notes: `${"\n".repeat(500_000)}x${"\u2028".repeat(200_000)}x` } });
  expect(calls).toEqual(["AKIATENANT"]);
});

test("the operator's own identity is not sent to an endpoint that the target supplies", async () => {
  const report = await signIn({ ambient: true }, { serviceEndpoints: [{ name: "sts", url }] });
  expect(report).toMatchObject({ outcome: "Refused", message: expect.stringContaining("serviceEndpoints") });
  expect(calls).toEqual([]);
});
