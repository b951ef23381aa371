import { afterEach, beforeEach, expect } from "@jest/globals";
import { SECRET } from "../../support/azure/entra.js";
import { Azure } from "../../support/azure/index.js";
import { HOSTS } from "../../support/azure/server.js";
import { teardown } from "../../support/command.js";
import { expectEnd } from "../../support/reports.js";

export { blockers, expectEnd, ids, kinds } from "../../support/reports.js";
export const ID = "alpha-x7k2p";

/** Each test gets a new stand-in with a neighbour. No run may show a secret or a token, or call a host of another cloud. */
export function useAzure() {
  const world = {
    async run(args, { env = world.azure.env } = {}) {
      const { server, deletions, entra } = world.azure;
      world.azure.rest();
      const result = await teardown([...args, "--output", "json"], { env });
      await deletions.idle();
      for (const secret of [SECRET, ...entra.tokens.keys()])
        expect(result.stdout + result.stderr).not.toContain(secret);
      expect(
        server.calls.filter(({ url, status }) => !HOSTS[server.cloudName].includes(url.host) || status === 501),
      ).toEqual([]);
      return { message: result.stderr, ...result.report, ...result };
    },
    destroy: ({ dir }, ...flags) => world.run(["destroy", "cluster", "--dir", dir, ...flags]),
    /** What is there that was not before the test. All that was there then must still be. */
    left() {
      const now = world.azure.inventory();
      expect(world.before.filter((line) => !now.includes(line))).toEqual([]);
      return now.filter((line) => !world.before.includes(line));
    },
    /** Makes what is there now part of what must stay. */
    settle: () => (world.before = world.azure.inventory()),
    writes: () => world.azure.server.calls.filter(({ write }) => write),
    /** Nothing is left, nothing else has gone, and Azure has refused no write. */
    expectClean(result) {
      expect(
        world
          .writes()
          .filter(({ status }) => status >= 400)
          .map(({ code }) => code),
      ).toEqual([]);
      expectEnd(result, 0);
      expect(world.left()).toEqual([]);
    },
  };
  beforeEach(async () => {
    world.azure = await Azure.start();
    world.neighbour = world.azure.cluster(`${ID}-b4n9q`, { masters: 1, workers: 0 });
    world.settle();
  });
  afterEach(() => world.azure.stop());
  return world;
}
