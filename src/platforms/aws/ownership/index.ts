import type { Naming } from "../../../engine/errors.js";
import type { Claim, Tags } from "../../../engine/model.js";
import { CLUSTER_PREFIXES, clustersNamedBy } from "../../shared/identifiers.js";
import { NO_WORD } from "../../shared/machine-names.js";
import type { AwsTarget } from "../../shared/targets.js";
import { BALANCER_KEY, Hints, NAME_KEYS } from "./hints.js";

export const UUID_KEYS = ["openshiftClusterID", "tectonicClusterID"];
const [KUBERNETES = "", PROVIDER = ""] = CLUSTER_PREFIXES;
/** With this key a user tells the installer and the cloud provider to leave a subnet alone. It names no cluster. */
const UNMANAGED = `${KUBERNETES}unmanaged`;
/** The installer ends an infraID with five characters from the alphabet of Kubernetes' generated names. */
const GENERATED_ID = new RegExp(`-${NO_WORD}$`);

export type TagList = readonly { readonly Key?: string; readonly Value?: string }[];

export function tagsOf(list: TagList = []): Tags {
  return Object.fromEntries(list.map(({ Key = "", Value = "" }) => [Key, Value]));
}

export function listOf(tags: Tags): TagList {
  return Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));
}

const quote = (tags: Tags): string =>
  `tag ${Object.entries(tags)
    .map(([key, value]) => `${key}=${value}`)
    .join(",")}`;

/**
 * The load balancer controller marks what it makes with the name that it was given. That is proof where the name is an
 * infraID whose owner tag alone is proof, and never where it is a bare name, which many clusters may have.
 */
function controllerMarks({ identifiers, infraID, clusterName }: AwsTarget): Tags[] {
  const whole = identifiers.filter((tags) => Object.keys(tags).length === 1);
  return clustersNamedBy(whole)
    .filter((id) => id !== clusterName && (id === infraID || GENERATED_ID.test(id)))
    .filter((id) => !whole.some((tags) => tags[BALANCER_KEY] === id))
    .map((id) => ({ [BALANCER_KEY]: id }));
}

/** Before 2.6, Cluster API's AWS provider put `shared` beside its own `owned` on the subnets that it made. */
export function withoutProviderShared(list: TagList = []): TagList {
  const tags = tagsOf(list);
  return list.filter(
    ({ Key = "", Value }) =>
      !(Value === "shared" && Key.startsWith(KUBERNETES) && tags[Key.replace(KUBERNETES, PROVIDER)] === "owned"),
  );
}

/** Reads tags for the cluster that a run is about. A survey is about none, so that every mark is another cluster's. */
export class OwnershipReader {
  readonly identifiers: readonly Tags[];
  /** What the names that the installer generates start with. */
  readonly prefix: string | undefined;
  /** The keys under which this cluster marks what it only borrows. */
  readonly sharedKeys: readonly string[];
  readonly hints: Hints;
  private readonly ids: readonly string[];
  private readonly uuids: readonly string[];

  constructor(
    readonly target: AwsTarget | undefined,
    { optionName }: Naming,
  ) {
    const { identifiers = [], infraID, clusterName, clusterID } = target ?? {};
    this.identifiers = target ? [...identifiers, ...controllerMarks(target)] : [];
    this.prefix = infraID ?? clusterName;
    this.ids = [...new Set([...clustersNamedBy(identifiers), ...(this.prefix ? [this.prefix] : [])])];
    this.sharedKeys = this.ids.flatMap((id) => CLUSTER_PREFIXES.map((prefix) => prefix + id));
    const tagged = identifiers.flatMap((tags) => UUID_KEYS.flatMap((key) => tags[key] ?? []));
    this.uuids = clusterID ? [clusterID, ...tagged] : tagged;
    this.hints = new Hints(target ?? {}, this.ids, optionName);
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

  /** The keys of this cluster's `shared` tags. None while any tag calls it owned too, since they are what saves it. */
  borrows(tags: Tags): string[] {
    const saved = this.matching(tags).length > 0 || this.sharedKeys.some((key) => tags[key] === "owned");
    return saved ? [] : this.sharedKeys.filter((key) => tags[key] === "shared");
  }

  /** Whether the cluster owns or borrows it. In a survey, everything is of interest. */
  has(list: TagList | undefined): boolean {
    const tags = tagsOf(list);
    return !this.target || this.marks(list) || this.sharedKeys.some((key) => key in tags);
  }

  /** `has`, or its tags point at the cluster. */
  concerns(list: TagList | undefined): boolean {
    return this.has(list) || this.hints.inTags(tagsOf(list)) !== undefined;
  }

  /** Whether a name suggests that a resource's tags are worth reading. It is no evidence. */
  resembles(name = ""): boolean {
    return !this.target || this.ids.some((id) => name.includes(id)) || this.hints.isIssuerBucket(name);
  }

  /** The claims of the other clusters that own it. */
  rivals(list: TagList | undefined): Extract<Claim, { by: "other" }>[] {
    return this.claims(tagsOf(list)).filter((claim) => claim.by === "other");
  }

  claims(tags: Tags): Claim[] {
    const own = this.matching(tags).map((pairs): Claim => ({ by: "us", evidence: quote(pairs) }));
    const marks = Object.entries(tags).flatMap(([key, text]): Claim[] => {
      const prefix = CLUSTER_PREFIXES.find((candidate) => key.startsWith(candidate));
      const value = text.toLowerCase();
      if (!prefix || (key === UNMANAGED && value !== "owned")) return [];
      const [cluster, evidence] = [key.slice(prefix.length), quote({ [key]: text })];
      if (this.ids.includes(cluster)) return value === "shared" ? [{ by: "shared", evidence }] : [];
      // A cluster known by its UUID alone has a name too, which is no rival.
      if (value !== "shared" && own.length > 0 && this.ids.length === 0) return [];
      // The cloud provider uses whatever has the key, but only one value says that the cluster owns it.
      return [{ by: value === "owned" ? "other" : "shared", cluster, evidence }];
    });
    const unexplained = own.length + marks.length === 0;
    // Beside a mark of this cluster, and in a survey, a controller's word counts only if it can be nothing but an infraID.
    const controller = GENERATED_ID.test(tags[BALANCER_KEY] ?? "") ? [BALANCER_KEY] : [];
    // Two clusters of 2018 may have one name, and only their UUIDs tell them apart.
    const contesting = [...(this.uuids.length > 0 ? UUID_KEYS : []), ...(this.ids.length > 0 ? controller : [])];
    const keys = unexplained
      ? [...UUID_KEYS, ...(this.target ? NAME_KEYS : controller)]
      : own.length > 0
        ? contesting
        : [];
    const known = [...this.uuids, ...this.ids, this.target?.clusterName];
    const named = keys.flatMap((key): Claim[] => {
      const cluster = tags[key];
      return cluster && !known.includes(cluster) ? [{ by: "other", cluster, evidence: quote({ [key]: cluster }) }] : [];
    });
    return [...own, ...marks, ...named.slice(0, 1)];
  }
}
