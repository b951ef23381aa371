import type { ResourceRecordSet } from "@aws-sdk/client-route-53";
import type { Resource } from "../../../engine/model.js";
import { type Aws, type AwsKind, gather, partOf, refs } from "../context.js";
import { recordId as idOf, recordName, recordsOf } from "../dns/contents.js";
import { Evidence, type Proof } from "../dns/evidence.js";
import { clusterDomainOf, isWithin, plain } from "../dns/names.js";
import { deleteRecords, isBuiltIn, targetsOf } from "../dns/record-sets.js";
import { strayRecords } from "../dns/strays.js";
import { type Zone, zones } from "../dns/zones.js";
import { forRelated } from "../optional.js";
import { tagsOf } from "../subject.js";

const name = "route53:record";

interface Data {
  readonly zone: Zone;
  readonly record: ResourceRecordSet;
}

const BY_NAME = "is under the cluster's domain, but does not lead to the cluster";

/** The records of one zone whose targets are all the cluster's, directly or through each other. */
function prove(records: readonly ResourceRecordSet[], zone: Zone, evidence: Evidence): Map<ResourceRecordSet, Proof> {
  const proofs = new Map<ResourceRecordSet, Proof>();
  const byName = new Map<string, ResourceRecordSet[]>();
  for (const record of records)
    if (!byName.get(plain(record.Name))?.push(record)) byName.set(plain(record.Name), [record]);

  function chained(target: string): Proof | undefined {
    const next = byName.get(target) ?? byName.get(target.replace(/^[^.]+/, "*")) ?? [];
    const routes = next.filter(({ Type }) => Type === "A" || Type === "AAAA" || Type === "CNAME");
    if (routes.length === 0 || !routes.every((route) => proofs.has(route))) return undefined;
    const uses = refs(name, ...routes.map((route) => idOf(route, zone)));
    return { claims: partOf(uses, "leads to"), uses };
  }

  for (let proven = -1; proven < proofs.size; ) {
    proven = proofs.size;
    for (const record of records.filter((one) => !proofs.has(one))) {
      const each = targetsOf(record).map((target) => evidence.proofOf(target, record, zone) ?? chained(target));
      if (each.length === 0 || !each.every((proof) => proof !== undefined)) continue;
      proofs.set(record, { claims: each.flatMap(({ claims }) => claims), uses: each.flatMap(({ uses }) => uses) });
    }
  }
  return proofs;
}

/** With no domain given and no zone of its own left, the records that lead to the cluster show its domain. */
async function searchForDomains(aws: Aws, candidates: readonly Zone[], evidence: Evidence): Promise<void> {
  const searched = candidates.filter((zone) => !zone.isPrivate || aws.subject.borrows(tagsOf(zone.Tags)).length > 0);
  await gather(searched, async (zone) => {
    const proofs = prove(await recordsOf(aws, zone), zone, evidence);
    for (const { Name } of proofs.keys()) {
      const domain = clusterDomainOf(plain(Name));
      if (domain) aws.domains.add(domain);
    }
    return [];
  });
}

async function recordsIn(aws: Aws, zone: Zone, domain: string, evidence: Evidence): Promise<Resource<Data>[]> {
  const records = (await recordsOf(aws, zone, domain)).filter((record) => !isBuiltIn(record, zone));
  const proofs = prove(records, zone, evidence);
  const ownZones = refs("route53:hosted-zone", ...evidence.ownZones.map(({ id }) => id));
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
  mayUse: ["route53:hosted-zone", "elb:load-balancer", "elbv2:load-balancer", "ec2:elastic-ip"],
  batchSize: 1000,
  async list(aws) {
    const { subject, domains } = aws;
    const [all, evidence] = await Promise.all([zones(aws), Evidence.gather(aws)]);
    for (const zone of evidence.ownZones) domains.add(zone.name);
    const isRivals = ({ isPrivate, Tags }: Zone): boolean =>
      isPrivate &&
      subject.claims(tagsOf(Tags)).some(({ by }) => by === "other") &&
      subject.borrows(tagsOf(Tags)).length === 0;
    const candidates = all.filter((zone) => !subject.marks(zone.Tags) && !isRivals(zone));
    if (domains.size === 0) await searchForDomains(aws, candidates, evidence);
    const parts = [...domains].flatMap((domain) =>
      candidates.flatMap((zone) => {
        if (isWithin(domain, zone.name)) return [{ zone, domain }];
        return isWithin(zone.name, domain) ? [{ zone, domain: zone.name }] : [];
      }),
    );
    const [inside, outside] = await Promise.all([
      gather(parts, ({ zone, domain }) => recordsIn(aws, zone, domain, evidence)),
      forRelated(aws, "other names that lead to the cluster", strayRecords(aws)),
    ]);
    aws.runtime.warnEach(
      inside
        .filter((one) => one.related)
        .map((one) => `Record ${one.name} in zone ${one.data?.zone.id} ${BY_NAME}. It is left.`),
    );
    return [...outside, ...inside];
  },
  async removeAll(_, batch) {
    const entries = batch.flatMap(({ data }) => data ?? []);
    for (const zone of new Set(entries.map((entry) => entry.zone))) {
      await deleteRecords(
        zone,
        entries.filter((entry) => entry.zone === zone).map(({ record }) => record),
      );
    }
  },
};
