import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "@jest/globals";
import { stringify } from "yaml";
import { pinOf, resolveTarget } from "../../../src/controllers/deprovision/target.js";
import { destroy } from "../../../src/index.js";
import { scratch, teardown } from "../../support/command.js";
import { certificate } from "./support/certificate.js";
import { PROJECT, startStub } from "./support/stub.js";

const tls = certificate();
const client = certificate();
let stub, secure, mutual, folder;

beforeAll(async () => {
  [stub, secure, mutual] = await Promise.all([
    startStub(),
    startStub(tls),
    startStub({ ...tls, ca: client.cert, requestCert: true }),
  ]);
});
afterAll(() => [stub, secure, mutual].map((one) => one.stop()));
beforeEach(() => {
  folder = scratch();
  for (const one of [stub, secure]) one.clear();
});
afterEach(() => folder.remove());

const cloudsOf = (lab) => stringify({ clouds: { lab } });
const sent = () => JSON.parse(stub.calls[0].body).auth;

/** Runs the command in a folder with these files, whose `home` is the user's. */
function runWith(files, env = {}) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder.dir, name)), { recursive: true });
    writeFileSync(join(folder.dir, name), content);
  }
  const target = "--platform openstack --cloud lab --infra-id demo-x7k2p".split(" ");
  const options = { cwd: folder.dir, env: { HOME: join(folder.dir, "home"), ...env } };
  return teardown(["destroy", "cluster", ...target, "--dry-run", "--output", "json"], options);
}

function withAccess(access) {
  const identifiers = [{ openshiftClusterID: "demo-x7k2p" }];
  return destroy({ platform: "openstack", cloud: "lab", infraID: "demo-x7k2p", identifiers }, { access });
}
const withEntry = (entry, certificates) =>
  withAccess({ secret: { "clouds.yaml": cloudsOf(entry) }, certificates, ambient: false });

describe("the files", () => {
  test("OS_CLIENT_CONFIG_FILE comes before the working directory, that before the user's, and no other variable counts", async () => {
    const as = (username) => cloudsOf({ auth: { ...stub.auth, username } });
    const userWith = async (files, env) => {
      stub.clear();
      await runWith(files, { OS_USERNAME: "variable", OS_CLOUD: "another", ...env });
      return sent().identity.password.user.name;
    };
    expect(await userWith({ "home/.config/openstack/clouds.yml": as("home") })).toBe("home");
    expect(await userWith({ "clouds.yaml": as("here") })).toBe("here");
    expect(await userWith({ "chosen.yaml": as("chosen") }, { OS_CLIENT_CONFIG_FILE: "chosen.yaml" })).toBe("chosen");
  });

  test("secure.yaml beats clouds.yaml, which beats its profile", async () => {
    const vendor = {
      auth: { auth_url: stub.auth.auth_url, username: "profile", password: "profile", project_id: "profile" },
    };
    await runWith({
      "clouds-public.yaml": stringify({ "public-clouds": { vendor } }),
      "clouds.yaml": cloudsOf({ profile: "vendor", auth: { username: "main", password: "main" } }),
      "home/.config/openstack/secure.yaml": cloudsOf({ auth: { password: "secure" } }),
    });
    expect(sent()).toMatchObject({
      identity: { password: { user: { name: "main", password: "secure" } } },
      scope: { project: { id: "profile" } },
    });
  });

  test.each([
    ["UTF-8 with a byte-order mark", "utf8"],
    ["UTF-16", "utf16le"],
  ])(
    "%s, CRLF, anchors, any case and values that look like numbers are read as they were meant",
    async (_, encoding) => {
      const lines = [
        `base: &base {Auth_URL: " ${stub.auth.auth_url}/v3/ ", username: " demo "}`,
        "Clouds:\n  lab:\n    cacert:\n    verify: No\n    identity_api_version: 3\n    color: blue",
        "    Auth:\n      <<: *base\n      password: 007e1\n      project_id: 1234e5\n      token: null",
      ];
      const { code } = await runWith({
        "clouds.yaml": Buffer.from(`\ufeff${lines.join("\n").replaceAll("\n", "\r\n")}`, encoding),
      });
      expect(code).toBe(0);
      expect(stub.calls[0].path).toBe("/v3/auth/tokens");
      expect(sent()).toMatchObject({
        identity: { password: { user: { name: "demo", password: "007e1" } } },
        scope: { project: { id: "1234e5" } },
      });
    },
  );

  test.each([
    ["no file", undefined, 4, /no clouds.yaml/],
    ["another cloud's name", "clouds: {prod: {}, test: {}}", 4, /no cloud named lab. It has: prod, test/],
    ["broken YAML", 'clouds:\n  lab:\n    password: s3cret: "', 2, /clouds.yaml is not valid YAML at line 3/],
    ["no URL", cloudsOf({ auth: { password: "s3cret" } }), 2, /clouds.lab.auth.auth_url must be/],
    ["a method that needs a browser", cloudsOf({ auth_type: "v3oidcauthcode" }), 2, /auth_type must be/],
    ["an entry that contains itself", "clouds:\n  lab: &lab\n    auth: *lab", 2, /nested/],
    [
      "a file of 90,000 keys",
      `clouds:\n${Array.from({ length: 90_000 }, (_, n) => ` k${n}:`).join("\n")}`,
      4,
      /It has: k0, .{0,200} and 89980 more/,
    ],
    ["800 KB of brackets", "[".repeat(800_000), 2, /nested more than/],
    [
      "a URL that is too long",
      cloudsOf({ auth: { auth_url: `http://127.0.0.1:1${"/".repeat(800_000)}x` } }),
      2,
      /auth_url is too long/,
    ],
    ["a file that is too large", "#".repeat(2 ** 20 + 1), 2, /larger than 1 MiB/],
  ])("%s is named as the cause, and no secret is shown", async (_, content, exit, message) => {
    const { code, report, stdout, stderr } = await runWith(content ? { "clouds.yaml": content } : {}, {
      OS_CLIENT_CONFIG_FILE: "clouds.yaml",
    });
    expect([code, report.message]).toEqual([exit, expect.stringMatching(message)]);
    expect(stdout + stderr).not.toContain("s3cret");
  });

  test("secure.yaml and clouds-public.yaml have the same bounds, and a field in 30,000 spellings is merged once", async () => {
    const entry = { "clouds.yaml": cloudsOf({ profile: "vendor", auth: stub.auth }) };
    const deep = "[".repeat(800_000);
    expect((await runWith({ ...entry, "clouds-public.yaml": deep })).report.message).toMatch(/public.yaml is nested/);
    expect((await runWith({ "secure.yaml": deep })).report.message).toMatch(/secure.yaml is nested/);
    const spelling = (n) =>
      "abcdefghijklmno".split("").map((letter, at) => ((n >> at) & 1 ? letter.toUpperCase() : letter));
    const fields = Array.from({ length: 30_000 }, (_, n) => `  ${spelling(n).join("")}: {k${n}: a}`);
    const files = { "clouds-public.yaml": "", "secure.yaml": `clouds:\n lab:\n${fields.join("\n")}` };
    expect((await runWith(files)).report.outcome).toBe("NothingFound");
  });

  test("cacert, cert and key are read from the paths given", async () => {
    const entry = { auth: mutual.auth, cacert: "ca.pem", cert: "~/me.pem", key: "me.key" };
    const files = {
      "clouds.yaml": cloudsOf(entry),
      "ca.pem": tls.cert,
      "home/me.pem": client.cert,
      "me.key": client.key,
    };
    expect((await runWith(files)).report.outcome).toBe("NothingFound");
    const { report } = await runWith({ "me.key": tls.key });
    expect(report).toMatchObject({ outcome: "InvalidInput", message: expect.stringContaining("cert and key") });
  });
});

describe("signing in", () => {
  test.each([
    [{ user_domain_name: "people", domain_id: "both" }, { name: "people" }, { id: "both" }],
    [{ project_domain_id: "work", default_domain: "last" }, { id: "last" }, { id: "work" }],
  ])("the domains of %j fill in for each other", async (fields, ofUser, ofProject) => {
    await withEntry({ auth: { ...stub.auth, ...fields } });
    expect([sent().identity.password.user.domain, sent().scope.project.domain]).toEqual([ofUser, ofProject]);
  });

  test("a URL that ends in v2.0 uses that API and its catalog", async () => {
    const serviceCatalog = [{ type: "image", endpoints: [{ region: "one", publicURL: `${stub.url}/image` }] }];
    const body = { access: { token: { id: "old", tenant: { id: PROJECT } }, serviceCatalog } };
    stub.intercept = ({ path }) => (path === "/v2.0/tokens" ? { status: 200, body } : undefined);
    const report = await withEntry({ auth: { ...stub.auth, auth_url: `${stub.auth.auth_url}/v2.0` } });
    expect(report.outcome).toBe("NothingFound");
    expect(sent()).toEqual({ passwordCredentials: { username: "demo", password: "s3cret" }, tenantName: "demo" });
    expect(stub.calls[1].headers["x-auth-token"]).toBe("old");
  });

  test("a token that is for no project is not used", async () => {
    stub.intercept = () => ({ status: 201, body: { token: {} } });
    const report = await withEntry({ auth: stub.auth });
    expect(report).toMatchObject({ outcome: "AuthenticationFailed", message: expect.stringContaining("project_id") });
  });

  test("an unknown CA is refused with the cure, unless verify is false", async () => {
    expect(await withEntry({ auth: secure.auth })).toMatchObject({
      outcome: "Incomplete",
      message: expect.stringContaining("cacert"),
    });
    expect(secure.calls).toEqual([]);
    expect((await withEntry({ auth: secure.auth, verify: false })).outcome).toBe("NothingFound");
  });
});

describe("the catalog", () => {
  beforeEach(() => {
    const endpoints = ["one/public", "two/public", "two/internal"].map((place) => {
      const [region_id, name] = place.split("/");
      return { region_id, interface: name, url: `${stub.url}/image/${place}` };
    });
    stub.catalog = [{ type: "image", endpoints }];
  });

  test.each([
    [{ region_name: "two" }, "/two/public/v2/images"],
    [{ region_name: "two", interface: "public", endpoint_type: "internalURL" }, "/two/internal/v2/images"],
    [{ regions: [{ name: "two", values: { interface: "internal" } }, "one"] }, "/two/internal/v2/images"],
  ])("%j leads to %s", async (fields, path) => {
    await withEntry({ auth: stub.auth, ...fields });
    expect(stub.calls[1].path).toBe(path);
  });

  test("with no region the first is searched, with a warning", async () => {
    expect((await withEntry({ auth: stub.auth })).warnings[0]).toMatch(/only one is searched, of one, two/);
  });

  test("neither a mistyped region nor a missing interface looks like an empty cloud", async () => {
    const region = await withEntry({ auth: stub.auth, region_name: "Two" });
    expect(region).toMatchObject({ outcome: "Refused", message: expect.stringContaining("one, two") });
    const internal = await withEntry({ auth: stub.auth, region_name: "one", interface: "internal" });
    expect(internal).toMatchObject({ outcome: "Incomplete", unchecked: [{ kind: "glance:image" }] });
  });
});

describe("a tenant's Secret", () => {
  test.each([undefined, "/etc/openstack-ca/ca.crt", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem"])(
    "has its certificates trusted when cacert is %s",
    async (cacert) => {
      expect((await withEntry({ auth: secure.auth, cacert }, { "ca.crt": tls.cert })).outcome).toBe("NothingFound");
    },
  );

  test("adds its certificates to those of NODE_EXTRA_CA_CERTS", async () => {
    const lay = (name, text) => {
      mkdirSync(dirname(join(folder.dir, name)), { recursive: true });
      writeFileSync(join(folder.dir, name), text);
      return join(folder.dir, name);
    };
    const platform = { openstack: { cloud: "lab" } };
    const spec = { infraID: "demo-x7k2p", platform, timeout: "1m" };
    const order = { spec, pin: pinOf(resolveTarget(spec, {})), deletedBefore: 0 };
    const flags = {
      order: JSON.stringify(order),
      credentials: dirname(lay("credentials/clouds.yaml", cloudsOf({ auth: secure.auth }))),
      certificates: dirname(lay("certificates/other.crt", client.cert)),
      result: lay("result", ""),
    };
    const args = ["run-job", ...Object.entries(flags).flatMap(([flag, value]) => [`--${flag}`, value])];
    const under = async (env) => JSON.parse((await teardown(args, { env })).stdout);
    expect((await under({})).message).toContain("self-signed");
    expect(await under({ NODE_EXTRA_CA_CERTS: lay("extra.crt", tls.cert) })).toMatchObject({ outcome: "NothingFound" });
  });

  test.each(["cacert", "cert", "key"])("cannot name a local file in %s", async (field) => {
    const file = join(folder.dir, "local.pem");
    writeFileSync(file, tls.cert);
    for (const path of [file, `/etc/openstack-ca/../..${file}`]) {
      const report = await withEntry({ auth: secure.auth, [field]: path });
      expect(report).toMatchObject({ outcome: "Refused", message: expect.stringContaining(field) });
    }
    expect(secure.calls).toEqual([]);
  });

  test("is never completed from the operator's own files, which serve only where they are allowed", async () => {
    const file = join(folder.dir, "clouds.yaml");
    writeFileSync(file, cloudsOf({ auth: stub.auth }));
    process.env.OS_CLIENT_CONFIG_FILE = file;
    const { password: _, ...auth } = stub.auth;
    for (const secret of [{}, { "clouds.yaml": cloudsOf({ auth }) }]) {
      expect((await withAccess({ secret, ambient: true })).outcome).toBe("AuthenticationFailed");
    }
    expect((await withAccess({ ambient: false })).outcome).toBe("Refused");
    expect(stub.calls).toEqual([]);
    expect((await withAccess({ ambient: true })).outcome).toBe("NothingFound");
  });
});
