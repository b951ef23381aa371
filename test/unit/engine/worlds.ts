/** Random clouds, and what the promises say must become of them. Nothing here is shared with the engine. */
import fc from "fast-check";
import { complete, KINDS } from "./cloud.js";

const weighted = (weights) =>
  fc.oneof(...Object.entries(weights).map(([value, weight]) => ({ arbitrary: fc.constant(value), weight })));
const oneIn = (n) => fc.integer({ min: 1, max: n }).map((roll) => roll === n);
const picks = (most) => fc.array(fc.nat(99), { maxLength: most });

const SKETCH = {
  kind: weighted({ net: 4, disk: 3, machine: 3, record: 2, tag: 1 }),
  owner: weighted({ us: 30, part: 6, none: 2, other: 1, contested: 1, shared: 1 }),
  uses: picks(2),
  needs: fc.oneof(fc.constant([]), fc.constant([]), picks(1)),
  takes: fc.oneof(fc.constant([]), picks(2)),
  parent: fc.nat(99),
  ring: fc.nat(99),
  reversed: oneIn(5),
  keep: oneIn(20),
  protected: oneIn(30),
  denied: oneIn(15),
  slowMs: fc.constantFrom(0, 700, 20_000, 200_000),
  staleMs: fc.constantFrom(0, 0, 0, 2000, 30_000),
  creates: fc.array(
    fc.record({ atMs: fc.constantFrom(30, 60, 90, 600, 19_000), kind: fc.constantFrom("disk", "record", "machine") }),
    { maxLength: 3 },
  ),
};

function link(sketches, { denials, rings }) {
  const things = [];
  for (const [index, { ring, ...one }] of sketches.entries()) {
    const id = `${one.kind}-${index}`;
    if (one.kind === "tag") {
      things.push(complete({ id, kind: "tag" }));
      continue;
    }
    const earlier = things.filter((thing) => thing.kind !== "tag");
    const pick = (rolls, from = earlier) => (from.length ? rolls.map((roll) => from[roll % from.length].id) : []);
    const [parent] = one.owner === "part" && one.kind !== "machine" ? pick([one.parent]) : [];
    const thing = complete({
      ...one,
      id,
      parent,
      owner: one.owner === "part" && !parent ? "us" : one.owner,
      uses: [...pick(one.uses), ...(parent ? [parent] : [])],
      needs: pick(one.needs),
      takes: pick(
        one.takes,
        earlier.filter(({ kind }) => kind === "disk"),
      ),
      denied: denials && one.denied,
    });
    things.push(thing);
    if (ring < 15 && earlier.length > 0) earlier[ring % earlier.length][rings ? "uses" : "needs"].push(id);
  }
  // A cascade would cut the evidence between a part and its parent, so it takes neither.
  for (const thing of things)
    if (thing.owner === "part" && things.some(({ takes }) => takes.includes(thing.id))) thing.owner = "us";
  const parents = new Set(things.map((thing) => thing.parent));
  for (const thing of things) thing.takes = thing.takes.filter((id) => !parents.has(id));
  // A machine that is left running may create things for ever, and no run can answer for those.
  const { stays } = fateOf(things, { liftProtection: false });
  return things.map((thing) => (thing.kind === "machine" && !stays.has(thing.id) ? thing : { ...thing, creates: [] }));
}

/**
 * `denials` adds deletions that are forbidden, and `rings` things that use each other. `bias` makes a rare situation
 * common: it has arbitraries for some fields of a thing.
 */
export function worlds({ denials = false, rings = false, bias = {}, maxLength = 16 } = {}) {
  const sketches = fc.array(fc.record({ ...SKETCH, ...bias }), { minLength: 1, maxLength, size: "max" });
  return fc.record({
    things: sketches.map((all) => link(all, { denials, rings })),
    weather: fc.record({
      seed: fc.nat(),
      lagMs: fc.constantFrom(0, 5000),
      lax: fc.boolean(),
      throttled: fc.constantFrom(0, 0.3),
      lost: fc.constantFrom(0, 0.15),
      silent: fc.constantFrom(0, 0, 0.02),
    }),
    options: fc.record({ liftProtection: fc.boolean() }),
  });
}

/**
 * `ours`: what may be deleted at all. `stays`: what must survive. `kept`: the part of that which is no obstacle to
 * success. `goes`: what a run with no bad luck must delete.
 */
export function fateOf(things, { liftProtection }) {
  const byId = new Map(things.map((thing) => [thing.id, thing]));
  const isOurs = ({ owner, parent }) => owner === "us" || (owner === "part" && isOurs(byId.get(parent)));
  const holds = (a, b) =>
    [...a.uses, ...a.needs, ...a.takes].includes(b.id) ||
    (b.owner === "part" && b.parent === a.id && isOurs(b)) ||
    (b.takes.includes(a.id) && !KINDS[b.kind].spares);
  const heldBy = (isRoot) => {
    const held = new Set(things.filter(isRoot));
    for (const a of held) for (const b of things) if (holds(a, b)) held.add(b);
    return new Set([...held].map((thing) => thing.id));
  };
  const isKept = (thing) => thing.keep || thing.owner === "shared";
  const mustStay = (thing) => isKept(thing) || !isOurs(thing) || (thing.protected && !liftProtection);
  const [kept, stays] = [heldBy(isKept), heldBy(mustStay)];
  const mayStay = heldBy((thing) => mustStay(thing) || thing.denied);
  const ours = things.filter(isOurs);
  const stuck = things.filter(
    (one) => (isOurs(one) || one.owner === "contested") && mayStay.has(one.id) && !kept.has(one.id),
  );
  const creatorLives = stuck.some((thing) => thing.kind === "machine" && isOurs(thing));
  const goes = ours.filter(({ id, kind }) => !mayStay.has(id) && !(kind === "tag" ? stuck.length > 0 : creatorLives));
  return { ours: new Set(ours.map(({ id }) => id)), stays, kept, stuck, creatorLives, goes: goes.map(({ id }) => id) };
}
