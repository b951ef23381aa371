/** Which objects a cleanup is about, and the evidence for each. */
import type { Claim } from "../../engine/model.js";
import type { KubeClient } from "../../kube/client.js";
import type { KubeObject } from "../../kube/objects.js";
import { type LabelSelector, selects } from "../../kube/selector.js";
import { METAL3_OBJECTS } from "./metal3.js";

/** The kinds that can be listed by name or selected by label. The others go only through a preset. */
export const SELECTABLE_KINDS = ["Secret", "Deployment", "Service", "DaemonSet"] as const;

export interface Selection {
  readonly targetNamespace: string;
  readonly preset?: "metal3";
  readonly resources?: readonly { readonly kind: string; readonly name: string }[];
  readonly selector?: LabelSelector;
}

export interface Context {
  readonly client: KubeClient;
  readonly selection: Selection;
  /** Those of the operator's Lease and of its Pod. Its own objects there are kept. */
  readonly operatorNamespaces: readonly (string | undefined)[];
}

export function isSelectable(kind: string): boolean {
  return SELECTABLE_KINDS.some((selectable) => selectable === kind);
}

const listed = ({ resources = [] }: Selection, kind: string): string[] =>
  resources.filter((resource) => resource.kind === kind).map(({ name }) => name);

const preset = (selection: Selection, kind: string): readonly string[] =>
  (selection.preset && METAL3_OBJECTS[kind]) ?? [];

export function namesOf(selection: Selection, kind: string): string[] {
  return [...new Set([...listed(selection, kind), ...preset(selection, kind)])];
}

export function claimsOn({ kind, metadata: { name, labels } }: KubeObject, selection: Selection): Claim[] {
  const { selector } = selection;
  return [
    listed(selection, kind).includes(name) && "listed in spec.resources",
    selector && isSelectable(kind) && selects(selector, labels) && "matches spec.selector",
    preset(selection, kind).includes(name) && "part of the metal3 preset",
  ].flatMap((evidence) => (evidence ? [{ by: "us", evidence }] : []));
}
