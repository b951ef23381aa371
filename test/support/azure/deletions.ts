/** What Azure refuses to delete, what it takes along, and the operations that do it. */
import { disksOf, kindOf, lower, same, within } from "./store.js";

export const failure = (status, code, message, headers?) => ({ status, headers, body: { error: { code, message } } });

const ended = (id) => lower(id).split("/providers/microsoft.authorization/locks/")[0];

/** These answer when they are done. */
const AT_ONCE = /^(storageaccounts|userassignedidentities|availabilitysets|roleassignments|containers|a|aaaa|cname)$/;
/** In seconds. A test that needs others sets them. */
const USUAL = { virtualmachines: 0.3, other: 0.05, reserved: 0 };

export class Deletions {
  seconds = { ...USUAL };
  /** By ID in lower case: the errors with which its next operations fail. */
  failures = new Map();
  /** By cluster: what hears of each resource that has gone. */
  listeners = new Map();
  operations = new Map();
  private readonly reservedUntil = new Map();
  private readonly running = new Map();

  constructor(private readonly store) {}

  async idle() {
    while (this.running.size > 0) await Promise.all([...this.running.values()].map(({ done }) => done));
  }

  /** A lock holds for all below it. One below a scope stops that scope's deletion too. */
  lockOn(id, deleting = true) {
    const lock = this.store.all("locks").find(({ id: lockID, properties: { level } }) => {
      const scope = ended(lockID);
      return deleting ? within(id, scope) || within(scope, id) : level === "ReadOnly" && within(id, scope);
    });
    const text = `The scope '${id}' cannot perform the operation because following scope(s) are locked: '${lock && ended(lock.id)}'.`;
    return lock && failure(409, "ScopeLocked", text);
  }

  refusal(item) {
    const { id, managedBy, properties = {} } = this.store.view(item);
    const used = (status, code, user) => user && failure(status, code, `${id} is in use by ${user.id ?? user}.`);
    const [subnet] = properties.subnets ?? [];
    switch (kindOf(id)) {
      case "networkinterfaces":
        return (
          used(400, "NicInUse", properties.virtualMachine) ??
          used(400, "NicInUseWithPrivateEndpoint", properties.privateEndpoint) ??
          used(400, "NicReservedForAnotherVm", this.reservedUntil.get(lower(id)) > Date.now() ? "a VM" : undefined)
        );
      case "disks":
        return used(409, "OperationNotAllowed", managedBy);
      case "availabilitysets":
        return used(409, "OperationNotAllowed", properties.virtualMachines[0]);
      case "virtualnetworks":
        return used(
          400,
          "InUseSubnetCannotBeDeleted",
          properties.subnets.flatMap((one) => one.properties.ipConfigurations ?? [])[0],
        );
      case "publicipaddresses":
        return used(400, "PublicIPAddressCannotBeDeleted", properties.ipConfiguration ?? properties.natGateway);
      case "networksecuritygroups":
        return used(400, "InUseNetworkSecurityGroupCannotBeDeleted", subnet);
      case "routetables":
        return used(400, "InUseRouteTableCannotBeDeleted", subnet);
      case "natgateways":
        return used(400, "CannotDeleteNatGatewayAssociatedToSubnet", subnet);
      case "privatednszones":
      case "galleries":
      case "images":
        return used(
          409,
          "CannotDeleteResource",
          this.store.under(id).find(({ location }) => location),
        );
    }
  }

  /** With its cascade. */
  private finish(item) {
    const { store } = this;
    const { id, properties } = item;
    const { list } = store.embedded(id);
    list?.splice(list.indexOf(item), 1);
    store.remove(id);
    if (kindOf(id) === "virtualmachines") {
      for (const disk of disksOf(item)) if (disk.deleteOption === "Delete") store.remove(disk.managedDisk.id);
      for (const nic of properties.networkProfile.networkInterfaces) {
        for (const {
          properties: { publicIPAddress: address },
        } of store.get(nic.id)?.properties.ipConfigurations ?? [])
          if (address && store.get(address.id).properties.deleteOption === "Delete") store.remove(address.id);
        if (nic.properties?.deleteOption === "Delete") store.remove(nic.id);
        this.reservedUntil.set(lower(nic.id), Date.now() + this.seconds.reserved * 1000);
      }
    }
    if (kindOf(id) === "privateendpoints") for (const nic of properties.networkInterfaces) store.remove(nic.id);
    for (const listener of this.listeners.values()) listener(item);
  }

  /** It destroys all that it can, whoever's that is, and fails on the rest. */
  private emptyGroup(id) {
    const members = () => this.store.under(id).filter(({ location }) => location);
    for (let free; (free = members().find((item) => !this.refusal(item))); ) {
      this.finish(free);
      this.reservedUntil.clear();
    }
    const [left] = members();
    return left && { code: "ResourceGroupDeletionBlocked", message: `${left.id} could not be deleted.` };
  }

  delete(item, origin) {
    const { id, properties } = item;
    const kind = kindOf(id);
    const refusal = this.lockOn(id) ?? this.refusal(item);
    if (refusal) return refusal;
    if (AT_ONCE.test(kind)) {
      this.finish(item);
      return { status: 200 };
    }
    if (properties.provisioningState === "Deleting") return this.running.get(lower(id)).reply;
    properties.provisioningState = "Deleting";
    return this.begin(id, origin, 202, this.seconds[kind], () => {
      const error = this.failures.get(lower(id))?.shift() ?? (kind === "resourcegroups" && this.emptyGroup(id));
      if (error) properties.provisioningState = kind === "resourcegroups" ? "Succeeded" : "Failed";
      else this.finish(item);
      return error;
    });
  }

  /** `end` has the effect, or gives an error. A group's operation has only a `Location`. */
  begin(id, origin, status, seconds, end) {
    if (this.running.has(lower(id))) return failure(409, "AnotherOperationInProgress", `${id} is busy.`);
    const operation = { name: crypto.randomUUID(), status: "InProgress" };
    const link = (path) =>
      `${origin}:443${id.split("/", 3).join("/")}/${path}/${operation.name}?api-version=2021-04-01`;
    const own = same(kindOf(id), "resourcegroups") ? {} : { "azure-asyncoperation": link("operations") };
    const reply = { status, headers: { ...own, location: link("operationresults"), "retry-after": "1" } };
    this.operations.set(operation.name, operation);
    const done = new Promise((resolve) => setTimeout(resolve, (seconds ?? this.seconds.other) * 1000)).then(() => {
      this.running.delete(lower(id));
      const error = end() || undefined;
      Object.assign(operation, { status: error ? "Failed" : "Succeeded", error });
    });
    this.running.set(lower(id), { reply, done });
    return reply;
  }

  /** By `Azure-AsyncOperation`, a failure comes inside a 200. */
  report(name, byLocation) {
    const operation = this.operations.get(name);
    if (!operation) return failure(404, "OperationNotFound", `There is no operation ${name}.`);
    const headers = operation.status === "InProgress" ? { "retry-after": "1" } : {};
    if (!byLocation) return { status: 200, headers, body: operation };
    if (operation.error) return { status: 409, body: { error: operation.error } };
    return { status: operation.status === "InProgress" ? 202 : 200, headers };
  }
}
