/** What goes, what stays, and what blocks. */
import { expect, test } from "@jest/globals";
import { describeOn } from "../../support/rigs.js";
import { answer } from "../../support/vsphere/front.js";
import { expectEnd, ID, kinds, names, useVCenter } from "./world.js";

describeOn("vsphere", "whose things are in a vCenter", () => {
  const world = useVCenter();
  const { run, destroy, left, settle } = world;
  const blockers = ({ remaining }) => [...new Set(names(remaining.flatMap(({ blockedBy }) => blockedBy)))];

  test("neighbours whose names hold the infraID lose nothing, even with no category left", async () => {
    const { vc } = world;
    await vc.neighbours();
    await vc.group(`${ID}-c5d6f-zone-0`);
    await vc.rule(`${ID}-c5d6f-zone-0`);
    await vc.group(`my-${ID}-zone-0`);
    await vc.group(`${ID}-hosts`, [], "ClusterHostGroup");
    await vc.volume(`${ID}-c5d6f`, { policy: await vc.policy(`${ID}-c5d6f`) });
    await settle();
    const result = await destroy(await vc.cluster(ID));
    expectEnd(result, 0);
    expect(await left()).toEqual([]);
    expect(names(result.related)).toEqual([`${ID}-c5d6f-zone-0`, `${ID}-c5d6f-zone-0`]);
  });

  test("an untagged clone or template goes if it is in the cluster's folder, but not a user's copy", async () => {
    const { vc } = world;
    const cluster = await vc.cluster(ID);
    const [folder] = cluster.folders;
    await vc.vm(`${ID}-worker-0-z9x8w`, { folder, state: "off" });
    await vc.vm(`${ID}-rhcos-zone-2`, { folder, state: "template" });
    const ends = ["b4n9q-master-0", "b4n9q-worker-0-z9x8w", "bastion", "master-0-clone", "rhcos-lab", "worker-0-debug"];
    const foreign = [...ends.map((end) => `${ID}-${end}`), `${ID}2-master-0`];
    for (const name of foreign) await vc.vm(name, { folder });
    const result = await destroy(cluster);
    expectEnd(result, 3);
    expect((await left()).filter((line) => line.startsWith("vm "))).toEqual(
      foreign.map((name) => `vm ${name} poweredOn`),
    );
  });

  test.each([
    ["a VM that is off", (vc, folder) => vc.vm("archive", { folder, state: "off" })],
    ["a template", (vc, folder) => vc.vm("archive", { folder, state: "template" })],
    ["a folder", (vc, folder) => vc.folder("archive", folder)],
  ])("%s of a user's holds the folder, the tag and the category, and is named", async (_, make) => {
    const { vc } = world;
    const cluster = await vc.cluster(ID);
    await make(vc, cluster.folders[0]);
    const result = await destroy(cluster);
    expectEnd(result, 3);
    expect([kinds(result.remaining), blockers(result)]).toEqual([["folder", "tag", "tag-category"], ["archive"]]);
    expect(await left()).toContainEqual(expect.stringContaining("archive"));
  });

  test("a VM that is put in the folder during the run stays", async () => {
    const { vc } = world;
    const cluster = await vc.cluster(ID);
    let making;
    vc.front.gate = async ({ method }) => {
      if (method === "Destroy_Task") await (making ??= vc.vm("archive", { folder: cluster.folders[0], state: "off" }));
    };
    const result = await destroy(cluster);
    expect([result.code, blockers(result)]).toEqual([3, ["archive"]]);
    expect(await left()).toContain("vm archive poweredOff");
  });

  test("a folder that the user made stays, as does the tagged datastore", async () => {
    const { vc } = world;
    const userFolder = await vc.folder(ID);
    await settle();
    const result = await destroy(await vc.cluster(ID, { userFolder }));
    expectEnd(result, 0);
    expect(await left()).toEqual([]);
    expect(result.related).toMatchObject([{ id: vc.id(userFolder) }]);
  });

  test("foreign disks are detached and stay, even one that is attached during the run", async () => {
    const { vc } = world;
    const files = [`kubevols/${ID}-dynamic-pvc-1.vmdk`, "kubevols/a <b> & c.vmdk", "kubevols/late.vmdk"];
    for (const file of files) vc.file(file);
    const borrowed = await vc.volume("beta-b4c5d");
    await settle();
    const cluster = await vc.cluster(ID);
    for (const file of files.slice(0, 2)) await vc.attachDisk(cluster.vms[2], file);
    await vc.attachDisk(cluster.vms[0], `fcd/${borrowed}.vmdk`, borrowed);
    let late;
    vc.front.gate = async ({ method, on }) => {
      if (method === "ReconfigVM_Task" && on === cluster.vms[2]) await (late ??= vc.attachDisk(on, files[2]));
    };
    const result = await destroy(cluster);
    expectEnd(result, 0);
    expect(await left()).toEqual([]);
    expect(names(result.related).map((id) => id.split("] ")[1])).toEqual(
      [...files.slice(0, 2), `fcd/${borrowed}.vmdk`].sort(),
    );
    expect(result.warnings).toEqual([expect.stringContaining(files[2])]);
  });

  test("a VM stays if its foreign disk cannot be detached, or a foreign VM rests on its disk", async () => {
    const { vc } = world;
    const cluster = await vc.cluster(ID);
    await vc.attachDisk(cluster.vms[2], vc.file("kubevols/orders.vmdk"));
    await vc.snapshot(cluster.vms[2]);
    await vc.vm("linked", { base: `${ID}-rhcos-zone-0/${ID}-rhcos-zone-0.vmdk` });
    const result = await destroy(cluster);
    expectEnd(result, 3);
    const of = (name) => result.remaining.find((entry) => entry.name === `${ID}-${name}`);
    expect(of("worker-0-b2c4d").reason).toContain("delete its snapshots");
    expect(names(of("rhcos-zone-0").blockedBy)).toEqual(["linked"]);
    expect(world.writes()).toEqual([]);

    await vc.task("PowerOffVM_Task", ["VirtualMachine", cluster.vms[2]]);
    expectEnd(await destroy(cluster), 3);
    expect((await left()).filter((line) => /^(vm|file|volume) /.test(line))).toEqual([
      "file orders.vmdk",
      `vm ${ID}-rhcos-zone-0 poweredOff`,
      `vm ${ID}-worker-0-b2c4d poweredOff`,
      "vm linked poweredOn",
    ]);
  });

  test("a VM stays if only its snapshot has a foreign disk", async () => {
    const { vc } = world;
    const cluster = await vc.cluster(ID);
    await vc.snapshot(cluster.vms[2]);
    // The simulator forgets the files of a disk that has been detached.
    let name = "kubevols/orders.vmdk";
    const file = () =>
      `<VirtualMachineFileLayoutExFileInfo><key>7</key><name>[LocalDS_0] ${name}</name><type>diskDescriptor</type><size>0</size></VirtualMachineFileLayoutExFileInfo>`;
    const layout = () =>
      `<obj type="VirtualMachine">${cluster.vms[2]}</obj><propSet><name>name</name><val>${ID}-worker-0-b2c4d</val></propSet><propSet><name>layoutEx.file</name><val xsi:type="ArrayOfVirtualMachineFileLayoutExFileInfo">${file()}</val></propSet>`;
    vc.front.gate = ({ method, body }) =>
      body.includes("layoutEx.file") && answer(method, `<returnval><objects>${layout()}</objects></returnval>`);
    const result = await destroy(cluster);
    expect(result).toMatchObject({ code: 3, message: expect.stringContaining("kubevols/orders.vmdk along") });
    name = `${ID}-worker-0-b2c4d/disk-000001.vmdk`;
    expectEnd(await destroy(cluster), 0);
  });

  test.each([
    ["a foreign VM", async (vc, policy) => vc.volume(ID, { policy, vm: await vc.vm("reports") }), "reports"],
    ["a second cluster", (vc, policy) => vc.volume(ID, { policy, users: ["beta-b4c5d"] }), "beta-b4c5d"],
    ["another owner", (vc, policy) => vc.volume("beta-b4c5d", { policy }), "beta-b4c5d"],
  ])("a volume with %s stays, with its policy", async (_, make, named) => {
    const { vc } = world;
    const cluster = await vc.cluster(ID);
    const id = await make(vc, cluster.policy);
    const result = await destroy(cluster);
    expectEnd(result, 3);
    expect(JSON.stringify(result.remaining)).toContain(named);
    expect((await left()).filter((line) => !/^(tag|category|vm reports)/.test(line))).toEqual([
      `file ${id}.vmdk`,
      `policy openshift-storage-policy-${ID}`,
      `volume ${id}`,
    ]);
  });

  test("a group that holds a foreign VM stays with its rule, and another tag holds the category", async () => {
    const { vc } = world;
    await vc.group(`${ID}-zone-1`, [await vc.vm("reports")]);
    await vc.rule(`${ID}-zone-1`);
    await settle();
    const cluster = await vc.cluster(ID);
    await vc.tag(cluster.category, "gold");
    const result = await destroy(cluster);
    expect([result.code, blockers(result), kinds(result.related)]).toEqual([3, ["gold"], ["rule", "vm-group"]]);
    expect(await left()).toEqual([
      `category openshift-${ID}`,
      expect.stringMatching(/^tag alpha/),
      expect.stringMatching(/^tag gold/),
    ]);
  });

  test("a VM with the tags of two clusters is not touched", async () => {
    const { vc } = world;
    const [cluster, other] = [await vc.cluster(ID), await vc.cluster("beta-b4c5d")];
    await vc.attach(cluster.tag, "VirtualMachine", other.vms[1]);
    const result = await destroy(cluster);
    expectEnd(result, 3);
    expect(await left()).toContain("vm beta-b4c5d-master-1 poweredOn");
  });

  test("--keep takes a kind, a vCenter's tag and a claim's label, and a kept volume outlives its VM", async () => {
    const { vc } = world;
    const cluster = await vc.cluster(ID);
    const id = await vc.volume(ID, { policy: cluster.policy, vm: cluster.vms[2], labels: { backup: "true" } });
    await vc.attach(await vc.tag(await vc.category("hold"), "legal"), "VirtualMachine", cluster.vms[1]);
    const keep = ["tag:backup=true", "tag:hold=legal", "vsphere:template"].flatMap((rule) => ["--keep", rule]);
    expectEnd(await destroy(cluster, ...keep), 0);
    expect((await left()).filter((line) => /^(vm|file|volume|policy) /.test(line))).toEqual([
      `file ${id}.vmdk`,
      `policy openshift-storage-policy-${ID}`,
      `vm ${ID}-master-1 poweredOn`,
      `vm ${ID}-rhcos-zone-0 poweredOff`,
      `vm ${ID}-rhcos-zone-1 poweredOff`,
      `volume ${id}`,
    ]);
    expectEnd(await destroy(cluster), 0);
    expect(await left()).toEqual(["category hold", expect.stringMatching(/^tag legal/)]);
  });

  test("a run is refused where the machines are in a linked vCenter, or their tag is hidden", async () => {
    const { vc } = world;
    const cluster = await vc.cluster(ID);
    vc.front.gate = ({ method }) => method === "GET /tagging/category" && { status: 200, body: '{"value":[]}' };
    expect(await destroy(cluster)).toMatchObject({ code: 5, message: expect.stringContaining("global permission") });
    vc.front.gate = undefined;
    const uuid = crypto.randomUUID();
    await vc.attach(cluster.tag, "VirtualMachine", `vm-9999:${uuid}`);
    expect(await destroy(cluster)).toMatchObject({ code: 5, message: expect.stringContaining(uuid) });
    expect(world.writes()).toEqual([]);
  });

  test("a suspended VM is powered off before it loses its volume", async () => {
    const { vc } = world;
    const cluster = await vc.cluster(ID);
    await vc.task("SuspendVM_Task", ["VirtualMachine", cluster.vms[0]]);
    expectEnd(await destroy(cluster), 0);
    expect(world.writes().find(({ on }) => on === cluster.vms[0]).method).toBe("PowerOffVM_Task");
  });

  test("a sweep leaves a cluster that runs on untagged VMs", async () => {
    const { vc } = world;
    await vc.tag(await vc.category(`openshift-${ID}`), ID);
    const policy = await vc.policy(ID);
    await vc.volume(ID, { policy, vm: await vc.vm("compute-0") });
    await vc.volume(ID, { policy });
    const flags = ["--match", "alpha-*", "--older-than", "1ms", "--include-undated", "--delete-data", "--yes"];
    const result = await run(["sweep", "--platform", "vsphere", "--vcenter", vc.host, ...flags], { env: vc.env });
    expect(result.clusters).toMatchObject([{ decision: "spared", reason: expect.stringContaining("compute-0") }]);
    expect(world.writes()).toEqual([]);
  });
});
