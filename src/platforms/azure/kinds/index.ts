import type { Kind } from "../../../engine/model.js";
import type { Context } from "../context.js";
import { TYPES } from "../listings/types.js";
import { BOOTSTRAP_KINDS } from "./bootstrap.js";
import { elsewhereKind, groupKind, otherKind } from "./groups.js";
import { applicationKind, assignmentKind, identityKind } from "./identities.js";
import { associationKind, natKind, vnetKind } from "./networks.js";
import { recordKind } from "./records.js";
import { kindOf } from "./resources.js";
import { sharedTagKind } from "./shared-tags.js";
import { diskKind, nicKind, vmKind } from "./vms.js";

const REFINED = [vmKind, diskKind, nicKind, vnetKind, natKind, identityKind];

export const KINDS: Record<Context["scope"], readonly Kind<Context>[]> = {
  cluster: [
    ...TYPES.map((of) => REFINED.find(({ name }) => name === of.kind) ?? kindOf(of)),
    associationKind,
    recordKind,
    assignmentKind,
    applicationKind,
    otherKind,
    elsewhereKind,
    sharedTagKind,
    groupKind,
  ],
  bootstrap: BOOTSTRAP_KINDS,
};
