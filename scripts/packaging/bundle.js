// The installation as a bundle for the Operator Lifecycle Manager, in its registry+v1 format.
import { installation, objectsIn, product, toYaml } from "./sources.js";

const { name, version, description } = product;

const ANNOTATIONS = {
  "operators.operatorframework.io.bundle.mediatype.v1": "registry+v1",
  "operators.operatorframework.io.bundle.manifests.v1": "manifests/",
  "operators.operatorframework.io.bundle.metadata.v1": "metadata/",
  "operators.operatorframework.io.bundle.package.v1": name,
  "operators.operatorframework.io.bundle.channels.v1": "alpha",
  "operators.operatorframework.io.bundle.channel.default.v1": "alpha",
};

const ABOUT = `${description}.

It serves AWS, Azure, GCP, vSphere, OpenStack and libvirt. It deletes only on evidence of ownership, reports success only
after a fresh look finds nothing, and otherwise stops and names what is in the way.

Whoever may create a ClusterDeprovision or a Sweep can use the cloud credentials in that namespace's Secrets. Whoever may
create a Provisioning can delete Secrets, Services, Deployments and DaemonSets across the cluster. OLM adds all three
kinds to the \`admin\` and \`edit\` roles.

The operator can read every Secret, so install it in a namespace of its own.
`;

/** A console creates an example at one click, so none of them removes anything, whether it is created or deleted. */
function examples() {
  const [request, sweep, provisioning] = ["clusterdeprovision-aws", "sweep", "provisioning"].flatMap((sample) =>
    objectsIn(`config/samples/${sample}.yaml`),
  );
  for (const { spec } of [request, sweep]) spec.dryRun = true;
  provisioning.metadata.annotations = { "teardown.dev/abandon": "true" };
  return [request, sweep, provisioning];
}

const owned = ({ metadata, spec }) =>
  spec.versions.map((served) => ({
    name: metadata.name,
    version: served.name,
    kind: spec.names.kind,
    displayName: spec.names.kind,
    description: served.schema.openAPIV3Schema.description,
  }));

function clusterServiceVersion(ofKind, flags) {
  const [{ metadata, spec }] = ofKind("Deployment");
  const { serviceAccountName, containers } = spec.template.spec;
  const [{ image, args }] = containers;
  args.push(...flags);
  const permissions = (kind) => [{ serviceAccountName, rules: ofKind(kind).flatMap(({ rules }) => rules) }];
  return {
    apiVersion: "operators.coreos.com/v1alpha1",
    kind: "ClusterServiceVersion",
    metadata: {
      name: `${name}.v${version}`,
      annotations: {
        "alm-examples": JSON.stringify(examples(), null, 2),
        capabilities: "Basic Install",
        categories: "Cloud Provider",
        containerImage: image,
        description,
        "olm.skipRange": `<${version}`,
        "operatorframework.io/suggested-namespace": metadata.namespace,
        "features.operators.openshift.io/proxy-aware": "true",
        // The console would offer to delete every Provisioning with the operator, which would start their cleanups.
        "console.openshift.io/disable-operand-delete": "true",
      },
    },
    spec: {
      displayName: name,
      description: ABOUT,
      version,
      maturity: "alpha",
      provider: { name },
      keywords: ["deprovision", "cleanup", "hive", "openshift"],
      cleanup: { enabled: false },
      // It serves every namespace, from whichever it runs in.
      installModes: ["OwnNamespace", "SingleNamespace", "MultiNamespace", "AllNamespaces"].map((type) => ({
        type,
        supported: type === "AllNamespaces",
      })),
      customresourcedefinitions: { owned: ofKind("CustomResourceDefinition").flatMap(owned) },
      relatedImages: [{ name: "operator", image }],
      install: {
        strategy: "deployment",
        spec: {
          permissions: permissions("Role"),
          clusterPermissions: permissions("ClusterRole"),
          deployments: [{ name: metadata.name, label: metadata.labels, spec }],
        },
      },
    },
  };
}

/** By their paths in the bundle. A Subscription cannot set the operator's flags, so further ones are given here. */
export function bundleFiles(image, flags = []) {
  const objects = installation(image);
  const ofKind = (wanted) => objects.filter(({ kind }) => kind === wanted);
  const crds = ofKind("CustomResourceDefinition").map((crd) => [
    `manifests/${crd.spec.group}_${crd.spec.names.plural}.yaml`,
    toYaml(crd),
  ]);
  const labels = Object.entries(ANNOTATIONS).map(([key, value]) => `LABEL ${key}=${value}\n`);
  return {
    [`manifests/${name}.clusterserviceversion.yaml`]: toYaml(clusterServiceVersion(ofKind, flags)),
    ...Object.fromEntries(crds),
    "metadata/annotations.yaml": toYaml({ annotations: ANNOTATIONS }),
    "bundle.Dockerfile": `FROM scratch\n${labels.join("")}COPY manifests /manifests/\nCOPY metadata /metadata/\n`,
  };
}
