/** Each way to name a cluster, and to sign in. */
import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "@jest/globals";
import { load } from "js-yaml";
import { TYPES } from "../../../src/platforms/gcp/listings/types.js";
import { ROOT, SEALED_ENV } from "../../support/command.js";
import { addBootstrap } from "../../support/gcp/cluster.js";
import { REFRESH_TOKEN } from "../../support/gcp/iam.js";
import { HOST, PROJECT } from "../../support/gcp/index.js";
import { SOVEREIGN } from "../../support/gcp/server.js";
import { expectEnd, ID, ids, kinds, useGcp } from "./world.js";

const world = useGcp();
const { run, destroy, expectClean } = world;
const FLAGS = ["destroy", "cluster", "--platform", "gcp", "--infra-id", ID];
const plan = (env, ...flags) =>
  run([...FLAGS, "--dry-run", "--log-level", "debug", ...flags], { env: { ...world.gcp.route, ...env } });
const hosts = () => [...new Set(world.gcp.server.calls.map(({ url }) => url.host.replace(/^\w+/, "")))];

test("flags alone find the host project, and the metadata's project comes before the key's", async () => {
  const { gcp } = world;
  const cluster = gcp.cluster(ID, { shared: true });
  const env = {
    ...gcp.route,
    GOOGLE_APPLICATION_CREDENTIALS: gcp.file("other.json", JSON.stringify({ ...gcp.key, project_id: HOST })),
  };
  const { planned } = await run(["destroy", "cluster", "--dir", cluster.dir, "--dry-run"], { env });
  expectEnd(await run(FLAGS), 5);
  const result = await run([...FLAGS, "--region", "us-east1", "--expect-account", PROJECT, "--yes"]);
  expectClean(result);
  expect(new Set(result.planned)).toEqual(new Set(planned));
});

test("scan's metadata.json destroys a cluster", async () => {
  world.gcp.cluster(ID, { shared: true });
  const out = join(world.gcp.dir, "scanned");
  expectEnd(await run(["scan", "--platform", "gcp", "--project", PROJECT, "--write-metadata", out]), 0);
  expectClean(await destroy({ dir: join(out, ID) }));
});

test("bad input names its cause, and calls nothing", async () => {
  const file = (block) => ["destroy", "cluster", "--dir", world.gcp.metadata(ID, block)];
  const cases = [
    [file({ projectID: "815162342" }), "gcp.projectID is not the ID of a project"],
    [file({ endpoint: { name: "a.example.com/", clusterUseOnly: false } }), "gcp.endpoint"],
    [file({ firewallRulesManagement: "unmanaged" }), "must be Managed or Unmanaged"],
    [[...file({ projectID: PROJECT }), "--project", HOST], "--project gives"],
    [[...FLAGS, "--owner-tag", `cluster=${ID}`, "--dry-run"], "owner tag"],
  ];
  for (const [args, cause] of cases) {
    expectEnd(await run(args), 2, cause);
    expect(world.gcp.server.calls).toEqual([]);
  }
});

test.each([
  ["Cluster API's", false, ["bucket", "disk", "firewall", "instance", "membership"]],
  ["Terraform's", true, ["address", "bucket", "disk", "firewall", "instance", "instance-group", "membership"]],
])("destroy bootstrap takes %s machine with its ways in, and the rest stays", async (_, old, taken) => {
  const { gcp } = world;
  const cluster = gcp.cluster(ID, { old });
  addBootstrap(gcp, world.neighbour);
  world.settle();
  addBootstrap(gcp, cluster, old);
  const result = await run(["destroy", "bootstrap", "--dir", cluster.dir]);
  expectClean(result);
  expect(kinds(result.deleted)).toEqual(taken);
  expect((await run(["destroy", "bootstrap", "--dir", cluster.dir])).outcome).toBe("NothingFound");
});

test("the shipped role is enough, and --check-permissions names what is lacking in which project", async () => {
  const { gcp } = world;
  const { includedPermissions: role } = load(readFileSync(join(ROOT, "config/gcp/role.yaml"), "utf8"));
  expect(role).toEqual(expect.arrayContaining(TYPES.map(({ collection }) => `compute.${collection}.list`)));
  const cluster = gcp.cluster(ID, { shared: true });
  addBootstrap(gcp, cluster);
  gcp.allows = (permission, project) => !(project === HOST && permission === "compute.firewalls.delete");
  const refused = await destroy(cluster, "--check-permissions");
  expect(refused).toMatchObject({
    code: 5,
    permissions: { lacking: [{ action: "compute.firewalls.delete", reason: expect.stringContaining(HOST) }] },
  });
  gcp.allows = (permission) => role.includes(permission);
  expectEnd(await run(["destroy", "bootstrap", "--dir", cluster.dir, "--check-permissions"]), 0);
  expectClean(await destroy(cluster, "--check-permissions"));
});

test("the installer's variables and file are read as people save them, and then Google's default credentials", async () => {
  const { gcp } = world;
  const text = `\uFEFF${JSON.stringify(gcp.key, null, 2).replaceAll("\n", "\r\n")}`;
  expectEnd(await plan({ GCLOUD_KEYFILE_JSON: gcp.file("utf16.json", Buffer.from(text, "utf16le")) }), 0, PROJECT);
  mkdirSync(join(gcp.dir, ".config/gcloud"), { recursive: true });
  const login = {
    type: "authorized_user",
    client_id: "a",
    client_secret: "b",
    refresh_token: REFRESH_TOKEN,
    quota_project_id: HOST,
  };
  gcp.file(".config/gcloud/application_default_credentials.json", JSON.stringify(login));
  expectEnd(await plan({ HOME: gcp.dir }, "--project", PROJECT), 0, PROJECT);
  expect(gcp.server.calls.at(-1).headers["x-goog-user-project"]).toBe(HOST);
  mkdirSync(join(gcp.dir, ".gcp"));
  gcp.file(".gcp/osServiceAccount.json", text);
  expectEnd(await plan({ HOME: gcp.dir }), 0, PROJECT);
  expect(gcp.server.calls.at(-1).headers).not.toHaveProperty("x-goog-user-project");
});

test("a machine's own identity serves the command, and its account stays", async () => {
  const { accounts } = world.gcp.cluster(ID);
  const service = createServer(({ url }, response) => {
    const answer = url.includes("/token")
      ? JSON.stringify(world.gcp.iam.issue("user"))
      : url.includes("universe")
        ? "googleapis.com"
        : url.includes("/email")
          ? accounts[0]
          : PROJECT;
    response.writeHead(200, { "metadata-flavor": "Google" }).end(answer);
  });
  await once(service.listen(0, "127.0.0.1"), "listening");
  const env = {
    METADATA_SERVER_DETECTION: "assume-present",
    GCE_METADATA_HOST: `127.0.0.1:${service.address().port}`,
    NO_PROXY: "127.0.0.1",
  };
  const result = await plan(env, "--project", PROJECT).finally(() => service.close());
  expectEnd(result, 0);
  expect(ids(result.kept)).toContain(accounts[0]);
});

test("bad credentials name their cause, and never the key", async () => {
  const { gcp } = world;
  const using = (key) => plan({ GOOGLE_CREDENTIALS: typeof key === "string" ? key : JSON.stringify(key) });
  expectEnd(await using(gcp.keyOf("nobody@example.com")), 4, "invalid_grant");
  expectEnd(
    await using({ ...gcp.key, private_key: gcp.key.private_key.slice(0, 400) }),
    2,
    "private_key is not a private key",
  );
  expectEnd(await using(JSON.stringify(gcp.key).slice(0, -9)), 2, "GOOGLE_CREDENTIALS is not JSON");
  expectEnd(await using(btoa(JSON.stringify(gcp.key))), 4, "neither JSON nor the path");
  expectEnd(await plan({}, "--project", PROJECT), 4, "application-default login");
  expectEnd(
    await plan({ ...gcp.env, NODE_EXTRA_CA_CERTS: "", NODE_TLS_REJECT_UNAUTHORIZED: "0" }),
    3,
    "NODE_EXTRA_CA_CERTS",
  );
});

test("an endpoint is used only if it is not for the cluster alone, and a sovereign cloud has hosts of its own", async () => {
  const { gcp } = world;
  for (const [clusterUseOnly, own] of [
    [undefined, []],
    [true, []],
    [false, ["-psc1.p.googleapis.com"]],
  ]) {
    expectEnd(await destroy({ dir: gcp.metadata(ID, { endpoint: { Name: "psc1", clusterUseOnly } }) }), 0);
    expect(hosts()).toEqual([".googleapis.com", ...own]);
  }
  gcp.server.universe = SOVEREIGN;
  gcp.file("key.json", JSON.stringify({ ...gcp.key, universe_domain: SOVEREIGN }));
  expectClean(await destroy(gcp.cluster(ID)));
  expect(hosts()).toEqual([`.${SOVEREIGN}`]);
});

test("a program's access is trusted as little as a tenant's: only a key of a known universe, and only its email and key", async () => {
  const { gcp } = world;
  gcp.cluster(ID);
  const witness = join(gcp.dir, "ran");
  async function destroyAs(key) {
    const access = { secret: key && { "osServiceAccount.json": JSON.stringify(key) }, ambient: Boolean(key) };
    const program = `import { destroy } from "${join(ROOT, "dist/index.js")}"; const { outcome, message } = await destroy(...${JSON.stringify([{ platform: "gcp", infraID: ID }, { access }])}); console.log(outcome, message);`;
    const env = { ...SEALED_ENV, ...gcp.env, GOOGLE_EXTERNAL_ACCOUNT_ALLOW_EXECUTABLES: "1" };
    return (await promisify(execFile)(process.execPath, ["--input-type=module", "-e", program], { env })).stdout;
  }
  const credential_source = { executable: { command: `/usr/bin/touch ${witness}` } };
  for (const type of ["external_account", "impersonated_service_account", "authorized_user"])
    expect(await destroyAs({ ...gcp.key, type, credential_source })).toMatch(/^Refused .*service_account/);
  expect(await destroyAs({ ...gcp.key, universe_domain: "example.com" })).toMatch(/^Refused .*universe_domain/);
  expect(await destroyAs({ ...gcp.key, project_id: undefined })).toMatch(/^InvalidInput No project/);
  expect(await destroyAs(undefined)).toMatch(/^AuthenticationFailed .*Secret/);
  expect([gcp.server.calls, existsSync(witness)]).toEqual([[], false]);
  expect(
    await destroyAs({ ...gcp.key, token_uri: "https://elsewhere.googleapis.com/token", quota_project_id: HOST }),
  ).toMatch(/^Completed/);
  expect([world.left(), gcp.server.calls[0].url.host, gcp.server.calls.at(-1).headers["x-goog-user-project"]]).toEqual([
    [],
    "oauth2.googleapis.com",
    undefined,
  ]);
});
