/** Feature gates, which `clusterctl generate provider` takes from the environment and so easily leaves off. */
import { isCore } from "../../../platforms/clusterapi/objects.js";
import { type Manifest, nameOf, podTemplateOf, providerOf } from "./components.js";
import type { MoveSet } from "./move-set.js";

const GATES = {
  ClusterTopology: { variable: "CLUSTER_TOPOLOGY", byDefault: false },
  MachinePool: { variable: "EXP_MACHINE_POOL", byDefault: true },
  RuntimeSDK: { variable: "EXP_RUNTIME_SDK", byDefault: false },
};
type Gate = keyof typeof GATES;

/** Undefined if the arguments do not tell. */
function isOn(deployment: Manifest, gate: Gate): boolean | undefined {
  const containers = podTemplateOf(deployment)?.spec?.containers ?? [];
  const line = containers.flatMap(({ command, args }) => [command, args].flat()).join(" ");
  const value = [...line.matchAll(new RegExp(`\\b${gate}=(\\w+)`, "g"))].at(-1)?.[1];
  return value ? /^(t|true|1)$/i.test(value) : /gates[= ]\S*\$/.test(line) ? undefined : GATES[gate].byDefault;
}

/** Why the providers that will run would refuse or ignore a part of the Cluster which the source's accept. */
export function findClosedGate(
  source: readonly Manifest[],
  external: readonly Manifest[],
  { objects }: MoveSet,
  hasHooks: boolean,
): string | undefined {
  const needed: Record<Gate, boolean> = {
    ClusterTopology: objects.some(({ object }) => isCore(object, "ClusterClass")),
    MachinePool: objects.some(({ object }) => isCore(object, "MachinePool")),
    RuntimeSDK: hasHooks,
  };
  for (const gate of (Object.keys(GATES) as Gate[]).filter((one) => needed[one])) {
    const isOnInSource = (deployment: Manifest): boolean =>
      source.some((one) => isSame(one, deployment) && isOn(one, gate));
    const closed = external.find((deployment) => isOn(deployment, gate) === false && isOnInSource(deployment));
    if (closed)
      return `${nameOf(closed)} has the feature gate ${gate} off, which ${GATES[gate].variable}=true turns on`;
  }
  return undefined;
}

const isSame = (a: Manifest, b: Manifest): boolean =>
  providerOf(a) === providerOf(b) && a.metadata.name === b.metadata.name;
