// What every form of the installation is made from: package.json, manifests/ and config/.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parse, parseAllDocuments, stringify } from "yaml";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const read = (path) => readFileSync(join(ROOT, path), "utf8");
export const product = JSON.parse(read("package.json"));

/** An entry of a kustomization's configMapGenerator, whose files are each KEY=FILE. */
function configMap(folder, { name, files, options }) {
  const data = files.map((entry) => entry.split("=")).map(([key, file]) => [key, read(join(folder, file))]);
  return {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name, labels: options.labels },
    data: Object.fromEntries(data),
  };
}

/** The objects of a file, or those that a folder's kustomization lists and generates. Nothing else of it is applied. */
export function objectsIn(path) {
  if (path.endsWith(".yaml")) return parseAllDocuments(read(path)).map((document) => document.toJS());
  const { resources, configMapGenerator = [] } = parse(read(join(path, "kustomization.yaml")));
  return [
    ...resources.flatMap((one) => objectsIn(join(path, one))),
    ...configMapGenerator.map((one) => configMap(path, one)),
  ];
}

/** Kubernetes reads YAML 1.1, in which `off` and `no` need quotes. */
const STYLE = { version: "1.1", lineWidth: 120, blockQuote: "literal", aliasDuplicateObjects: false };

export const toYaml = (...objects) => objects.map((one) => stringify(one, STYLE)).join("---\n");

/** What `kubectl kustomize manifests` gives, with another image. */
export function installation(image) {
  const [{ pairs }] = parse(read("manifests/kustomization.yaml")).labels;
  const objects = objectsIn("manifests");
  for (const { metadata } of objects) metadata.labels = { ...metadata.labels, ...pairs };
  objects.find(({ kind }) => kind === "Deployment").spec.template.spec.containers[0].image = image;
  return objects;
}
