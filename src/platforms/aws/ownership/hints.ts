/** Tags and names that point at the cluster, but do not prove that it owns what has them. */
import type { Naming } from "../../../engine/errors.js";
import type { Tags } from "../../../engine/model.js";
import { CLUSTER_PREFIXES } from "../../shared/identifiers.js";
import { clusterOfMachine } from "../../shared/machine-names.js";
import type { ClusterNames } from "../../shared/names.js";

export const BALANCER_KEY = "elbv2.k8s.aws/cluster";
/** Keys under which controllers write a cluster's name. They speak only where nothing better does. */
export const NAME_KEYS = ["KubernetesCluster", BALANCER_KEY, "aws:eks:cluster-name", "eks:cluster-name"];
/** Followed by the name that ccoctl was given. What it makes may serve one install of that name after another. */
const CCOCTL = "openshift.io/cloud-credential-operator/";
const HYPERSHIFT_KEY = "hypershift.openshift.io/infra-id";
/** Their writers put these only on what they create. Other keys may be a user's, on what the cluster only borrows. */
const CREATOR_KEYS = [BALANCER_KEY, HYPERSHIFT_KEY, "karpenter.k8s.aws/cluster", "ebs.csi.aws.com/cluster-name"];
/** What follows `<infraID>-` in the names that the installer and the cluster's operators give, machines apart. */
const GENERATED =
  /^(?:(?:master|worker|bootstrap)-(?:role|sg)|bootstrap|vpc|igw|ext|int|aext|aint|sint|controlplane|node|lb|apiserver-lb)$|^(?:image-registry|dynamic-pvc|openshift|aws-ebs-csi-driver-operator|cloud-credential-operator)-/;

/** The installer and the operators tag some things in a second call, which may never come. */
export const UNTAGGED =
  "named as this cluster's resources are, but it has no owner tag; if it is the cluster's, give it one and run again";

export class Hints {
  /** The tags that are worth a search of their own. Others are noticed on what is listed anyway. */
  readonly searched: readonly { readonly key: string; readonly values: readonly string[] }[];
  /** What users call the cluster. */
  private readonly names: readonly string[];

  constructor(
    private readonly cluster: ClusterNames,
    private readonly ids: readonly string[],
    private readonly optionName: Naming["optionName"],
  ) {
    const { infraID, clusterName = infraID?.replace(/-[a-z0-9]{5}$/, "") } = cluster;
    this.names = [...new Set([clusterName, infraID].filter((name) => name !== undefined))];
    this.searched = [
      ...this.names.map((name) => ({ key: CCOCTL + name, values: ["owned"] })),
      // An add-on that is given the bare name, such as Karpenter, makes its owner tag of that.
      ...this.names
        .filter((name) => !ids.includes(name))
        .map((name) => ({ key: CLUSTER_PREFIXES[0] + name, values: ["owned"] })),
      ...(infraID ? [{ key: HYPERSHIFT_KEY, values: [infraID] }] : []),
      ...(this.names.length > 0 ? [{ key: BALANCER_KEY, values: this.names }] : []),
    ];
  }

  /** Whether ccoctl would give this name to the bucket of the cluster's token issuer. */
  isIssuerBucket(bucket: string): boolean {
    return this.names.some((name) => bucket === `${name}-oidc`);
  }

  /** Whether this is one of the cluster's names or IDs. */
  isCalled(text: string): boolean {
    return this.names.includes(text) || this.ids.includes(text) || text === this.cluster.clusterID;
  }

  /** Why these tags point at the cluster, and what to do about it. */
  inTags(tags: Tags): string | undefined {
    const { infraID, clusterID } = this.cluster;
    let weak: string | undefined;
    for (const [key, value] of Object.entries(tags)) {
      const pair = `${key}=${value}`;
      const take = `if it served this cluster alone, ${this.optionName("ownerTags")} ${pair} takes it`;
      if (key.startsWith(CCOCTL) && value === "owned" && this.isCalled(key.slice(CCOCTL.length))) {
        return `ccoctl made it for a cluster of this name, and it may serve another install; ${take}`;
      }
      const owner = value === "owned" ? CLUSTER_PREFIXES.find((prefix) => key.startsWith(prefix)) : undefined;
      if (owner ? this.isCalled(key.slice(owner.length)) : CREATOR_KEYS.includes(key) && this.isCalled(value)) {
        return `tagged ${pair}, which is none of the cluster's owner tags; ${take}`;
      }
      const inKey = value !== "shared" && this.ids.some((id) => key.endsWith(`/${id}`));
      const inValue = NAME_KEYS.includes(key) ? this.isCalled(value) : value === infraID || value === clusterID;
      if (inKey || inValue)
        weak ??= `tagged ${pair}, which is none of the cluster's owner tags; delete it or that tag yourself`;
    }
    return weak;
  }

  /** Why one of these names points at the cluster, and what to do about it. */
  inNames(names: readonly string[]): string | undefined {
    const { infraID } = this.cluster;
    const isGenerated = (name: string): boolean =>
      name.startsWith(`${infraID}-`) &&
      (GENERATED.test(name.slice(`${infraID}-`.length)) || clusterOfMachine(name) === infraID);
    return infraID && names.some(isGenerated) ? UNTAGGED : undefined;
  }
}
