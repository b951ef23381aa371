import type { Kind } from "../../../engine/model.js";
import type { Context } from "../context.js";
import { TYPES } from "../listings/types.js";
import { accountKind, bindingKind, poolKind } from "./accounts.js";
import { BOOTSTRAP_KINDS } from "./bootstrap.js";
import { bucketKind } from "./buckets.js";
import { kindOf } from "./compute.js";
import { recordKind, sharedLabelKind, zoneKind } from "./dns.js";
import { filestoreKind } from "./filestore.js";
import { diskKind, imageKind, instanceKind } from "./instances.js";
import { NETWORK_KINDS } from "./networks.js";

const REFINED = [instanceKind, diskKind, imageKind, ...NETWORK_KINDS];

export const KINDS: Record<Context["scope"], readonly Kind<Context>[]> = {
  cluster: [
    ...TYPES.map((of) => REFINED.find(({ name }) => name === of.kind) ?? kindOf(of)),
    filestoreKind,
    bucketKind,
    zoneKind,
    recordKind,
    sharedLabelKind,
    accountKind,
    bindingKind,
    poolKind,
  ],
  bootstrap: BOOTSTRAP_KINDS,
};
