/** What all the kinds share: how an object is found, kept, deleted and waited for. */
import { hostname } from "node:os";
import { CloudError } from "../../engine/errors.js";
import type { Kind, Lingering, Ref, Resource } from "../../engine/model.js";
import { hasStatus } from "../../kube/errors.js";
import type { KubeObject, Metadata, ResourceType } from "../../kube/objects.js";
import { formatSelector } from "../../kube/selector.js";
import { type Context, claimsOn, isSelectable, namesOf } from "./selection.js";

const KEEP = "teardown.dev/keep";
/** The garbage collector's own finalizers. */
const FOREGROUND = "foregroundDeletion";
const ORPHAN = "orphan";
/** Beyond this many names, one listing is cheaper than a request for each. */
const MOST_SINGLE_READS = 20;

export type ObjectKind = Kind<Context, Metadata>;

interface Facts<T> {
  readonly type: ResourceType;
  readonly mayUse?: readonly string[];
  readonly list: (context: Context) => Promise<readonly T[]>;
  readonly uses?: (object: T, context: Context) => readonly Ref[] | Promise<readonly Ref[]>;
  /** It counts as gone only when its Pods are. */
  readonly hasPods?: boolean;
}

export function objectKind<T extends KubeObject>({ type, mayUse, list, uses, hasPods }: Facts<T>): ObjectKind {
  return {
    name: type.kind,
    mayUse,
    list: async (context) =>
      Promise.all(
        (await list(context)).map(async (one) => ({ ...describe(one, context), uses: await uses?.(one, context) })),
      ),
    async remove({ client }, { data }) {
      if (!data) throw new Error(`A ${type.kind} was listed without its UID`);
      // A policy replaces the collector's finalizers, so one that somebody has set is repeated.
      const has = (finalizer: string): boolean => data.finalizers?.includes(finalizer) ?? false;
      const propagation = has(ORPHAN) ? "Orphan" : hasPods || has(FOREGROUND) ? "Foreground" : "Background";
      await client.delete(type, data, { uid: data.uid, propagation }).catch((error: unknown) => {
        // The name now belongs to another object, which the next discovery judges afresh.
        throw hasStatus(error, 409) && error.message.includes(data.uid) ? new CloudError("gone", error.message) : error;
      });
    },
    async poll(context, resources) {
      const uids = new Set(resources.map(({ data }) => data?.uid));
      const names = resources.map(({ id }) => id);
      return (await findAll(context, type, names, true))
        .filter(({ metadata }) => uids.has(metadata.uid))
        .map(({ metadata }) => ({ id: metadata.name, ...delay(metadata) }));
    },
  };
}

/** The objects that the selection names or matches, and those marked to be kept, which hold their owners. */
export async function lookUp<T extends KubeObject>(
  context: Context,
  type: ResourceType,
  metadataOnly: boolean,
): Promise<T[]> {
  const { client, selection } = context;
  const { targetNamespace: namespace, selector } = selection;
  const selectors = isSelectable(type.kind) ? [KEEP, ...(selector ? [formatSelector(selector)] : [])] : [];
  const found = await Promise.all([
    findAll<T>(context, type, namesOf(selection, type.kind), metadataOnly),
    ...selectors.map((labelSelector) => client.list<T>(type, { namespace, labelSelector, metadataOnly })),
  ]);
  return found.flat();
}

/** Those of these names that exist. */
async function findAll<T extends KubeObject>(
  { client, selection: { targetNamespace: namespace } }: Context,
  type: ResourceType,
  names: readonly string[],
  metadataOnly: boolean,
): Promise<T[]> {
  if (names.length <= MOST_SINGLE_READS) {
    const found = await Promise.all(names.map((name) => client.find<T>(type, { namespace, name }, { metadataOnly })));
    return found.filter((object) => object !== undefined);
  }
  const wanted = new Set(names);
  const found: T[] = [];
  for await (const { items } of client.pages<T>(type, { namespace, metadataOnly })) {
    found.push(...items.filter(({ metadata }) => wanted.has(metadata.name)));
  }
  return found;
}

function describe(object: KubeObject, { selection, operatorNamespaces }: Context): Resource<Metadata> {
  const { name, namespace, labels, annotations, ownerReferences = [], deletionTimestamp } = object.metadata;
  const claims = claimsOn(object, selection);
  const marked = (labels?.[KEEP] ?? annotations?.[KEEP]) !== undefined;
  const own = namespace !== undefined && operatorNamespaces.includes(namespace) && isOperators(object);
  const keep = own ? "part of the operator itself" : marked ? `marked ${KEEP}` : undefined;
  // The garbage collector would take it along with its owner.
  const needs = keep ? ownerReferences.map((owner) => ({ kind: owner.kind, id: owner.name })) : [];
  return { id: name, claims, keep, needs, state: deletionTimestamp ? "deleting" : undefined, data: object.metadata };
}

function isOperators({ kind, metadata: { name, labels, annotations } }: KubeObject): boolean {
  // A Pod's host name is its Deployment's name and two generated parts.
  const runsThisPod = kind === "Deployment" && name === hostname().split("-").slice(0, -2).join("-");
  const labelled = labels?.["app.kubernetes.io/name"] === "teardown";
  return runsThisPod || labelled || annotations?.["kubernetes.io/service-account.name"] === "teardown";
}

/** Somebody else's finalizer may stay for ever, so it ends the wait of this run. */
function delay({ finalizers = [] }: Metadata): Omit<Lingering, "id"> {
  if (finalizers.includes(FOREGROUND)) return { status: "waits for its Pods and other dependents to end" };
  const foreign = finalizers.filter((finalizer) => finalizer !== ORPHAN);
  return foreign.length > 0
    ? { failed: `waits for the finalizer ${foreign.join(", ")}, which its controller must remove` }
    : {};
}
