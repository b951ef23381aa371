/** Creates what the installer, the machine API, the cloud provider and the CSI drivers would. */
import { randomUUID } from "node:crypto";
import { until } from "../../../support/command.js";

export const metadataOf = (infraID) => ({
  clusterName: "demo",
  clusterID: "11111111-2222-4333-8444-555555555555",
  infraID,
  openstack: { cloud: "openstack", identifier: { openshiftClusterID: infraID } },
});

const pause = () => new Promise((resolve) => setTimeout(resolve, 500));

/** Makes resources as `user`. With an `infraID` they carry that cluster's mark, and their names begin with it. */
export function maker(cloud, user, infraID) {
  const mark = infraID ? { openshiftClusterID: infraID } : {};
  const marks = infraID ? [`openshiftClusterID=${infraID}`] : [];
  const named = (name) => (infraID ? `${infraID}-${name}` : name);

  async function neutron(kind, fields, tags = []) {
    const path = `${kind.replaceAll("_", "-")}s`;
    const made = (await user.neutron("POST", path, { [kind]: fields }))[kind];
    const all = [...marks, ...tags];
    if (all.length > 0) await user.neutron("PUT", `${path}/${made.id}/tags`, { tags: all });
    return made;
  }

  async function settled(service, kind, id, status) {
    return until(
      `${kind} ${id} to be ${status}`,
      async () => {
        await pause();
        const found = (await user[service]("GET", `${kind}s/${id}`))[kind];
        if (/^error/i.test(found.status)) throw new Error(`${kind} ${id} failed: ${found.fault?.message}`);
        return found.status === status && found;
      },
      170_000,
    );
  }

  const make = {
    neutron,
    network: (name, tags) => neutron("network", { name: named(name) }, tags),
    subnet: (network, cidr) => neutron("subnet", { name: named("nodes"), network_id: network.id, cidr, ip_version: 4 }),
    group: (name, tags) => neutron("security_group", { name: named(name) }, tags),
    admit: (group, remote) =>
      user.neutron("POST", "security-group-rules", {
        security_group_rule: { security_group_id: group.id, remote_group_id: remote.id, direction: "ingress" },
      }),
    router: () =>
      neutron("router", { name: named("external-router"), external_gateway_info: { network_id: cloud.external.id } }),
    join: (router, subnet) =>
      user.neutron("PUT", `routers/${router.id}/add_router_interface`, { subnet_id: subnet.id }),
    route: (router, destination, nexthop) =>
      user.neutron("PUT", `routers/${router.id}/add_extraroutes`, { router: { routes: [{ destination, nexthop }] } }),
    port: (name, network, groups = [], fields = {}, tags = []) =>
      neutron(
        "port",
        { name: named(name), network_id: network.id, security_groups: groups.map(({ id }) => id), ...fields },
        tags,
      ),
    address: (port, description = "", tags = []) =>
      neutron("floatingip", { floating_network_id: cloud.external.id, port_id: port?.id, description }, tags),
    serverGroup: async (name) =>
      (
        await user.nova("POST", "os-server-groups", {
          server_group: { name: named(name), policy: "soft-anti-affinity" },
        })
      ).server_group,

    /** A network with a subnet behind a router. */
    async routedNetwork(cidr = "10.0.0.0/16") {
      const [network, router] = await Promise.all([make.network("openshift"), make.router()]);
      const subnet = await make.subnet(network, cidr);
      await make.join(router, subnet);
      return { network, subnet, router };
    },
    async image(name, fields = {}) {
      const image = await user.glance("POST", "images", {
        name: named(name),
        tags: marks,
        disk_format: "raw",
        container_format: "bare",
        ...fields,
      });
      await user.glance("PUT", `images/${image.id}/file`, "bits", { "content-type": "application/octet-stream" });
      return image;
    },
    async volume(name, metadata = {}) {
      const { volume } = await user.cinder("POST", "volumes", { volume: { name, size: 1, metadata } });
      return settled("cinder", "volume", volume.id, "available");
    },
    async snapshot(volume, metadata = {}) {
      const { snapshot } = await user.cinder("POST", "snapshots", {
        snapshot: { volume_id: volume.id, metadata, force: true },
      });
      return settled("cinder", "snapshot", snapshot.id, "available");
    },
    /** Nova makes a port of its own in each of `networks`, and deletes each of `cascade` with the server. */
    async server(
      name,
      {
        ports = [],
        networks = [],
        groups = [],
        image = cloud.image,
        volumes = [],
        cascade = [],
        serverGroup,
        metadata = mark,
      },
    ) {
      const mapping =
        (delete_on_termination) =>
        ({ id }) => ({ uuid: id, source_type: "volume", destination_type: "volume", delete_on_termination });
      const boot = { uuid: image.id, source_type: "image", destination_type: "local", boot_index: 0 };
      const nics = [...ports.map(({ id }) => ({ port: id })), ...networks.map(({ id }) => ({ uuid: id }))];
      const { server } = await user.nova("POST", "servers", {
        server: {
          name: named(name),
          flavorRef: "1",
          imageRef: image.id,
          metadata,
          networks: nics.length > 0 ? nics : "none",
          security_groups: groups.length > 0 ? groups.map(({ id }) => ({ name: id })) : undefined,
          block_device_mapping_v2: [boot, ...volumes.map(mapping(false)), ...cascade.map(mapping(true))],
        },
        "os:scheduler_hints": serverGroup && { group: serverGroup.id },
      });
      return settled("nova", "server", server.id, "ACTIVE");
    },
    async container(name, objects, metadata = mark) {
      const headers = Object.fromEntries(
        Object.entries(metadata).map(([key, value]) => [`x-container-meta-${key}`, value]),
      );
      const path = encodeURIComponent(named(name));
      await user.swift("PUT", path, undefined, headers);
      for (const object of objects) await user.swift("PUT", `${path}/${encodeURIComponent(object)}`, "data");
      return { id: named(name) };
    },
    /** With its own port, and the port that Octavia's project has for its amphora. */
    async balancer(subnet, fields) {
      const [id, network_id] = [randomUUID(), subnet.network_id];
      const port = (as, port) => as.neutron("POST", "ports", { port: { network_id, security_groups: [], ...port } });
      const { port: vip } = await port(user, {
        name: `octavia-lb-${id}`,
        device_owner: "Octavia",
        device_id: `lb-${id}`,
      });
      const [{ ip_address }] = vip.fixed_ips;
      const amphora = {
        name: `octavia-lb-vrrp-${randomUUID()}`,
        device_owner: "compute:nova",
        device_id: randomUUID(),
      };
      const { port: vrrp } = await port(cloud.admin, { ...amphora, allowed_address_pairs: [{ ip_address }] });
      const place = {
        vip_address: ip_address,
        vip_port_id: vip.id,
        vip_subnet_id: subnet.id,
        vip_network_id: network_id,
      };
      return cloud.octavia.add({ id, project_id: user.project, ports: [vip.id, vrrp.id], ...place, ...fields });
    },
  };
  return make;
}

/** What the cloud itself offers: an external network and a public image. */
export async function seedCloud(cloud) {
  const admin = maker(cloud, cloud.admin);
  cloud.external = await admin.neutron("network", { name: "public", "router:external": true });
  await admin.subnet(cloud.external, "203.0.113.0/24");
  cloud.image = await admin.image("base", { visibility: "public" });
  // The first listing makes a project's default group.
  for (const user of [cloud.demo, cloud.other, cloud.admin])
    await user.neutron("GET", `security-groups?project_id=${user.project}`);
}

async function seedStorage(cloud, user, infraID) {
  const make = maker(cloud, user, infraID);
  const csi = { "cinder.csi.openstack.org/cluster": infraID };
  const metadata = { "manila.csi.openstack.org/cluster": infraID };
  const share = cloud.manila.add("shares", {
    name: `pvc-${randomUUID()}`,
    project_id: user.project,
    metadata,
    access: ["0.0.0.0/0"],
  });
  cloud.manila.add("snapshots", {
    share_id: share.id,
    project_id: user.project,
    description: "snapshotted-by=manila.csi.openstack.org",
  });
  const [claimed, root] = await Promise.all([
    make.volume(`pvc-${randomUUID()}`, csi),
    make.volume(""),
    make.volume(`${infraID}-dynamic-pvc-${randomUUID()}`),
    make.container("image-registry", ["a", "docker/registry/v2/blob", "with space %2F?#ü", "..", "z"]),
  ]);
  await Promise.all([make.snapshot(claimed, csi), make.snapshot(root, csi)]);
  return { claimed, root };
}

/** One or more of every kind. `machines` is 0, 1 or 2. */
export async function seedCluster(cloud, user, infraID, machines = 2) {
  const [make, plain] = [maker(cloud, user, infraID), maker(cloud, user)];
  const service = `Kubernetes external service shop/web from cluster ${infraID}`;
  const [{ network, subnet, router }, { claimed, root }, masters, workers, forService, image, serverGroup] =
    await Promise.all([
      make.routedNetwork(),
      seedStorage(cloud, user, infraID),
      make.group("master"),
      make.group("worker"),
      plain.group(`lb-sg-${randomUUID()}-shop-web`),
      make.image("rhcos"),
      make.serverGroup("master"),
      make.serverGroup("worker-nova"),
    ]);
  const api = await make.port("api-port", network, [masters]);
  const allowed_address_pairs = [{ ip_address: api.fixed_ips[0].ip_address }];
  const [parent, subport, balancer] = await Promise.all([
    make.port("master-0", network, [masters, forService], { allowed_address_pairs }),
    plain.port("pod", network),
    make.balancer(subnet, { name: `kube_service_${infraID}_shop_web`, description: service }),
    plain.port("", network, [], { device_owner: "network:dhcp", device_id: "dhcp" }),
    make.admit(masters, workers),
    make.admit(workers, masters),
    make.route(router, "192.168.0.0/24", "10.0.9.9"),
    make.address(api),
    user.neutron("PUT", `networks/${network.id}/tags/${infraID}-primaryClusterNetwork`),
  ]);
  const [{ ip_address: address }] = parent.fixed_ips;
  balancer.tags.push(balancer.name);
  cloud.octavia.listen(
    balancer,
    { name: `listener_0_${balancer.name}`, tags: [balancer.name] },
    { name: `pool_0_${balancer.name}`, members: [{ address, subnet_id: subnet.id }] },
  );
  const sub_ports = [{ port_id: subport.id, segmentation_type: "vlan", segmentation_id: 7 }];
  await plain.neutron("trunk", { port_id: parent.id, sub_ports });
  await Promise.all([
    plain.address({ id: balancer.vip_port_id }, `Floating IP for ${service}`),
    machines > 0 && make.server("master-0", { ports: [parent], image, cascade: [root], serverGroup }),
    machines > 1 &&
      make.server("worker-0-b2c4d", { networks: [network], groups: [workers], image, volumes: [claimed] }),
  ]);
  return { network, subnet, router };
}
