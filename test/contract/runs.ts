/** The cloud and the files that the runs of `released/runs.yaml` meet. */
import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { ROOT, SEALED_ENV, teardown } from "../support/command.js";
import { STUCK_GATEWAYS, seed, tagged } from "./clusters.js";
import { released } from "./facts.js";

export async function prepare(aws, dir) {
  const clusters = {
    demo: "machine",
    spare: null,
    gone: null,
    heard: null,
    held: "stranger",
    stuck: "gateway",
    denied: "gateway",
  };
  for (const [name, extra] of Object.entries(clusters)) await seed(aws, `${name}-x7k2p`, extra);
  await aws
    .api("ec2")
    .create_volume({ AvailabilityZone: "us-east-1a", Size: 1, TagSpecifications: tagged("volume", "denied-x7k2p") });
  const denial = { action: "ec2:DeleteVolume$", rate: 1, code: "UnauthorizedOperation", status: 403 };
  await aws.configure({ faults: [STUCK_GATEWAYS, denial] });

  for (const [platform, text] of Object.entries(released("scan-files"))) {
    mkdirSync(join(dir, platform));
    writeFileSync(join(dir, platform, "metadata.json"), text);
  }
  // With no credentials in them, a run ends before it connects.
  const cloud = { auth: { auth_url: "http://127.0.0.1:1/v3" } };
  writeFileSync(join(dir, "clouds.yaml"), JSON.stringify({ clouds: { openstack: cloud, lab: cloud } }));
}

export async function perform(aws, dir, { args, env, cwd = "." }) {
  const options = { cwd: join(dir, cwd), env: { ...aws.env, OS_CLIENT_CONFIG_FILE: join(dir, "clouds.yaml"), ...env } };
  return teardown([...args.split(" "), "--output", "json"], options);
}

export async function listen(aws, infraID) {
  const args = [join(ROOT, "test/contract/consumer/listen.js"), infraID];
  const { stdout } = await promisify(execFile)(process.execPath, args, { env: { ...SEALED_ENV, ...aws.env } });
  return JSON.parse(stdout);
}
