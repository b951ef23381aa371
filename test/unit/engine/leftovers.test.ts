import { describe, expect, test } from "@jest/globals";
import { reportLines } from "../../../src/cli/output/result.js";
import { Cloud, withKind } from "./cloud.js";

const MINUTE = 60_000;
/** An `adapt` that adds fields to the listed resources of one kind, by ID. */
const withFields = (name, fields) =>
  withKind(name, ({ list }) => ({ list: async () => (await list()).map((one) => ({ ...one, ...fields[one.id] })) }));

describe("patience", () => {
  const patient = withKind("net", () => ({ patienceMs: 25 * MINUTE }));
  const held = (more = []) =>
    new Cloud([{ id: "subnet" }, { id: "unseen", owner: "none", secretlyUses: ["subnet"] }, ...more]);

  test("a kind's own patience outlasts a hold of 20 minutes, and the run says what it waits for", async () => {
    const cloud = held();
    cloud.clock.after(20 * MINUTE, () => cloud.vanish(cloud.things.get("unseen")));
    const { outcome, events, ms } = await cloud.destroy({ adapt: patient });
    expect([outcome, ms < 23 * MINUTE]).toEqual(["Completed", true]);
    expect(events.filter(({ type }) => type === "waiting")).toMatchObject([
      {
        resource: { id: "subnet" },
        status: "subnet has a dependent. No user of it is listed; trying for up to 25 minutes",
      },
    ]);
    expect(events.filter(({ type }) => type === "discovering").length).toBeLessThan(60);
  });

  test("it runs out, and is not spent at all by a run that has a named blocker", async () => {
    const endless = await held().destroy({ adapt: patient });
    expect(endless.message).toMatch(/^Nothing more has gone in 25 minutes\. .*subnet has a dependent/);
    const blocked = held([{ id: "vpc" }, { id: "jenkins", owner: "none", uses: ["vpc"] }]);
    expect((await blocked.destroy({ adapt: patient })).ms).toBeLessThan(3 * MINUTE);
  });

  test("a deletion that lingers is asked for again after a minute, and ever more seldom", async () => {
    const cloud = new Cloud([{ id: "master", kind: "machine", slowMs: 10 * MINUTE }]);
    const asked = [];
    const urge = async () => asked.push(Math.floor(cloud.clock.time / MINUTE));
    await cloud.destroy({ adapt: withKind("machine", () => ({ urge })) });
    expect(asked).toEqual([1, 2, 4, 8]);
  });

  test("a cluster that something keeps alive ends the run, long before its timeout", async () => {
    const cloud = new Cloud([{ id: "worker", kind: "machine" }]);
    cloud.onDelete = () => cloud.add({ id: `worker-${cloud.things.size}`, kind: "machine" });
    const { outcome, message, ms } = await cloud.destroy();
    expect([outcome, ms < MINUTE]).toEqual(["Incomplete", true]);
    expect(message).toMatch(/^Something keeps creating resources of this cluster, most lately machine worker-\d+\./);
  });
});

describe("related resources", () => {
  test("they are named, after what they pointed at is gone too, unless that is foreign or kept", async () => {
    const foreign = ["alias", "role", "theirs", "of-kept"].map((id) => ({ id, kind: "record", owner: "none" }));
    const cloud = new Cloud([{ id: "lb" }, { id: "lb-2", owner: "other" }, { id: "db", keep: true }, ...foreign]);
    const to = (id) => ({ related: { reason: "points", to: [{ kind: "net", id }] } });
    const fields = {
      alias: to("lb"),
      role: { related: { reason: "likely" } },
      theirs: to("lb-2"),
      "of-kept": to("db"),
    };
    cloud.onDelete = () => delete fields.alias;
    const report = await cloud.destroy({ adapt: withFields("record", fields) });
    expect(report).toMatchObject({
      outcome: "Completed",
      message: "1 resource deleted, 1 kept, 2 related left as found.",
    });
    expect(report.related.map(({ id, reason }) => `${id} ${reason}`)).toEqual(["alias points", "role likely"]);
  });

  test("one of the cluster's is not, though a stale list made it pass for another's as it went", async () => {
    const holder = { id: "unseen", owner: "none", secretlyUses: ["volume", "subnet"] };
    const cloud = new Cloud([{ id: "volume", kind: "disk" }, { id: "subnet" }, holder]);
    let lists = 0;
    const adapt = withKind("disk", ({ list }) => ({
      async list() {
        if (++lists === 3) cloud.vanish(cloud.things.get("unseen"));
        if (lists !== 2) return list();
        cloud.vanish(cloud.things.get("volume"));
        return [{ id: "volume", claims: [], related: { reason: "attached" } }];
      },
    }));
    const report = await cloud.destroy({ adapt });
    expect([report.outcome, lists > 2, report.related]).toEqual(["Completed", true, []]);
  });
});

test("10,000 backups give a count and a sample, in the warnings and in the text", async () => {
  const claims = [{ by: "us", evidence: "owner tag" }];
  const backups = Array.from({ length: 10_000 }, (_, n) => ({ id: `snap-${n}`, claims, backup: `tag ${n % 500}` }));
  const report = await new Cloud([]).destroy({ adapt: withKind("disk", () => ({ list: async () => backups })) });
  expect([report.kept.length, report.warnings.length]).toEqual([10_000, 6]);
  expect(report.warnings.at(-1)).toMatch(/^10000 in all/);
  const lines = reportLines(report, false);
  expect(lines.length).toBeLessThan(600);
  expect(lines).toContain("  And 9200 more, which --output json lists.");
});
