import * as api from "@aws-sdk/client-route-53";
import { CloudError, hasCode } from "../../../engine/errors.js";
import { pluck } from "../context.js";
import { isPast, isWithin, plain } from "./dns-names.js";
import type { Zone } from "./zones.js";

const MOST_VALUES = 1000;
const MOST_CHARACTERS = 32_000;

/** The records of a zone, or only those within `domain`, which Route 53 lists side by side. */
export async function listRecords(
  { id: HostedZoneId, route53 }: Pick<Zone, "id" | "route53">,
  domain?: string,
): Promise<api.ResourceRecordSet[]> {
  const records = await route53.all(
    api.ListResourceRecordSetsCommand,
    { HostedZoneId, StartRecordName: domain && `${domain}.` },
    (page) => page.ResourceRecordSets,
    ({ IsTruncated, NextRecordName: name, NextRecordType, NextRecordIdentifier }) =>
      IsTruncated && !(domain && name && isPast(plain(name), domain))
        ? { StartRecordName: name, StartRecordType: NextRecordType, StartRecordIdentifier: NextRecordIdentifier }
        : undefined,
  );
  return domain ? records.filter(({ Name }) => isWithin(plain(Name), domain)) : records;
}

/** Whether it is one of the two that a zone is born with. */
export function isBuiltIn({ Name, Type }: api.ResourceRecordSet, zone: Zone): boolean {
  return (Type === "NS" || Type === "SOA") && plain(Name) === zone.name;
}

/** Where a record leads: its alias, or its values. */
export function targetsOf({ AliasTarget, ResourceRecords = [] }: api.ResourceRecordSet): string[] {
  const targets = AliasTarget ? [AliasTarget.DNSName] : pluck(ResourceRecords, "Value");
  return targets.map((target) => plain(target).replace(/^(?:dualstack|ipv6)\./, ""));
}

function batchesOf(records: readonly api.ResourceRecordSet[]): api.ResourceRecordSet[][] {
  const batches: api.ResourceRecordSet[][] = [];
  let [values, characters] = [Infinity, 0];
  for (const record of records) {
    const targets = record.ResourceRecords?.map(({ Value = "" }) => Value) ?? [];
    const [count, length] = [Math.max(1, targets.length), targets.join("").length];
    [values, characters] = [values + count, characters + length];
    if (values > MOST_VALUES || characters > MOST_CHARACTERS) {
      batches.push([]);
      [values, characters] = [count, length];
    }
    batches.at(-1)?.push(record);
  }
  return batches;
}

/** A deletion repeats the record exactly, so one that somebody has changed since it was listed is left. */
export async function deleteRecords(
  { id: HostedZoneId, route53 }: Zone,
  records: readonly api.ResourceRecordSet[],
): Promise<void> {
  // An alias must go no later than the record that it leads to.
  const ordered = records.toSorted((a, b) => Number(!a.AliasTarget) - Number(!b.AliasTarget));
  for (const batch of batchesOf(ordered)) {
    const Changes = batch.map((ResourceRecordSet) => ({ Action: "DELETE" as const, ResourceRecordSet }));
    try {
      await route53.send(api.ChangeResourceRecordSetsCommand, { HostedZoneId, ChangeBatch: { Changes } });
    } catch (error) {
      if (!hasCode(error, "InvalidChangeBatch")) throw error;
      const isGone = records.length === 1 && error.message.includes("not found");
      throw new CloudError(isGone ? "gone" : "inUse", error.message, error.code);
    }
  }
}
