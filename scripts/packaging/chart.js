// The files of charts/teardown that `make generate` writes. The chart's templates read those in generated/.
import { objectsIn, product, toYaml } from "./sources.js";
import { valuesSchema } from "./values.js";

const generated = (source, content) => `# Generated from ${source} by \`make generate\`.\n${toYaml(content)}`;
/** One list, since a template cannot read a file of several documents. */
const listOf = (folder) => generated(folder, objectsIn(folder));

/** By their paths in the chart. */
export function chartFiles() {
  const { name, version, description, license } = product;
  return {
    "Chart.yaml": generated("package.json", {
      apiVersion: "v2",
      name,
      description,
      type: "application",
      version,
      appVersion: version,
      annotations: { "artifacthub.io/license": license, "artifacthub.io/operator": "true" },
    }),
    "values.schema.json": `${JSON.stringify(valuesSchema, null, 2)}\n`,
    "generated/crds.yaml": listOf("config/crd"),
    "generated/rbac.yaml": listOf("config/rbac"),
    "generated/monitoring.yaml": listOf("config/overlays/monitoring"),
  };
}
