/** A kind for each type of Compute Engine. */
import { perKey } from "../../../engine/discovery.js";
import { jsonOf } from "../../../input/parse.js";
import { inParallel } from "../../../engine/parallel.js";
import type { Tags } from "../../../engine/model.js";
import { GIB, holding, oneOf, pvcIn } from "../../shared/amounts.js";
import { textAt } from "../../shared/json.js";
import { ifListed, orNone } from "../../shared/listing.js";
import { change } from "../client/operations.js";
import { type Context, type Found, type GcpKind, PATIENCE_MS } from "../context.js";
import { type Item, itemsOf, refsTo, refTo, witnessesOf } from "../listings/compute.js";
import {
  ADDRESS,
  BACKEND,
  type ComputeType,
  DISK,
  FIREWALL,
  IMAGE,
  INSTANCE,
  ROUTER,
  RULE,
  SNAPSHOT,
  TARGET_POOL,
  typeAt,
} from "../listings/types.js";
import { type Verdict, verdictOn } from "../ownership/index.js";
import { asLabel, asTags, isOurs, labelsOf } from "../ownership/labels.js";
import { serviceOf } from "../ownership/names.js";
import { proofsOf } from "../ownership/services.js";
import { type Deletable, poll, remove } from "./deletion.js";

const DELETIONS_AT_ONCE = 24;

export const addressOf = ({ of, path }: Item): Deletable => ({ path, methods: `compute.${of.collection}` });

/** Those of these that exist, or may. Lists are not read at one moment, and a pool names what has gone. */
export async function existing(context: Context, paths: readonly string[]): Promise<string[]> {
  const known = await inParallel(paths, async (path) => {
    const of = typeAt(path);
    const listed =
      of && path.startsWith(`projects/${context.project}/`) ? await ifListed(pathsOf(context, of)) : undefined;
    return listed?.has(path) === false ? [] : path;
  });
  return known.flat();
}

const pathsOf = perKey(
  async (context: Context, of: ComputeType) => new Set((await itemsOf(context, of)).map(({ path }) => path)),
);

/** The evidence that must outlast it. A firewall holds nothing of a load balancer, so it can go last of all. */
async function witnessesFor(context: Context, item: Item, verdict: Verdict): Promise<string[]> {
  const { of, project, source } = item;
  const service = serviceOf(item);
  const parts = service ? (await proofsOf(context))(service).flatMap(({ witness }) => witness ?? []) : [];
  const firewalls = parts.filter((part) => part.of === FIREWALL);
  const isLast = of === FIREWALL && firewalls.some(({ path }) => path === item.path);
  const outlasting = isLast
    ? []
    : [...firewalls, ...(of === ADDRESS ? parts.filter((part) => [TARGET_POOL, BACKEND].includes(part.of)) : [])];
  const hosts = project === context.project || !isOurs(verdict) ? [] : await orNone(witnessesOf(context));
  const isByDisk = of !== DISK && source && verdict.claims.some(({ by }) => by === "parent");
  return [...outlasting, ...hosts].map(({ path }) => path).concat(isByDisk ? source[0] : []);
}

async function describe(context: Context, item: Item): Promise<Found<Item>> {
  const { of, path, name, description, createdAt, size, gib } = item;
  const verdict = await verdictOn(context, item);
  const mayBeOwn = verdict.claims.length > 0;
  const about = Object(jsonOf(description)) as Tags;
  const backup = Object.keys(about).find((key) => key.startsWith("velero.io/"));
  return {
    ...verdict,
    id: refTo(context, path).id,
    name,
    aliases: [path.toLowerCase(), name],
    ...asTags(item.labels),
    uses: refsTo(context, [...item.uses, ...(mayBeOwn ? await witnessesFor(context, item, verdict) : [])]),
    usedBy: mayBeOwn ? refsTo(context, await existing(context, item.users)) : undefined,
    ...(gib ? holding(gib * GIB, size) : [ADDRESS, RULE, ROUTER].includes(of) && { usage: oneOf() }),
    pvc: pvcIn(about),
    backup: backup && `${backup} in its description`,
    createdAt,
    data: item,
  };
}

export const describedOf = perKey(
  async (context: Context, of: ComputeType): Promise<Found<Item>[]> =>
    inParallel(await itemsOf(context, of), (item) => describe(context, item)),
);

async function addLabel(
  { api, runtime }: Context,
  { data: { of, path } }: Found<Item>,
  key: string,
  value: string,
): Promise<void> {
  const now = await api.send({ id: `compute.${of.collection}.get`, path });
  const body = {
    labels: { ...labelsOf(now), ...asLabel(key, value) },
    labelFingerprint: textAt(now, "labelFingerprint"),
  };
  await change(api, runtime, {
    id: `compute.${of.collection}.setLabels`,
    method: "POST",
    path: `${path}/setLabels`,
    body,
  });
}

/** `refine` adds to its listing. */
export function kindOf(
  of: ComputeType,
  refine?: (context: Context, found: Found<Item>[]) => Promise<Found<Item>[]>,
): GcpKind<Item> {
  return {
    name: of.kind,
    category: of.category,
    mayUse: of.mayUse?.map((kind) => `gcp:${kind}`),
    concurrency: DELETIONS_AT_ONCE,
    patienceMs: PATIENCE_MS,
    async list(context) {
      const found = await describedOf(context, of);
      return refine ? refine(context, found) : found;
    },
    remove: (context, { data }) => remove(context, addressOf(data)),
    poll: (context, resources) => poll(context, resources, addressOf),
    addTag: [INSTANCE, DISK, SNAPSHOT, IMAGE].includes(of) ? addLabel : undefined,
  };
}
