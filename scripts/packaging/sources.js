// What every form of the installation is made from: package.json, manifests/ and config/.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parse, parseAllDocuments, stringify } from "yaml";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const read = (path) => readFileSync(join(ROOT, path), "utf8");
export const product = JSON.parse(read("package.json"));

/** The objects of a file, or of all that a folder's kustomization lists. Nothing else of a kustomization is applied. */
export function objectsIn(path) {
  if (path.endsWith(".yaml")) return parseAllDocuments(read(path)).map((document) => document.toJS());
  return parse(read(join(path, "kustomization.yaml"))).resources.flatMap((one) => objectsIn(join(path, one)));
}

/** Kubernetes reads YAML 1.1, in which `off` and `no` need quotes. */
export const toYaml = (...objects) =>
  objects.map((one) => stringify(one, { lineWidth: 120, aliasDuplicateObjects: false, version: "1.1" })).join("---\n");

/** What `kubectl kustomize manifests` gives, with another image. */
export function installation(image) {
  const [{ pairs }] = parse(read("manifests/kustomization.yaml")).labels;
  const objects = objectsIn("manifests");
  for (const { metadata } of objects) metadata.labels = { ...metadata.labels, ...pairs };
  objects.find(({ kind }) => kind === "Deployment").spec.template.spec.containers[0].image = image;
  return objects;
}
