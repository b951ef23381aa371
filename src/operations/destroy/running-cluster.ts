/** The target as a running OpenShift cluster gives it. */
import { CloudError, clauseOf, Failure, isClass } from "../../engine/errors.js";
import type { KubeClient } from "../../kube/client.js";
import { CLUSTER_VERSIONS, DNSES, INFRASTRUCTURES, type ResourceType } from "../../kube/objects.js";
import { PLATFORMS, platformNames } from "../../platforms/registry.js";
import type { Field } from "../../platforms/shared/definition.js";
import type { Target } from "../../platforms/shared/targets.js";
import { type Stated, targetFromNames } from "../../target/merge.js";

const NAMES = {
  infraID: "Infrastructure.status.infrastructureName",
  clusterID: "ClusterVersion.spec.clusterID",
  baseDomain: "DNS.spec.baseDomain",
};

async function read(client: KubeClient, type: ResourceType, name: string): Promise<[string, unknown]> {
  try {
    return [type.kind, await client.get(type, { name })];
  } catch (error) {
    if (!(error instanceof CloudError)) throw error;
    const what = `${type.kind} ${name}`;
    if (isClass(error, "gone"))
      throw new Failure("InvalidInput", `${client.server} has no ${what}, so it is not an OpenShift 4 cluster.`);
    const advice =
      "If its machines have stopped, name the cluster with --dir, or with flags as `teardown scan` shows it";
    throw new Failure(
      isClass(error, "denied") ? "Refused" : "Incomplete",
      `The ${what} cannot be read from ${client.server}: ${clauseOf(error)}. Nothing was changed. ${advice}.`,
    );
  }
}

function memberOf(value: unknown, name: string): unknown {
  return Array.isArray(value)
    ? value.map((one) => memberOf(one, name))
    : (Object(value) as Record<string, unknown>)[name];
}

/** `fallback` supplies how the cloud is reached, which a cluster does not know of its user, and a list that old ones lack. */
export async function targetOfCluster(
  client: KubeClient,
  fallback: (field: Field) => string | undefined,
  nameOf: (platform: Target["platform"], field: string) => string,
): Promise<Target> {
  const objects = Object.fromEntries([
    await read(client, INFRASTRUCTURES, "cluster"),
    ...(await Promise.all([read(client, CLUSTER_VERSIONS, "version"), read(client, DNSES, "cluster")])),
  ]);
  const at = (path: string): unknown => path.split(".").reduce(memberOf, objects);
  const text = (path: string): string | undefined => [at(path)].find((value) => typeof value === "string");

  if (text("Infrastructure.status.controlPlaneTopology") === "External") {
    throw new Failure(
      "Refused",
      `${client.server} has a hosted control plane, which would replace what is deleted. Nothing was changed. Delete its HostedCluster instead.`,
    );
  }
  const type = text("Infrastructure.status.platformStatus.type") ?? text("Infrastructure.status.platform") ?? "None";
  const definition = PLATFORMS.find(({ name }) => name === type.toLowerCase());
  if (!definition)
    throw new Failure("InvalidInput", `The platform of ${client.server} is ${type}, and not ${platformNames("or")}.`);
  const { name: platform, fields } = definition;
  const [clusterName, ...base] = text(NAMES.baseDomain)?.split(".") ?? [];
  const own = Object.entries(fields).map(([name, field]) => [
    name,
    (field.live && at(field.live)) ?? ((field.route ?? field.list) && fallback(field)),
  ]);
  const names = {
    infraID: text(NAMES.infraID),
    clusterID: text(NAMES.clusterID),
    clusterName,
    baseDomain: base.join("."),
  };
  if (!names.infraID) throw new Failure("InvalidInput", `${NAMES.infraID} is missing in ${client.server}.`);
  const paths: Readonly<Record<string, string | undefined>> = NAMES;
  return targetFromNames(
    { ...Object.fromEntries(own), ...names, platform } as Stated,
    (field) => paths[field] ?? fields[field]?.live ?? nameOf(platform, field),
  );
}
