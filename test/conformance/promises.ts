/**
 * The promises of docs/architecture.md, as the built command keeps them on any cloud. A cloud supplies:
 *
 * - `infraID`, and `site()`: the flags that say where `scan` looks;
 * - `machineKind`, and `place()`: words by which a message says where it looked;
 * - `requestID`: the form of its request IDs, if it has any;
 * - `inventory()`: all that is alive, a line each, read without the product. Its neighbours are there already;
 * - `seed()`: makes a cluster with several machines, and gives the folder of its metadata.json;
 * - `stranger()`: starts a foreign machine in the cluster's network, and gives `{ id, remove() }`;
 * - `lookAlike()`: makes what seems to be the cluster's but bears no mark, and gives `{ id, remove() }`;
 * - `volume()`: makes a volume of the cluster's, as its storage driver would, and gives `{ id, remove() }`;
 * - `seedAnother()`: makes a second cluster, and gives its infraID;
 * - `protect()`: where there are tags, locks the first cluster, and gives the way to unlock it;
 * - `proxy(gate)`: gives `{ env, stop() }`, which leads the command through `gate`. That gets each request as
 *   `{ write, deletes, machine }`, and may answer "page" (a web page with status 200) or "drop" in the cloud's place.
 */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, beforeAll, describe, expect, test } from "@jest/globals";
import { start } from "../support/command.js";

const keys = (entries) => entries.map(({ kind, id }): string => `${kind} ${id}`).sort();

export function holdsPromises(platform, cloud) {
  let neighbours, dir;

  async function run(args, gate = (_call, _child) => undefined) {
    const calls = [];
    let running;
    const proxy = await cloud.proxy((call) => {
      calls.push(call);
      return gate(call, running.child);
    });
    running = start([...args, "--output", "json"], { env: proxy.env });
    const { code, signal, stdout, stderr } = await running.done;
    await proxy.stop();
    const report = stdout ? JSON.parse(stdout) : { message: stderr };
    return { ...report, code, signal, writes: calls.filter(({ write }) => write) };
  }
  const destroy = (flags = [], gate?) => run(["destroy", "cluster", "--dir", dir, ...flags], gate);

  /** The message shows if the end is another. */
  function expectEnd({ code, outcome, message }, expectedCode, expectedOutcome) {
    expect({ code, outcome, message }).toEqual({ code: expectedCode, outcome: expectedOutcome, message });
  }

  async function seed() {
    neighbours = await cloud.inventory();
    expect(neighbours).not.toEqual([]);
    dir = await cloud.seed();
  }

  describe(`the promises on ${platform}`, () => {
    afterEach(async () => expect(await cloud.inventory()).toEqual(expect.arrayContaining(neighbours)));

    describe("a cluster", () => {
      let seeded, plan;
      beforeAll(async () => {
        await seed();
        seeded = await cloud.inventory();
        plan = await destroy(["--dry-run"]);
      });

      test("is planned without a write, and with evidence for each resource", async () => {
        expectEnd(plan, 0, "Planned");
        expect(plan).toMatchObject({ writes: [], remaining: [], unchecked: [] });
        expect(plan.planned.filter(({ kind }) => kind === cloud.machineKind).length).toBeGreaterThan(1);
        expect(plan.planned.filter(({ evidence }) => !evidence || evidence.startsWith("no evidence"))).toEqual([]);
        expect(await cloud.inventory()).toEqual(seeded);
      });

      test("is found by scan, apart from its neighbours and without a write", async () => {
        const { code, clusters, writes } = await run(["scan", "--platform", platform, ...cloud.site()]);
        expect({ code, writes }).toEqual({ code: 0, writes: [] });
        expect(clusters.length).toBeGreaterThan(1);
        const { counts, running } = clusters.find(({ infraID }) => infraID === cloud.infraID);
        const machines = plan.planned.filter(({ kind }) => kind === cloud.machineKind);
        expect([running, counts[cloud.machineKind]]).toEqual([true, machines.length]);
      });

      test("loses nothing while a web page answers for its machines", async () => {
        const result = await destroy(["--timeout", "20s"], ({ machine }) => (machine ? "page" : undefined));
        expectEnd(result, 3, "Incomplete");
        expect(result.writes).toEqual([]);
        expect(result.unchecked.map(({ kind }) => kind)).toContain(cloud.machineKind);
        expect(await cloud.inventory()).toEqual(seeded);
      });

      test("is reported as remaining at the timeout, if the cloud answers no write", async () => {
        const silence = ({ write }, child) =>
          write ? new Promise((resolve) => child.on("exit", () => resolve("drop"))) : undefined;
        const result = await destroy(["--timeout", "30s"], silence);
        expectEnd(result, 3, "Incomplete");
        expect(result).toMatchObject({ message: expect.stringContaining("timeout"), deleted: [] });
        expect(keys(result.remaining)).toEqual(keys(plan.planned));
      });

      test("goes as planned and machines first, and what only looks like its own stays and is named", async () => {
        const lookAlike = await cloud.lookAlike();
        const made = (await cloud.inventory()).filter((line) => !seeded.includes(line));
        const result = await destroy();
        const left = await cloud.inventory();
        await lookAlike.remove();

        expectEnd(result, 0, "Completed");
        expect(result).toMatchObject({ kept: [], remaining: [], unchecked: [], warnings: [] });
        expect(new Set(left)).toEqual(new Set([...neighbours, ...made]));
        expect(keys(result.deleted)).toEqual(keys(plan.planned));
        expect(result.related).toContainEqual(
          expect.objectContaining({ id: lookAlike.id, reason: expect.any(String) }),
        );
        const order = result.writes.filter(({ deletes }) => deletes).map(({ machine }) => (machine ? "M" : "-"));
        expect(order.join("")).toMatch(/^M+-+$/);
      });

      test("is then not found, with a warning of where it was sought", async () => {
        const result = await destroy();
        expectEnd(result, 0, "NothingFound");
        expect(result).toMatchObject({ writes: [], warnings: [expect.stringContaining(cloud.place())] });
      });
    });

    test("a foreign machine is named and holds its network, a kept machine stays, and a last run ends it", async () => {
      await seed();
      const withCluster = await cloud.inventory();
      const stranger = await cloud.stranger();
      const its = (await cloud.inventory()).filter((line) => !withCluster.includes(line));
      const [machine, other] = (await destroy(["--dry-run"])).planned.filter(({ kind }) => kind === cloud.machineKind);

      const first = await destroy(["--keep", machine.id]);
      expect(keys(first.kept)).toContain(keys([machine])[0]);
      expect(keys(first.deleted)).toContain(keys([other])[0]);

      const blocked = await destroy();
      expectEnd(blocked, 3, "Incomplete");
      expect(keys(blocked.deleted)).toContain(keys([machine])[0]);
      expect(new Set(blocked.remaining.map(({ blockedBy }) => blockedBy[0]?.id))).toEqual(new Set([stranger.id]));
      expect(await cloud.inventory()).toEqual(expect.arrayContaining(its));

      await stranger.remove();
      expectEnd(await destroy(), 0, "Completed");
      expect(await cloud.inventory()).toEqual(neighbours);
    }, 600_000);

    test("a saved plan binds: new data refuses it at first and remains later, and a killed run is on record", async () => {
      await seed();
      const [file, record] = [join(dir, "plan.json"), join(dir, "record.jsonl")];
      const plan = await destroy(["--dry-run", "--out", file]);
      expectEnd(plan, 0, "Planned");
      const apply = (gate?) => run(["destroy", "cluster", "--plan", file, "--record", record], gate);
      const recorded = (type) =>
        readFileSync(record, "utf8")
          .trimEnd()
          .split("\n")
          .map((line) => JSON.parse(line))
          .filter((line) => line.type === type);

      const early = await cloud.volume();
      const refused = await apply();
      expectEnd(refused, 5, "Refused");
      expect(refused).toMatchObject({ writes: [], unapproved: [{ id: early.id, category: "data" }] });
      await early.remove();

      let allowed = 3;
      const killed = await apply(({ write }, child) => {
        if (!write || allowed-- > 0) return undefined;
        child.kill("SIGKILL");
        return "drop";
      });
      expect(killed.signal).toBe("SIGKILL");
      expect(recorded("write").length).toBeGreaterThanOrEqual(killed.writes.length);
      expect(recorded("start").map(({ planID }) => planID)).toEqual([plan.planID, plan.planID]);

      let making: Promise<{ id: string }> | undefined;
      const last = await apply(async ({ deletes }) => {
        if (deletes) await (making ??= cloud.volume());
      });
      const late = await making;
      expectEnd(last, 3, "Incomplete");
      expect(last.remaining[0]).toMatchObject({ id: late.id, reason: expect.stringContaining("not in the approved") });
      const answered = recorded("result").filter(({ result }) => result === "ok");
      expect(answered.length).toBeGreaterThan(3);
      if (cloud.requestID) for (const { requestID } of answered) expect(requestID).toMatch(cloud.requestID);

      const rest = await destroy();
      expectEnd(rest, 0, "Completed");
      expect(rest.deleted.filter(({ category }) => category === "data")).toContainEqual(
        expect.objectContaining({ id: late.id }),
      );
      expect(await cloud.inventory()).toEqual(neighbours);
    }, 600_000);

    test("a sweep takes the leaked clusters, and spares what is young, protected, kept or only looks alike", async () => {
      await seed();
      const match = [cloud.infraID, await cloud.seedAnother()].flatMap((infraID) => ["--match", infraID]);
      const [volume, seeded] = [await cloud.volume(), await cloud.inventory()];
      const lookAlike = await cloud.lookAlike();
      const made = (await cloud.inventory()).filter((line) => !seeded.includes(line));
      const sweep = (age, ...flags) =>
        run(["sweep", "--platform", platform, ...cloud.site(), ...match, "--older-than", age, "--yes", ...flags]);
      const verdicts = ({ clusters }) =>
        Object.fromEntries(
          clusters.map((one) => [one.infraID === cloud.infraID ? "first" : "second", `${one.decision}: ${one.reason}`]),
        );
      const are = (first, second = first) => ({
        first: expect.stringMatching(first),
        second: expect.stringMatching(second),
      });

      const young = await sweep("2d");
      expect([young.code, young.writes, verdicts(young)]).toEqual([0, [], are(/^spared: it is only/)]);
      const marked = await sweep("1ms", "--grace", "1ms");
      if (cloud.protect) {
        expect([marked.code, verdicts(marked)]).toEqual([0, are(/^marked/)]);
        const unlock = await cloud.protect();
        // The tag's time is rounded up to a second.
        await sleep(1000);
        const locked = await sweep("1ms", "--grace", "1ms");
        expect([locked.code, verdicts(locked)]).toEqual([0, are(/^spared: .*teardown.dev\/protect/, /^destroyed/)]);
        await unlock();
      } else {
        expect(marked).toMatchObject({ code: 2, writes: [], message: expect.stringContaining("--grace needs tags") });
      }

      const swept = await sweep("1ms", "--keep", volume.id);
      expectEnd(swept, 0, "Completed");
      expect(swept.clusters.filter(({ decision }) => decision !== "destroyed")).toEqual([]);
      const { warnings } = swept.clusters.find(({ infraID }) => infraID === cloud.infraID).report;
      expect(warnings.some((warning) => warning.includes("is not marked"))).toBe(!cloud.protect);
      const again = await sweep("1ms", ...(cloud.protect ? ["--delete-data"] : []));
      expect([again.code, again.writes, again.clusters.filter(({ decision }) => decision !== "spared")]).toEqual([
        0,
        [],
        [],
      ]);

      expect((await destroy()).deleted).toContainEqual(expect.objectContaining({ id: volume.id }));
      expect(new Set(await cloud.inventory())).toEqual(new Set([...neighbours, ...made]));
      await lookAlike.remove();
    }, 600_000);

    test("runs that are killed every few writes, and a last one, leave nothing", async () => {
      await seed();
      let kills = 0;
      for (; kills < 40; kills++) {
        let allowed = 2 + kills;
        const result = await destroy([], ({ write }, child) => {
          if (!write || allowed-- > 0) return undefined;
          child.kill("SIGKILL");
          return "drop";
        });
        if (result.signal) continue;
        expect({ code: result.code, message: result.message }).toEqual({ code: 0, message: result.message });
        break;
      }
      expect(kills).toBeGreaterThan(2);
      expect(await cloud.inventory()).toEqual(neighbours);
    }, 600_000);
  });
}

export const PAGE = "<html><body>Sign in to the proxy</body></html>";
