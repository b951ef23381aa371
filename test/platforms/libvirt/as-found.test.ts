/** Clusters that people have lived in: with machines of their own, and with other things that lean on them. */
import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "@jest/globals";
import { blockers, ids, killAfter, Libvirt, NETWORKS_START } from "../../support/libvirt.js";
import { describeOn } from "../../support/rigs.js";

describeOn("libvirt", "a libvirt cluster as it is found", () => {
  let host;
  let others;
  const destroy = (...args) => host.destroy("cluster", ...args);
  const left = () => host.inventory().filter((row) => !others.includes(row));
  const dns = (ip, name) => `<host ip='${ip}'><hostname>${name}</hostname></host>`;

  beforeAll(() => {
    host = new Libvirt();
    host.pool("default");
    host.cluster("test1-2", { "master-0": "off" }, { early: true });
    others = host.inventory();
  });
  afterEach(() => host.restore(others));
  afterAll(() => host?.stop());

  describe("the machines of a MachineSet", () => {
    test("go whatever it is called and whichever pool it names, but not with the bootstrap machine", async () => {
      const { dir, base } = host.cluster("test1", { "infra-0-abcde": "paused", "bootstrap-x7k2p": "off" });
      host.pool("fast");
      const stays = ["file fast", "pool fast active no"];
      host.machine("gpu-b4c5d", { pool: "default", base, network: "test1" });
      host.machine("test1-worker-0-b4c5d", { pool: "fast", base, network: "test1" });
      expect((await host.destroy("bootstrap", dir)).report.outcome).toBe("NothingFound");
      const { code, report } = await destroy(dir);
      expect([code, report.related, report.warnings, left()]).toEqual([0, [], [], stays]);
      expect(report.deleted).toContainEqual(
        expect.objectContaining({ id: "gpu-b4c5d", evidence: expect.stringContaining("backed by test1-base") }),
      );
    });

    test("go with a generated end to the name or with a data volume, even if named like workers", async () => {
      const { dir, base } = host.cluster("test1", { "gpu-worker-x7b2k": "off", "gpu-b4c5d": "off" });
      const [pool, network] = ["default", "test1"];
      for (const name of ["infra-x7b2k", "infra-0-abcde", "test1-big-worker-0-abcde"]) {
        host.domain(name, { disk: host.volume(pool, name, base), network });
      }
      host.machine("edge-abcde", { pool, base, network });
      const { code, report } = await destroy(dir);
      expect([code, report.related, left()]).toEqual([0, [], []]);
    });

    test("are foreign on a copy of the base image, under another infraID, or as a mere disk", async () => {
      const { dir, base } = host.cluster("test1", {});
      host.machine("test1-infra-x7k2p", {
        pool: "default",
        base: host.volume("default", "test1-base"),
        network: "test1",
      });
      host.volume("default", "backup-x7k2p", base);
      host.machine("test1-b4c5d-worker-0-abcde", { pool: "default", base, network: "test1" });
      const before = host.inventory();
      expect([(await destroy(dir)).code, host.inventory()]).toEqual([3, before]);
    });

    test.each([true, false])(
      "leave nothing in default when runs are killed, in an early cluster: %s",
      async (early) => {
        const { dir, base, net } = host.cluster("test1", early ? { "infra-x7k2p": "off" } : {}, { early });
        host.machine("gpu-b4c5d", { pool: "default", base, network: "test1" });
        host.virsh(`net-update test1 add ip-dhcp-host "<host name='gpu-b4c5d' ip='${net}.51'/>"`);
        const ends = [];
        while (ends.at(-1) !== 0 && ends.length < 12) {
          const { code, signal } = await destroy(dir, [], killAfter(3 - (ends.length % 2)));
          ends.push(signal ?? code);
        }
        expect([ends[1], ends.at(-1), left()]).toEqual(["SIGKILL", 0, []]);
      },
    );

    test("are foreign without the network or the base image, or with a name that may be another's", async () => {
      const { dir, base } = host.cluster("test1", {});
      const [pool, network] = ["default", "test1"];
      host.machine("test1-away-x7k2p", { pool, base, network: "test1-2" });
      host.machine("test1-fedora-x7k2p", { pool, base: host.path(pool, "test1-2-base"), network });
      host.machine("test1-2-infra-x7k2p", { pool, base, network });
      host.machine("shop-b4c5d-infra-x7k2p", { pool, base, network });
      host.machine("test1-2-worker-x7k2p", { pool, base, network });
      host.domain("test1-debug", { disk: host.volume(pool, "test1-debug", base), network });
      const before = host.inventory();
      const { code, report } = await destroy(dir);
      const both = ["shop-b4c5d-infra-x7k2p", "test1-2-infra-x7k2p", "test1-2-worker-x7k2p"];
      expect([code, host.inventory(), blockers(report)]).toMatchObject([
        3,
        before,
        {
          "network test1": [...both, "test1-debug", "test1-fedora-x7k2p"],
          "volume test1/test1-base": [...both, "test1-away-x7k2p", "test1-debug"],
        },
      ]);
    });
  });

  describe("a shut-off foreign domain", () => {
    test("holds the image under its disk, wherever that disk is and however deep the image", async () => {
      const { dir, base } = host.cluster("test1", {});
      const at = (folder, file) => host.path(folder, `${file}.qcow2`);
      host.domain("no-pool", { disk: host.overlay(at("home", "a"), base) });
      host.pool("stopped");
      host.domain("stopped-pool", { disk: host.overlay(at("stopped", "b"), base) });
      host.virsh("pool-destroy stopped");
      const middle = host.overlay(at("home/deep", "middle"), "../../test1/test1-base");
      host.domain("deep", { disk: host.overlay(at("default", "top"), host.overlay(at("srv", "upper"), middle)) });
      host.domain("rebased", { disk: host.overlay(host.volume("default", "rebased"), base) });
      host.pool("stale");
      host.domain("k8s-master-0", { disk: host.overlay(host.volume("stale", "e"), base) });
      symlinkSync("test1", host.path("link"));
      host.domain("linked", { disk: host.overlay(at("home", "c"), host.path("link", "test1-base")) });
      host.domain("restorable", { disk: host.overlay(at("home", "d"), base), state: "snapshot" });
      host.virsh("detach-disk restorable vda --config");
      const stays = left().filter((row) => !row.startsWith("network"));

      const plan = await destroy(dir, ["--dry-run"]);
      expect([plan.writes, plan.report.warnings[0]]).toEqual([[], expect.stringContaining("Only a run reads")]);
      const { code, report } = await destroy(dir);
      expect([code, report.warnings, blockers(report)["volume test1/test1-base"], left()]).toEqual([
        3,
        [],
        ["deep", "k8s-master-0", "linked", "no-pool", "rebased", "restorable", "stopped-pool"],
        stays,
      ]);
      rmSync(host.path("link"));
    });

    test("holds an image that it reaches through a link, though the image changes during the run", async () => {
      const { dir, base } = host.cluster("test1", { "master-0": "off" });
      symlinkSync("test1", host.path("link"));
      host.domain("linked", { disk: host.overlay(host.path("home", "a"), host.path("link", "test1-base")) });
      const { code, report } = await destroy(dir, [], `[ $3 != undefine ] || touch -c ${base}`);
      rmSync(host.path("link"));
      expect([code, blockers(report)]).toMatchObject([3, { "volume test1/test1-base": ["linked"] }]);
    });

    test("holds the image though another run drops and remakes the pool through which its disk is read", async () => {
      const { dir, base } = host.cluster("test1", {});
      host.domain("vm", { disk: host.overlay(host.path("home", "a"), base) });
      const call = `case "$*" in *vol-dumpxml*--pool=teardown-probe-*) mkdir ${dir}/once 2>/dev/null &&
        { pool=\${4#*=}; virsh "$2" pool-destroy $pool >&2; virsh "$@"; status=$?
          virsh "$2" pool-create-as $pool dir --target ${host.path("home")} >&2; exit $status; } ;; esac; virsh "$@"`;
      const { code, report } = await destroy(dir, [], "", call);
      expect([code, blockers(report)]).toMatchObject([3, { "volume test1/test1-base": ["vm"] }]);
    });

    test("holds nothing if its disks rest on something else, and a killed run's pool is cleared away", async () => {
      const { dir } = host.cluster("test1", {});
      const copy = host.overlay(host.path("home", "test1-base"));
      const ring = host.overlay(host.path("home", "ring"), "./ring");
      const disks = [
        copy,
        host.overlay(host.path("home", "a"), copy),
        ring,
        ...["b", "c", "d"].map((name) => host.path("gone", name)),
      ];
      for (const [index, disk] of disks.entries()) host.domain(`vm${index}`, { disk });
      const stays = left().filter((row) => /vm\d|home/.test(row));
      const plan = await destroy(dir, ["--dry-run"]);
      expect(plan.report.warnings.slice(5)).toEqual([expect.stringMatching(/^6 in all/)]);

      await destroy(dir, [], `[ "$3$status" != pool-create-as0 ] || kill -KILL $PPID`);
      expect(left()).toContainEqual(expect.stringContaining("pool teardown-probe-"));
      const { code, report } = await destroy(dir);
      expect([code, report.warnings, left()]).toEqual([0, [], stays]);
    });

    test("holds the cluster's disks while its own cannot be read", async () => {
      const { dir } = host.cluster("test1", { "master-0": "off" });
      host.virsh(`pool-define-as nas netfs --source-host 127.0.0.1 --source-path /vms --target ${host.path("nas")}`);
      host.domain("archive", { disk: host.path("nas", "disk") });
      const { code, report } = await destroy(dir);
      expect([code, report.message, blockers(report)]).toMatchObject([
        3,
        expect.stringContaining("pool nas is stopped"),
        { "volume test1/test1-base": expect.arrayContaining(["archive"]), "volume test1/test1-master-0": ["archive"] },
      ]);
    });
  });

  test("whatever is served by the network or reads the pool's files holds them", async () => {
    const { dir, net, bridge, base } = host.cluster("test1", {});
    const share = `<filesystem><source dir='${host.path("test1")}/'/><target dir='images'/></filesystem>`;
    host.domain("files", { devices: share });
    host.domain("cdrom", { devices: `<disk device='cdrom'><source file='${base}'/><target dev='hdc'/></disk>` });
    host.domain("macvtap", { devices: `<interface type='direct'><source dev='${bridge}' mode='bridge'/></interface>` });
    host.network("resolver", () => ({ dns: `<forwarder addr='${net}.1'/>` }));
    const owner = `<owner><name>container</name><uuid>${crypto.randomUUID()}</uuid></owner>`;
    writeFileSync(
      `${dir}/port.xml`,
      `<networkport><uuid>${crypto.randomUUID()}</uuid>${owner}<mac address='52:54:00:00:00:01'/></networkport>`,
    );
    if (NETWORKS_START) host.virsh(`net-port-create test1 ${dir}/port.xml`);
    const { code, report } = await destroy(dir);
    expect([code, blockers(report)]).toEqual([
      3,
      {
        "network test1": [...(NETWORKS_START ? ["container"] : []), "macvtap", "resolver"],
        "volume test1/test1-base": ["cdrom", "files"],
        "pool test1": ["cdrom", "files"],
      },
    ]);
  });

  test("another pool over its folder holds the files that it offers", async () => {
    const { dir } = host.cluster("test1", {});
    symlinkSync("test1", host.path("link"));
    host.pool("images", host.path("link"));
    const { code, report } = await destroy(dir);
    rmSync(host.path("link"));
    expect([code, blockers(report)]).toMatchObject([3, { "volume test1/test1-base": ["images/test1-base"] }]);
  });

  test("a copy in default is never taken for the original, which stays to tell them apart", async () => {
    const { dir, base } = host.cluster("test1", { "master-0": "off", "infra-x7k2p": "off" });
    host.volume("default", "test1-master.ign");
    host.volume("default", "test1-infra-x7k2p", base);
    await destroy(dir);
    const { code, report } = await destroy(dir);
    expect([code, report.deleted, blockers(report)]).toMatchObject([
      3,
      [],
      {
        "volume test1/test1-master.ign": ["default/test1-master.ign"],
        "volume test1/test1-infra-x7k2p": ["default/test1-infra-x7k2p"],
      },
    ]);
  });

  test("its entries in another network go, and what only points at it or is called after it is named", async () => {
    const { dir, net } = host.cluster("test1", { "master-0": "off", "master-1": "off" });
    const [mac] = /52:54:[\w:]+/.exec(host.virsh("domiflist test1-master-0"));
    const lab = host.network("lab", (lab) => ({
      dns: [
        `<forwarder domain='test1.example.test' addr='${net}.1'/>`,
        dns(`${net}.10`, "api.test1.example.test"),
        dns(`${net}.11`, "shop.example.test"),
        dns(`${lab}.51`, "test1-worker-0-x7k2p"),
        dns(`${lab}.60`, "console.apps.test1.example.test"),
        dns(`${lab}.61`, "api.latest1.example.test"),
      ].join(""),
      dhcp: `<host name='test1-worker-0-x7k2p' ip='${lab}.51'/><host name='test1-2-worker-0-x7k2p' ip='${lab}.52'/>
        <host mac='${mac}' name='node' ip='${lab}.53'/>`,
    })).net;
    const data = [host.volume("default", "pv1"), host.overlay(host.path("home", "pv2"))];
    host.virsh(...data.map((disk, index) => `attach-disk test1-master-1 ${disk} vd${"bc"[index]} --config`));
    host.domain("test1-master-0-clone");
    host.domain("test1-jumpbox");
    const { code, report } = await destroy(dir);
    const entries = (rows) => rows.filter((row) => /^d..?.-host/.test(row));
    expect([code, entries(ids(report.deleted))]).toEqual([
      0,
      [`dhcp-host lab/${lab}.51`, `dns-host lab/${net}.10`, `dns-host lab/${lab}.51`].sort(),
    ]);
    expect(ids(report.related)).toEqual(
      [
        `dhcp-host lab/${lab}.53`,
        `dns-host lab/${net}.11`,
        `dns-host lab/${lab}.60`,
        "domain test1-master-0-clone",
        "network lab",
        `volume ${data[1]}`,
        "volume default/pv1",
      ].sort(),
    );
    for (const version of ["lab", "lab --inactive"]) {
      const addresses = host.virsh(`net-dumpxml ${version}`).match(/(?<=<host .*ip=')[\d.]+/g);
      expect(addresses).toEqual([`${net}.11`, ...[60, 61, 52, 53].map((last) => `${lab}.${last}`)]);
    }
  });

  test("an address that has passed to another machine during the run stays reserved", async () => {
    const { dir } = host.cluster("test1", { "master-0": "off" });
    const entry = (name, net) => `<host name='${name}' ip='${net}.51'/>`;
    const { net } = host.network("lab", (net) => ({ dhcp: entry("test1-worker-0-x7k2p", net) }));
    const update = (command, name) =>
      `virsh "$2" net-update lab ${command} ip-dhcp-host "${entry(name, net)}" --config ${NETWORKS_START ? "--live" : ""}`;
    const hook = `[ $3 != destroy ] || { ${update("delete", "test1-worker-0-x7k2p")}; ${update("add", "printer")}; } >&2`;
    const { code } = await destroy(dir, [], hook);
    expect([code, host.virsh("net-dumpxml lab").match(/<host .*/g)]).toEqual([0, [entry("printer", net)]]);
  });

  test("a cluster that has replaced it, with its domain and its subnet, keeps its entries", async () => {
    const { dir, net } = host.cluster("test1", { "master-0": "off" });
    host.network("lab", () => ({ dns: dns(`${net}.10`, "api.test1.example.test") }));
    const successor = host.virsh("net-dumpxml test1").replace(/<(uuid|bridge|mac) ?.*/g, "");
    writeFileSync(
      `${dir}/net.xml`,
      successor.replace("<name>test1", "<name>test1-b4c5d").replaceAll("test1-master", "next"),
    );
    host.virsh(`net-define ${dir}/net.xml`);
    const { code, writes } = await destroy(dir);
    expect([code, writes.filter((write) => write.startsWith("net-update"))]).toEqual([0, []]);
  });

  test("output of virsh that is no answer is neither an empty listing nor a deletion", async () => {
    const { dir } = host.cluster("test1", { "master-0": "off" });
    const instead = (command, code) => `if [ $3 = ${command} ]; then ${code}; else virsh "$@"; fi`;
    for (const [command, code, kind, cause] of [
      ["list", ":", "domain", "is empty"],
      ["net-list", 'echo Authorized use only; virsh "$@"', "network", "Authorized use only"],
      ["vol-list", 'virsh "$@" | head -n 1', "volume", "not a whole answer"],
      ["pool-dumpxml", `echo '<html><name/></html>'; virsh "$@" | tail -n 3`, "pool", "<html>"],
      ["dumpxml", `virsh "$@" | sed '/<devices>/,/<.domain>/d'`, "domain", "not a whole answer"],
      ["net-list", "exec yes", "network", "larger than 32 MiB"],
    ]) {
      const plan = await destroy(dir, ["--dry-run"], "", instead(command, code));
      const gap = { kind: `libvirt:${kind}`, reason: expect.stringContaining(cause) };
      expect([plan.code, plan.report.unchecked]).toEqual([3, expect.arrayContaining([gap])]);
    }
    const { code, report } = await destroy(dir, [], "", instead("undefine", ":"));
    expect([code, report.deleted, report.message]).toEqual([3, [], expect.stringContaining("virsh undefine is not")]);
  });
});
