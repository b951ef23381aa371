/** Reads tags as evidence: of the cluster that a run is about, and of all others. */
import type { Claim, Tags } from "../../engine/model.js";
import { CLUSTER_PREFIXES, clustersNamedBy } from "../../metadata/identifiers.js";
import type { AwsTarget } from "../../metadata/target.js";

export const UUID_KEYS = ["openshiftClusterID", "tectonicClusterID"];
/** Keys under which controllers write a cluster's name. They speak only where nothing better does. */
const NAME_KEYS = ["KubernetesCluster", "elbv2.k8s.aws/cluster", "aws:eks:cluster-name", "eks:cluster-name"];

export type TagList = readonly { readonly Key?: string; readonly Value?: string }[];

export function tagsOf(list: TagList = []): Tags {
  return Object.fromEntries(list.map(({ Key = "", Value = "" }) => [Key, Value]));
}

const quote = (tags: Tags): string =>
  `tag ${Object.entries(tags)
    .map(([key, value]) => `${key}=${value}`)
    .join(",")}`;

/** The cluster that a run is about. A survey is about none, so that every mark is another cluster's. */
export class Subject {
  readonly identifiers: readonly Tags[];
  /** What the names that the installer generates start with. */
  readonly prefix: string | undefined;
  /** The keys under which this cluster marks what it only borrows. */
  readonly sharedKeys: readonly string[];
  private readonly ids: readonly string[];
  private readonly uuids: readonly string[];

  constructor(readonly target?: AwsTarget) {
    const { identifiers = [], infraID, clusterName, clusterID } = target ?? {};
    this.identifiers = identifiers;
    this.prefix = infraID ?? clusterName;
    this.ids = [...new Set([...clustersNamedBy(identifiers), ...(this.prefix ? [this.prefix] : [])])];
    this.sharedKeys = this.ids.flatMap((id) => CLUSTER_PREFIXES.map((prefix) => prefix + id));
    const tagged = identifiers.flatMap((tags) => UUID_KEYS.flatMap((key) => tags[key] ?? []));
    this.uuids = clusterID ? [clusterID, ...tagged] : tagged;
  }

  /** Whatever is this cluster's, or borrowed by it, has one of these keys. */
  get searchKeys(): string[] {
    const rarest = (tags: Tags): string[] =>
      Object.keys(tags)
        .sort((a, b) => b.length - a.length)
        .slice(0, 1);
    return [...new Set([...this.identifiers.flatMap(rarest), ...this.sharedKeys])];
  }

  /** The identifiers that these tags satisfy. */
  matching(tags: Tags): Tags[] {
    return this.identifiers.filter((pairs) => Object.entries(pairs).every(([key, value]) => tags[key] === value));
  }

  /** Whether it carries this cluster's mark, whoever else claims it. */
  marks(list: TagList | undefined): boolean {
    return this.matching(tagsOf(list)).length > 0;
  }

  /** The keys of this cluster's `shared` tags. None while it is marked as owned too, since they are what saves it. */
  borrows(tags: Tags): string[] {
    return this.matching(tags).length > 0 ? [] : this.sharedKeys.filter((key) => tags[key] === "shared");
  }

  /** Whether a name suggests that a resource's tags are worth reading. It is no evidence. */
  resembles(name = ""): boolean {
    return !this.target || this.ids.some((id) => name.includes(id));
  }

  claims(tags: Tags): Claim[] {
    const own = this.matching(tags).map((pairs): Claim => ({ by: "us", evidence: quote(pairs) }));
    const marks = Object.entries(tags).flatMap(([key, value]): Claim[] => {
      const prefix = CLUSTER_PREFIXES.find((candidate) => key.startsWith(candidate));
      if (!prefix) return [];
      const [cluster, evidence] = [key.slice(prefix.length), quote({ [key]: value })];
      const ours = this.ids.includes(cluster);
      if (value.toLowerCase() === "shared") return [{ by: "shared", cluster: ours ? undefined : cluster, evidence }];
      // A cluster known by its UUID alone has a name too, which is no rival.
      return ours || (own.length > 0 && this.ids.length === 0) ? [] : [{ by: "other", cluster, evidence }];
    });
    const unexplained = own.length + marks.length === 0;
    // Two clusters of 2018 may have one name, and only their UUIDs tell them apart.
    const keys = unexplained
      ? [...UUID_KEYS, ...(this.target ? NAME_KEYS : [])]
      : own.length > 0 && this.uuids.length > 0
        ? UUID_KEYS
        : [];
    const known = [...this.uuids, ...this.ids, this.target?.clusterName];
    const named = keys.flatMap((key): Claim[] => {
      const cluster = tags[key];
      return cluster && !known.includes(cluster) ? [{ by: "other", cluster, evidence: quote({ [key]: cluster }) }] : [];
    });
    return [...own, ...marks, ...named.slice(0, 1)];
  }
}
