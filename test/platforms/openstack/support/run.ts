import { afterAll, beforeAll, beforeEach } from "@jest/globals";
import { stringify } from "yaml";
import { destroy } from "../../../../src/index.js";
import { startStub } from "./stub.js";

export const ID = "demo-x7k2p";
export const ok = (body, headers) => ({ status: 200, headers, body });
export const idsIn = (entries) => entries.map(({ id }): string => id).sort();

/** Gives a test file a stub that is cleared before each test, and the way to destroy the cluster `ID` in it. */
export function useStub(onStart) {
  let stub;
  beforeAll(async () => {
    stub = await startStub();
    onStart(stub);
  });
  afterAll(() => stub.stop());
  beforeEach(() => stub.clear());
  function run(options = {}) {
    const access = { secret: { "clouds.yaml": stringify({ clouds: { lab: { auth: stub.auth } } }) }, ambient: false };
    const target = { platform: "openstack", cloud: "lab", infraID: ID, identifiers: [{ openshiftClusterID: ID }] };
    return destroy(target, { access, ...options });
  }
  return { run, planned: async () => idsIn((await run({ dryRun: true })).planned) };
}
