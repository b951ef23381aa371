/** A cluster of 6 ports and one of 60, each with two servers, on the real services and beside a neighbour. */
import { deepStrictEqual, strictEqual } from "node:assert";
import { startCloud } from "../test/platforms/openstack/support/cloud.js";
import { maker, metadataOf, seedCloud } from "../test/platforms/openstack/support/seed.js";
import { figure, measure } from "./support/measure.js";

const ID = "demo-x7k2p";

async function seed(cloud, infraID, size) {
  const make = maker(cloud, cloud.demo, infraID);
  const [{ network }, group] = await Promise.all([make.routedNetwork(), make.group("master")]);
  const ports = [];
  while (ports.length < size) ports.push(await make.port(`port-${ports.length}`, network, [group]));
  const servers = [0, 1].map((index) => make.server(`master-${index}`, { ports: [ports[index]] }));
  await Promise.all([...servers, make.address(ports[2]), make.container("image-registry", ["a", "b", "c"])]);
}

const cloud = await startCloud();
try {
  await seedCloud(cloud);
  await seed(cloud, `${ID}-b2c4d`, 6);
  const before = await cloud.inventory();
  const args = ["destroy", "cluster", "--dir", cloud.dirOf(metadataOf(ID)), "--output", "json"];
  const callsPerResource = [];
  for (const size of [6, 60]) {
    await seed(cloud, ID, size);
    cloud.proxy.reset();
    const { report, seconds, megabytes } = await measure(args, { env: cloud.env() });
    strictEqual(report.outcome, "Completed", report.message);
    deepStrictEqual(await cloud.inventory(), before);
    const { calls } = cloud.proxy;
    callsPerResource.push(calls.length / report.deleted.length);
    figure(`${size} ports: resources`, report.deleted.length);
    figure(`${size} ports: seconds`, seconds);
    figure(`${size} ports: calls`, calls.length);
    figure(`${size} ports: calls refused with 409`, calls.filter(({ status }) => status === 409).length, 0);
    figure(`${size} ports: peak MB`, megabytes, 150);
  }
  figure("calls a resource, 60 ports over 6", callsPerResource[1] / callsPerResource[0], 1);
} finally {
  await cloud.stop();
}
