/** Reads whose a resource is from the marks that it carries itself. */
import type { Claim, Resource, Tags } from "../../../engine/model.js";
import type { Connection } from "../../shared/connection.js";
import type { OpenStackTarget } from "../../shared/targets.js";
import { type Item, type Marks, type Pair, tagsOf, withSlash } from "./items.js";
import { mentionOf, RANDOM_END } from "./mentions.js";

/** The installer's keys, the present one first. The value is the cluster's ID. */
export const INSTALLER_KEYS = ["openshiftClusterID", "tectonicClusterID"];
const CSI_KEYS = ["cinder.csi.openstack.org/cluster", "manila.csi.openstack.org/cluster"];
const KUBERNETES_PREFIX = "kubernetes.io/cluster/";
const BOOTSTRAP_ROLE = { openshiftRole: "bootstrap" };
/** What the cloud provider and the CSI drivers call a cluster that was given no name. */
export const UNNAMED = "kubernetes";
/** The installer puts these tags on what it only borrows from the user. */
const LOAN = /^(.+)-(?:primaryClusterNetwork|dual-stack-vips-port)$/;
/** A survey has no ID to compare with, so it believes a label, or a mere name, only if it has an infraID's ending. */
const INFRA_ID = { label: /-[a-z0-9]{5}$/, name: new RegExp(`${RANDOM_END}$`) };

/** The cluster whose resources are sought. With no target it is a survey, which seeks those of all. */
export class OwnershipReader {
  readonly identifiers: readonly Tags[];
  /** What the cluster is called in names and labels. */
  readonly ids: readonly string[];
  private readonly aliases: ReadonlySet<string | undefined>;
  private readonly mentionIn: (text: string) => string | undefined;

  constructor(
    private readonly project: string,
    readonly scope: Connection["scope"] | "survey",
    private readonly target?: OpenStackTarget,
  ) {
    this.identifiers = target?.identifiers ?? [];
    const named = this.identifiers.filter((tags) => Object.keys(tags).length === 1);
    this.ids = [...new Set([target?.infraID ?? [], ...named.map((tags) => tags.openshiftClusterID ?? [])].flat())];
    const values = this.identifiers.flatMap((tags) => INSTALLER_KEYS.map((key) => tags[key]));
    this.aliases = new Set([...this.ids, ...values, target?.clusterID]);
    this.mentionIn = mentionOf(scope === "cluster" ? this.ids : []);
  }

  /** What makes a later run of the same scope find a resource. */
  get mark(): Tags {
    return { ...this.identifiers[0], ...(this.scope === "bootstrap" ? BOOTSTRAP_ROLE : {}) };
  }

  /** A key as it was written, from one whose case Swift has changed. */
  spell(key: string): string {
    const known = [...this.identifiers.flatMap(Object.keys), ...INSTALLER_KEYS];
    return known.find((one) => one.toLowerCase() === key.toLowerCase()) ?? key;
  }

  describe(marks: Marks): Item {
    const { id, name, createdAt, project = this.project, tags = [], metadata = {}, fold = (key) => key } = marks;
    const pairs = [...tags, ...Object.entries(metadata)].map(withSlash);
    const local = project === this.project;
    const loans = local ? tags.flatMap((pair) => this.loanOf(pair)) : [];
    const lent = loans.filter(({ claim }) => claim.by === "shared");
    const claims = local ? [...this.claimsOf(marks, pairs), ...lent.map(({ claim }) => claim)] : [];
    const ours = claims.some(({ by }) => by === (this.scope === "survey" ? "other" : "us"));
    const hasTag = (key: string, value?: string): boolean =>
      pairs.some((pair) => fold(pair[0]) === fold(key) && (value === undefined || pair[1] === value));
    const related = local && claims.length + loans.length === 0 ? this.likeness(marks) : undefined;
    const entry = { id, name, createdAt, claims, tags: Object.fromEntries(pairs), tagPairs: pairs, hasTag, related };
    const ofCluster = ours && claims.every(({ by }) => by === "us");
    const item = { entry, ours, local, ofCluster, loans: loans.filter(({ claim }) => claim.by !== "shared") };
    if (this.scope !== "bootstrap") return item;
    const role = ours && this.bootstrapEvidence(marks, pairs);
    if (role) return { ...item, loans: [], entry: { ...entry, claims: [...claims, { by: "us", evidence: role }] } };
    const rest = { claims: claims.filter(({ by }) => by !== "us"), keep: "part of the running cluster" };
    return { ...item, ours: false, loans: [], entry: ours ? { ...entry, ...rest } : entry };
  }

  /** Of something with no mark: an installer that was killed before it tagged, or a MachineSet of the user's, leaves such. */
  private likeness({ name, description = "", generatedFor }: Marks): Resource["related"] {
    const [named, described] = generatedFor ? [] : [name, description].map(this.mentionIn);
    if (!named && !described) return undefined;
    const where = named ? `name has ${named}` : `description has ${described}`;
    return {
      reason: `its ${where} in it, but it has no mark of the cluster; if it is the cluster's, delete it by its ID`,
    };
  }

  private loanOf([tag, value]: Pair): Item["loans"] {
    const cluster = value === "" ? LOAN.exec(tag)?.[1] : undefined;
    if (cluster === undefined) return [];
    const evidence = `tag ${tag}`;
    if (this.ids.includes(cluster)) return [{ tag, claim: { by: "us", evidence } }];
    return [{ tag, claim: { by: this.scope === "survey" ? "other" : "shared", cluster, evidence } }];
  }

  private claimsOf(marks: Marks, pairs: readonly Pair[]): Claim[] {
    const quote = (pair: Pair): string =>
      `${marks.metadata?.[pair[0]] === pair[1] ? "metadata" : "tag"} ${pair.join("=")}`;
    const claims = this.identifiers
      .map((tags) => Object.entries(tags))
      .filter((wanted) => wanted.every(([key, value]) => pairs.some((pair) => pair[0] === key && pair[1] === value)))
      .map((wanted): Claim => ({ by: "us", evidence: wanted.map(quote).join(", ") }));
    const labels = [...(marks.labels ?? [])];
    for (const borrower of marks.borrowers ?? []) {
      claims.push({ by: "shared", cluster: borrower.cluster, evidence: borrower.evidence });
    }
    const modern = pairs.some(([key]) => key === "openshiftClusterID");
    for (const pair of pairs) {
      const [[key, value], evidence] = [pair, quote(pair)];
      if (CSI_KEYS.includes(key)) labels.push({ cluster: value, evidence });
      const superseded = key === "tectonicClusterID" && modern;
      if (INSTALLER_KEYS.includes(key) && value && !superseded && !this.aliases.has(value)) {
        claims.push({ by: "other", cluster: value, evidence });
      }
      if (key.startsWith(KUBERNETES_PREFIX) && value === "shared") {
        const cluster = key.slice(KUBERNETES_PREFIX.length);
        claims.push({ by: "shared", cluster: this.aliases.has(cluster) ? undefined : cluster, evidence });
      }
    }
    for (const { cluster, evidence } of labels) {
      if (!cluster || cluster === UNNAMED) continue;
      if (this.ids.includes(cluster)) claims.push({ by: "us", evidence });
      else if (this.scope !== "survey" || INFRA_ID.label.test(cluster)) claims.push({ by: "other", cluster, evidence });
    }
    const { generatedFor: cluster = "" } = marks;
    const evidence = `generated name ${marks.name}`;
    if (claims.length > 0) return claims;
    if (this.scope === "survey") return INFRA_ID.name.test(cluster) ? [{ by: "other", cluster, evidence }] : [];
    return this.ids.includes(cluster) ? [{ by: "us", evidence }] : [];
  }

  private bootstrapEvidence({ name, bootstrap }: Marks, pairs: readonly Pair[]): string | undefined {
    if (!bootstrap) return undefined;
    const [role] = tagsOf(BOOTSTRAP_ROLE);
    if (pairs.some((pair) => pair.join("=") === role)) return role;
    const { suffix, text = name } = bootstrap;
    const prefixes = [...this.ids, this.target?.infraID ?? this.target?.clusterName ?? []].flat();
    const named = prefixes.some((id) => text.startsWith(`${id}-`) && suffix.test(text.slice(id.length + 1)));
    return named ? `named ${text}` : undefined;
  }
}
