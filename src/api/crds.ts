import { stringify } from "yaml";
import { clusterDeprovisionDefinition } from "./clusterdeprovision.js";
import { GROUP, toCrd } from "./definition.js";
import { provisioningDefinition } from "./provisioning.js";
import { sweepDefinition } from "./sweep.js";

const definitions = [clusterDeprovisionDefinition, provisioningDefinition, sweepDefinition];

/** The files of config/crd, by name. */
export function crdFiles(): Record<string, string> {
  const crds = definitions.map((definition) => [`${GROUP}_${definition.plural}.yaml`, toCrd(definition)] as const);
  const kustomization = {
    apiVersion: "kustomize.config.k8s.io/v1beta1",
    kind: "Kustomization",
    resources: crds.map(([name]) => name),
  };
  return Object.fromEntries(
    [...crds, ["kustomization.yaml", kustomization] as const].map(([name, content]) => [
      name,
      `# Generated from src/api by \`make generate\`.\n${stringify(content, { lineWidth: 120, aliasDuplicateObjects: false, version: "1.1" })}`,
    ]),
  );
}
