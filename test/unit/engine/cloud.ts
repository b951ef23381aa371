/**
 * A model cloud on a virtual clock. A thing in it is
 *
 *   id, kind       one of KINDS
 *   owner          us (default), other, none, contested, shared, or part (of `parent`)
 *   uses, needs    ids; with `reversed`, the listing of the other end tells of them
 *   takes          ids that are deleted along with it
 *   secretlyUses   ids that it uses although no listing says so
 *   keep, protected, denied, passive, boot
 *   slowMs         how long its deletion takes, in a kind that is polled
 *   staleMs        how long it is still listed once gone
 *   creates        [{ atMs, kind }]: what a machine makes while it lives
 */
import { flagOfOption } from "../../../src/operations/options.js";
import { CloudError } from "../../../src/engine/errors.js";
import { run } from "../../../src/engine/run.js";
import { seeded, VirtualClock } from "./clock.js";

export const KINDS = {
  machine: { role: "machine", polled: true, batched: true, spares: true },
  disk: { category: "data", polled: true, spares: true },
  net: { category: "network" },
  record: { category: "dns", batched: true },
  tag: { category: "other", role: "last" },
};

const US = { by: "us", evidence: "owner tag" };
const OTHER = { by: "other", cluster: "prod-2", evidence: "owner tag of prod-2" };
const CLAIMS = {
  us: [US],
  other: [OTHER],
  none: [],
  contested: [US, OTHER],
  shared: [US, { by: "shared", evidence: "shared tag" }],
};

export function complete(thing) {
  const edges = { uses: [], needs: [], takes: [], secretlyUses: [], creates: [] };
  return { kind: "net", owner: "us", slowMs: 0, staleMs: 0, ...edges, ...thing };
}

/** An `adapt` that changes one kind. */
export const withKind = (name, change) => (platform) => ({
  ...platform,
  kinds: platform.kinds.map((kind) => (kind.name === name ? { ...kind, ...change(kind) } : kind)),
});

export class Cloud {
  /** Every request that arrived: { at, action, write, ids }. */
  calls = [];
  /** Sees each thing just before its deletion is accepted. */
  onDelete = () => {};
  /** The kinds whose listing is denied. */
  unlistable = new Set();
  #afterWrite = () => {};

  /**
   * A `lax` cloud deletes what is in use. `throttled`, `lost` and `silent` are the shares of requests that are
   * refused, carried out with the reply lost, and never answered.
   */
  constructor(things, { seed = 1, lagMs = 0, lax = false, throttled = 0, lost = 0, silent = 0 } = {}) {
    Object.assign(this, { lagMs, lax, throttled, lost, silent, clock: new VirtualClock(seed), luck: seeded(seed + 1) });
    this.things = new Map();
    for (const thing of things) this.add(thing);
  }

  add(spec) {
    const thing = { ...complete(spec), spared: new Set() };
    this.things.set(thing.id, thing);
    thing.creates.forEach(({ atMs, kind }, index) => {
      this.clock.after(atMs, () => {
        // A machine that is shutting down may still finish a volume, but no longer brings up a machine.
        if (thing.goneAt !== undefined || (kind === "machine" && thing.deleting)) return;
        this.add({ id: `${thing.id}+${index}`, kind, slowMs: 3000, visibleAt: this.clock.time + this.lagMs });
      });
    });
  }

  get alive() {
    return [...this.things.values()].filter((thing) => thing.goneAt === undefined);
  }

  get left() {
    return this.alive.map((thing) => thing.id);
  }

  get writes() {
    return this.calls.filter((call) => call.write);
  }

  usersOf({ id }) {
    return this.alive.filter(
      (user) => user.uses.includes(id) || user.secretlyUses.includes(id) || user.takes.includes(id),
    );
  }

  pass(ms) {
    return this.clock.drive(this.clock.wait(ms));
  }

  /** One run of the engine. `killAfter` cancels it as that write lands; `adapt` may change the platform. */
  async destroy({ killAfter, adapt = (platform) => platform, ...options } = {}) {
    const [events, killer, began] = [[], new AbortController(), this.clock.time];
    let writes = 0;
    this.#afterWrite = () => ++writes === killAfter && killer.abort();
    const connect = async (runtime) => adapt(this.#platform(runtime), runtime);
    const all = {
      optionName: flagOfOption,
      clock: this.clock,
      signal: killer.signal,
      onEvent: (event) => events.push(event),
      ...options,
    };
    const report = await this.clock.drive(run({ infraID: "prod" }, connect, all));
    return { ...report, events, ms: this.clock.time - began };
  }

  vanish(thing) {
    if (thing.goneAt !== undefined) return;
    thing.goneAt = this.clock.time;
    for (const id of thing.takes) if (!thing.spared.has(id)) this.vanish(this.things.get(id));
    for (const other of this.alive) if (other.passive && this.usersOf(other).length === 0) this.#begin(other);
  }

  #begin(thing) {
    if (thing.deleting) return;
    if (!KINDS[thing.kind].polled) return this.vanish(thing);
    thing.deleting = true;
    if (thing.slowMs !== Infinity) this.clock.after(thing.slowMs, () => this.vanish(thing));
  }

  /** All or nothing, as a batch is in EC2. */
  #delete(things) {
    for (const thing of things) {
      if (thing.goneAt !== undefined) throw new CloudError("gone", `${thing.id} does not exist`);
      if (thing.denied) throw new CloudError("denied", `grant ${thing.kind}:Delete`);
      if (thing.protected) throw new CloudError("fatal", `${thing.id} is protected`);
      if (!this.lax && this.usersOf(thing).length > 0) throw new CloudError("inUse", `${thing.id} has a dependent`);
    }
    for (const thing of things) if (!thing.deleting) this.onDelete(thing);
    for (const thing of things) this.#begin(thing);
  }

  #list(kind) {
    if (this.unlistable.has(kind)) throw new CloudError("denied", `grant ${kind}:List`);
    const now = this.clock.time;
    const refs = (ids) => ids.map((id) => ({ kind: this.things.get(id).kind, id }));
    const reversed = (edge, id) =>
      refs(this.alive.filter((user) => user.reversed && user[edge].includes(id)).map((user) => user.id));
    return [...this.things.values()]
      .filter((thing) => thing.kind === kind && !(now < thing.visibleAt))
      .flatMap((thing) => {
        const { id, owner, parent } = thing;
        const claims = CLAIMS[owner] ?? [{ by: "parent", parent: refs([parent])[0], evidence: `part of ${parent}` }];
        if (now >= thing.goneAt + thing.staleMs) return kind === "machine" ? [{ id, claims, state: "gone" }] : [];
        return {
          id,
          claims,
          tags: { ...thing.tags, ...(thing.keep && { "teardown.dev/keep": "" }) },
          uses: thing.reversed ? [] : refs(thing.uses),
          needs: thing.reversed ? [] : refs(thing.needs),
          usedBy: reversed("uses", id),
          neededBy: reversed("needs", id),
          [thing.unsure ? "mayTake" : "takes"]: refs(thing.takes.filter((taken) => !thing.spared.has(taken))),
          state: thing.deleting ? "deleting" : thing.passive ? "passive" : undefined,
          protection: thing.protected ? "deletion protection" : undefined,
          backup: thing.backup,
          bootDisk: thing.boot,
        };
      });
  }

  #platform(runtime) {
    const call = (action, write, resources, effect) =>
      runtime.call({ action, write }, async () => {
        const things = resources.map(({ id }) => this.things.get(id));
        this.calls.push({ at: this.clock.time, action, write, ids: things.map((thing) => thing.id) });
        const luck = this.luck();
        await this.clock.wait(5 + this.luck() * 40);
        if (luck < this.throttled) throw new CloudError("throttled", "slow down");
        if (luck < this.throttled + this.silent) await new Promise(() => {});
        const reply = effect(things);
        if (write) this.#afterWrite();
        await this.clock.wait(5);
        if (luck < this.throttled + this.silent + this.lost) throw new CloudError("transient", "connection reset");
        return reply;
      });
    const all = [...this.things.values()];
    const kinds = Object.entries(KINDS).map(([name, { role, category, polled, batched, spares }]) => {
      const remove = (resources) => call(`${name}:Delete`, true, resources, (things) => this.#delete(things));
      const held = all.filter(({ kind }) => kind === name).flatMap((one) => [...one.uses, ...one.needs, ...one.takes]);
      const poll = (things) =>
        things.filter((one) => one.goneAt === undefined).map(({ id }) => ({ id, status: "busy" }));
      return {
        name,
        role,
        category,
        batchSize: 3,
        mayUse: held.map((id) => this.things.get(id).kind),
        list: () => call(`${name}:List`, false, [], () => this.#list(name)),
        ...(batched ? { removeAll: (_, resources) => remove(resources) } : { remove: (_, one) => remove([one]) }),
        ...(polled && { poll: (_, resources) => call(`${name}:Poll`, false, resources, poll) }),
        addTag: (_, one, key, value) =>
          call(`${name}:Tag`, true, [one], ([thing]) => (thing.tags = { ...thing.tags, [key]: value })),
        unprotect: (_, one) => call(`${name}:Unprotect`, true, [one], ([thing]) => (thing.protected = false)),
        ...(spares && {
          spare: (_, one, survivors) =>
            call(`${name}:Spare`, true, [one], ([thing]) => survivors.forEach(({ id }) => thing.spared.add(id))),
        }),
      };
    });
    return { kinds, context: () => ({}), account: "1234", place: "the model cloud", lagMs: this.lagMs };
  }
}
