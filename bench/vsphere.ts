/** Clusters of 6 and of 60 machines on the simulator, whose tasks take time, and one of 6 among 1,000 other VMs. */
import { deepStrictEqual, strictEqual } from "node:assert";
import { VCenter } from "../test/support/vsphere/index.js";
import { figure, measure } from "./support/measure.js";

const ID = "alpha-x7k2p";
const MASTERS = 2;
const SECONDS = {
  PowerOffVM_Task: 5,
  ReconfigVM_Task: 3,
  Destroy_Task: 10,
  CnsDeleteVolume: 5,
  ReconfigureComputeResource_Task: 3,
};
/** A machine is powered off, loses its volume and is destroyed, and then its folder is. */
const CHAIN = SECONDS.PowerOffVM_Task + SECONDS.ReconfigVM_Task + 2 * SECONDS.Destroy_Task;
/** Of the product's own sizes: VMs in a page of the inventory, and in one of disks. */
const PAGES = [250, 50];

const vc = await VCenter.start();

async function destroyOne(title, machines) {
  const before = await vc.inventory();
  const { dir, vms, policy } = await vc.cluster(ID, { workers: machines - MASTERS });
  for (const vm of vms.slice(MASTERS)) await vc.volume(ID, { policy, vm });
  vc.front.reset();
  Object.assign(vc.front, { seconds: SECONDS, latencyMs: 20, page: 1000 });
  const run = await measure(["destroy", "cluster", "--dir", dir, "--output", "json"], { env: vc.env });
  strictEqual(run.report.outcome, "Completed", run.report.message);
  deepStrictEqual(await vc.inventory(), before);
  const isPoll = ({ body }) => body.includes('<obj type="Task"');
  const calls = vc.front.calls.filter((call) => !isPoll(call));
  figure(`${title}: seconds`, run.seconds);
  figure(`${title}: calls`, calls.length);
  figure(`${title}: polls of tasks`, vc.front.calls.length - calls.length);
  figure(`${title}: peak MB`, run.megabytes, 150);
  const discoveries = calls.filter(({ method }) => method === "PbmQueryProfile").length;
  return { calls: calls.length, discoveries, seconds: run.seconds };
}

try {
  await vc.neighbours();
  const runs = [];
  for (const machines of [6, 60]) {
    runs.push(await destroyOne(`${machines} machines`, machines));
    figure(`${machines} machines: times the chain of ${CHAIN} s`, runs.at(-1).seconds / CHAIN, 1.15);
  }
  const others = 1000;
  for (let n = 0; n < others; n++) await vc.vm(`other-${n}`, { state: "off" });
  const { calls, discoveries } = await destroyOne(`among ${others} VMs`, 6);
  const pages = discoveries * Math.ceil(others / PAGES[0]) + Math.ceil(others / PAGES[1]);
  figure(`among ${others} VMs: more calls`, calls - runs[0].calls, pages);
} finally {
  await vc.stop();
}
