/** A vCenter, and the things that the installer, the machine API and the CSI driver make in one. */
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { ROOT, scratch } from "../command.js";
import { Admin, each, escaped, first, PROFILES, ref, VOLUMES } from "./admin.js";
import { Front } from "./front.js";

const rig = (...args) => promisify(execFile)(join(ROOT, "test/rigs/vsphere.sh"), args);
const DATASTORE = "[LocalDS_0]";

const diskXml = ({ file, create = false, volume, parent }, unit) =>
  `<deviceChange><operation>add</operation>${create ? "<fileOperation>create</fileOperation>" : ""}<device xsi:type="VirtualDisk"><key>${2000 + unit}</key><backing xsi:type="VirtualDiskFlatVer2BackingInfo"><fileName>${DATASTORE} ${escaped(file)}</fileName><diskMode>persistent</diskMode>${parent ? `<parent><fileName>${DATASTORE} ${parent}</fileName><diskMode>persistent</diskMode></parent>` : ""}</backing><controllerKey>1000</controllerKey><unitNumber>${unit}</unitNumber><capacityInKB>1024</capacityInKB>${volume ? `<vDiskId><id>${volume}</id></vDiskId>` : ""}</device></deviceChange>`;
const CONTROLLER = `<deviceChange><operation>add</operation><device xsi:type="ParaVirtualSCSIController"><key>1000</key><busNumber>0</busNumber><sharedBus>noSharing</sharedBus></device></deviceChange>`;

export class VCenter extends Admin {
  front;
  /** For each datacenter: its folder of VMs, its compute cluster, and that one's pool. */
  datacenters = [];
  /** The VMs that each volume has been attached to. */
  attachments = new Map();
  datastore;
  private unit = 0;

  static async start() {
    const { dir } = scratch();
    await rig("up", dir);
    const vCenter = new VCenter(dir);
    await vCenter.logIn();
    vCenter.front = new Front(vCenter);
    await vCenter.front.listen();
    const clusters = await vCenter.all("ClusterComputeResource", "resourcePool");
    for (const { name, xml } of await vCenter.all("Datacenter", "vmFolder")) {
      const compute = clusters.find((one) => one.name.startsWith(name));
      vCenter.datacenters[Number(name.at(-1))] = {
        folder: each(xml, "val")[1],
        compute: compute.key,
        pool: each(compute.xml, "val")[1],
      };
    }
    vCenter.datastore = (await vCenter.all("Datastore")).find(({ key }) => key.includes("DC0")).key;
    await vCenter.group("hosts", [], "ClusterHostGroup");
    return vCenter;
  }

  async stop() {
    this.front.close();
    this.agent.destroy();
    await rig("down", this.dir);
    rmSync(this.dir, { recursive: true, force: true });
  }

  get host() {
    return this.front.host;
  }

  /** As the installer writes it in metadata.json. */
  get entry() {
    return { vCenter: this.host, username: this.user, password: this.password };
  }

  get env() {
    return { SSL_CERT_FILE: join(this.dir, "ca.pem"), GOVC_USERNAME: this.user, GOVC_PASSWORD: this.password };
  }

  /** What the product calls it. */
  id(key) {
    return `${this.host}/${key}`;
  }

  category(name) {
    const spec = { name, cardinality: "SINGLE", associable_types: [], description: "" };
    return this.rest("POST", "category", { create_spec: spec });
  }

  tag(category, name) {
    const spec = { name, category_id: category, description: "Added by openshift-install do not remove" };
    return this.rest("POST", "tag", { create_spec: spec });
  }

  attach(tag, type, id, action = "attach") {
    return this.rest("POST", `tag-association/id:${tag}?~action=${action}`, { object_id: { type, id } });
  }

  async folder(name, parent = this.datacenters[0].folder) {
    return first(await this.call("CreateFolder", ["Folder", parent], `<name>${name}</name>`), "returnval");
  }

  /** `base` makes it a linked clone of that file. */
  async vm(name, { dc = 0, folder = this.datacenters[dc].folder, tag, state = "on", base } = {}) {
    const files = `<files><vmPathName>${DATASTORE} ${escaped(name)}/${escaped(name)}.vmx</vmPathName></files>`;
    const disk = diskXml({ file: `${name}/${name}.vmdk`, create: true, parent: base }, 0);
    const config = `<config><name>${escaped(name)}</name><guestId>rhel8_64Guest</guestId>${files}<numCPUs>4</numCPUs><memoryMB>16384</memoryMB>${CONTROLLER}${disk}</config>`;
    const key = await this.task(
      "CreateVM_Task",
      ["Folder", folder],
      config + ref("pool", "ResourcePool", this.datacenters[dc].pool),
    );
    if (state === "on") await this.task("PowerOnVM_Task", ["VirtualMachine", key]);
    if (state === "template") await this.call("MarkAsTemplate", ["VirtualMachine", key]);
    if (tag) await this.attach(tag, "VirtualMachine", key);
    return key;
  }

  async removeVm(key) {
    await this.post("PowerOffVM_Task", ["VirtualMachine", key]);
    await this.task("Destroy_Task", ["VirtualMachine", key]);
  }

  snapshot(vm) {
    const spec = "<name>before</name><memory>false</memory><quiesce>false</quiesce>";
    return this.task("CreateSnapshot_Task", ["VirtualMachine", vm], spec);
  }

  file(file) {
    mkdirSync(dirname(this.path(file)), { recursive: true });
    for (const name of [file, file.replace(".vmdk", "-flat.vmdk")]) writeFileSync(this.path(name), "");
    return file;
  }

  attachDisk(vm, file, volume?) {
    if (volume) this.attachments.set(volume, [...(this.attachments.get(volume) ?? []), vm]);
    return this.task(
      "ReconfigVM_Task",
      ["VirtualMachine", vm],
      `<spec>${diskXml({ file, volume }, ++this.unit + 7)}</spec>`,
    );
  }

  async policy(cluster) {
    const spec = `<name>openshift-storage-policy-${cluster}</name><category>REQUIREMENT</category><resourceType><resourceType>STORAGE</resourceType></resourceType>`;
    return first(await this.call("PbmCreate", PROFILES, `<createSpec>${spec}</createSpec>`), "uniqueId");
  }

  /** `users` are the other clusters that have it, and `labels` those of its claim. */
  async volume(cluster, { policy, vm, users = [], labels = {} } = {}) {
    const container = (name, id) =>
      `<${name}><clusterType>KUBERNETES</clusterType><clusterId>${id}</clusterId><vSphereUser>${this.user}</vSphereUser><clusterFlavor>VANILLA</clusterFlavor></${name}>`;
    const pairs = Object.entries(labels).map(
      ([key, value]) => `<labels><key>${key}</key><value>${escaped(value)}</value></labels>`,
    );
    const claim = `<entityMetadata xsi:type="CnsKubernetesEntityMetadata"><entityName>orders</entityName>${pairs.join("")}<clusterId>${cluster}</clusterId><entityType>PERSISTENT_VOLUME_CLAIM</entityType><namespace>shop</namespace></entityMetadata>`;
    const all = [cluster, ...users].map((id) => container("containerClusterArray", id)).join("");
    const profile = policy
      ? `<profile xsi:type="VirtualMachineDefinedProfileSpec"><profileId>${policy}</profileId></profile>`
      : "";
    const spec = `<name>pvc-${crypto.randomUUID()}</name><volumeType>BLOCK</volumeType>${ref("datastores", "Datastore", this.datastore)}<metadata>${container("containerCluster", cluster)}${claim}${all}</metadata><backingObjectDetails xsi:type="CnsBlockBackingDetails"><capacityInMb>2048</capacityInMb></backingObjectDetails>${profile}`;
    const id = first(await this.task("CnsCreateVolume", VOLUMES, `<createSpecs>${spec}</createSpecs>`), "id");
    const file = this.file(`fcd/${id}.vmdk`);
    if (vm) await this.attachDisk(vm, file, id);
    return id;
  }

  async removeVolume(id) {
    await this.task("CnsDeleteVolume", VOLUMES, `<volumeIds><id>${id}</id></volumeIds><deleteDisk>true</deleteDisk>`);
    for (const end of [".vmdk", "-flat.vmdk"]) rmSync(this.path(`fcd/${id}${end}`), { force: true });
  }

  configure(change) {
    const spec = `<spec xsi:type="ClusterConfigSpecEx">${change}</spec><modify>true</modify>`;
    return this.task("ReconfigureComputeResource_Task", ["ClusterComputeResource", this.datacenters[0].compute], spec);
  }

  group(name, vms = [], type = "ClusterVmGroup") {
    const members = vms.map((vm) => ref("vm", "VirtualMachine", vm)).join("");
    return this.configure(
      `<groupSpec><operation>add</operation><info xsi:type="${type}"><name>${name}</name>${members}</info></groupSpec>`,
    );
  }

  rule(name, group = name) {
    const info = `<enabled>true</enabled><name>${name}</name><vmGroupName>${group}</vmGroupName><affineHostGroupName>hosts</affineHostGroupName>`;
    return this.configure(
      `<rulesSpec><operation>add</operation><info xsi:type="ClusterVmHostRuleInfo">${info}</info></rulesSpec>`,
    );
  }

  /** An installed cluster over both datacenters. With `userFolder`, its first one is a folder that was there before. */
  async cluster(infraID, { workers = 2, userFolder } = {}) {
    const category = await this.category(`openshift-${infraID}`);
    const tag = await this.tag(category, infraID);
    const folders = [];
    for (const [dc, { folder: top }] of this.datacenters.entries()) {
      const folder = (folders[dc] = (dc === 0 && userFolder) || (await this.folder(infraID, top)));
      if (folder !== userFolder) await this.attach(tag, "Folder", folder);
      await this.vm(`${infraID}-rhcos-zone-${dc}`, { dc, folder, tag, state: "template" });
    }
    const machine = (name, dc) => this.vm(`${infraID}-${name}`, { dc, folder: folders[dc], tag });
    const vms = [await machine("master-0", 0), await machine("master-1", 1)];
    for (let n = 0; n < workers; n++) vms.push(await machine(`worker-${n}-b2c4d`, 0));
    await this.group(`${infraID}-zone-0`, [vms[0]]);
    await this.rule(`${infraID}-zone-0`);
    const policy = await this.policy(infraID);
    await this.attach(tag, "Datastore", this.datastore);
    const volumes = [await this.volume(infraID, { policy, vm: vms[0] }), await this.volume(infraID, { policy })];
    return {
      infraID,
      category,
      tag,
      folders,
      vms,
      policy,
      volumes,
      dir: this.metadata(infraID, { VCenters: [this.entry] }),
    };
  }

  /** The folder of a new metadata.json. */
  metadata(infraID, block) {
    const dir = mkdtempSync(join(this.dir, "install-"));
    const names = { clusterName: infraID.replace(/-\w{5}$/, ""), clusterID: crypto.randomUUID(), infraID };
    writeFileSync(
      join(dir, "metadata.json"),
      JSON.stringify({ ...names, vsphere: { ...block, terraform_platform: "vsphere" } }),
    );
    return dir;
  }

  /** Clusters whose names hold that of alpha-x7k2p, a user's VM, and the tags of the user's failure domains. */
  async neighbours() {
    for (const infraID of ["alpha-x7k2p2", "alpha-x7k2p-b4n9q"]) await this.cluster(infraID, { workers: 0 });
    await this.tag(await this.category("openshift-zone"), "zone-0");
    await this.vm("payroll", { tag: await this.tag(await this.category("projects"), "alpha-x7k2p") });
  }
}
