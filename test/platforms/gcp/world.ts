import { afterEach, beforeEach, expect } from "@jest/globals";
import { teardown } from "../../support/command.js";
import { Gcp } from "../../support/gcp/index.js";
import { expectEnd } from "../../support/reports.js";

export { blockers, expectEnd, ids, kinds } from "../../support/reports.js";
export const ID = "alpha-x7k2p";

/** Each test gets a new stand-in with a neighbour. No run may show a key or a token, or stray from the discovery documents. */
export function useGcp() {
  const world = {
    async run(args, { env = world.gcp.env } = {}) {
      const { server, clock, iam, key, compute } = world.gcp;
      [server.calls, compute.refusedLater] = [[], []];
      const result = await teardown([...args, "--output", "json"], { env });
      await clock.idle();
      for (const secret of [key.private_key.split("\n")[2], ...iam.tokens.keys()])
        expect(result.stdout + result.stderr).not.toContain(secret);
      expect([
        ...server.faults,
        ...server.calls.filter(({ status }) => status === 501).map(({ code }) => code),
      ]).toEqual([]);
      return { message: result.stderr, ...result.report, ...result };
    },
    destroy: ({ dir }, ...flags) => world.run(["destroy", "cluster", "--dir", dir, ...flags]),
    /** What is there that was not before the test. All that was there then must still be. */
    left() {
      const now = world.gcp.inventory();
      expect(world.before.filter((line) => !now.includes(line))).toEqual([]);
      return now.filter((line) => !world.before.includes(line));
    },
    /** Makes what is there now part of what must stay. */
    settle: () => (world.before = world.gcp.inventory()),
    /** Makes what `make` adds part of what must stay. */
    stays(make) {
      const earlier = world.gcp.inventory();
      const made = make();
      world.before.push(...world.gcp.inventory().filter((line) => !earlier.includes(line)));
      return made;
    },
    writes: () => world.gcp.server.calls.filter(({ write }) => write),
    refusals: () => [
      ...world
        .writes()
        .filter(({ status }) => status >= 400)
        .map(({ code }) => code),
      ...world.gcp.compute.refusedLater,
    ],
    /** Nothing is left, nothing else has gone, and Google has refused no write. */
    expectClean(result) {
      expect(world.refusals()).toEqual([]);
      expectEnd(result, 0);
      expect(world.left()).toEqual([]);
    },
  };
  beforeEach(async () => {
    world.gcp = await Gcp.start();
    world.neighbour = world.gcp.cluster(`${ID}-b4n9q`, { masters: 1, workers: 1 });
    world.settle();
  }, 400_000);
  afterEach(() => world.gcp.stop());
  return world;
}
