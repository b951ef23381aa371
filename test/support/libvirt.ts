/** A private libvirtd, clusters on it as the installer makes them, and an inventory that owes nothing to the product. */
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT, scratch, teardown } from "./command.js";

const RIG = join(ROOT, "test/rigs/libvirt.sh");
/** Only root can start a network. For anyone else networks stay defined, and guests join them at their next start. */
export const NETWORKS_START = process.getuid() === 0;

export class Libvirt {
  #folder = scratch();
  #serial = 0;
  dir = this.#folder.dir;
  root = join(this.dir, "rig");
  socket = join(this.root, "run/libvirt-sock");
  uri = execFileSync(RIG, ["up", this.root], { encoding: "utf8" }).trim();

  stop() {
    execFileSync(RIG, ["down", this.root]);
    this.#folder.remove();
  }

  /** A URI that ends in /system, as it must be for this rig: anyone but root has a session daemon. */
  asUser(uri) {
    return uri.replace("/system", new URL(this.uri).pathname);
  }

  /** Runs commands of virsh's own language in one process. */
  virsh(...commands) {
    const { stdout, stderr } = this.#try(commands);
    if (stderr.includes("error:")) throw new Error(`${commands.join("; ")}\n${stderr}`);
    return stdout;
  }

  #try(commands) {
    const env = { ...process.env, LC_ALL: "C.UTF-8" };
    return spawnSync("virsh", ["-q", "-c", this.uri, ["echo", ...commands].join("; ")], { encoding: "utf8", env });
  }

  #names(command) {
    return this.virsh(`${command} --name`)
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean)
      .sort();
  }

  #file(content) {
    const path = join(this.dir, `${++this.#serial}.xml`);
    writeFileSync(path, content);
    return path;
  }

  path(pool, volume = "") {
    return join(this.root, "pools", pool, volume);
  }

  pool(name, path = this.path(name)) {
    mkdirSync(path, { recursive: true });
    this.virsh(`pool-define-as ${name} dir --target ${path}`, `pool-start ${name}`);
  }

  /** `backing` is a path. */
  volume(pool, name, backing) {
    const format = backing || name.endsWith("base") ? "qcow2" : "raw";
    const base = backing ? `--backing-vol ${backing} --backing-vol-format qcow2` : "";
    this.virsh(`vol-create-as ${pool} ${name} 64K --format ${format} ${base}`);
    return this.path(pool, name);
  }

  /** A disk made behind libvirt's back, as people do. */
  overlay(path, backing) {
    mkdirSync(dirname(path), { recursive: true });
    const base = backing ? ["-u", "-F", "qcow2", "-b", backing] : [];
    execFileSync("qemu-img", ["create", "-f", "qcow2", ...base, path, "64K"]);
    return path;
  }

  /** What the machine API makes for a machine: a disk on the base image, Ignition data and a domain. */
  machine(name, { pool, base, ...options }) {
    const [disk, ignition] = [this.volume(pool, name, base), this.volume(pool, `${name}.ignition`)];
    return this.domain(name, { disk, ignition, ...options });
  }

  /** `describe` gets the first three bytes of the network's addresses, and gives its DNS and DHCP hosts and more XML. */
  network(name, describe = () => ({})) {
    const net = `10.${++this.#serial >> 8}.${this.#serial & 255}`;
    const { dns = "", dhcp = "", head = "" } = describe(net);
    const xml = `<network><name>${name}</name>${head}<bridge name='tt${this.#serial}' stp='off'/><dns>${dns}</dns>
      <ip address='${net}.1' prefix='24'><dhcp>${dhcp}</dhcp></ip></network>`;
    const bridge = `tt${this.#serial}`;
    this.virsh(`net-define ${this.#file(xml)}`, `net-autostart ${name}`, NETWORKS_START ? `net-start ${name}` : "echo");
    return { net, bridge };
  }

  /** A guest is `running`, `paused`, `off`, `saved`, `transient`, or off with a `snapshot` or `nvram`. */
  domain(name, { state = "off", disk, ignition, network, mac, devices = "", head = "" } = {}) {
    const firmware = "<loader readonly='yes' type='pflash'>/usr/share/OVMF/OVMF_CODE.fd</loader>";
    const nvram = `<nvram template='/usr/share/OVMF/OVMF_VARS.fd'>${join(this.root, "pools", `${name}.nvram`)}</nvram>`;
    const nic = `<interface type='network'><source network='${network}'/>${mac ? `<mac address='${mac}'/>` : ""}
      <model type='virtio'/><rom enabled='no'/></interface>`;
    const drive = `<disk type='file'><driver type='qcow2'/><source file='${disk}'/><target dev='vda'/></disk>`;
    const config = `<qemu:arg value='-fw_cfg'/><qemu:arg value='name=opt/com.coreos/config,file=${ignition}'/>`;
    const uuid = crypto.randomUUID();
    const xml = (connected) =>
      this.#file(`<domain type='qemu' xmlns:qemu='http://libvirt.org/schemas/domain/qemu/1.0'>
        <name>${name}</name><uuid>${uuid}</uuid>${head}<memory unit='MiB'>16</memory><features><acpi/></features>
        <os><type arch='x86_64'>hvm</type>${state === "nvram" ? firmware + nvram : ""}</os>
        <devices>${disk ? drive : ""}${network && connected ? nic : ""}${devices}</devices>
        <qemu:commandline>${ignition ? config : ""}</qemu:commandline></domain>`);
    const steps = {
      off: [],
      running: [`start ${uuid}`],
      paused: [`start ${uuid} --paused`],
      saved: [`start ${uuid} --paused`, `managedsave ${uuid}`],
      snapshot: [`snapshot-create-as ${uuid} first`],
      nvram: [`start ${uuid} --paused`, `destroy ${uuid}`],
      transient: [`start ${uuid}`],
    }[state];
    const last = state === "transient" ? `undefine ${uuid}` : `define ${xml(true)}`;
    this.virsh(`define ${xml(NETWORKS_START)}`, ...steps, last);
    return uuid;
  }

  /**
   * A cluster with a machine for each key of `machines`, in the state that its value gives. An `early` one keeps its
   * volumes in `default`. The machines have the addresses from .10 up.
   */
  cluster(name, machines, { early = false } = {}) {
    const pool = early ? "default" : name;
    if (!early) this.pool(name);
    const nodes = Object.entries(machines).map(([role, state], index) => ({ role, state, last: 10 + index }));
    const byInstaller = (role) => /^(bootstrap|master-\d+)$/.test(role);
    const macOf = (net, last) => `52:54:00:00:${Number(net.split(".")[2]).toString(16).padStart(2, "0")}:${last}`;
    const hostnames = early ? [`${name}-api`] : [`api.${name}.example.test`, `api-int.${name}.example.test`];
    const names = hostnames.map((hostname) => `<hostname>${hostname}</hostname>`).join("");
    const { net, bridge } = this.network(name, (net) => ({
      head: `<domain name='${early ? "" : `${name}.`}example.test' localOnly='yes'/>`,
      dns: nodes.map(({ last }) => `<host ip='${net}.${last}'>${names}</host>`).join(""),
      dhcp: nodes
        .map(({ role, last }) => {
          const host = `${name}-${role}${early || !byInstaller(role) ? "" : `.${name}.example.test`}`;
          return `<host mac='${macOf(net, last)}' name='${host}' ip='${net}.${last}'/>`;
        })
        .join(""),
    }));
    const base = this.volume(pool, `${name}-base`);
    const ignitions = new Set();
    for (const { role, state, last } of nodes) {
      const file = byInstaller(role) ? `${name}-${role.split("-")[0]}.ign` : `${name}-${role}.ignition`;
      if (!ignitions.has(file)) this.volume(pool, file);
      ignitions.add(file);
      const [disk, ignition] = [this.volume(pool, `${name}-${role}`, base), this.path(pool, file)];
      this.domain(`${name}-${role}`, { state, disk, ignition, network: name, mac: macOf(net, last) });
    }
    return { net, bridge, base, dir: this.metadata(name, { early }) };
  }

  /** Clusters and a user's machine whose names are easily taken for those of `test1`. */
  neighbours() {
    this.pool("default");
    this.cluster("test10", { "master-0": "running" });
    this.cluster("test1-2", { bootstrap: "running" }, { early: true });
    this.cluster("test1-master", { "master-0": "running" }, { early: true });
    this.domain("test1-jumpbox", { state: "running" });
    this.volume("default", "test1-master-0-backup");
  }

  /** An install directory. */
  metadata(name, { early = false, uri = this.uri } = {}) {
    const dir = join(this.dir, `install-${++this.#serial}`);
    const names = early ? { clusterName: name } : { clusterName: "test", infraID: name };
    mkdirSync(dir);
    writeFileSync(join(dir, "metadata.json"), JSON.stringify({ ...names, libvirt: { uri } }));
    return dir;
  }

  /** Every object with its state, and every file of the pools, saved guests and snapshots, one a line. */
  inventory() {
    const files = (dir) => readdirSync(join(this.root, dir), { recursive: true, encoding: "utf8" });
    const rows = (kind, command) =>
      this.virsh(command)
        .split("\n")
        .filter((row) => row.trim())
        .map((row) => `${kind} ${row.trim().replace(/\s+/g, " ")}`);
    return [
      ...rows("domain", "list --all"),
      ...rows("network", "net-list --all"),
      ...rows("pool", "pool-list --all"),
      ...files("pools").map((file) => `file ${file}`),
      ...[...files("lib"), ...files("etc")].filter((file) => /\.save$|snapshot\/.*xml$/.test(file)),
    ].sort((a, b) => a.localeCompare(b));
  }

  /** Removes, without the product, all that is not in this earlier inventory. */
  restore(inventory) {
    const isNew = (kind) => (name) => !inventory.some((row) => row.startsWith(kind) && row.split(" ").includes(name));
    const each = (kind, list, commands) => this.#names(`${list} --all`).filter(isNew(kind)).flatMap(commands);
    this.#try([
      ...each("domain", "list", (name) => [
        `destroy --domain="${name}"`,
        `undefine --domain="${name}" --nvram --managed-save --snapshots-metadata`,
      ]),
      ...each("network", "net-list", (name) => [`net-destroy ${name}`, `net-undefine ${name}`]),
      ...each("pool", "pool-list", (name) => [`pool-destroy ${name}`, `pool-undefine ${name}`]),
    ]);
    for (const file of readdirSync(this.path(""), { recursive: true, encoding: "utf8" })) {
      if (!inventory.includes(`file ${file}`)) rmSync(this.path(file), { recursive: true, force: true });
    }
    this.#try(["pool-start default", "pool-refresh default"]);
  }

  /** Stops what an interrupted `openshift-install destroy cluster` stops. */
  stopNetworkAndPool(name) {
    this.#try([`net-destroy ${name}`, `pool-destroy ${name}`]);
  }

  /**
   * Runs `teardown destroy WHAT` on an install directory, and adds the `writes` that reached virsh, as "command flags".
   * `hook` is shell code that runs after each virsh, with its command in $3, and `$writes` so far. `call` is
   * the code that runs virsh itself.
   */
  async destroy(what, dir, flags = [], hook = "", call = 'virsh "$@"') {
    const bin = join(this.dir, `bin-${++this.#serial}`);
    const log = join(bin, "writes");
    mkdirSync(bin);
    writeFileSync(log, "");
    const script = `#!/bin/sh
      PATH=\${PATH#*:}
      case $3 in uri | *list | *dumpxml) ;; *) echo "$*" >>${log}; writes=$(wc -l <${log}) ;; esac
      ${call}; status=$?
      ${hook}
      exit $status`;
    writeFileSync(join(bin, "virsh"), script, { mode: 0o755 });
    const env = { PATH: `${bin}:${process.env.PATH}` };
    const result = await teardown(["destroy", what, "--dir", dir, "--output", "json", ...flags], { env });
    const calls = readFileSync(log, "utf8").split("\n").filter(Boolean);
    return { ...result, writes: calls.map((call) => call.split(" ").slice(2).join(" ")) };
  }
}

/** A `hook` that kills the command outright once this many writes have landed. Refreshing a pool is no progress. */
export const killAfter = (count) =>
  `[ -z "$writes" ] || [ "$(grep -vc pool-refresh "\${0%/*}/writes")" -lt ${count} ] || kill -KILL $PPID`;

export const ids = (entries) => entries.map(({ kind, id }) => `${kind.replace("libvirt:", "")} ${id}`).sort();

/** Who holds each resource that is left. */
export const blockers = ({ remaining }) =>
  Object.fromEntries(remaining.map((entry) => [ids([entry])[0], entry.blockedBy.map(({ id }) => id).sort()]));
