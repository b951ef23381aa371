import { expect, test } from "@jest/globals";
import { leaksOf } from "../../../../src/operations/delete-cluster/move/obstacles.js";

test.each([
  ["AzureCluster", { held: true }, 1],
  ["AzureManagedControlPlane", { deletionTimestamp: "2026-01-05T09:30:00Z" }, 1],
  ["AzureCluster", {}, 0],
  ["AzureMachine", { held: true }, 0],
  ["AWSCluster", { held: true }, 0],
])("moving a %s with %j gives %d warnings of a leak", (kind, { held, deletionTimestamp }, count) => {
  const objects = [{ held, object: { kind, metadata: { name: "prod", deletionTimestamp } } }];
  expect(leaksOf({ objects })).toEqual(Array(count).fill(expect.stringContaining(`${kind} prod is deleting or`)));
});
