/**
 * The CRDs of Hive, Cluster API, OpenShift and OLM. They come from the folder that UPSTREAM_CRDS names, and without it from
 * the table below, which has the fields that the product reads or writes.
 */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { CORE_SCHEMA, load } from "js-yaml";

const [TEXT, FLAG, COUNT] = ["string", "boolean", "integer"].map((type) => ({ type }));
const list = (items) => ({ type: "array", items });
const texts = (...names) => Object.fromEntries(names.map((name) => [name, TEXT]));

/** The server drops any other field, as it would upstream. A name that ends in "!" is required. */
function closed(fields) {
  const plain = (name) => name.replace("!", "");
  return {
    type: "object",
    properties: Object.fromEntries(Object.entries(fields).map(([name, schema]) => [plain(name), schema])),
    required: Object.keys(fields)
      .filter((name) => name.endsWith("!"))
      .map(plain),
  };
}
const open = (fields = {}) => ({ ...closed(fields), "x-kubernetes-preserve-unknown-fields": true });

const conditions = (...more) => list(closed(texts("type!", "status!", "reason", "message", ...more)));
const NAMED = open({ name: TEXT });

const HIVE = {
  ClusterDeployment: {
    spec: open({ installed: FLAG, preserveOnDelete: FLAG, clusterMetadata: open({ "infraID!": TEXT }) }),
  },
  ClusterDeprovision: {
    spec: closed({
      ...texts("infraID!", "clusterID", "clusterName", "baseDomain"),
      metadataJSONSecretRef: NAMED,
      platform: open({
        aws: closed({
          ...texts("region!", "hostedZoneRole"),
          credentialsSecretRef: NAMED,
          credentialsAssumeRole: closed(texts("roleARN!", "externalID")),
        }),
        openstack: closed({ "cloud!": TEXT, credentialsSecretRef: NAMED, certificatesSecretRef: NAMED }),
        azure: closed({
          ...texts("cloudName", "resourceGroupName", "baseDomainResourceGroupName"),
          credentialsSecretRef: NAMED,
        }),
        gcp: closed({ ...texts("region!", "networkProjectID"), credentialsSecretRef: NAMED }),
        vsphere: closed({
          vCenter: TEXT,
          vCenters: list(TEXT),
          "credentialsSecretRef!": NAMED,
          "certificatesSecretRef!": NAMED,
        }),
      }),
    }),
    status: closed({ completed: FLAG, conditions: conditions("lastTransitionTime", "lastProbeTime") }),
  },
};

const CLUSTER_OPERATOR = {
  "spec!": closed({}),
  status: closed({
    conditions: conditions("lastTransitionTime!"),
    versions: list(closed(texts("name!", "version!"))),
    relatedObjects: list(closed(texts("group!", "resource!", "name!", "namespace"))),
  }),
};

const CLUSTER_SERVICE_VERSION = {
  "spec!": open({ "displayName!": TEXT, "install!": open({ "strategy!": TEXT }) }),
};

/** Each kind's fields in v1beta1, if `old`, or else in v1beta2. */
function clusterApi(old) {
  const reference = open(texts(old ? "apiVersion" : "apiGroup", "kind", "name"));
  const machine = open({
    "clusterName!": TEXT,
    providerID: TEXT,
    "infrastructureRef!": reference,
    "bootstrap!": open({ configRef: reference }),
  });
  const machines = { "clusterName!": TEXT, replicas: COUNT, template: open({ spec: machine }) };
  const status = (fields?) =>
    open({ conditions: list(open(texts("type!", "status!", "reason", "message"))), ...fields });
  const topology = open(old ? texts("class", "classNamespace") : { classRef: open(texts("name", "namespace")) });
  const readiness = old
    ? { infrastructureReady: FLAG, controlPlaneReady: FLAG }
    : { initialization: open({ infrastructureProvisioned: FLAG, controlPlaneInitialized: FLAG }) };
  return {
    Cluster: {
      spec: open({ paused: FLAG, infrastructureRef: reference, controlPlaneRef: reference, topology }),
      status: status(readiness),
    },
    Machine: { spec: machine, status: status({ nodeRef: NAMED }) },
    MachineSet: { spec: open(machines), status: status() },
    MachineDeployment: { spec: open({ ...machines, paused: FLAG }), status: status() },
    MachinePool: { spec: open({ ...machines, providerIDList: list(TEXT) }), status: status() },
    DevCluster: { spec: open(), status: status() },
    DevMachine: { spec: open({ providerID: TEXT }), status: status() },
    DevMachineTemplate: { spec: open() },
  };
}

/** The last of the versions is the stored one. */
function crd(group, kind, fieldsByVersion, scope = "Namespaced") {
  const plural = `${kind.toLowerCase()}s`;
  const versions = Object.entries(fieldsByVersion).map(([name, fields], index, all) => ({
    name,
    served: true,
    storage: index === all.length - 1,
    schema: { openAPIV3Schema: open(fields) },
    subresources: fields.status && { status: {} },
  }));
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope, names: { kind, plural }, versions },
  };
}

function ownCrds() {
  const [v1beta1, v1beta2] = [true, false].map(clusterApi);
  return [
    ...Object.entries(HIVE).map(([kind, v1]) => crd("hive.openshift.io", kind, { v1 })),
    crd("config.openshift.io", "ClusterOperator", { v1: CLUSTER_OPERATOR }, "Cluster"),
    crd("operators.coreos.com", "ClusterServiceVersion", { v1alpha1: CLUSTER_SERVICE_VERSION }),
    ...Object.keys(v1beta2).map((kind) => {
      const group = `${kind.startsWith("Dev") ? "infrastructure." : ""}cluster.x-k8s.io`;
      return crd(group, kind, { v1beta1: v1beta1[kind], v1beta2: v1beta2[kind] });
    }),
  ];
}

const fileOf = ({ spec }) => `${spec.group}_${spec.names.plural}.yaml`;

function readCrd(path) {
  if (!existsSync(path)) throw new Error(`UPSTREAM_CRDS is set, but there is no ${path}. See CONTRIBUTING.md.`);
  return load(readFileSync(path, "utf8"), { schema: CORE_SCHEMA });
}

/** The CRDs whose file names contain any of the `parts`. A folder that is named must have each of them. */
export function upstreamCrds(parts, folder = process.env.UPSTREAM_CRDS) {
  return ownCrds()
    .filter((own) => parts.some((part) => fileOf(own).includes(part)))
    .map((own) => (folder ? readCrd(join(folder, fileOf(own))) : own));
}
