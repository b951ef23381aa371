/** A host project has a part of each cluster, and what its admins made for them. */
import { expect, test } from "@jest/globals";
import { label, REGION } from "../../support/gcp/cluster.js";
import { link } from "../../support/gcp/compute.js";
import { HOST, PROJECT } from "../../support/gcp/index.js";
import { expectEnd, ID, ids, useGcp } from "./world.js";

const world = useGcp();
const { run, destroy, settle, expectClean } = world;
const FLAGS = ["destroy", "cluster", "--platform", "gcp", "--infra-id", ID, "--yes"];
const visibleIn = (network) => ({
  visibility: "private",
  privateVisibilityConfig: { networks: [{ networkUrl: link(network) }] },
});

test("a sweep of the host project finds no cluster of another project", async () => {
  const { gcp } = world;
  gcp.cluster(ID, { shared: true });
  gcp.dns.zone(HOST, "its-own", "alpha.example.com.", { ...visibleIn(gcp.hosted.network), labels: label(ID) });
  const rules = ["--match", "alpha-*", "--older-than", "1ms", "--include-undated", "--yes"];
  const result = await run(["sweep", "--platform", "gcp", "--project", HOST, ...rules]);
  expect([result.code, result.clusters, world.writes()]).toEqual([0, [], []]);
});

test("a key of the host project does not make that the cluster's", async () => {
  const { gcp } = world;
  gcp.cluster(ID, { shared: true });
  gcp.file("key.json", JSON.stringify({ ...gcp.key, project_id: HOST }));
  for (const flags of [[], ["--network-project", HOST]]) {
    expectEnd(await run([...FLAGS, ...flags]), 5, "may be in another project");
    expect(world.writes()).toEqual([]);
  }
  expectEnd(await run([...FLAGS, "--expect-account", HOST, "--dry-run"]), 0);
  expectClean(await run([...FLAGS, "--project", PROJECT]));
});

test("a host project that only the machines name is found, and can be denied", async () => {
  const { gcp } = world;
  gcp.cluster(ID, { shared: true });
  gcp.compute.remove(`projects/${PROJECT}/${REGION}/addresses/${ID}-api-internal`);
  expectEnd(await run([...FLAGS, "--deny-account", HOST]), 5, `${HOST} is on the list of denied accounts`);
  expect(world.writes()).toEqual([]);
  expectClean(await run(FLAGS));
});

test("a subnet, a router and a zone that an admin named for the cluster stay, and are listed", async () => {
  const { gcp } = world;
  const { hosted, user, dns } = gcp;
  hosted.put(`${REGION}/subnetworks`, `${ID}-master-subnet`, { network: link(hosted.network) }, HOST);
  user.put(`${REGION}/routers`, `${ID}-router`, { network: link(user.network) });
  const zone = dns.zone(HOST, `${ID}-private-zone`, "alpha.example.com.", visibleIn(hosted.network));
  dns.record(zone, "db.alpha.example.com.", "10.9.0.8");
  settle();
  const result = await destroy(gcp.cluster(ID, { shared: true }));
  expectClean(result);
  expect(new Set(ids(result.related))).toEqual(
    new Set([`${HOST}/us-east1/${ID}-master-subnet`, `us-east1/${ID}-router`, `${HOST}/${ID}-private-zone`]),
  );
});

test("with unmanaged firewalls, a load balancer that leads to no cluster is listed", async () => {
  const { gcp } = world;
  const { name } = gcp.hosted.service(ID, [], { local: true });
  const dir = gcp.metadata(ID, { projectID: PROJECT, networkProjectID: HOST, firewallRulesManagement: "Unmanaged" });
  expect(ids((await destroy({ dir })).related)).toContain(`us-east1/${name}`);
  expect(world.writes()).toEqual([]);
});
