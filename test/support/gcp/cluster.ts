/** What the installer, the machine API, the cloud provider and the storage drivers make, as their source has it. */
import { createHash } from "node:crypto";
import { link } from "./compute.js";

export const [REGION, ZONE] = ["regions/us-east1", "zones/us-east1-b"];
export const label = (infraID, value = "owned") => ({ [`kubernetes-io-cluster-${infraID}`]: value });
export const hex = (length) => crypto.randomUUID().replaceAll("-", "").slice(0, length);
export const uidOf = (infraID) => createHash("md5").update(infraID).digest("hex").slice(0, 16);
const description = "Created By OpenShift Installer";
let addresses = 0;
export const newAddress = () => `34.73.${++addresses >> 8}.${addresses % 256}`;

/** The makers for one project, on one network. */
export class Maker {
  constructor(
    readonly gcp,
    readonly project,
    readonly network,
    readonly subnets,
  ) {}

  /** `where` is a scope and a collection. */
  put(where, name, body?, project = this.project) {
    return this.gcp.compute.put(`projects/${project}/${where}/${name}`, body);
  }

  firewall(name, targetTags, more = {}) {
    return this.put(
      "global/firewalls",
      name,
      { network: link(this.network), targetTags, ...more },
      this.network.split("/")[1],
    );
  }

  disk(name, more = {}, scope = ZONE) {
    return this.put(`${scope}/disks`, name, {
      sizeGb: "16",
      type: link(`projects/${this.project}/${scope}/diskTypes/pd-ssd`),
      labelFingerprint: "42Wm",
      ...more,
    });
  }

  volume(labels, scope = ZONE) {
    const made = {
      "kubernetes.io/created-for/pvc/name": "orders",
      "kubernetes.io/created-for/pvc/namespace": "shop",
      "storage.gke.io/created-by": "pd.csi.storage.gke.io",
    };
    return this.disk(`pvc-${crypto.randomUUID()}`, { labels, description: JSON.stringify(made) }, scope);
  }

  snapshot(name, disk, more = {}) {
    const sourceDiskId = this.gcp.compute.items.get(disk).id;
    return this.put("global/snapshots", name, {
      sourceDisk: link(disk),
      sourceDiskId,
      diskSizeGb: "16",
      labelFingerprint: "42Wm",
      ...more,
    });
  }

  instance(name, { labels, diskLabels = labels, tags = [], subnet = this.subnets[1], account, natIP, ...more } = {}) {
    const boot = {
      boot: true,
      autoDelete: true,
      deviceName: "persistent-disk-0",
      source: link(this.disk(name, { labels: diskLabels })),
    };
    return this.put(`${ZONE}/instances`, name, {
      status: "RUNNING",
      machineType: link(`projects/${this.project}/${ZONE}/machineTypes/n2-standard-4`),
      labels,
      labelFingerprint: "42Wm",
      tags: { items: tags },
      disks: [boot],
      networkInterfaces: [
        { network: link(this.network), subnetwork: link(subnet), accessConfigs: natIP && [{ natIP }] },
      ],
      serviceAccounts: account && [{ email: account }],
      ...more,
    });
  }

  attach(instance, disk, autoDelete = false) {
    this.gcp.compute.items
      .get(instance)
      .disks.push({ autoDelete, deviceName: disk.split("/").at(-1), source: link(disk) });
    return disk;
  }

  group(name, instances) {
    const path = this.put(`${ZONE}/instanceGroups`, name, { network: link(this.network) });
    this.gcp.compute.members.set(path, new Set(instances));
    return path;
  }

  /** The load balancer of a Service. A `local` one has a health check of its own. */
  service(
    infraID,
    instances,
    { internal = false, local = false, IPAddress = internal ? `10.0.128.${++addresses % 250}` : newAddress() } = {},
  ) {
    const [name, uid] = [`a${hex(31)}`, uidOf(infraID)];
    const about = { description: JSON.stringify({ "kubernetes.io/service-name": "shop/web" }) };
    const tags = ["master", "control-plane", "worker"].map((role) => `${infraID}-${role}`);
    const once = (where, shared, make) =>
      [...this.gcp.compute.items.keys()].find((path) => path.endsWith(`${where}/${shared}`)) ?? make(shared);
    const checks = internal ? "global/healthChecks" : "global/httpHealthChecks";
    const check = link(
      once(checks, local ? name : `k8s-${uid}-node`, (one) => this.put(checks, one)),
      "beta",
    );
    const ofCheck = local
      ? internal
        ? `${name}-hc`
        : `k8s-${name}-http-hc`
      : `k8s-${uid}-node${internal ? "" : "-http"}-hc`;
    once("firewalls", ofCheck, (one) => this.firewall(one, tags));
    this.firewall(`k8s-fw-${name}`, tags, about);
    const groups = () => [
      { group: link(once("instanceGroups", `k8s-ig--${uid}`, (one) => this.group(one, instances))) },
    ];
    const behind = internal
      ? {
          backendService: link(
            this.put(`${REGION}/backendServices`, name, { ...about, backends: groups(), healthChecks: [check] }),
          ),
          network: link(this.network),
          subnetwork: link(this.subnets[1]),
        }
      : {
          target: link(
            this.put(`${REGION}/targetPools`, name, {
              ...about,
              instances: instances.map((one) => link(one)),
              healthChecks: [check],
            }),
          ),
        };
    return { name, IPAddress, rule: this.put(`${REGION}/forwardingRules`, name, { ...about, IPAddress, ...behind }) };
  }
}

export function networkIn(gcp, project, name, subnetNames, more = {}) {
  const network = gcp.compute.put(`projects/${project}/global/networks/${name}`, more);
  gcp.compute.put(`projects/${project}/global/routes/default-route-${hex(16)}`, { network: link(network) });
  const subnets = subnetNames.map((subnet) =>
    gcp.compute.put(`projects/${project}/${REGION}/subnetworks/${subnet}`, { network: link(network), ...more }),
  );
  return [network, subnets];
}

function apiOf(make, infraID, masters, { old, labels }) {
  const group = make.group(`${infraID}-master-us-east1-b`, masters);
  const backends = [{ group: link(group) }];
  const [inner, outer] = [`${infraID}-api-internal`, `${infraID}-${old ? "api" : "apiserver"}`];
  const [internalIP, publicIP] = [`10.0.0.${++addresses % 250}`, newAddress()];
  const where = { network: link(make.network), subnetwork: link(make.subnets[0]) };
  make.put(`${REGION}/addresses`, old ? `${infraID}-cluster-ip` : inner, {
    address: internalIP,
    subnetwork: where.subnetwork,
  });
  const check = make.put(old ? "global/healthChecks" : `${REGION}/healthChecks`, inner);
  const service = make.put(`${REGION}/backendServices`, inner, {
    backends,
    healthChecks: [link(check)],
    fingerprint: "f1",
  });
  const internal = make.put(`${REGION}/forwardingRules`, inner, {
    IPAddress: internalIP,
    backendService: link(service),
    labels,
    ...where,
  });
  const scope = old ? REGION : "global";
  make.put(`${scope}/addresses`, old ? `${infraID}-cluster-public-ip` : outer, { address: publicIP });
  const healthChecks = [link(make.put(old ? "global/httpHealthChecks" : "global/healthChecks", outer))];
  const target = old
    ? make.put(`${REGION}/targetPools`, outer, { healthChecks, instances: masters.map((one) => link(one)) })
    : make.put("global/targetTcpProxies", outer, {
        service: link(make.put("global/backendServices", outer, { backends, healthChecks })),
      });
  make.put(`${scope}/forwardingRules`, outer, { IPAddress: publicIP, target: link(target), labels });
  return { group, service, internal, target, internalIP, publicIP };
}

function accountsOf({ iam }, { project, network }, infraID) {
  const minted = ["openshift-ingress-gcp", "openshift-machine-api-gcp"].map((request) =>
    iam.account(
      project,
      `${infraID.slice(0, 12)}-${request.slice(0, 11)}-${hex(5)}`,
      `${infraID}-${request}`.slice(0, -6),
    ),
  );
  const nodes = ["master", "worker"].map((role) =>
    iam.account(project, `${infraID}-${role[0]}`, `${infraID}-${role}-node`),
  );
  for (const email of [...nodes, ...minted])
    for (const where of new Set([project, network.split("/")[1]]))
      iam.grant(where, "roles/compute.viewer", `serviceAccount:${email}`);
  return [...nodes, ...minted];
}

/** `shared` puts it on the host project's network, with the user's private zone there. An `old` one is Terraform's. */
export function seedCluster(
  gcp,
  infraID,
  {
    masters: masterCount = 2,
    workers: workerCount = 2,
    shared = false,
    old = false,
    name = infraID.replace(/-\w{5}$/, ""),
  } = {},
) {
  const { compute, dns, storage } = gcp;
  const labels = label(infraID);
  const own = () =>
    networkIn(gcp, gcp.project, `${infraID}-network`, [`${infraID}-master-subnet`, `${infraID}-worker-subnet`], {
      description,
    });
  const make = shared ? gcp.hosted : new Maker(gcp, gcp.project, ...own());
  if (!shared)
    make.put(`${REGION}/routers`, `${infraID}-${old ? "" : "network-"}router`, {
      network: link(make.network),
      nats: [{ name: "nat" }],
    });
  const tagsOf = (role) => [`${infraID}-${role}`];
  for (const rule of ["api", "control-plane", "etcd", "health-checks", "internal-cluster", "internal-network"])
    make.firewall(`${infraID}-${rule}`, tagsOf(old ? "master" : "control-plane"), { description });
  if (old) make.put("global/images", `${infraID}-rhcos-image`);

  const accounts = accountsOf(gcp, make, infraID);
  const machine = (suffix, role, more) =>
    make.instance(`${infraID}-${suffix}`, { labels, diskLabels: old ? {} : labels, tags: tagsOf(role), ...more });
  const masters = Array.from({ length: masterCount }, (_, n) =>
    machine(`master-${n}`, old ? "master" : "control-plane", { subnet: make.subnets[0], account: accounts[0] }),
  );
  let made = 0;
  const worker = () => machine(`worker-b${++made}-b2c4d`, "worker", { account: accounts[1] });
  const workers = Array.from({ length: workerCount }, worker);
  const api = apiOf(make, infraID, masters, { old, labels: old ? undefined : labels });
  const ingress = make.service(infraID, workers, { local: true });
  const services = [ingress, make.service(infraID, workers), make.service(infraID, workers, { internal: true })];
  const volumes = [make.attach([...masters, ...workers].at(-1), make.volume(labels)), make.volume(labels, REGION)];
  const registry = storage.bucket(
    gcp.project,
    `${infraID}-image-registry-us-east1-${"x".repeat(62)}`.slice(0, 62),
    old ? undefined : labels,
    ["docker/a b", "docker/a b", "..", "ü?#"],
  );

  const domain = `${name}.example.com.`;
  const visible = {
    visibility: "private",
    privateVisibilityConfig: { networks: [{ networkUrl: link(make.network) }] },
  };
  const zone = shared
    ? gcp.corpZone
    : dns.zone(gcp.project, `${infraID}-private-zone`, domain, {
        ...visible,
        description,
        labels: old ? undefined : labels,
      });
  if (shared) Object.assign(zone.body.labels, label(infraID, "shared"));
  const publish = () => [zone, gcp.publicZone].forEach((one) => dns.record(one, `*.apps.${domain}`, ingress.IPAddress));
  for (const host of ["api", "api-int"]) dns.record(zone, `${host}.${domain}`, api.internalIP);
  dns.record(gcp.publicZone, `api.${domain}`, api.publicIP);
  publish();

  // While most masters run, the machine API replaces workers and the ingress operator its records.
  compute.listeners.set(infraID, (gone) => {
    if (masters.filter((path) => compute.items.get(path)?.status === "RUNNING").length <= masterCount / 2) return;
    if (gone.includes(`/instances/${infraID}-worker-`)) worker();
    if (gone === `*.apps.${domain}`) publish();
  });
  const host = make.network.split("/")[1];
  const block = {
    region: "us-east1",
    projectID: gcp.project,
    ...(shared && { networkProjectID: host, privateZoneProjectID: host, privateZoneDomain: domain }),
  };
  return {
    infraID,
    make,
    labels,
    accounts,
    masters,
    workers,
    api,
    services,
    volumes,
    registry,
    zone,
    dir: gcp.metadata(infraID, block),
  };
}

/** Adds the bootstrap machine, and its ways in. */
export function addBootstrap({ compute, storage, project }, { infraID, make, labels, api }, old = false) {
  const [name, natIP] = [`${infraID}-bootstrap`, newAddress()];
  const instance = make.instance(name, { labels, tags: [name], natIP, subnet: make.subnets[0] });
  make.firewall(`${name}-in-ssh`, [old ? name : `${infraID}-control-plane`]);
  storage.bucket(project, `${name}-ignition`, old ? undefined : labels, ["bootstrap.ign"]);
  if (old) {
    make.put(`${REGION}/addresses`, `${name}-ip`, { address: natIP });
    compute.items.get(api.target).instances.push(link(instance));
    compute.items.get(api.service).backends.push({ group: link(make.group(name, [instance])) });
  } else {
    compute.members.get(api.group).add(instance);
    for (const end of ["cluster", "healthchecks"])
      make.firewall(`allow-${infraID}-${end}`, [`${infraID}-control-plane`]);
  }
  return instance;
}
