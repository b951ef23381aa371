import { spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MAIN, SEALED_ENV } from "../../support/command.js";

export const REPORT_FIELDS =
  "outcome message target planned deleted kept remaining related unchecked warnings usage".split(" ");

export const ownerTag = (infraID) => ({ [`kubernetes.io/cluster/${infraID}`]: "owned" });
export const metadataOf = (infraID) => ({ infraID, aws: { region: "us-east-1", identifier: [ownerTag(infraID)] } });
/** Without the route table and the group that come with each VPC. */
export const idsOf = (entries) =>
  entries
    .map(({ id }) => id)
    .filter((id) => !/^(rtb|sg)-/.test(id))
    .sort((a, b) => a.localeCompare(b));

/** The parameter that tags a new EC2 resource. */
export const tagged = (ResourceType, tags) => ({
  TagSpecifications: [{ ResourceType, Tags: Object.entries(tags).map(([Key, Value]) => ({ Key, Value })) }],
});

export async function createVolume(aws, tags, where = {}) {
  const volume = { AvailabilityZone: `${where.region ?? "us-east-1"}a`, Size: 1, ...tagged("volume", tags) };
  return (await aws.api("ec2", where).create_volume(volume)).VolumeId;
}

/** A network, a subnet and a volume: a cluster that is quick to make and, with no machine, quick to destroy. */
export async function smallCluster(aws, parent, infraID, moreTags = {}, where = {}) {
  const [ec2, tags, dir] = [aws.api("ec2", where), { ...ownerTag(infraID), ...moreTags }, join(parent, infraID)];
  const vpc = (await ec2.create_vpc({ CidrBlock: "10.0.0.0/16", ...tagged("vpc", tags) })).Vpc.VpcId;
  const { Subnet } = await ec2.create_subnet({ VpcId: vpc, CidrBlock: "10.0.0.0/24", ...tagged("subnet", tags) });
  mkdirSync(dir, { recursive: true });
  writeFileSync(join(dir, "metadata.json"), JSON.stringify(metadataOf(infraID)));
  return { dir, vpc, subnet: Subnet.SubnetId, volume: await createVolume(aws, tags, where) };
}

/** Starts the built command on a pseudo-terminal. `screen` is all that it has written there so far. */
export function onTerminal(args, env, columns = 200) {
  const host = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
  const sized = ["sh", "-c", `stty rows 40 cols ${columns} && exec "$@"`, "sh"];
  const child = spawn("python3", ["-c", host, ...sized, process.execPath, MAIN, ...args], {
    env: { ...SEALED_ENV, TERM: "xterm", NO_COLOR: "1", ...env },
  });
  const terminal = {
    screen: "",
    type: (keys) => child.stdin.write(keys),
    exitCode: new Promise((resolve) => child.on("close", resolve)),
  };
  child.stdout.setEncoding("utf8").on("data", (text) => (terminal.screen += text));
  return terminal;
}
