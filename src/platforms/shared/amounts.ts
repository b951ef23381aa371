/** What resources say of their size and their use. */
import type { Amount, Resource, Tags } from "../../engine/model.js";

export const GIB = 2 ** 30;

export const oneOf = (type?: string): Amount => ({ type, quantity: 1, unit: "count" });

/** Of storage. Where its size is not known, it is only counted. */
export function holding(sizeBytes: number | undefined, type?: string): Pick<Resource, "sizeBytes" | "usage"> {
  return { sizeBytes, usage: sizeBytes === undefined ? oneOf(type) : { type, quantity: sizeBytes / GIB, unit: "GiB" } };
}

/** The keys in which the in-tree provisioners and the CSI drivers name a volume's claim, before `name` or `namespace`. */
const CLAIM_KEYS = ["kubernetes.io/created-for/pvc/", "csi.storage.k8s.io/pvc/"];

/** The PersistentVolumeClaim that a volume with these tags was made for. */
export function pvcIn(tags: Tags = {}): string | undefined {
  const prefix = CLAIM_KEYS.find((one) => tags[`${one}name`]);
  return prefix && [tags[`${prefix}namespace`] ?? [], tags[`${prefix}name`]].flat().join("/");
}
