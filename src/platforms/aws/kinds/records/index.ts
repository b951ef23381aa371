import type { ResourceRecordSet } from "@aws-sdk/client-route-53";
import { groupBy, pluck } from "../../../../engine/lists.js";
import type { Resource } from "../../../../engine/model.js";
import { listEach, refs } from "../../../shared/listing.js";
import { type Aws, type AwsKind, gather, partOf, tagsOf } from "../../context.js";
import { clusterDomainOf, isWithin, plain } from "../../listings/dns-names.js";
import { forRelated } from "../../listings/reads.js";
import { deleteRecords, isBuiltIn, targetsOf } from "../../listings/record-sets.js";
import { recordId as idOf, recordName, recordsOf } from "../../listings/zone-contents.js";
import { type Zone, zoneArn, zones } from "../../listings/zones.js";
import { type Proof, Prover } from "./proofs.js";
import { strayRecords } from "./strays.js";

const name = "route53:record";

interface Data {
  readonly zone: Zone;
  readonly record: ResourceRecordSet;
}

const BY_NAME = "is under the cluster's domain, but does not lead to the cluster";

/** The records of one zone whose targets are all the cluster's, directly or through each other. */
function prove(records: readonly ResourceRecordSet[], zone: Zone, prover: Prover): Map<ResourceRecordSet, Proof> {
  const proofs = new Map<ResourceRecordSet, Proof>();
  const named = groupBy(records, ({ Name }) => plain(Name));
  function chained(target: string): Proof | undefined {
    const next = named(named(target).length > 0 ? target : target.replace(/^[^.]+/, "*"));
    const routes = next.filter(({ Type }) => Type === "A" || Type === "AAAA" || Type === "CNAME");
    if (routes.length === 0 || !routes.every((route) => proofs.has(route))) return undefined;
    const uses = refs(name, ...routes.map((route) => idOf(route, zone)));
    return { claims: partOf(uses, "leads to"), uses };
  }

  for (let proven = -1; proven < proofs.size; ) {
    proven = proofs.size;
    for (const record of records.filter((one) => !proofs.has(one))) {
      const each = targetsOf(record).map((target) => prover.proofOf(target, record, zone) ?? chained(target));
      if (each.length === 0 || !each.every((proof) => proof !== undefined)) continue;
      proofs.set(record, { claims: each.flatMap(({ claims }) => claims), uses: each.flatMap(({ uses }) => uses) });
    }
  }
  return proofs;
}

/** With no domain given and no zone of its own left, the records that lead to the cluster show its domain. */
async function searchForDomains(aws: Aws, candidates: readonly Zone[], prover: Prover): Promise<void> {
  const searched = candidates.filter((zone) => !zone.isPrivate || aws.ownership.borrows(tagsOf(zone.Tags)).length > 0);
  await gather(searched, async (zone) => {
    const proofs = prove(await recordsOf(aws, zone), zone, prover);
    for (const { Name } of proofs.keys()) {
      const domain = clusterDomainOf(plain(Name));
      if (domain) aws.domains.add(domain);
    }
    return [];
  });
}

async function recordsIn(aws: Aws, zone: Zone, domain: string, prover: Prover): Promise<Resource<Data>[]> {
  const records = (await recordsOf(aws, zone, domain)).filter((record) => !isBuiltIn(record, zone));
  const proofs = prove(records, zone, prover);
  const ownZones = refs("route53:hosted-zone", ...pluck(prover.ownZones, "id"));
  return records.map((record) => {
    const proof = proofs.get(record);
    const resource = { id: idOf(record, zone), name: recordName(record), data: { zone, record } };
    // The cluster's own zones say what its domain is, so they go after.
    if (proof) return { ...resource, claims: proof.claims, uses: [...proof.uses, ...ownZones] };
    return {
      ...resource,
      claims: [],
      related: { reason: `it ${BY_NAME}; delete it, unless another install has the domain` },
    };
  });
}

/** The cluster's records in zones that stay: the public parent, and a private zone that it borrows. */
export const recordKind: AwsKind<Data> = {
  name,
  category: "dns",
  reach: "anyRegion",
  permissions: {
    list: ["route53:ListResourceRecordSets"],
    delete: ["route53:ChangeResourceRecordSets"],
    arn: ({ data }, aws) => data && zoneArn(aws, data.zone),
  },
  mayUse: ["route53:hosted-zone", "elb:load-balancer", "elbv2:load-balancer", "ec2:elastic-ip"],
  batchSize: 1000,
  async list(aws) {
    const { ownership, domains } = aws;
    const [all, prover] = await listEach(aws, zones, Prover.gather);
    for (const zone of prover.ownZones) domains.add(zone.name);
    const isRivals = ({ isPrivate, Tags }: Zone): boolean =>
      isPrivate &&
      ownership.claims(tagsOf(Tags)).some(({ by }) => by === "other") &&
      ownership.borrows(tagsOf(Tags)).length === 0;
    const candidates = all.filter((zone) => !ownership.marks(zone.Tags) && !isRivals(zone));
    if (domains.size === 0) await searchForDomains(aws, candidates, prover);
    const parts = [...domains].flatMap((domain) =>
      candidates.flatMap((zone) => {
        if (isWithin(domain, zone.name)) return [{ zone, domain }];
        return isWithin(zone.name, domain) ? [{ zone, domain: zone.name }] : [];
      }),
    );
    const [inside, outside] = await Promise.all([
      gather(parts, ({ zone, domain }) => recordsIn(aws, zone, domain, prover)),
      forRelated(aws, "other names that lead to the cluster", strayRecords(aws)),
    ]);
    const left = inside.filter(({ related }) => related);
    aws.runtime.warnEach(left.map((one) => `Record ${one.name} in zone ${one.data?.zone.id} ${BY_NAME}. It is left.`));
    return [...outside, ...inside];
  },
  async removeAll(_, batch) {
    const entries = batch.flatMap(({ data }) => data ?? []);
    for (const zone of new Set(pluck(entries, "zone"))) {
      const inZone = entries.filter((entry) => entry.zone === zone);
      await deleteRecords(zone, pluck(inZone, "record"));
    }
  },
};
