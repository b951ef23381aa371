/** The VM groups and rules that keep machines on the hosts of their failure domain. Only their names say whose they are. */
import { pluck } from "../../../engine/lists.js";
import { refs } from "../../shared/listing.js";
import { RANDOM_END } from "../../shared/names.js";
import { type Context, GROUP, RULE, type VSphereKind } from "../context.js";
import { refTo } from "../listings/inventory.js";
import { type Placement, placementsOf } from "../listings/placement.js";
import { markingsOf } from "../listings/tags.js";
import { claimOf, estateOf } from "../ownership/index.js";
import { mayBeOfLonger } from "../ownership/names.js";

async function list(context: Context, kind: string): ReturnType<VSphereKind<Placement>["list"]> {
  const [all, estate, markings] = await Promise.all([placementsOf(context), estateOf(context), markingsOf(context)]);
  const marked = new Set(
    pluck(
      markings.filter(({ own }) => own),
      "cluster",
    ),
  );
  const groupsOf = ({ vCenter, compute, groups }: Placement): Placement[] =>
    all.filter(
      (one) => one.kind === GROUP && one.vCenter === vCenter && one.compute === compute && groups.includes(one.name),
    );
  return all
    .filter((placement) => placement.kind === kind)
    .map((placement) => {
      const { id, name } = placement;
      const groups = groupsOf(placement);
      const found = { id, name, claims: [], uses: refs(GROUP, ...pluck(groups, "id")), data: placement };
      const cluster = estate.fitOf(name);
      if (cluster === undefined || cluster === name) return found;
      // A group goes on naming a VM that has gone.
      const vms = pluck([placement, ...groups], "vms")
        .flat()
        .flatMap((key) => estate.find(placement, key) ?? []);
      const stranger = vms.find((vm) => !estate.ownersOf(vm).some((owner) => owner.cluster === cluster));
      const doubt =
        (stranger && `it holds ${stranger.name}, which is not the cluster's`) ||
        (vms.length === 0 && mayBeOfLonger(name, cluster) && "a longer infraID fits it too") ||
        (vms.length === 0 && !marked.has(cluster) && !RANDOM_END.test(cluster) && "nothing else shows that");
      if (!doubt) {
        const claims = [claimOf(context, { cluster, evidence: `named ${cluster}-*, and holds no other VM` })];
        return { ...found, claims, neededBy: vms.map(refTo) };
      }
      const command = `govc cluster.${kind === GROUP ? "group" : "rule"}.remove`;
      const reason = `it is named for the cluster, but ${doubt}; ${command} removes it`;
      return cluster === context.cluster ? { ...found, related: { reason } } : found;
    });
}

function kindOf(name: string, field: string, keyType: string): VSphereKind<Placement> {
  return {
    name,
    category: "other",
    list: (context) => list(context, name),
    remove(_, { id, data: { vCenter, compute, removeKey } }) {
      const change = { operation: "remove", removeKey: { "@xsi:type": keyType, "#text": removeKey } };
      // Without `modify`, the spec would replace the whole configuration.
      const args = { spec: { "@xsi:type": "ClusterConfigSpecEx", [field]: change }, modify: true };
      const on = { type: "ClusterComputeResource", key: compute };
      return vCenter.tasks.run({ method: "ReconfigureComputeResource_Task", on, args, changes: id });
    },
  };
}

export const groupKind = kindOf(GROUP, "groupSpec", "xsd:string");
export const ruleKind = { ...kindOf(RULE, "rulesSpec", "xsd:int"), mayUse: [GROUP] };
