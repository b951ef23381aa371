/** Each way to name a cluster. */
import { execFile } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "@jest/globals";
import { ROOT, SEALED_ENV } from "../../support/command.js";
import { describeOn } from "../../support/rigs.js";
import { expectEnd, ID, kinds, names, useVCenter } from "./world.js";

describeOn("vsphere", "vSphere's inputs", () => {
  const world = useVCenter();
  const { run, destroy, left } = world;

  test("the old metadata.json, the new one, and vCenters as people write them give one plan", async () => {
    const { vc } = world;
    const cluster = await vc.cluster(ID);
    const { entry } = vc;
    const plan = await destroy(cluster, "--dry-run");
    expect(kinds(plan.planned).join()).toBe("folder,rule,storage-policy,tag,tag-category,template,vm,vm-group,volume");
    expect(plan.planned).toContainEqual(expect.objectContaining({ id: cluster.volumes[0], pvc: "shop/orders" }));
    const blocks = [
      entry,
      { ...entry, VCenters: null },
      { ...entry, VCenters: [] },
      { vCenter: "127.0.0.1:1", username: "old", password: "old", VCenters: [entry] },
      { vcenters: [entry, { ...entry, vCenter: ` https://${vc.host}/sdk ` }] },
    ];
    for (const block of blocks) {
      const { planned, target } = await destroy({ dir: vc.metadata(ID, block) }, "--dry-run");
      expect({ planned, target }).toMatchObject({ planned: plan.planned, target: { vCenters: vc.host } });
    }
    expectEnd(await destroy({ dir: vc.metadata(ID, entry) }), 0);
    expect(await left()).toEqual([]);
  });

  test("flags do without a file, and Hive's redacted copy takes its credentials from the variables", async () => {
    const { vc } = world;
    await vc.cluster(ID);
    const dir = vc.metadata(ID, { VCenters: [{ vCenter: vc.host, username: "REDACTED", password: "REDACTED" }] });
    expect(await destroy({ dir })).toMatchObject({ code: 4, message: expect.stringContaining("GOVC_PASSWORD") });
    expect(vc.front.calls).toEqual([]);
    expectEnd(await run(["destroy", "cluster", "--dir", dir, "--dry-run"], { env: vc.env }), 0);

    const flags = ["destroy", "cluster", "--platform", "vsphere", "--infra-id", ID];
    expectEnd(await run([...flags, "--vcenter", vc.host], { env: vc.env }), 5);
    expectEnd(await run([...flags, "--yes"], { env: { ...vc.env, GOVC_URL: `https://${vc.host}/sdk` } }), 0);
    expect(await left()).toEqual([]);
  });

  test("bad input names its cause, shows no password, and calls nothing", async () => {
    const { vc } = world;
    const flags = ["destroy", "cluster", "--platform", "vsphere", "--infra-id", ID, "--yes"];
    const file = (block) => ["destroy", "cluster", "--dir", vc.metadata(ID, block)];
    const broken = file(vc.entry);
    writeFileSync(join(broken[3], "metadata.json"), `{"vsphere": {"password": ${vc.password.slice(-16)}}}`);
    const cases = [
      [flags, "--vcenter"],
      [[...flags, "--vcenter", `http://${vc.host}`], "not a host name or an https URL"],
      [[...flags, "--vcenter", `https://me:${vc.password}@${vc.host}`], "holds a user or a password"],
      [[...flags, "--vcenter", vc.host, "--owner-tag", `cluster=${ID}`], "owner tag"],
      [file({ password: vc.password }), "vCenter"],
      [file({ VCenters: [vc.entry, { password: vc.password }] }), "vCenter"],
      [file({ VCenters: vc.password }), "VCenters"],
      [[...file(vc.entry), "--vcenter", "127.0.0.1:1"], "--vcenter"],
      [[...file(vc.entry), "--vcenter", `https://me:${vc.password}@${vc.host}`], "holds a user or a password"],
      [broken, "JSON"],
    ];
    for (const [args, cause] of cases)
      expect(await run(args, { env: vc.env })).toMatchObject({ code: 2, message: expect.stringContaining(cause) });
    expect(vc.front.calls).toEqual([]);
  });

  test("a saved plan, a record and the installer's log hold no password, and --dir supplies it", async () => {
    const { vc } = world;
    const cluster = await vc.cluster(ID);
    const at = (name) => join(cluster.dir, name);
    writeFileSync(at(".openshift_install_state.json"), "{}");
    const plan = await destroy(cluster, "--dry-run", "--out", at("plan.json"), "--graph", at("plan.dot"));
    const rotated = vc.metadata(ID, { VCenters: [{ ...vc.entry, password: "REDACTED" }] });
    const metadata = JSON.parse(readFileSync(at("metadata.json"), "utf8"));
    const { vsphere } = JSON.parse(readFileSync(join(rotated, "metadata.json"), "utf8"));
    writeFileSync(join(rotated, "metadata.json"), JSON.stringify({ ...metadata, vsphere }));
    const again = ["destroy", "cluster", "--dir", rotated, "--dry-run", "--out", join(rotated, "plan.json")];
    expect((await run(again, { env: vc.env })).target).toEqual(plan.target);

    expectEnd(await run(["destroy", "cluster", "--plan", at("plan.json")]), 4);
    const flags = ["--plan", at("plan.json"), "--record", at("record.jsonl"), "--log-level", "debug", "--keep-files"];
    expectEnd(await destroy(cluster, ...flags), 0);
    expect(await left()).toEqual([]);
    for (const name of ["plan.json", "plan.dot", "record.jsonl", ".openshift_install.log"])
      expect(readFileSync(at(name), "utf8")).not.toContain(vc.password.slice(-16));
    const lines = readFileSync(at("record.jsonl"), "utf8").trim().split("\n");
    const record = lines.map((line) => JSON.parse(line));
    expect(record.filter(({ type }) => type === "write")).toHaveLength(world.writes().length);
    expect(record.filter(({ step }) => step === "stop")).toHaveLength(cluster.vms.length);
    expect(record).toContainEqual(expect.objectContaining({ requestID: expect.stringMatching(/^task-/) }));
  });

  test("scan writes a metadata.json that holds no password and destroys the cluster", async () => {
    const { vc } = world;
    await vc.neighbours();
    await world.settle();
    await vc.cluster(ID);
    const out = join(vc.dir, "scanned");
    const scan = ["scan", "--platform", "vsphere", "--vcenter", vc.host, "--write-metadata", out];
    const { clusters } = await run(scan, { env: vc.env });
    expect(readdirSync(out).sort()).toEqual([ID, `${ID}-b4n9q`, `${ID}2`]);
    expect(clusters).toHaveLength(3);
    expect(readFileSync(join(out, ID, "metadata.json"), "utf8")).not.toContain("password");
    expectEnd(await run(["destroy", "cluster", "--dir", join(out, ID)], { env: vc.env }), 0);
    expect(await left()).toEqual([]);
  });

  test("destroy bootstrap takes that one VM", async () => {
    const { vc } = world;
    const { tag, folders, dir } = await vc.cluster(ID);
    await vc.vm(`${ID}-b4n9q-bootstrap`, { folder: folders[0] });
    await world.settle();
    await vc.vm(`${ID}-bootstrap`, { tag, folder: folders[0] });
    const result = await run(["destroy", "bootstrap", "--dir", dir]);
    expectEnd(result, 0);
    expect(names(result.deleted)).toEqual([`${ID}-bootstrap`]);
    expect(await left()).toEqual([]);
    expect((await run(["destroy", "bootstrap", "--dir", dir])).outcome).toBe("NothingFound");
  });

  test("a program destroys a cluster with the library, and then ends by itself", async () => {
    const { vc } = world;
    await vc.cluster(ID);
    const target = { platform: "vsphere", vCenters: [vc.host], infraID: ID };
    const secret = { username: vc.user, password: vc.password };
    const access = { secret, certificates: { ".cacert": vc.read("ca.pem") }, ambient: false };
    const program = `import { destroy } from "${join(ROOT, "dist/index.js")}"; console.log((await destroy(...${JSON.stringify([target, { access }])})).outcome);`;
    const args = ["--input-type=module", "-e", program];
    expect((await promisify(execFile)(process.execPath, args, { env: SEALED_ENV })).stdout).toBe("Completed\n");
    expect([await left(), vc.front.sessions.size]).toEqual([[], 0]);
  });
});
