// What config/crd needs for Helm's sake, beyond the definitions in src/api.
import { parseDocument } from "yaml";

/**
 * Helm reads its policy from the live object before an upgrade deletes one. So a CRD must carry it whoever applied it
 * last, and not only in the chart.
 */
function keep(text) {
  const document = parseDocument(text, { version: "1.1" });
  if (document.get("kind") !== "CustomResourceDefinition") return text;
  document.setIn(["metadata", "annotations", "helm.sh/resource-policy"], "keep");
  return document.toString({ lineWidth: 120 });
}

/** Takes and gives files by name. */
export const keptByHelm = (files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [name, keep(text)]));
