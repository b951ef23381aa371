import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { bucket, profile, role, snapshot, subnet, tag, tagList, volume, vpc, zone } from "./build.js";
import { certificate } from "./certificate.js";
import { INSTALLER_POLICY } from "./policies.js";
import { refusal, startProxy } from "./proxy.js";
import {
  aws,
  besideNeighbour,
  destroy,
  efs,
  expectAsBefore,
  expectOutcome,
  iam,
  ID,
  metadataDir,
  NEIGHBOUR,
} from "./world.js";
import { newFolder, OWNED, route53, run, SHARED, SMALL, useAws } from "./world.js";

useAws();

const plan = (env, fields) =>
  run(["destroy", "cluster", "--dir", metadataDir(fields), "--dry-run", "--timeout", "60s"], env);

function file(text) {
  const path = join(newFolder(), "file");
  writeFileSync(path, text);
  return path;
}

describe("with only the policy that the installer documents", () => {
  test("the bootstrap and then the cluster are destroyed, and its shared tags removed", async () => {
    await besideNeighbour();
    const [home, nodes] = [await subnet(await vpc()), await profile("corporate", await role("corporate"))];
    const shared = await zone("example.net", { vpc: await vpc() });
    const before = await aws.inventory();
    const dir = await aws.seed(ID, "--bootstrap", ...SMALL);
    await tag(home, SHARED);
    await iam.tag_role({ RoleName: nodes, Tags: tagList(SHARED) });
    await iam.tag_instance_profile({ InstanceProfileName: nodes, Tags: tagList(SHARED) });
    await route53.change_tags_for_resource({
      ResourceType: "hostedzone",
      ResourceId: shared,
      AddTags: tagList(SHARED),
    });
    await aws.configure({ allow: INSTALLER_POLICY });
    expectOutcome(await run(["destroy", "bootstrap", "--dir", dir]), "Completed");
    expect(expectOutcome(await destroy(dir), "Completed").unchecked).toEqual([]);
    await expectAsBefore(before);
  });

  test("a backup is still kept, and a type beyond that policy is reported with the action to grant", async () => {
    await besideNeighbour();
    await snapshot({ ...OWNED, "velero.io/backup": "nightly" });
    await efs.create_file_system({ CreationToken: "ours", Tags: tagList(OWNED) });
    const before = await aws.inventory();
    await aws.configure({ allow: INSTALLER_POLICY });
    const { remaining, unchecked } = expectOutcome(await destroy(metadataDir()), "Incomplete");
    expect(JSON.stringify([remaining, unchecked])).toMatch(/elasticfilesystem:Describe\w+/);
    await expectAsBefore(before);
  });
});

describe("credentials", () => {
  const NO_KEYS = { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined };
  const OTHER = "111122223333";
  const keys = (id) => `aws_access_key_id = ${id}\naws_secret_access_key = dummy\n`;
  beforeAll(() => aws.reset());

  async function keysUsedWith(env) {
    await aws.forgetCalls();
    const { target } = expectOutcome(await plan({ ...NO_KEYS, ...env }), "NothingFound");
    return { account: target.account, keys: [...new Set((await aws.calls()).map((call) => call.key))] };
  }

  test("come from a profile", async () => {
    const AWS_SHARED_CREDENTIALS_FILE = file(`[default]\n${keys("AKIADEFAULT")}[lab]\n${keys("AKIALAB")}`);
    expect((await keysUsedWith({ AWS_SHARED_CREDENTIALS_FILE, AWS_PROFILE: "lab" })).keys).toEqual(["AKIALAB"]);
  });

  test("come from a profile's role, whatever region the profile names", async () => {
    const config = `[default]\nregion = eu-west-1\nrole_arn = arn:aws:iam::${OTHER}:role/admin\nsource_profile = base\n[profile base]\n`;
    expect((await keysUsedWith({ AWS_CONFIG_FILE: file(config + keys("AKIABASE")) })).account).toBe(OTHER);
    expect(
      (await aws.calls()).filter(({ action, region }) => action.startsWith("ec2:") && region !== "us-east-1"),
    ).toEqual([]);
  });

  test("come from a web identity token", async () => {
    const env = { AWS_WEB_IDENTITY_TOKEN_FILE: file("token"), AWS_ROLE_ARN: `arn:aws:iam::${OTHER}:role/pod` };
    expect((await keysUsedWith(env)).account).toBe(OTHER);
  });

  test("come from a credential_process", async () => {
    const answer = file(JSON.stringify({ Version: 1, AccessKeyId: "AKIAPROCESS", SecretAccessKey: "dummy" }));
    const AWS_CONFIG_FILE = file(`[default]\ncredential_process = cat ${answer}\n`);
    expect((await keysUsedWith({ AWS_CONFIG_FILE })).keys).toEqual(["AKIAPROCESS"]);
  });

  test("that are missing, or whose role may not be assumed, are an authentication failure", async () => {
    expect(expectOutcome(await plan(NO_KEYS), "AuthenticationFailed").message).toMatch(/credentials/i);
    await aws.configure({ faults: [{ action: "sts:AssumeRole", code: "AccessDenied", status: 403 }] });
    const config = `[default]\nrole_arn = arn:aws:iam::${OTHER}:role/admin\nsource_profile = base\n[profile base]\n`;
    const result = await plan({ ...NO_KEYS, AWS_CONFIG_FILE: file(config + keys("AKIABASE")) });
    await aws.calm();
    expect(expectOutcome(result, "AuthenticationFailed").message).toContain("grant sts:AssumeRole");
  });

  test("come from a profile's role at a custom endpoint, though the profile asks for FIPS and STS fails twice", async () => {
    const config = `[default]\nuse_fips_endpoint = true\nrole_arn = arn:aws:iam::${OTHER}:role/admin\nsource_profile = base\n[profile base]\n`;
    const spoilt = [{ status: 200, body: "<html/>" }, refusal("sts", "AuthFailure")];
    const proxy = await startProxy(({ action }) => action === "AssumeRole" && spoilt.pop());
    const { account } = await keysUsedWith({ ...proxy.env, AWS_CONFIG_FILE: file(config + keys("AKIABASE")) });
    proxy.stop();
    expect([account, spoilt]).toEqual([OTHER, []]);
  });
});

describe("endpoints", () => {
  let files, secure, tunneller, tunnelURL;
  const tunnels = [];
  beforeAll(async () => {
    await aws.reset();
    await Promise.all([volume(OWNED), bucket("alpha-registry", OWNED)]);
    files = certificate();
    secure = await startProxy(undefined, { key: readFileSync(files.key), cert: readFileSync(files.cert) });
    tunneller = createServer().on("connect", (request, client) => {
      tunnels.push(request.url);
      const server = connect(new URL(secure.url).port, "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
      for (const socket of [client, server])
        socket.on("error", () => {}).on("close", () => [client, server].map((one) => one.destroy()));
      client.pipe(server).pipe(client);
    });
    await once(tunneller.listen(0, "127.0.0.1"), "listening");
    tunnelURL = `http://127.0.0.1:${tunneller.address().port}`;
  });
  afterAll(() => {
    secure.stop();
    tunneller.close();
  });

  test("a certificate that nobody vouches for is named as the cause", async () => {
    const { code, report } = await plan(secure.env);
    expect([code === 0, report.message]).toEqual([false, expect.stringMatching(/certificate.*AWS_CA_BUNDLE/)]);
    expect(secure.seen).toEqual([]);
  });

  test("AWS_CA_BUNDLE vouches for it, and loopback needs no proxy", async () => {
    const env = { ...secure.env, AWS_CA_BUNDLE: files.cert, HTTPS_PROXY: tunnelURL };
    expect(expectOutcome(await plan(env), "Planned").planned).toHaveLength(2);
    expect(tunnels).toEqual([]);
  });

  test("HTTPS_PROXY carries the calls, those for a profile's role too", async () => {
    const profiles = `[default]\nrole_arn = arn:aws:iam::123456789012:role/admin\nsource_profile = base
[profile base]\naws_access_key_id = AKIABASE\naws_secret_access_key = dummy\n`;
    const env = {
      // Only the proxy knows this name. The emulator would read most others as a bucket's.
      AWS_ENDPOINT_URL: "https://localhost.test",
      AWS_CA_BUNDLE: files.cert,
      HTTPS_PROXY: tunnelURL,
      AWS_CONFIG_FILE: file(profiles),
      AWS_ACCESS_KEY_ID: undefined,
    };
    expect(expectOutcome(await plan(env), "Planned").planned).toHaveLength(2);
    expect([...new Set(tunnels)]).toEqual(["localhost.test:443"]);
  });

  test("an AWS_CA_BUNDLE that cannot be read is invalid input", async () => {
    const { message } = expectOutcome(
      await plan({ ...secure.env, AWS_CA_BUNDLE: "/nonexistent/ca.pem" }),
      "InvalidInput",
    );
    expect(message).toContain("/nonexistent/ca.pem");
  });

  test("a proxy's refusal of the tunnel is named with its status and the endpoint", async () => {
    const refusing = createServer().on("connect", (_, client) =>
      client.end("HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 900\r\n\r\n<html>"),
    );
    await once(refusing.listen(0, "127.0.0.1"), "listening");
    const HTTPS_PROXY = `http://127.0.0.1:${refusing.address().port}`;
    const result = await plan({ AWS_ENDPOINT_URL: "https://aws.invalid", HTTPS_PROXY });
    refusing.close();
    expect(expectOutcome(result, "Incomplete").message).toMatch(/HTTP 407.*aws\.invalid/);
  });

  test("serviceEndpoints redirect the services that they name, in the cluster's region, and no other", async () => {
    const [named, usual] = [await startProxy(), await startProxy()];
    const names = ["ec2", "elasticloadbalancing", "s3", "tagging"];
    const serviceEndpoints = [...names, "Route 53", "servicequotas"].map((name) => ({ name, url: named.url }));
    const result = await plan(usual.env, { serviceEndpoints });
    for (const proxy of [named, usual]) proxy.stop();
    expectOutcome(result, "Planned");
    const at = ({ seen }, region) =>
      new Set(seen.filter((call) => call.region === region).map(({ service }) => service));
    const services = (proxy) => at(proxy, "us-east-1");
    expect([at(named, "eu-west-1"), at(usual, "eu-west-1")]).toEqual([new Set(), new Set(["ec2"])]);
    expect(services(named)).toEqual(new Set([...names, "route53"]));
    expect(
      [...services(usual)]
        .filter((service) => !/elasticfilesystem|autoscaling/.test(service))
        .sort((a, b) => a.localeCompare(b)),
    ).toEqual(["iam", "sts"]);
  });
});

describe("partitions", () => {
  const regionsOf = async (service) =>
    new Set((await aws.calls()).filter(({ action }) => action.startsWith(service)).map(({ region }) => region));

  test("a cluster in GovCloud is destroyed, and its global resources are sought in us-gov-west-1", async () => {
    const region = "us-gov-east-1";
    await aws.reset();
    await aws.seed(NEIGHBOUR, "--region", region, "--cluster-name", "myalpha", ...SMALL);
    const before = await aws.inventory(region);
    expectOutcome(await destroy(await aws.seed(ID, "--region", region, ...SMALL)), "Completed");
    await expectAsBefore(before, region);
    expect(await regionsOf("tagging")).toEqual(new Set([region, "us-gov-west-1"]));
  });

  test.each([
    ["cn-north-1", ["cn-north-1", "cn-northwest-1"]],
    ["eu-west-1", ["eu-west-1", "us-east-1"]],
    ["us-isob-east-1", ["us-isob-east-1"]],
    ["eusc-de-east-1", ["eusc-de-east-1"]],
  ])("a cluster in %s is sought by tag in %j", async (region, regions) => {
    await aws.reset();
    await plan({}, { region });
    expect(await regionsOf("tagging")).toEqual(new Set(regions));
    expect(await regionsOf("ec2")).toEqual(new Set([region]));
  });
});
