/** Each kubeconfig is given to kubectl too, and a real API server says who each of the two is. */
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { createServer as createHttpsServer, request } from "node:https";
import { connect, createServer } from "node:net";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";
import { promisify } from "node:util";
import { afterAll, afterEach, beforeAll, describe, expect, jest, test } from "@jest/globals";
import { parse, stringify } from "yaml";
import * as z from "zod";
import { openKubeConfig } from "../../../src/kube/config.js";
import { runPlugin } from "../../../src/kube/plugin.js";
import { Transport } from "../../../src/kube/transport.js";
import { SEALED_ENV, scratch, teardown, until } from "../../support/command.js";
import { startKube } from "../../support/kube.js";

const REVIEW = {
  method: "POST",
  path: "/apis/authentication.k8s.io/v1/selfsubjectreviews",
  body: { apiVersion: "authentication.k8s.io/v1", kind: "SelfSubjectReview" },
  timeoutMs: 60_000,
  signals: [],
};
const [V1, BETA] = ["v1", "v1beta1"].map((version) => `client.authentication.k8s.io/${version}`);
const [ANN, BOB] = ["ann", "bob"].map((name) => `system:serviceaccount:default:${name}`);
const { dir, remove } = scratch();
const cleanups = [];
const tokens = {};
let kube, cluster, serving;
let count = 0;

const read = (name) => readFileSync(join(dir, name), "utf8");
const base64 = (content) => Buffer.from(content).toString("base64");
function saved(name, content) {
  mkdirSync(dirname(join(dir, name)), { recursive: true });
  writeFileSync(join(dir, name), content, { mode: 0o755 });
  return join(dir, name);
}

beforeAll(async () => {
  const key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes";
  const issue = (name, more = "") =>
    `openssl req -x509 ${key} -keyout ${name}.key -out ${name}.crt -subj /CN=${name}/O=staff ${more}`;
  const signed = ["carol", "dave"].map((name) => issue(name, "-CA clients.crt -CAkey clients.key"));
  execFileSync("sh", ["-ec", [issue("clients"), ...signed].join("\n")], { cwd: dir, stdio: "pipe" });
  // The rig's server is started with one more flag, so that it knows client certificates.
  const real = execFileSync("sh", ["-c", "command -v kube-apiserver"], { encoding: "utf8" }).trim();
  saved("bin/kube-apiserver", `#!/bin/sh\nexec "${real}" --client-ca-file "${dir}/clients.crt" "$@"\n`);
  kube = await startKube({ PATH: `${dir}/bin:${process.env.PATH}` });
  const admin = parse(readFileSync(kube.kubeconfig, "utf8"));
  cluster = admin.clusters[0].cluster;
  tokens.admin = admin.users[0].user.token;
  for (const name of ["ann", "bob"]) {
    await kube.kubectl("create", "serviceaccount", name);
    tokens[name] = (await kube.kubectl("create", "token", name)).trim();
    saved(`${name}.token`, `${tokens[name]}\n`);
  }
  const pki = (name) => readFileSync(join(kube.dir, "pki", name));
  serving = { cert: pki("server.crt"), key: pki("server.key") };
  saved("ca.crt", pki("ca.crt"));
  saved("empty", "");
}, 400_000);
afterEach(() => {
  jest.useRealTimers();
  for (const cleanup of cleanups.splice(0)) cleanup();
});
afterAll(async () => {
  await kube?.stop();
  remove();
});

const configOf = (user, changes = {}) => ({
  "current-context": "c",
  contexts: [{ name: "c", context: { cluster: "k", user: "u" } }],
  clusters: [{ name: "k", cluster: { ...cluster, ...changes } }],
  users: [{ name: "u", user }],
});
const write = (config, name = `config-${++count}`) => saved(name, stringify(config));
const file = (user, changes) => write(configOf(user, changes));
const NO_CA = { "certificate-authority-data": undefined };

function clientOf(config) {
  const client = new Transport(config);
  cleanups.push(() => client.close());
  return client;
}
const whoIs = async (client) => (await client.send(REVIEW, (reply) => reply.json(z.object({})))).status.userInfo;
const ours = async (path) => whoIs(clientOf(await openKubeConfig(path)));

async function kubectls(paths) {
  const args = ["auth", "whoami", "-o", "json", "--cache-dir", join(dir, "cache")];
  const running = promisify(execFile)("kubectl", args, { env: { ...SEALED_ENV, KUBECONFIG: paths } });
  running.child.stdin.end();
  return JSON.parse((await running).stdout).status.userInfo;
}

async function expectBoth(path, username) {
  const expected = await kubectls(path);
  expect(expected.username).toBe(username);
  expect(await ours(path)).toEqual(expected);
}

/** An `exec` entry. Each run of `script` first adds a line to `runs()`. */
function plugin(script, more = {}) {
  const name = `plugins/${++count}`;
  saved(`${name}.runs`, "");
  saved(name, `#!/bin/sh\necho "$KUBERNETES_EXEC_INFO" >>"$0.runs"\n${script}\n`);
  const runs = () =>
    read(`${name}.runs`)
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  return { exec: { apiVersion: V1, command: `./${name}`, interactiveMode: "Never", ...more }, runs };
}
const credential = (status, apiVersion = V1) => JSON.stringify({ apiVersion, kind: "ExecCredential", status });
const prints = (status, apiVersion) => `cat <<END\n${credential(status, apiVersion)}\nEND`;
const giving = (status) => plugin(prints(status)).exec;
const pairOf = (name) => ({ clientCertificateData: read(`${name}.crt`), clientKeyData: read(`${name}.key`) });
const CAROL = { "client-certificate": "carol.crt", "client-key": "carol.key" };

async function listening(server) {
  const sockets = [];
  server.on("connection", (socket) => sockets.push(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  cleanups.push(() => server.close() && sockets.forEach((socket) => socket.destroy()));
  return `127.0.0.1:${server.address().port}`;
}

/** A gateway to the API server, which takes `prefix` off each path and chooses the Authorization header. */
const gateway = (prefix, authorize) => (incoming, outgoing) => {
  if (!incoming.url.startsWith(`${prefix}/`)) return void outgoing.writeHead(404).end();
  const headers = { ...incoming.headers, authorization: authorize(incoming.headers.authorization) };
  const options = { method: incoming.method, headers, ca: read("ca.crt"), agent: false };
  const answer = (reply) => reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
  incoming.pipe(request(cluster.server + incoming.url.slice(prefix.length), options, answer));
};

/** Whatever a proxy is asked for, it leads to the API server. */
function tunnel(socket) {
  const far = connect(Number(new URL(cluster.server).port), "127.0.0.1").on("error", () => {});
  socket
    .on("close", () => far.destroy())
    .pipe(far)
    .pipe(socket);
}

describe("the identity is kubectl's", () => {
  test.each([
    ["a token", ANN, () => ({ token: tokens.ann })],
    ["a relative tokenFile", ANN, () => ({ tokenFile: "ann.token" })],
    ["a tokenFile beside a token", BOB, () => ({ token: tokens.ann, tokenFile: "bob.token" })],
    ["a token beside a missing tokenFile", ANN, () => ({ token: tokens.ann, tokenFile: "absent" })],
    ["certificate files", "carol", () => CAROL],
    [
      "certificate data",
      "dave",
      () => ({ "client-certificate-data": base64(read("dave.crt")), "client-key-data": base64(read("dave.key")) }),
    ],
    ["a certificate beside a token", "carol", () => ({ ...CAROL, token: tokens.ann })],
    [
      "empty and null fields",
      ANN,
      () => ({ token: tokens.ann, tokenFile: "", exec: null, as: "", "as-user-extra": null }),
    ],
    ["a v1 plugin", ANN, () => ({ exec: giving({ token: tokens.ann }) })],
    [
      "a v1beta1 plugin with arguments and variables",
      BOB,
      () => ({
        exec: plugin(prints({ token: "$1$REST" }, BETA), {
          apiVersion: BETA,
          interactiveMode: undefined,
          args: [tokens.bob.slice(0, 9)],
          env: [{ name: "REST", value: tokens.bob.slice(9) }],
        }).exec,
      }),
    ],
    [
      "a plugin on PATH",
      ANN,
      () => ({ exec: { ...giving({}), command: "echo", args: [credential({ token: tokens.ann })] } }),
    ],
    [
      "a plugin that leaves an agent running",
      ANN,
      () => {
        const agent = `(while [ -d "${dir}" ]; do sleep 1; done) >/dev/null &`;
        // kubectl's own stderr would be held open too, and this test waits for that.
        return {
          exec: plugin(`grep -q kubectl /proc/$PPID/comm && exec 2>&-\n${agent}\n${prints({ token: tokens.ann })}`)
            .exec,
        };
      },
    ],
    ["a plugin's certificate", "dave", () => ({ exec: giving(pairOf("dave")) })],
    ["a token beside a plugin", BOB, () => ({ token: tokens.bob, exec: giving({ token: tokens.ann }) })],
    ["a certificate beside a plugin", "carol", () => ({ ...CAROL, exec: giving(pairOf("dave")) })],
    ["as", "erin", () => ({ token: tokens.admin, as: "erin" })],
    [
      "as, with a UID, groups and extras",
      "zoë",
      () => ({
        exec: giving({ token: tokens.admin }),
        as: "zoë",
        "as-uid": "42",
        "as-groups": ["a, b", "開発"],
        "as-user-extra": { "example.com/Scope (é%)": ["x", "w"], reason: ["z"] },
      }),
    ],
  ])("with %s", (_, username, user) => expectBoth(file(user()), username));

  test.each([
    ["an authority in a relative file", () => ({ ...NO_CA, "certificate-authority": "ca.crt" })],
    ["insecure-skip-tls-verify", () => ({ ...NO_CA, "insecure-skip-tls-verify": true })],
    ["tls-server-name", () => ({ "tls-server-name": "localhost" })],
    ["a final slash", () => ({ server: `${cluster.server}/` })],
    [
      "a path",
      async () => {
        const server = createHttpsServer(serving, gateway("/k8s/c-1", String));
        return { server: `https://${await listening(server)}/k8s/c-1?ignored` };
      },
    ],
  ])("for a cluster with %s", async (_, changes) => expectBoth(file({ token: tokens.ann }, await changes()), ANN));

  test("with a password", async () => {
    const authorize = (header) => `Bearer ${header === `Basic ${base64("ann:pä:ss")}` ? tokens.ann : "wrong"}`;
    const address = await listening(createHttpsServer(serving, gateway("", authorize)));
    await expectBoth(file({ username: "ann", password: "pä:ss" }, { server: `https://${address}` }), ANN);
    const inUrl = file({ token: tokens.bob }, { server: `https://ann:p%C3%A4%3Ass@${address}` });
    await expectBoth(inUrl, ANN);
    expect(clientOf(await openKubeConfig(inUrl)).server).toBe(`https://${address}`);
  });

  test.each([
    ["http://", {}],
    ["", {}],
    ["", { ...NO_CA, "insecure-skip-tls-verify": true }],
  ])("with the scheme %j and %j, where a proxy signs in and no token is sent", async (scheme, more) => {
    const address = await listening(createHttpServer(gateway("", (header) => header ?? `Bearer ${tokens.bob}`)));
    await expectBoth(file({ token: tokens.ann }, { ...more, server: scheme + address }), BOB);
  });

  test.each(["http", "https"])("through an %s proxy-url with a password", async (scheme) => {
    const asked = new Set();
    const proxy = scheme === "http" ? createHttpServer() : createHttpsServer(serving);
    proxy.on("connect", ({ url, headers }, socket) => {
      if (headers["proxy-authorization"] !== `Basic ${base64("me:pw")}`)
        return void socket.end("HTTP/1.1 407 No\r\n\r\n");
      asked.add(url);
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      tunnel(socket);
    });
    const address = await listening(proxy);
    const through = { "proxy-url": `${scheme}://me:pw@${address}`, server: "https://127.0.0.1:1" };
    await expectBoth(file(CAROL, through), "carol");
    await expectBoth(
      file(CAROL, { ...through, server: "https://127.0.0.2:1", "tls-server-name": "localhost" }),
      "carol",
    );
    expect([...asked]).toEqual(["127.0.0.1:1", "127.0.0.2:1"]);
    await expect(ours(file(CAROL, { ...through, server: "https://127.0.0.2:1" }))).rejects.toThrow("altnames");
    await expect(ours(file(CAROL, { "proxy-url": `${scheme}://${address}` }))).rejects.toThrow("HTTP 407");
  });

  test("through a socks5 proxy-url", async () => {
    const proxy = createServer(async (socket) => {
      for (const answer of [
        [5, 0],
        [5, 0, 0, 1, 0, 0, 0, 0, 0, 0],
      ]) {
        await once(socket, "data");
        socket.write(Buffer.from(answer));
      }
      tunnel(socket);
    });
    const through = { "proxy-url": `socks5://${await listening(proxy)}`, server: "https://127.0.0.1:1" };
    await expectBoth(file(CAROL, through), "carol");
  });

  test("beside broken entries that are not in use", async () => {
    const config = configOf({ token: tokens.ann });
    config.contexts.unshift({ name: "no-cluster", context: { user: "u" } }, { name: "bare" }, { context: {} });
    config.clusters.unshift({ name: "no-server", cluster: {} }, { name: "null", cluster: null });
    config.users.unshift({ name: "lost", user: { tokenFile: "absent", exec: {}, "auth-provider": { name: "gcp" } } });
    await expectBoth(write(config), ANN);
    // kubectl refuses these, but they are as harmless.
    config.users.push({ name: "lost", user: 7 }, config.users[1]);
    expect((await ours(write(config))).username).toBe(ANN);
  });

  test("in YAML 1.1, with a repeated key and a second document", async () => {
    const config = stringify(configOf({ token: tokens.ann }, { ...NO_CA, "insecure-skip-tls-verify": true }));
    await expectBoth(saved("loose", `current-context: old\n${config.replace(": true", ": yes")}---\nusers: []\n`), ANN);
  });

  test("from several files, of which the first gives a whole entry and the folder of its paths", async () => {
    const { users, ...rest } = configOf({ token: tokens.admin, as: "erin" });
    saved("elsewhere/ann.token", tokens.bob);
    const first = write({ users: [{ name: "u", user: { tokenFile: "ann.token" } }] }, "elsewhere/config");
    const paths = [
      join(dir, "absent"),
      join(dir, "empty"),
      "",
      first,
      write({ ...rest, users }),
      write({ "current-context": "x" }),
    ];
    const replaced = jest.replaceProperty(process, "env", { ...SEALED_ENV, KUBECONFIG: paths.join(":") });
    cleanups.push(() => replaced.restore());
    expect((await kubectls(paths.join(":"))).username).toBe(BOB);
    expect((await ours(undefined)).username).toBe(BOB);
  });
});

describe("no request is sent", () => {
  const without = (list) => write({ ...configOf({ token: tokens.ann }), [list]: [] });
  test.each([
    ['the user "u", which does not exist', () => without("users")],
    ['the cluster "k", which does not exist', () => without("clusters")],
    ["it would be anonymous", () => file({ Token: "hunter2" })],
    ["it would be anonymous", () => file({ "client-key": "carol.key" })],
    ["absent cannot be read (ENOENT)", () => file({ tokenFile: "absent" })],
    ["empty is empty", () => file({ tokenFile: "empty" })],
    ["larger than 1 MiB", () => file({ tokenFile: "/dev/zero" })],
    ["its token has a line break", () => file({ token: "hunter2\nhunter2" })],
    ["but no client-key", () => file({ "client-certificate": "carol.crt" })],
    ["is not that of its client certificate", () => file({ ...CAROL, "client-key": "dave.key" })],
    ["not in PEM form", () => file({ "client-certificate-data": "!", "client-key-data": "hunter2" })],
    ["but no as", () => file({ token: tokens.admin, "as-groups": ["viewers"] })],
    ["as-groups must be of the type array", () => file({ token: tokens.admin, as: "erin", "as-groups": "viewers" })],
    ["both a token and a username", () => file({ token: tokens.ann, username: "bob", password: "hunter2" })],
    ["auth-provider.name must be oidc", () => file({ "auth-provider": { name: "gcp", config: {} } })],
    ["proxy-url is not an http", () => file(CAROL, { "proxy-url": "ftp://me:hunter2@127.0.0.1:1" })],
    ["altnames", () => file(CAROL, { "tls-server-name": "other.test" })],
    [
      "is given twice",
      () => write({ ...configOf(), users: [CAROL, { token: "hunter2" }].map((user) => ({ name: "u", user })) }),
    ],
    ["exit code 3: sign in first", () => file({ exec: plugin("echo hunter2; echo sign in first >&2; exit 3").exec })],
    ["printed no ExecCredential", () => file({ exec: plugin("echo hunter2").exec })],
    ["neither a token nor a certificate", () => file({ exec: giving({}) })],
    ["but not both", () => file({ exec: giving({ clientKeyData: "hunter2" }) })],
    ["did not answer in the version", () => file({ exec: plugin(prints({ token: tokens.ann }, BETA)).exec })],
    ["needs a terminal", () => file({ exec: plugin("", { interactiveMode: "Always" }).exec })],
    ["(ENOENT): Get it", () => file({ exec: plugin("", { command: "./absent", installHint: "Get it" }).exec })],
  ])("where kubectl fails too: %s", async (cause, make) => {
    const path = make();
    // kubectl reads a file with no end for ever.
    if (!cause.includes("MiB")) await expect(kubectls(path)).rejects.toThrow();
    const { message } = await ours(path).catch((error) => error);
    expect(message).toContain(cause);
    expect(message).not.toContain("hunter2");
  });

  test("after a plugin has printed too much, or has taken too long", async () => {
    await expect(ours(file({ exec: plugin("exec yes").exec }))).rejects.toThrow("printed more than 1 MiB");
    jest.useFakeTimers();
    const running = runPlugin({ command: "sleep", args: ["600"] }, cluster);
    jest.advanceTimersByTime(120_000);
    await expect(running).rejects.toThrow("did not end in 120s");
  });

  test("by the command while its plugin hangs, and the plugin ends with it", async () => {
    const path = file({ exec: plugin(`echo $$ >"${dir}/pid"; exec sleep 600`).exec });
    const { code } = await teardown([
      "delete",
      "cluster",
      "demo",
      "--kubeconfig",
      path,
      "--dry-run",
      "--timeout",
      "5s",
    ]);
    expect(code).toBe(3);
    const state = () => promisify(execFile)("ps", ["-o", "stat=", "-p", read("pid").trim()]).catch((error) => error);
    await until("the plugin to end", async () => !/^[RS]/.test((await state()).stdout));
  });
});

describe("credentials are renewed", () => {
  const becomes = (client, username, ms) =>
    until(username, async () => (await whoIs(client).catch(() => {}))?.username === username, ms);

  test("from a tokenFile when the server refuses the old token, and from certificate files in time", async () => {
    saved("rotating", "revoked");
    const byToken = clientOf(await openKubeConfig(file({ tokenFile: "rotating" })));
    await expect(whoIs(byToken)).rejects.toMatchObject({ status: 401 });
    saved("rotating", tokens.bob);
    await becomes(byToken, BOB, 8000);

    const use = (name) => saved("both.pem", read(`${name}.crt`) + read(`${name}.key`));
    const byCertificate = clientOf(
      await openKubeConfig(file({ "client-certificate": use("carol"), "client-key": "both.pem" })),
    );
    await becomes(byCertificate, "carol");
    saved("rotating", "");
    use("dave");
    await becomes(byCertificate, "dave");
    expect((await whoIs(byToken)).username).toBe(BOB);
  });

  test("by one run of a plugin for all requests and clients, which is told what kubectl tells it", async () => {
    const { exec, runs } = plugin(prints({ token: tokens.ann }), { provideClusterInfo: true });
    const extensions = [{ name: "client.authentication.k8s.io/exec", extension: { audience: "a", port: 1 } }];
    const path = file(
      { exec },
      { ...NO_CA, "certificate-authority": "ca.crt", "tls-server-name": "localhost", extensions },
    );
    const config = await openKubeConfig(path);
    const clients = [clientOf(config), clientOf(config)];
    await Promise.all(Array.from({ length: 20 }, (_, index) => whoIs(clients[index % 2])));
    await kubectls(path);
    await whoIs(clients[0]);
    expect(runs()).toHaveLength(2);
    expect(runs()[0]).toEqual(runs()[1]);
  });

  test("by a plugin when they expire or are refused, but not for each request when it fails", async () => {
    const { exec } = plugin(`cat "${saved("output", credential({ token: "revoked" }))}"`);
    const client = clientOf(await openKubeConfig(file({ exec })));
    await expect(whoIs(client)).rejects.toMatchObject({ status: 401 });
    saved("output", credential({ ...pairOf("carol"), expirationTimestamp: new Date().toISOString() }));
    await becomes(client, "carol");
    saved("output", credential(pairOf("dave")));
    await becomes(client, "dave");

    const failing = plugin("exit 1");
    const refused = clientOf(await openKubeConfig(file({ exec: failing.exec })));
    for (let tries = 0; tries < 20; tries++) await expect(whoIs(refused)).rejects.toThrow("exit code 1");
    expect(failing.runs().length).toBeLessThan(5);
  });

  test("by a plugin before they expire, so that no request waits for it or fails with it", async () => {
    const hour = (count) => new Date(Date.now() + count * 3_600_000).toISOString();
    const output = saved("ahead", credential({ token: tokens.ann, expirationTimestamp: hour(1) }));
    const { exec, runs } = plugin(`until [ -e "${output}" ]; do sleep 0.1; done; cat "${output}"`);
    const client = clientOf(await openKubeConfig(file({ exec })));
    await becomes(client, ANN);
    const now = Date.now;
    const late = jest.spyOn(Date, "now").mockImplementation(() => now() + 3_550_000);
    cleanups.push(() => late.mockRestore());

    saved("ahead", "broken");
    await until("a run that fails", async () => (await whoIs(client)) && runs().length >= 2);
    await pause(300);
    rmSync(output);
    const failed = runs().length;
    await until("a run that hangs", async () => (await whoIs(client)) && runs().length > failed);
    expect((await whoIs(client)).username).toBe(ANN);
    renameSync(saved("next", credential({ token: tokens.bob, expirationTimestamp: hour(1) })), output);
    await becomes(client, BOB);
    expect(runs()).toHaveLength(failed + 1);
  });

  test("by an OIDC issuer, whose new refresh token kubectl can go on with", async () => {
    const expired = `e30.${Buffer.from('{"exp":1}').toString("base64url")}.x`;
    let valid = "first";
    const issuer = createHttpsServer(serving, async (incoming, outgoing) => {
      const answer = (status, body) =>
        outgoing.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
      if (incoming.url === "/.well-known/openid-configuration") return answer(200, { token_endpoint: `${url}/token` });
      const form = new URLSearchParams(await text(incoming));
      if (form.get("client_secret") !== "s") return answer(401, { error: "invalid_client" });
      if (form.get("refresh_token") !== valid) return answer(400, { error: "invalid_grant" });
      return answer(200, {
        access_token: "a",
        token_type: "Bearer",
        id_token: tokens.bob,
        refresh_token: (valid += "+"),
      });
    });
    const url = `https://${await listening(issuer)}`;
    const settings = {
      "idp-issuer-url": url,
      "idp-certificate-authority": join(dir, "ca.crt"),
      "client-id": "c",
      "client-secret": "s",
    };
    const oidc = (more) => file({ "auth-provider": { name: "oidc", config: { ...settings, ...more } } });
    await expectBoth(oidc({ "id-token": tokens.ann }), ANN);
    await expect(ours(oidc({ "id-token": expired }))).rejects.toThrow("has expired");
    await expect(ours(oidc({ "refresh-token": "spent" }))).rejects.toThrow("did not renew its id-token");

    const path = oidc({ "id-token": expired, "refresh-token": "first" });
    expect((await ours(path)).username).toBe(BOB);
    writeFileSync(path, readFileSync(path, "utf8").replace(tokens.bob, expired));
    expect((await kubectls(path)).username).toBe(BOB);
    expect(valid).toBe("first++");
  });
});
