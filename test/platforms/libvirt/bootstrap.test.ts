import { afterAll, afterEach, beforeAll, expect, test } from "@jest/globals";
import { ids, killAfter, Libvirt } from "../../support/libvirt.js";
import { describeOn } from "../../support/rigs.js";

describeOn("libvirt", "destroy bootstrap on libvirt", () => {
  let host;
  let others;
  const destroy = (...args) => host.destroy("bootstrap", ...args);
  /** The inventory, with the DNS and DHCP hosts of two networks as they run and as they are saved. */
  const inventory = () => [
    ...host.inventory(),
    ...["test1", "test1 --inactive", "test1-2"].flatMap((network) =>
      host
        .virsh(`net-dumpxml ${network}`)
        .replace(/>\s+(?=<hostname|<\/host>)/g, ">")
        .match(/<host .*/g)
        .map((entry) => `${network} ${entry}`),
    ),
  ];
  const withoutBootstrap = (rows, net) =>
    rows.filter((row) => !/test1-bootstrap/.test(row) && !row.includes(`'${net}.10'`));

  beforeAll(() => {
    host = new Libvirt();
    host.pool("default");
    host.cluster("test1-2", { bootstrap: "paused" }, { early: true });
    others = host.inventory();
  });
  afterEach(() => host.restore(others));
  afterAll(() => host?.stop());

  test.each([
    ["with a pool of its own", "test1"],
    ["from 2018", "default"],
  ])("a cluster %s loses exactly its bootstrap's resources, the DNS entries first", async (_, pool) => {
    const machines = { bootstrap: "running", "master-0": "paused", "master-1": "off" };
    const { dir, net } = host.cluster("test1", machines, { early: pool === "default" });
    const before = inventory();
    const plan = await destroy(dir, ["--dry-run"]);
    expect([plan.code, plan.writes, inventory()]).toEqual([0, [], before]);

    const { code, report, writes } = await destroy(dir);
    expect([code, ids(report.deleted)]).toEqual([
      0,
      [
        `dhcp-host test1/${net}.10`,
        `dns-host test1/${net}.10`,
        "domain test1-bootstrap",
        `volume ${pool}/test1-bootstrap`,
        `volume ${pool}/test1-bootstrap.ign`,
      ],
    ]);
    expect(ids(plan.report.planned)).toEqual(ids(report.deleted));
    expect(inventory()).toEqual(withoutBootstrap(before, net));
    expect(writes.filter((write) => !write.startsWith("pool-refresh")).slice(0, 3)).toEqual([
      expect.stringMatching(/dns-host.*--live/),
      expect.stringMatching(/dns-host.*--config/),
      expect.stringMatching(/^destroy/),
    ]);

    const again = await destroy(dir);
    expect([again.code, again.report.outcome]).toEqual([0, "NothingFound"]);
  });

  test("runs that are killed every few writes leave nothing of it", async () => {
    const { dir, net } = host.cluster("test1", { bootstrap: "off", "master-0": "off" });
    const before = inventory();
    const ends = [];
    while (ends.at(-1) !== 0 && ends.length < 12) {
      const { code, signal } = await destroy(dir, [], killAfter(1 + (ends.length % 3)));
      ends.push(signal ?? code);
    }
    expect(ends.slice(0, 3)).toEqual(["SIGKILL", "SIGKILL", "SIGKILL"]);
    expect([ends.at(-1), inventory()]).toEqual([0, withoutBootstrap(before, net)]);
  });

  test("it goes from a cluster whose network and pool are stopped", async () => {
    const { dir, net } = host.cluster("test1", { bootstrap: "off", "master-0": "off" });
    host.stopNetworkAndPool("test1");
    const before = inventory().map((row) => row.replace("pool test1 inactive", "pool test1 active"));
    expect([(await destroy(dir)).code, inventory()]).toEqual([0, withoutBootstrap(before, net)]);
  });

  test("a volume that a master shares is kept, and so is an address that a master has taken over", async () => {
    const { dir, net } = host.cluster("test1", { bootstrap: "off" });
    const [mac] = /52:54:[\w:]+/.exec(host.virsh("domiflist test1-bootstrap"));
    host.virsh("undefine test1-bootstrap");
    host.domain("test1-master-0", { network: "test1", mac, ignition: host.path("test1", "test1-bootstrap.ign") });
    const { code, report } = await destroy(dir);
    expect([code, ids(report.deleted), ids(report.kept)]).toEqual([
      0,
      ["volume test1/test1-bootstrap"],
      ["volume test1/test1-bootstrap.ign"],
    ]);
    expect(inventory().filter((row) => row.includes(`'${net}.10'`))).toHaveLength(4);
  });

  test("a bootstrap machine that is kept stays in DNS", async () => {
    const { dir } = host.cluster("test1", { bootstrap: "off" });
    const before = inventory();
    const { code, report } = await destroy(dir, ["--keep", "test1-bootstrap"]);
    expect([code, report.kept.length, inventory()]).toEqual([0, 5, before]);
  });

  const entry = (ip, name) => `<host ip='${ip}'><hostname>${name}</hostname></host>`;

  test("with no address reserved for it, the DNS entries are left, with a warning", async () => {
    const { net } = host.network("test1", (net) => ({ dns: entry(`${net}.10`, "api.test1") }));
    host.domain("test1-bootstrap", { network: "test1" });
    const { code, report } = await destroy(host.metadata("test1"));
    expect([code, ids(report.deleted)]).toEqual([0, ["domain test1-bootstrap"]]);
    expect(report.warnings).toContainEqual(expect.stringContaining("reserves no address for test1-bootstrap"));
    expect(host.virsh("net-dumpxml test1")).toContain(`'${net}.10'`);
  });

  test("entries that libvirt cannot tell apart stop the run before any change, and can be skipped", async () => {
    const mac = "52:54:00:ff:00:01";
    host.network("test1", (net) => ({
      dns: entry(`${net}.10`, "api.test1") + entry(`${net}.10`, "api-int.test1"),
      // No later run would know this name, so the reservation must go before the domain.
      dhcp: `<host mac='${mac}' name='test1-bootstrap-0' ip='${net}.10'/>`,
    }));
    host.domain("test1-bootstrap", { network: "test1", mac });
    const [before, dir] = [inventory(), host.metadata("test1")];
    const { code, report } = await destroy(dir);
    expect([code, report.message, inventory()]).toEqual([3, expect.stringContaining("virsh net-edit"), before]);
    const skipped = await destroy(dir, ["--skip-kind", "libvirt:dns-host"]);
    expect([skipped.code, skipped.report.deleted.map(({ kind }) => kind)]).toEqual([
      0,
      ["libvirt:dhcp-host", "libvirt:domain"],
    ]);
  });
});
