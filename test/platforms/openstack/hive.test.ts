/** The installer's destroyer, which Hive runs, passes over a Swift that denies the user. */
import { expect, test } from "@jest/globals";
import { stringify } from "yaml";
import { pino } from "pino";
import { attempt, attemptSpecSchema } from "../../../src/controllers/deprovision/attempt.js";
import { pinOf, resolveTarget } from "../../../src/controllers/deprovision/target.js";
import { ID, idsIn, ok, useStub } from "./support/run.js";
import { PROJECT } from "./support/stub.js";

let stub, images;
useStub((started) => (stub = started));

const PAGE = "<html><h1>Forbidden</h1><p>Access was denied to this resource.</p></html>";
const denial = (status) => ({ status, body: PAGE, headers: { "x-trans-id": "tx1" } });

/** As a Job gets it, with one image to delete. */
function run(swift, ofHive = true) {
  images = [{ id: "ours", owner: PROJECT, tags: [`openshiftClusterID=${ID}`] }];
  stub.services["object-store"] = swift;
  stub.services.image = ({ method, query }) => {
    if (method === "GET") return ok({ images: query.has("os_hidden") ? [] : images });
    images = [];
    return { status: 204 };
  };
  const spec = { infraID: ID, platform: { openstack: { cloud: "lab" } }, ofHive };
  const order = attemptSpecSchema.parse({
    spec,
    pin: pinOf(resolveTarget(spec, {})),
    needsAccount: true,
    deletedBefore: 0,
  });
  const credentials = { "clouds.yaml": Buffer.from(stringify({ clouds: { lab: { auth: stub.auth } } })) };
  return attempt(order, { credentials }, { ambient: false, log: pino({ enabled: false }, { write() {} }) });
}

test.each([403, 401])("a request of Hive's completes, and says so, where Swift gives the user %i", async (status) => {
  const report = await run(() => denial(status));
  expect(report).toMatchObject({ outcome: "Completed", message: expect.stringContaining("Swift was not checked") });
  expect(idsIn(report.deleted)).toEqual(["ours"]);
});

test.each([
  ["the request is not Hive's", () => denial(403), false],
  ["a gateway says 403", () => ({ status: 403, body: PAGE })],
  ["a gateway says 401", () => ({ status: 401, body: PAGE })],
  [
    "only a container is denied",
    ({ path, query }) => (path ? denial(403) : ok(query.get("marker") ? [] : [{ name: "c" }])),
  ],
])("a denial still blocks where %s", async (_, swift, ofHive = true) => {
  expect(await run(swift, ofHive)).toMatchObject({ outcome: "Incomplete", unchecked: [{ kind: "swift:container" }] });
});

test("a denial that ends during the run does not hide Swift from the last look", async () => {
  const report = await run(({ path, query }) => {
    if (images.length > 0) return denial(401);
    return path ? denial(403) : ok(query.get("marker") ? [] : [{ name: "c" }]);
  });
  expect(report).toMatchObject({ outcome: "Incomplete", unchecked: [{ kind: "swift:container" }] });
  expect(report.message).not.toContain("has no role");
});

test("a denial that passes is not taken for a missing role", async () => {
  let calls = 0;
  const report = await run(() => (calls++ === 0 ? denial(403) : ok([])));
  expect(report).toMatchObject({ outcome: "Completed", warnings: [] });
});
