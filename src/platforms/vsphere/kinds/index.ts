import type { Kind } from "../../../engine/model.js";
import type { Context } from "../context.js";
import { diskKind } from "./disks.js";
import { folderKind } from "./folders.js";
import { groupKind, ruleKind } from "./placement.js";
import { policyKind } from "./policies.js";
import { categoryKind, tagKind } from "./tags.js";
import { templateKind, vmKind } from "./vms.js";
import { volumeKind } from "./volumes.js";

export const KINDS: Record<Context["scope"], readonly Kind<Context>[]> = {
  cluster: [
    vmKind,
    templateKind,
    diskKind,
    volumeKind,
    policyKind,
    folderKind,
    ruleKind,
    groupKind,
    tagKind,
    categoryKind,
  ],
  bootstrap: [vmKind, diskKind],
};
