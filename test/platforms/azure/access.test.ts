/** Each way to sign in, in each cloud. */
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { beforeEach, expect, test } from "@jest/globals";
import { CLIENT, SECRET, TENANT } from "../../support/azure/entra.js";
import { PRINCIPAL, SUBSCRIPTION } from "../../support/azure/index.js";
import { expectEnd, ID, useAzure } from "./world.js";

const world = useAzure();
let cluster;
beforeEach(() => (cluster = world.azure.cluster(ID, { masters: 1, workers: 0 })));

const plan = (env) =>
  world.run(["destroy", "cluster", "--dir", cluster.dir, "--dry-run", "--log-level", "debug"], {
    env: { ...world.azure.route, ...env },
  });
const withFile = (content, env = {}) =>
  plan({
    AZURE_AUTH_LOCATION: world.azure.file(
      "given.json",
      Buffer.isBuffer(content) || typeof content === "string" ? content : JSON.stringify(content),
    ),
    ...env,
  });

test.each(["AzureUSGovernmentCloud", "AzureChinaCloud"])("%s is reached at its own hosts alone", async (cloudName) => {
  const { azure } = world;
  azure.store.remove(cluster.group.id);
  azure.server.cloudName = cloudName;
  world.settle();
  world.expectClean(await world.destroy(azure.cluster("beta-b4c5d")));
  expectEnd(await world.run(["scan", "--platform", "azure", "--cloud", cloudName.toLowerCase()]), 0, cloudName);
});

test("the installer's file is read as people save it, and where the installer keeps it", async () => {
  const { azure } = world;
  const loose = {
    SubscriptionID: ` ${SUBSCRIPTION.toUpperCase()} `,
    clientid: CLIENT,
    ClientSecret: `${SECRET}\n`,
    tenantID: TENANT,
    clientCertificate: null,
  };
  const text = `\uFEFF${JSON.stringify(loose, null, 2).replaceAll("\n", "\r\n")}`;
  for (const content of [text, Buffer.from(text, "utf16le"), { ...PRINCIPAL, subscriptionId: undefined }])
    expectEnd(await withFile(content), 0);
  mkdirSync(join(azure.dir, ".azure"));
  azure.file(".azure/osServicePrincipal.json", JSON.stringify(PRINCIPAL));
  expectEnd(await plan({ HOME: azure.dir }), 0);
});

test("bad credentials name their cause, and never the secret", async () => {
  const wrong = await withFile({ ...PRINCIPAL, clientSecret: "hunter2-wrong" });
  expectEnd(wrong, 4, "AADSTS7000215: Invalid client secret provided.");
  expect([wrong.stdout + wrong.stderr, world.azure.server.calls.length]).toEqual([
    expect.not.stringContaining("hunter2"),
    1,
  ]);
  expectEnd(await withFile({ ...PRINCIPAL, tenantId: "contoso.example" }), 4, "AADSTS90002");
  expectEnd(await withFile({ ...PRINCIPAL, tenantId: "../common" }), 4, "tenant ID");
  expectEnd(await withFile(`{"clientSecret": ${SECRET}}`), 2, "given.json");
  expectEnd(
    await withFile({ appId: CLIENT, password: SECRET, tenant: TENANT }),
    2,
    "Write clientId, clientSecret and tenantId",
  );
  expectEnd(await withFile(PRINCIPAL, { AZURE_SUBSCRIPTION_ID: TENANT }), 2, "AZURE_SUBSCRIPTION_ID");
  expectEnd(await plan({ AZURE_AUTH_LOCATION: "/nonexistent/file.json" }), 4, "cannot be read");
  expectEnd(await plan({}), 4, "az login");
  world.azure.subscription(TENANT, "Sandbox");
  expectEnd(await withFile({ ...PRINCIPAL, subscriptionId: "" }), 4, "name no subscription");
});

test("a workload identity and a secret come from the usual variables", async () => {
  const { azure } = world;
  const env = { AZURE_TENANT_ID: TENANT, AZURE_CLIENT_ID: CLIENT, AZURE_SUBSCRIPTION_ID: SUBSCRIPTION };
  azure.entra.federatedToken = "dummy.projected.token";
  expectEnd(await plan({ ...env, AZURE_FEDERATED_TOKEN_FILE: azure.file("token", "dummy.projected.token\n") }), 0);
  expectEnd(await plan({ ...env, AZURE_FEDERATED_TOKEN_FILE: azure.file("token", "another") }), 4);
  expectEnd(
    await plan({
      ...env,
      AZURE_CLIENT_SECRET: SECRET,
      AZURE_AUTHORITY_HOST: "https://127.0.0.1:1/",
      MSAL_FORCE_REGION: "eastus",
    }),
    0,
  );
});

test("a certificate signs, as PEM or as PKCS #12, and comes before a secret", async () => {
  const { azure } = world;
  const openssl = (line) => execFileSync("openssl", line.split(" "), { cwd: azure.dir, stdio: "pipe" });
  openssl("req -x509 -newkey rsa:2048 -noenc -config /dev/null -subj /CN=sp -keyout sp.key -out sp.crt");
  openssl("pkcs12 -export -inkey sp.key -in sp.crt -certfile ca.pem -passout pass:dummy -out sp.pfx");
  const read = (name) => readFileSync(join(azure.dir, name), "utf8");
  azure.entra.certificate = read("sp.crt");
  const using = (clientCertificate, clientCertificatePassword?) =>
    withFile({ ...PRINCIPAL, clientSecret: "old", clientCertificate, clientCertificatePassword });
  expectEnd(await using(azure.file("sp.pem", read("ca.pem") + read("sp.crt") + read("sp.key"))), 0);
  expectEnd(await using(join(azure.dir, "sp.pfx"), "dummy"), 0);
  expectEnd(await using(join(azure.dir, "sp.pfx"), "wrong"), 4, "clientCertificatePassword");
});

test("a file with no secret means the machine's managed identity, as for the installer", async () => {
  const asked = [];
  const service = createServer(({ url }, response) => {
    const query = new URL(url, "http://127.0.0.1").searchParams;
    asked.push(query.get("client_id"));
    const resource = query.get("resource");
    response.end(
      JSON.stringify({
        access_token: world.azure.entra.issue(resource),
        expires_on: String(Math.round(Date.now() / 1000) + 3600),
        resource,
        token_type: "Bearer",
      }),
    );
  });
  await once(service.listen(0, "127.0.0.1"), "listening");
  const env = { AZURE_POD_IDENTITY_AUTHORITY_HOST: `http://127.0.0.1:${service.address().port}` };
  const result = await withFile({ ...PRINCIPAL, clientSecret: undefined }, env).finally(() => service.close());
  expectEnd(result, 0);
  expect(asked).toEqual([CLIENT, CLIENT]);
});

test("TLS is verified whatever the variables say", async () => {
  expectEnd(
    await withFile(PRINCIPAL, { NODE_EXTRA_CA_CERTS: "", NODE_TLS_REJECT_UNAUTHORIZED: "0" }),
    3,
    "NODE_EXTRA_CA_CERTS",
  );
  expect(world.azure.server.calls).toEqual([]);
});
