/** The VM groups and the rules of every compute cluster. */
import { perDiscovery } from "../../../engine/discovery.js";
import { type Element, select, textAt } from "../../shared/xml.js";
import { typeOf } from "../client/faults.js";
import { listAll, type Query } from "../client/properties.js";
import { type Context, everywhere, GROUP, RULE, type Thing, thingIn } from "../context.js";

interface Facts {
  readonly kind: typeof GROUP | typeof RULE;
  /** The key of its compute cluster. */
  readonly compute: string;
  readonly name: string;
  /** What a request to remove it gives: a group's name, or a rule's number. */
  readonly removeKey: string;
  /** The keys of the VMs that it names. */
  readonly vms: readonly string[];
  /** The names of the VM groups that it names. */
  readonly groups: readonly string[];
}

export interface Placement extends Facts, Thing {}

const textsAt = (from: Element, ...paths: string[]): string[] =>
  paths.flatMap((path) => select(from, path)).map(({ text }) => text);

const CONFIGURATION: Query<Facts[]> = {
  paths: { ClusterComputeResource: ["configurationEx"] },
  pageSize: 10,
  read(cluster) {
    const parts = cluster.value("configurationEx")?.children ?? [];
    // A host group is the user's.
    return parts
      .filter((part) => part.name === "rule" || (part.name === "group" && typeOf(part) === "ClusterVmGroup"))
      .map((part) => ({
        kind: part.name === "rule" ? RULE : GROUP,
        compute: cluster.key,
        name: textAt(part, "name"),
        removeKey: textAt(part, part.name === "rule" ? "key" : "name"),
        vms: textsAt(part, "vm"),
        groups: textsAt(part, "vmGroupName", "vmGroup", "dependsOnVmGroup"),
      }));
  },
};

export const placementsOf = perDiscovery((context: Context) =>
  everywhere(context, async (vCenter): Promise<Placement[]> => {
    const all = (await listAll(vCenter.vim, CONFIGURATION)).flat();
    return all.map((facts) => ({ ...facts, ...thingIn(vCenter, `${facts.compute}/${facts.removeKey}`, facts.name) }));
  }),
);
