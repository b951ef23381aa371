import { orNone, refs } from "../../shared/listing.js";
import { throwFaultAt } from "../client/faults.js";
import { POLICY, TAG, type VSphereKind } from "../context.js";
import { type Policy, policiesOf } from "../listings/policies.js";
import { markingsOf } from "../listings/tags.js";
import { claimOf } from "../ownership/index.js";

/** The policy chooses its datastores by the cluster's tag. */
export const policyKind: VSphereKind<Policy> = {
  name: POLICY,
  category: "other",
  async list(context) {
    const [policies, markings] = await Promise.all([policiesOf(context), orNone(markingsOf(context))]);
    return policies.map((policy) => {
      const { id, name, cluster, vCenter, createdAt } = policy;
      const marking = markings.find((one) => one.cluster === cluster && one.category.vCenter === vCenter);
      const claims = [claimOf(context, { cluster, evidence: `named ${name}` })];
      return { id, name, claims, createdAt, needs: refs(TAG, marking?.own?.id), data: policy };
    });
  },
  remove: (_, { id, data: { vCenter, manager, key } }) =>
    vCenter.vim.send(
      { service: "pbm", method: "PbmDelete", on: manager, args: { profileId: { uniqueId: key } }, changes: id },
      (response, action) => throwFaultAt(action, response, "returnval/fault"),
    ),
};
