import { expect, test } from "@jest/globals";
import { discover } from "../../../../src/engine/discovery.js";
import { imageKind } from "../../../../src/platforms/aws/kinds/images.js";
import { snapshotKind } from "../../../../src/platforms/aws/kinds/snapshots.js";
import { OwnershipReader } from "../../../../src/platforms/aws/ownership/index.js";

const KEY = "kubernetes.io/cluster/alpha-x7k2p";

test("1,000 images and 10,000 snapshots cost their sum, not their product", async () => {
  const Tags = [{ Key: KEY, Value: "owned" }];
  let reads = 0;
  const Snapshots = Array.from({ length: 10_000 }, (_, n) => ({ SnapshotId: `snap-${n}`, Tags }));
  const Images = Array.from({ length: 1000 }, (_, n) => ({
    ImageId: `ami-${n}`,
    Tags,
    get BlockDeviceMappings() {
      reads++;
      return [{ Ebs: { SnapshotId: `snap-${n}` } }];
    },
  }));
  const ec2 = { all: async (_command, _input, itemsOf) => itemsOf({ Images, Snapshots, Volumes: [] }) };
  const ownership = new OwnershipReader(
    { platform: "aws", region: "us-east-1", identifiers: [{ [KEY]: "owned" }] },
    { optionName: String },
  );
  const { found, failed } = await discover([imageKind, snapshotKind], { ec2, ownership });
  expect([found.length, failed]).toEqual([11_000, []]);
  expect(reads).toBeLessThan(10_000);
});
