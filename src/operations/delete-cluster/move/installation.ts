/** Works out what the external cluster needs before it can take a Cluster. It writes nothing. */
import type { KubeClient } from "../../../kube/client.js";
import { DEPLOYMENTS, type KubeObject, NAMESPACES, SERVICES } from "../../../kube/objects.js";
import { type ClusterName, GROUP, PROVIDER_LABEL } from "../../../platforms/clusterapi/objects.js";
import { keyOf, type Manifest, namespaceManifest, providerOf } from "./components.js";
import { Harvest, withoutAssigned } from "./harvest.js";
import { deletionHooks, extensionManifest } from "./hooks.js";
import { compare, type Installation, type Item } from "./install.js";
import { homeOf, type MoveSet } from "./move-set.js";
import { isInstalled, type Ownership } from "./ownership.js";
import { CERT_MANAGER, isCertManager, ORC, supply } from "./providers.js";

export interface Survey {
  readonly name: ClusterName;
  readonly source: KubeClient;
  /** Absent for a temporary cluster that is not started, and will be empty. */
  readonly external?: KubeClient;
  /** Of `--provider-components`. */
  readonly components?: readonly Manifest[];
  readonly moveSet: MoveSet;
  readonly ownership: Ownership;
}

export function itemsOf({ certManager, providers, registrations }: Installation): Item[] {
  return [...certManager, ...providers, ...registrations];
}

export async function providersIn(client: KubeClient | undefined): Promise<(KubeObject & Manifest)[]> {
  return (await client?.list<KubeObject & Manifest>(DEPLOYMENTS, { labelSelector: PROVIDER_LABEL })) ?? [];
}

/** Splits off the providers that the external cluster ran before any move. */
function besideResident(
  wanted: readonly Manifest[],
  running: Installation["resident"],
): [Manifest[], Installation["resident"]] {
  const resident = running.filter(
    (own) => !isInstalled(own) && wanted.some((one) => providerOf(one) === providerOf(own)),
  );
  return [
    wanted.filter((one) => !isCertManager(one) && !resident.some((own) => providerOf(own) === providerOf(one))),
    resident,
  ];
}

export async function planInstallation(survey: Survey): Promise<Installation> {
  const { name, source, external, components, moveSet, ownership } = survey;
  const harvest = new Harvest(source);
  const offered = components ?? (await harvest.labelled(PROVIDER_LABEL));
  const [seeds, resident] = besideResident(offered, await providersIn(external));
  // A role that lets the core manager at a third party's kinds, and a CRD applied by hand, lack a provider's label.
  const roles = components || resident.length > 0 ? [] : await harvest.labelled(`${GROUP}/aggregate-to-manager`);
  const wanted = components
    ? [...seeds]
    : [...(await harvest.withNeeds([...seeds, ...roles])), ...moveSet.crds.map((crd) => withoutAssigned({ ...crd }))];

  const hooks = await deletionHooks(source, moveSet.cluster, homeOf(moveSet));
  for (const service of hooks.flatMap(({ spec }) => spec?.clientConfig?.service ?? [])) {
    const there = await external?.find(SERVICES, service);
    const isWanted = wanted.some((one) => keyOf(one) === keyOf({ ...SERVICES, metadata: service }));
    if (!isWanted && (!there || isInstalled(there)))
      wanted.push(...(await harvest.withNeeds(await harvest.one(SERVICES.kind, service.name, service.namespace))));
  }
  wanted.push(...(await supply(ORC, wanted, { given: components ? seeds : [], harvest, external })));
  const given = components?.filter(isCertManager) ?? [];
  const issuer = await supply(CERT_MANAGER, wanted, { given, harvest, external });

  const planned = new Set<string>();
  /** Each object once, in the first stage that has it, and with its namespace. */
  async function stage(manifests: readonly Manifest[], places: readonly string[] = []): Promise<Item[]> {
    const spaces = namespacesOf(manifests, places).map(async (place) =>
      namespaceManifest(place, (await harvest.one(NAMESPACES.kind, place))[0]?.metadata.labels),
    );
    const fresh = [...manifests, ...(await Promise.all(spaces))].filter(
      (one) => !planned.has(keyOf(one)) && planned.add(keyOf(one)),
    );
    return compare(external, fresh, ownership);
  }
  const registrations = await stage(hooks.map((hook) => extensionManifest(hook, name.namespace)));
  const certManager = await stage(issuer);
  const homes = moveSet.namespaces.map(({ metadata }) => metadata.name);
  const providers = await stage(wanted, homes);
  return { certManager, providers, resident, hooks, registrations };
}

function namespacesOf(manifests: readonly Manifest[], more: readonly string[] = []): string[] {
  return [...new Set([...manifests.flatMap(({ metadata }) => metadata.namespace ?? []), ...more])];
}

/** For a deletion that is under way there: the changes that corrected components make to what was installed. */
export async function planUpdate(
  external: KubeClient,
  components: readonly Manifest[],
  ownership: Ownership,
): Promise<Installation> {
  const [wanted] = besideResident(components, await providersIn(external));
  const homes = namespacesOf(wanted).map((place) => namespaceManifest(place));
  const spaces = await compare(external, homes, ownership);
  const absent = spaces.filter(
    ({ there, manifest }) => !there && !wanted.some((one) => keyOf(one) === keyOf(manifest)),
  );
  const providers = [...absent, ...(await compare(external, wanted, ownership))];
  return { certManager: [], providers, resident: [], hooks: [], registrations: [] };
}
