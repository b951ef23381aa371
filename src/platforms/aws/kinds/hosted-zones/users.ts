/** Whom a zone of the cluster serves besides the cluster. */
import { GetHostedZoneCommand } from "@aws-sdk/client-route-53";
import { unless } from "../../../../engine/errors.js";
import { type Aws, pluck, type Ref, refs } from "../../context.js";
import { type Balancer, balancers } from "../../listings/balancers.js";
import { clusterDomainOf, plain } from "../../listings/dns-names.js";
import { addresses, ownVpcs, vpcs, vpcsInUse } from "../../listings/ec2.js";
import { foreignMachines } from "../../listings/machines.js";
import { ifAllowed } from "../../listings/reads.js";
import { isBuiltIn, targetsOf } from "../../listings/record-sets.js";
import type { FullZone } from "../../listings/zone-contents.js";
import { zones } from "../../listings/zones.js";

async function balancersBehind(aws: Aws, records: FullZone["records"]): Promise<Balancer[]> {
  const targets = new Set(records.flatMap(targetsOf));
  return (await balancers(aws)).filter(({ dnsName }) => targets.has(plain(dnsName)));
}

/** What is reached through these records. The cluster's own load balancers count, since one may stay for somebody else. */
async function reached(aws: Aws, records: FullZone["records"]): Promise<Ref[]> {
  const { ownership } = aws;
  const delegated = new Set(records.filter(({ Type }) => Type === "NS").map(({ Name }) => plain(Name)));
  const ips = records.filter(({ Type, AliasTarget }) => Type === "A" && !AliasTarget).flatMap(targetsOf);
  const [all, children, held] = await Promise.all([
    balancersBehind(aws, records),
    zones(aws),
    addresses.where(aws, "public-ip", ips),
  ]);
  return [
    ...pluck(all, "ref"),
    ...children
      .filter(({ name, isPrivate, Tags }) => delegated.has(name) && !isPrivate && !ownership.marks(Tags))
      .flatMap(({ id }) => refs("route53:hosted-zone", id)),
    ...(await foreignMachines(aws, pluck(held, "InstanceId"))),
  ];
}

async function usersOfPrivate(aws: Aws, zone: FullZone, records: FullZone["records"]): Promise<Ref[]> {
  const detail = unless("gone", zone.route53.send(GetHostedZoneCommand, { Id: zone.id }));
  const [reply, used, own] = await Promise.all([
    ifAllowed(aws, "which VPCs use the cluster's zones", detail),
    vpcsInUse(aws),
    ownVpcs(aws),
  ]);
  const { VPCs: all = [] } = reply ?? {};
  const strangers = all.filter(({ VPCId }) => !used.has(VPCId));
  // A VPC stays associated when it is deleted. And a zone's only VPC is the cluster's home, unless it is another's.
  const here = (await vpcs.where(aws, "vpc-id", pluck(strangers, "VPCId"))).filter(
    ({ Tags }) => all.length > 1 || aws.ownership.rivals(Tags).length > 0,
  );
  const afar = strangers.filter(({ VPCRegion }) => VPCRegion !== aws.region);
  // The cluster's own three names serve nobody else, even where the user made the load balancers.
  const others = records.filter(({ Name }) => clusterDomainOf(plain(Name)) !== zone.name);
  const borrowed = pluck(all, "VPCId").filter((id = "") => !own.includes(id));
  const served = (await balancersBehind(aws, others)).filter(
    ({ VpcId, Tags }) => borrowed.includes(VpcId) && !aws.ownership.marks(Tags),
  );
  return [...refs("ec2:vpc", ...pluck(here, "VpcId"), ...pluck(afar, "VPCId")), ...pluck(served, "ref")];
}

/** A public zone is how the world reaches whatever its records lead to. A private one answers the VPCs that it is given to. */
export function usersOf(aws: Aws, zone: FullZone): Promise<Ref[]> {
  const records = zone.records.filter((record) => !isBuiltIn(record, zone));
  return zone.isPrivate ? usersOfPrivate(aws, zone, records) : reached(aws, records);
}
