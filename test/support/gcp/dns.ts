/** Cloud DNS. */
import { isDeepStrictEqual } from "node:util";
import { failure, notFound, ok, paged } from "./replies.js";

export class Dns {
  /** By `PROJECT/NAME`, each with its `body` and its `records`. */
  zones = new Map();

  constructor(private readonly cloud) {}

  zone(project, name, dnsName, more = {}) {
    const body = {
      kind: "dns#managedZone",
      name,
      dnsName,
      description: "",
      visibility: "public",
      creationTime: new Date().toISOString(),
      ...more,
    };
    const zone = { body, records: [] };
    for (const type of ["NS", "SOA"]) this.record(zone, dnsName, "ns-cloud-a1.googledomains.com.", type);
    this.zones.set(`${project}/${name}`, zone);
    return zone;
  }

  record(zone, name, data, type = "A") {
    zone.records = zone.records.filter((one) => one.name !== name || one.type !== type);
    zone.records.push({ kind: "dns#resourceRecordSet", name, type, ttl: 60, rrdatas: [data].flat() });
  }

  serve(call) {
    const { project, managedZone } = call.params;
    const { page } = this.cloud;
    if (call.id === "dns.managedZones.list") {
      const all = [...this.zones].filter(([key]) => key.startsWith(`${project}/`)).map(([, { body }]) => body);
      const { items: managedZones = [], nextPageToken } = paged(call, page, all, ({ name }) => name);
      return ok({ kind: "dns#managedZonesListResponse", managedZones, nextPageToken });
    }
    const zone = this.zones.get(`${project}/${managedZone}`);
    if (!zone) return notFound(managedZone);
    const isApex = ({ name, type }) => name === zone.body.dnsName && ["NS", "SOA"].includes(type);
    switch (call.id) {
      case "dns.managedZones.get":
        return ok(zone.body);
      case "dns.managedZones.update":
        zone.body = call.body;
        return ok({ kind: "dns#operation", status: "done" });
      case "dns.managedZones.delete":
        if (!zone.records.every(isApex))
          return failure(
            400,
            "containerNotEmpty",
            `The resource named '${managedZone}' cannot be deleted because it is not empty`,
          );
        this.zones.delete(`${project}/${managedZone}`);
        return { status: 204 };
      case "dns.resourceRecordSets.list": {
        const { items: rrsets = [], nextPageToken } = paged(call, page, zone.records, ({ name, type }) => name + type);
        return ok({ kind: "dns#resourceRecordSetsListResponse", rrsets, nextPageToken });
      }
      case "dns.changes.create": {
        const { deletions } = call.body;
        const present = deletions.map((asked) =>
          zone.records.find(({ name, type }) => name === asked.name && type === asked.type),
        );
        if (present.includes(undefined)) return notFound("entity.change.deletions");
        if (!isDeepStrictEqual(present, deletions))
          return failure(412, "conditionNotMet", "Precondition not met for 'entity.change.deletions'");
        if (present.some(isApex))
          return failure(400, "invalidZoneApex", "A zone must have NS and SOA records at its apex.");
        zone.records = zone.records.filter((record) => !present.includes(record));
        for (const { name } of present) for (const listener of this.cloud.compute.listeners.values()) listener(name);
        return ok({ kind: "dns#change", deletions, id: "1", status: "pending" });
      }
    }
  }
}
