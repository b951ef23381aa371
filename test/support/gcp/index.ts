/** A stand-in for Google Cloud: one project with a public zone, and the host project of a shared VPC. */
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "../command.js";
import { Maker, networkIn, seedCluster } from "./cluster.js";
import { Compute, link } from "./compute.js";
import { googleHome } from "./discovery.js";
import { Dns } from "./dns.js";
import { Iam, KEYS } from "./iam.js";
import { Clock } from "./replies.js";
import { Server } from "./server.js";
import { Filestore, Storage } from "./storage.js";

export const [PROJECT, HOST] = ["fleet-ci", "corp-host"];
export const CONDITION = { title: "until 2040", expression: 'request.time < timestamp("2040-01-01T00:00:00Z")' };

/** What the product calls a resource of Compute Engine. */
export const shortID = (path): string =>
  path.replace(`projects/${PROJECT}/`, "").replace(/^projects\/|(global|zones|regions)\/|[a-zA-Z]+\/(?=[^/]+$)/g, "");

export class Gcp {
  private readonly folder = scratch();
  dir = this.folder.dir;
  project = PROJECT;
  /** By ID, their states. */
  projects = new Map([PROJECT, HOST].map((id) => [id, "ACTIVE"]));
  /** The APIs that are turned off. */
  disabled = new Set();
  /** Whether the caller has a permission in a project. */
  allows = (_permission, _project) => true;
  /** The most items in a page. */
  page = 12;
  clock = new Clock();
  compute = new Compute(this);
  dns = new Dns(this);
  iam = new Iam(this);
  storage = new Storage(this);
  filestore = new Filestore(this);
  server = new Server(this.dir, this);
  publicZone = this.dns.zone(PROJECT, "public", "example.com.");
  /** The makers for the project's default network, and for the shared one. */
  user = new Maker(this, PROJECT, ...networkIn(this, PROJECT, "default", ["default-0", "default-1"]));
  hosted = new Maker(this, PROJECT, ...networkIn(this, HOST, "corp", ["control", "compute"]));
  corpZone = this.dns.zone(HOST, "corp-private", "example.com.", {
    visibility: "private",
    labels: { team: "network" },
    privateVisibilityConfig: { networks: [{ networkUrl: link(this.hosted.network) }] },
  });
  key = this.keyOf(this.iam.account(PROJECT, "installer", "installer"));

  static async start() {
    // A new machine installs them now, and not within a request.
    googleHome();
    const gcp = new Gcp();
    gcp.dns.record(gcp.publicZone, "www.example.com.", "192.0.2.10");
    gcp.dns.record(gcp.corpZone, "wiki.example.com.", "10.9.0.9");
    for (const project of [PROJECT, HOST]) {
      gcp.iam.grant(project, "roles/compute.viewer", "group:audit@example.com");
      gcp.iam.grant(project, "roles/owner", "group:on-call@example.com", CONDITION);
    }
    gcp.file("key.json", JSON.stringify(gcp.key));
    await gcp.server.listen();
    return gcp;
  }

  stop() {
    this.server.close();
    this.folder.remove();
  }

  keyOf(client_email) {
    const private_key = KEYS.privateKey.export({ type: "pkcs8", format: "pem" });
    return {
      type: "service_account",
      project_id: PROJECT,
      private_key_id: "1",
      private_key,
      client_email,
      token_uri: "https://oauth2.googleapis.com/token",
    };
  }

  /** Leads a command here, with no credentials. */
  get route() {
    return { HTTPS_PROXY: this.server.url, NODE_EXTRA_CA_CERTS: join(this.dir, "ca.pem") };
  }

  get env() {
    return { ...this.route, GOOGLE_APPLICATION_CREDENTIALS: join(this.dir, "key.json") };
  }

  cluster(infraID, options?) {
    return seedCluster(this, infraID, options);
  }

  file(name, content) {
    writeFileSync(join(this.dir, name), content);
    return join(this.dir, name);
  }

  /** The folder of a new metadata.json. */
  metadata(infraID, gcp) {
    const dir = mkdtempSync(join(this.dir, "install-"));
    const names = { clusterName: infraID.replace(/-\w{5}$/, ""), clusterID: crypto.randomUUID(), infraID };
    writeFileSync(join(dir, "metadata.json"), JSON.stringify({ ...names, gcp }));
    return dir;
  }

  /** All that is there, a line each. */
  inventory() {
    const { compute, dns, iam, storage, filestore } = this;
    const lines: string[] = [
      ...[...compute.items].flatMap(([path, { backends = [], instances = [] }]) => [
        path,
        ...[...backends.map(({ group }) => group), ...instances, ...(compute.members.get(path) ?? [])].map(
          (to) => `${path} has ${to.split("/").at(-1)}`,
        ),
      ]),
      ...[...dns.zones].flatMap(([key, { body, records }]) => [
        ...Object.keys(body.labels ?? {}).map((name) => `zone ${key} label ${name}`),
        ...records.map(({ name, type, rrdatas }) => `zone ${key} ${type} ${name} ${rrdatas.join()}`),
      ]),
      ...[...iam.accounts.keys()].map((email) => `account ${email}`),
      ...[...iam.pools.values()].filter(({ state }) => state === "ACTIVE").map(({ name }) => name),
      ...[...iam.policies].flatMap(([project, { bindings }]) =>
        bindings.flatMap(({ role, members, condition }) =>
          members.map((member) => `policy ${project} ${role} ${member} ${condition?.expression ?? ""}`.trim()),
        ),
      ),
      ...[...storage.buckets].map(([name, { objects }]) => `bucket ${name} with ${objects.length}`),
      ...filestore.items.keys(),
    ];
    return lines.map((line) => line.replace(`projects/${PROJECT}/`, "")).sort();
  }
}
