/** A stand-in for Azure, with one subscription that has a user's public zone and network. */
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "../command.js";
import { Arm } from "./arm.js";
import { seedCluster } from "./cluster.js";
import { CLIENT, Entra, SECRET, TENANT } from "./entra.js";
import { Group, REGION } from "./resources.js";
import { Buckets, OWNER } from "./rights.js";
import { Server } from "./server.js";
import { ref } from "./store.js";

export const SUBSCRIPTION = "5e1ab0c7-94d2-4f38-a6b1-c07d3e92f514";
export const PRINCIPAL = { subscriptionId: SUBSCRIPTION, clientId: CLIENT, clientSecret: SECRET, tenantId: TENANT };

/** What the product calls a member of a group. */
export const shortID = (id): string =>
  id.toLowerCase().replace(/^.*\/resourcegroups\/([^/]+)\/providers\/[^/]+\/[^/]+/, "$1");

export class Azure {
  private readonly folder = scratch();
  dir = this.folder.dir;
  arm = new Arm();
  entra = new Entra();
  store = this.arm.store;
  deletions = this.arm.deletions;
  server = new Server(this.dir, this.arm, this.entra);
  scope = this.subscription(SUBSCRIPTION, "Fleet");
  zones = this.group("DNS-Zones");
  zone = this.zones.any(
    "Microsoft.Network/dnszones",
    "example.com",
    { provisioningState: undefined },
    { location: "global" },
  );
  network = this.group("Corp-Network");
  vnet;

  static async start() {
    const azure = new Azure();
    const { network } = azure;
    const subnet = {
      networkSecurityGroup: ref(network.nsg("corp-nsg")),
      serviceEndpoints: [{ service: "Microsoft.Storage" }],
    };
    azure.vnet = network
      .with({ team: "network" })
      .vnet("corp-vnet", { control: subnet, "compute-1": subnet, "compute-2": subnet, office: subnet });
    azure.zones.record(azure.zone, "www", "192.0.2.10");
    azure.file("osServicePrincipal.json", JSON.stringify(PRINCIPAL));
    await azure.server.listen();
    return azure;
  }

  stop() {
    this.server.close();
    this.folder.remove();
  }

  /** Leads a command here, with no credentials. Should it ask for a machine's identity, that goes nowhere. */
  get route() {
    const nowhere = { AZURE_POD_IDENTITY_AUTHORITY_HOST: "http://127.0.0.1:1", AZURE_CORE_COLLECT_TELEMETRY: "false" };
    const ca = join(this.dir, "ca.pem");
    return { HTTPS_PROXY: this.server.url, NODE_EXTRA_CA_CERTS: ca, REQUESTS_CA_BUNDLE: ca, ...nowhere };
  }

  get env() {
    return { ...this.route, AZURE_AUTH_LOCATION: join(this.dir, "osServicePrincipal.json") };
  }

  /** As if some minutes had passed. */
  rest() {
    this.server.calls = [];
    this.arm.buckets = new Buckets();
  }

  /** The caller owns it. */
  subscription(id, displayName) {
    const scope = `/subscriptions/${id}`;
    this.arm.subscriptions.set(scope, { displayName, tenantId: TENANT });
    this.arm.grants.push({ scope, ...OWNER });
    return scope;
  }

  group(name, tags?, scope = this.scope) {
    const id = this.store.put(`${scope}/resourceGroups/${name}`, {
      location: REGION,
      tags,
      properties: { provisioningState: "Succeeded" },
    });
    return new Group(this.store, id);
  }

  cluster(infraID, options?) {
    return seedCluster(this, infraID, options);
  }

  /** Clusters whose names hold that of alpha-x7k2p. */
  neighbours() {
    for (const infraID of ["alpha-x7k2p2-c5d6f", "alpha-x7k2p-b4n9q"])
      this.cluster(infraID, { workers: 1, masters: 1 });
  }

  file(name, content) {
    writeFileSync(join(this.dir, name), content);
    return join(this.dir, name);
  }

  /** The folder of a new metadata.json. */
  metadata(infraID, azure) {
    const dir = mkdtempSync(join(this.dir, "install-"));
    const names = { clusterName: infraID.replace(/-\w{5}$/, ""), clusterID: crypto.randomUUID(), infraID };
    writeFileSync(join(dir, "metadata.json"), JSON.stringify({ ...names, azure }));
    return dir;
  }

  /** All that is there, a line each: resources, `shared` tags, rules, and what each subnet has. */
  inventory() {
    const lines = this.store.all().flatMap(({ id, tags = {}, properties }) => [
      id,
      ...Object.keys(tags)
        .filter((key) => tags[key] === "shared" || key === "team")
        .map((key) => `${id} ${key}`),
      ...[properties.securityRules ?? [], properties.inboundNatRules ?? []].flat().map((rule) => rule.id),
      ...(properties.subnets ?? []).flatMap((subnet) =>
        Object.keys(subnet.properties).map((field) => `${subnet.id} ${field}`),
      ),
    ]);
    const applications = this.entra.applications.map(({ displayName }) => `application ${displayName}`);
    return [...lines, ...applications]
      .map((line): string =>
        line.replace(`${this.scope}/resourceGroups/`, "").replace(/providers\/Microsoft\.\w+\//g, ""),
      )
      .sort();
  }
}
