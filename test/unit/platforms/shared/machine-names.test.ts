import { expect, test } from "@jest/globals";
import { clusterOfMachine, hasGeneratedEnd } from "../../../../src/platforms/shared/machine-names.js";

test.each([
  ["test1-bootstrap", "test1"],
  ["test1-master-0", "test1"],
  ["test1-master-x7k2p-0", "test1"],
  ["test1-worker-0-abcde", "test1"],
  ["test1-worker-x7k2p", "test1"],
  ["test1-2-master-0", "test1-2"],
  ["test1-master-master-0", "test1-master"],
  ["test1-worker-proxy", undefined],
  ["test1-worker-0-x7k2p-clone", undefined],
  ["test1-master-00", undefined],
  ["test1-jumpbox", undefined],
])("the machine name %s was generated for %s", (name, cluster) => {
  expect(clusterOfMachine(name)).toBe(cluster);
});

test("a name has a generated end only if that cannot be a word", () => {
  const names = ["gpu-x7k2p", "test1-infra-0-abcde", "test1-proxy", "test1-worker-0-x7k2p-clone", "x7k2p"];
  expect(names.filter(hasGeneratedEnd)).toEqual(["gpu-x7k2p", "test1-infra-0-abcde"]);
});
