import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "@jest/globals";
import { teardown } from "../../support/command.js";
import { blockers, ids, killAfter, Libvirt } from "../../support/libvirt.js";
import { describeOn } from "../../support/rigs.js";

const EVERY_STATE = {
  bootstrap: "running",
  "master-0": "off",
  "master-1": "saved",
  "master-2": "snapshot",
  "worker-0-x7k2p": "nvram",
  "worker-0-b4c5d": "transient",
};
const ERAS = [
  ["with a pool of its own", { early: false }],
  ["from 2018", { early: true }],
];

describeOn("libvirt", "destroy cluster on libvirt", () => {
  let host;
  /** The inventory with the neighbours alone. It has each running guest's ID, which a restart would change. */
  let others;
  const destroy = (...args) => host.destroy("cluster", ...args);
  const left = () => host.inventory().filter((row) => !others.includes(row));

  beforeAll(() => {
    host = new Libvirt();
    host.neighbours();
    others = host.inventory();
  });
  afterEach(() => {
    host.restore(others);
    expect(host.inventory()).toEqual(others);
  });
  afterAll(() => host?.stop());

  describe.each(ERAS)("a cluster %s", (_, era) => {
    test("goes with guests in every state", async () => {
      const { code, report } = await destroy(host.cluster("test1", EVERY_STATE, era).dir);
      expect([code, report.warnings, host.inventory()]).toEqual([0, [], others]);
      expect(report.deleted).toHaveLength(era.early ? 18 : 19);
    });

    test("goes after an earlier destroy has stopped its network and its pool", async () => {
      const { dir } = host.cluster("test1", { "master-0": "off" }, era);
      host.stopNetworkAndPool("test1");
      const plan = await destroy(dir, ["--dry-run"]);
      expect(plan.writes).toEqual([]);
      expect(plan.report.warnings).toEqual(era.early ? [] : [expect.stringContaining("Pool test1 is stopped")]);
      const { code, report } = await destroy(dir);
      expect([code, report.deleted.length, host.inventory()]).toEqual([0, era.early ? 5 : 6, others]);
    });
  });

  test("a cluster from 2018, which has no pool to be found by, is gone after runs that are killed", async () => {
    const { dir } = host.cluster("test1", { "master-0": "paused" }, { early: true });
    const ends = [];
    while (ends.at(-1) !== 0 && ends.length < 12) {
      const { code, signal } = await destroy(dir, [], killAfter(1 + (ends.length % 3)));
      ends.push(signal ?? code);
    }
    expect(ends.slice(0, 3)).toEqual(["SIGKILL", "SIGKILL", "SIGKILL"]);
    expect([ends.at(-1), host.inventory()]).toEqual([0, others]);
  });

  test("guests go before their disks, disks before their base, and the pool last", async () => {
    const { dir } = host.cluster("test1", { "master-0": "off" });
    const { writes } = await destroy(dir);
    const at = (pattern) => writes.findIndex((write) => pattern.test(write));
    const order = [/^undefine/, /vol=test1-master-0$/, /vol=test1-base$/, /^pool-delete/, /^pool-undefine/].map(at);
    expect(order).toEqual([...order].sort((a, b) => a - b));
    expect(order[0]).toBeGreaterThan(-1);
    expect(at(/^net-destroy/)).toBeGreaterThan(order[0]);
  });

  test("a worker that the cluster adds while it is being destroyed goes too", async () => {
    const { dir } = host.cluster("test1", { "master-0": "off" });
    const uuid = host.domain("test1-worker-0-x7k2p", { network: "test1" });
    writeFileSync(`${dir}/worker.xml`, host.virsh(`dumpxml ${uuid}`, `undefine ${uuid}`));
    const hook = `[ "$3" != undefine ] || ! mkdir ${dir}/once 2>/dev/null || virsh "$1" "$2" define ${dir}/worker.xml`;
    const { code, report } = await destroy(dir, [], hook);
    expect([code, host.inventory()]).toEqual([0, others]);
    expect(ids(report.deleted)).toContain("domain test1-worker-0-x7k2p");
  });

  describe("a foreign user", () => {
    test("of the network is named and stays connected, and the rest goes", async () => {
      const { dir, bridge } = host.cluster("test1", { "master-0": "off" });
      host.domain("jenkins", { state: "running", network: "test1" });
      host.domain("by-bridge", { devices: `<interface type='bridge'><source bridge='${bridge}'/></interface>` });
      const stays = left().filter((row) => /jenkins|by-bridge|^network/.test(row));
      const { code, report } = await destroy(dir);
      expect([code, blockers(report)]).toEqual([3, { "network test1": ["by-bridge", "jenkins"] }]);
      expect(left()).toEqual(stays);

      host.virsh("destroy jenkins", "undefine jenkins", "undefine by-bridge");
      expect([(await destroy(dir)).code, left()]).toEqual([0, []]);
    });

    test("of a disk, of Ignition data or of the pool holds those, in whichever way it names them", async () => {
      const { dir } = host.cluster("test1", { "master-0": "off", "master-1": "off" });
      const description = `<description>${"&amp;".repeat(2000)} file=${host.path("test1", "test1-master-1")}</description>`;
      const byVolume = "<disk type='volume'><source pool='test1' volume='test1-master-0'/><target dev='vda'/></disk>";
      host.domain("rescue", { devices: byVolume, head: description });
      host.domain("clone", { ignition: host.path("test1", "test1-master.ign") });
      host.domain("test1-db", { disk: `${host.path("test1")}//./data` });
      host.volume("test1", "data");
      const { code, report } = await destroy(dir);
      expect([code, blockers(report)]).toMatchObject([
        3,
        {
          "volume test1/test1-master-0": ["rescue"],
          "volume test1/test1-base": ["rescue"],
          "volume test1/test1-master.ign": ["clone"],
          "volume test1/data": expect.arrayContaining(["test1-db"]),
          "pool test1": ["clone", "rescue", "test1-db"],
        },
      ]);
      expect(left().filter((row) => row.startsWith("file test1/"))).toEqual(
        ["data", "test1-base", "test1-master-0", "test1-master.ign"].map((file) => `file test1/${file}`),
      );
    });

    test("of the backing image holds it, though libvirt had not yet seen its disk", async () => {
      const { dir, base } = host.cluster("test1", { "master-0": "off" }, { early: true });
      const [inPool, outside] = [host.path("default", "my  disk"), host.path("outside.qcow2")];
      for (const path of [inPool, outside]) host.overlay(path, base);
      host.domain("stopped", { disk: inPool });
      host.domain("started", { disk: outside, state: "paused" });
      const { code, report } = await destroy(dir);
      expect([code, blockers(report)]).toEqual([3, { "volume default/test1-base": ["started", "stopped"] }]);
      expect(left()).toContain("file default/test1-base");
    });

    test("that will attach a disk at its next start holds it, even while the pool is stopped", async () => {
      const { dir, base } = host.cluster("test1", {});
      host.domain("later", { state: "paused" });
      host.virsh(`attach-disk later ${base} vdb --config`, "pool-destroy test1");
      const { code, report } = await destroy(dir);
      expect([code, blockers(report)]).toEqual([3, { "volume test1/test1-base": ["later"], "pool test1": ["later"] }]);
    });
  });

  describe("storage", () => {
    test("whatever is in the cluster's pool goes with it, whatever its name", async () => {
      const { dir } = host.cluster("test1", {});
      for (const name of ["--pool=default", "a b  c", "line\nbreak", "é$(id);'"]) {
        writeFileSync(host.path("test1", name), "");
      }
      rmSync(host.path("test1", "test1-base"));
      expect([(await destroy(dir)).code, host.inventory()]).toEqual([0, others]);
    });

    test("another cluster's volume in the pool, and this cluster's in another pool, are left", async () => {
      const { dir } = host.cluster("test1", {});
      host.volume("test1", "test10-master-1");
      host.pool("copies");
      host.volume("copies", "test1-master-0");
      const { code, report } = await destroy(dir);
      expect([code, blockers(report)]).toEqual([3, { "pool test1": ["test1/test10-master-1"] }]);
      expect(ids(report.related)).toEqual(["volume copies/test1-master-0"]);
      expect(left()).toEqual(expect.arrayContaining(["file copies/test1-master-0", "file test1/test10-master-1"]));
    });

    test("a pool with the cluster's name over somebody's folder loses none of their files", async () => {
      host.pool("test1", host.path("photos"));
      writeFileSync(host.path("photos", "cat.jpg"), "");
      const { code, report } = await destroy(host.metadata("test1"));
      expect([code, blockers(report)]).toEqual([3, { "pool test1": ["test1/cat.jpg"] }]);
      expect(left()).toContain("file photos/cat.jpg");
    });

    test("a folder that cannot be removed is named, and its pool stays defined", async () => {
      const { dir } = host.cluster("test1", {});
      mkdirSync(host.path("test1", "notes/2019"), { recursive: true });
      const { code, report } = await destroy(dir);
      expect([code, ids(report.remaining)]).toEqual([3, ["pool test1", "volume test1/notes"]]);
      expect(report.message).toContain("Directory not empty");
    });

    test("an external snapshot in default goes with its disk, and a copy of the disk stays", async () => {
      const { dir } = host.cluster("test1", { "master-0": "off" }, { early: true });
      host.virsh("snapshot-create-as test1-master-0 before-upgrade --disk-only");
      host.volume("default", "test1-master-0.copy");
      expect([(await destroy(dir)).code, left()]).toEqual([0, ["file default/test1-master-0.copy"]]);
    });

    test.each(["stopped", "active"])("a pool whose folder has gone is undefined while %s", async (state) => {
      const { dir } = host.cluster("test1", {});
      if (state === "stopped") host.virsh("pool-destroy test1");
      rmSync(host.path("test1"), { recursive: true });
      expect([(await destroy(dir)).code, host.inventory()]).toEqual([0, others]);
    });

    test("a stopped default pool is unchecked in a plan, and is started only while a run needs it", async () => {
      const early = host.cluster("test2", {}, { early: true });
      const late = host.cluster("test1", {});
      host.virsh("pool-destroy default");
      const { code, report } = await destroy(early.dir, ["--dry-run"]);
      expect([code, report.unchecked]).toEqual([
        3,
        [{ kind: "libvirt:volume", reason: expect.stringContaining("virsh pool-start default") }],
      ]);
      expect([(await destroy(late.dir)).code, (await destroy(early.dir)).code]).toEqual([0, 0]);
      expect(left()).toEqual(["pool default inactive no"]);
    });

    test("a cluster called default does not own libvirt's own pool and network", async () => {
      host.network("default");
      const before = host.inventory();
      const { report } = await destroy(host.metadata("default", { early: true }));
      expect([report.outcome, host.inventory()]).toEqual(["NothingFound", before]);
    });
  });

  test("--keep leaves a domain with all that it uses, when the cluster is named by flags", async () => {
    host.cluster("test1", { "master-0": "off", "master-1": "off" });
    const target = ["--platform", "libvirt", "--libvirt-uri", host.uri, "--infra-id", "test1", "--yes"];
    const flags = ["--keep", "test1-master-0", "--output", "json"];
    const { code, report } = await teardown(["destroy", "cluster", ...target, ...flags]);
    expect([code, ids(report.deleted)]).toEqual([0, ["domain test1-master-1", "volume test1/test1-master-1"]]);
    expect([report.kept.length, left().length]).toEqual([6, 7]);
  });

  test("nothing is deleted while a domain cannot be read", async () => {
    const { dir } = host.cluster("test1", {});
    const uuid = host.domain("jenkins", { network: "test1" });
    const before = host.inventory();
    const hook = `case "$*" in *${uuid}*) echo "error: failed to get domain '${uuid}'" >&2; exit 1 ;; esac`;
    const { code, report } = await destroy(dir, [], hook);
    expect([code, host.inventory()]).toEqual([3, before]);
    expect(report.unchecked).toContainEqual({ kind: "libvirt:domain", reason: expect.stringContaining(uuid) });
  });
});
