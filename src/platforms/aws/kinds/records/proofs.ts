/** Decides whether a record in somebody else's zone leads to the cluster. Its name alone never does. */
import type { ResourceRecordSet } from "@aws-sdk/client-route-53";
import { type Aws, type Claim, partOf, type Ref, refs, tagsOf } from "../../context.js";
import { type Balancer, balancers } from "../../listings/balancers.js";
import { clusterDomainOf, plain } from "../../listings/dns-names.js";
import { addresses, instances } from "../../listings/ec2.js";
import { ownInstances } from "../../listings/machines.js";
import { isBuiltIn, targetsOf } from "../../listings/record-sets.js";
import { type FullZone, ownZones } from "../../listings/zone-contents.js";
import type { Zone } from "../../listings/zones.js";

/** Why one target is the cluster's, and what must outlast the record for that to be seen. */
export interface Proof {
  readonly claims: readonly Claim[];
  readonly uses: readonly Ref[];
}

const through = (uses: readonly Ref[]): Proof => ({ claims: partOf(uses, "leads to"), uses });
const outright = (evidence: string): Proof => ({ claims: [{ by: "us", evidence }], uses: [] });

/** All that a record may lead to and that shows whose it is. */
export class Prover {
  private readonly balancers: ReadonlyMap<string, Balancer>;

  private constructor(
    private readonly aws: Aws,
    all: readonly Balancer[],
    readonly ownZones: readonly FullZone[],
    private readonly publicIps: ReadonlyMap<string | undefined, Ref[]>,
    private readonly privateIps: ReadonlyMap<string | undefined, Ref[]>,
  ) {
    this.balancers = new Map(all.map((balancer) => [plain(balancer.dnsName), balancer]));
  }

  static async gather(this: void, aws: Aws): Promise<Prover> {
    const [all, own, ips, machines] = await Promise.all([
      balancers(aws),
      ownZones(aws),
      addresses.tagged(aws),
      // A listing that fails must not read as no machines.
      instances.tagged(aws).then(() => ownInstances(aws)),
    ]);
    const byAddress = (field: "PublicIpAddress" | "PrivateIpAddress"): [string | undefined, Ref[]][] =>
      machines.map((machine) => [machine[field], refs("ec2:instance", machine.InstanceId)]);
    const elastic = ips
      .filter(({ Tags }) => aws.ownership.marks(Tags))
      .map(({ PublicIp, AllocationId }) => [PublicIp, refs("ec2:elastic-ip", AllocationId)] as const);
    const publicIps = new Map([...byAddress("PublicIpAddress"), ...elastic]);
    return new Prover(aws, all, own, publicIps, new Map(byAddress("PrivateIpAddress")));
  }

  /** Whether the cluster still has a zone or a load balancer, so that names in its domain are likely its own. */
  get isLive(): boolean {
    return this.ownZones.length > 0 || [...this.balancers.values()].some(({ Tags }) => this.aws.ownership.marks(Tags));
  }

  /** The proof for one of a record's targets, if it is the cluster's. */
  proofOf(target: string, record: ResourceRecordSet, zone: Zone): Proof | undefined {
    const { ownership } = this.aws;
    if (record.Type === "NS") return this.delegation(target, record);
    const balancer = this.balancers.get(target);
    if (balancer) return ownership.marks(balancer.Tags) ? through([balancer.ref]) : undefined;
    // Every VPC has the same private addresses, so they count only in a zone that the cluster has marked.
    const isBorrowed = zone.isPrivate && ownership.borrows(tagsOf(zone.Tags)).length > 0;
    const holder = this.publicIps.get(target) ?? (isBorrowed ? this.privateIps.get(target) : undefined);
    return holder ? through(holder) : this.deadBalancer(target, record);
  }

  private delegation(server: string, { Name }: ResourceRecordSet): Proof | undefined {
    const serves = (zone: FullZone): boolean =>
      zone.records.some((record) => isBuiltIn(record, zone) && targetsOf(record).includes(server));
    const child = this.ownZones.find((zone) => !zone.isPrivate && zone.name === plain(Name) && serves(zone));
    return child && through(refs("route53:hosted-zone", child.id));
  }

  /** A load balancer of this region that no longer exists, but that its name or the cluster's own zone vouches for. */
  private deadBalancer(target: string, { Name }: ResourceRecordSet): Proof | undefined {
    const [host = "", ...labels] = target.split(".");
    if (!labels.includes("elb") || !labels.includes(this.aws.region) || !labels.includes("amazonaws")) return undefined;
    const cluster = /^(?:internal-)?(.+)-(?:ext|int)-[0-9a-f]+$/.exec(host)?.[1];
    if (cluster && cluster === this.aws.ownership.target?.infraID?.toLowerCase()) {
      return outright(`leads to ${target}, a name generated for this cluster`);
    }
    const name = plain(Name);
    const isTwin = (twin: ResourceRecordSet): boolean => plain(twin.Name) === name && targetsOf(twin).includes(target);
    const zone = clusterDomainOf(name) && this.ownZones.find(({ records }) => records.some(isTwin));
    return zone ? outright(`leads to ${target}, as its twin in the cluster's zone ${zone.id} does`) : undefined;
  }
}
