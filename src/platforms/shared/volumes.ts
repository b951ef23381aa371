import type { Tags } from "../../engine/model.js";

export const GIB = 2 ** 30;

/** The keys in which the in-tree provisioners and the CSI drivers name a volume's claim, before `name` or `namespace`. */
const CLAIM_KEYS = ["kubernetes.io/created-for/pvc/", "csi.storage.k8s.io/pvc/"];

/** The PersistentVolumeClaim that a volume with these tags was made for. */
export function pvcIn(tags: Tags = {}): string | undefined {
  const prefix = CLAIM_KEYS.find((one) => tags[`${one}name`]);
  return prefix && [tags[`${prefix}namespace`] ?? [], tags[`${prefix}name`]].flat().join("/");
}
