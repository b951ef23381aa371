import { afterEach, beforeEach, expect } from "@jest/globals";
import { teardown } from "../../support/command.js";
import { VCenter } from "../../support/vsphere/index.js";

export { expectEnd, kinds } from "../../support/reports.js";
export const ID = "alpha-x7k2p";

export const names = (entries) => entries.map(({ name, id }): string => name ?? id).sort();

/** Each test gets a new vCenter with one user's VM. No run may show its password or leave a session open. */
export function useVCenter() {
  let all = [];
  const world = {
    async another() {
      const vc = await VCenter.start();
      all.push(vc);
      await vc.vm("mail");
      vc.before = await vc.inventory();
      return vc;
    },
    /** It trusts every vCenter, and has no credentials but those of `env`. */
    async run(args, { env, json = true, leaves = false, ...options } = {}) {
      const trust = { GOVC_TLS_CA_CERTS: all.map((vc) => vc.env.SSL_CERT_FILE).join(":") };
      const output = json ? ["--output", "json"] : [];
      const result = await teardown([...args, ...output], { env: { ...trust, ...env }, ...options });
      for (const { front, password } of all) {
        await front.idle();
        expect(result.stdout + result.stderr).not.toContain(password.slice(-16));
        if (!leaves) expect([...front.sessions]).toEqual([]);
      }
      return { message: result.stderr, ...result.report, ...result };
    },
    destroy: ({ dir }, ...flags) => world.run(["destroy", "cluster", "--dir", dir, ...flags]),
    /** What is there that was not before the test. */
    async left(vc = world.vc) {
      const now = await vc.inventory();
      expect(now).toEqual(expect.arrayContaining(vc.before));
      return now.filter((line) => !vc.before.includes(line));
    },
    /** Makes what is there now part of what must stay. */
    settle: async (vc = world.vc) => (vc.before = await vc.inventory()),
    writes: (vc = world.vc) => vc.front.calls.filter(({ write }) => write),
  };
  beforeEach(async () => (world.vc = await world.another()), 400_000);
  afterEach(async () => {
    await Promise.all(all.map((vc) => vc.stop()));
    all = [];
  });
  return world;
}
