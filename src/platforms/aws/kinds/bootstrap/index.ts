/** A bootstrap teardown: the same kinds, with a claim only on what is named after the bootstrap machine. */
import { CreateTagsCommand } from "@aws-sdk/client-ec2";
import type { Kind } from "../../../../engine/model.js";
import { type Aws, pluck, type Resource, refs, tagsOf } from "../../context.js";
import { addresses } from "../../listings/ec2.js";
import { ownInstances } from "../../listings/machines.js";
import { bucketKind } from "../buckets/index.js";
import { elasticIpKind } from "../elastic-ips.js";
import { instanceProfileKind } from "../instance-profiles.js";
import { instanceKind } from "../instances.js";
import { networkInterfaceKind } from "../network-interfaces.js";
import { classicRegistrationKind, targetRegistrationKind } from "../registrations.js";
import { roleKind } from "../roles.js";
import { securityGroupRuleKind } from "../security-group-rules/index.js";
import { securityGroupKind } from "../security-groups.js";
import { volumeKind } from "../volumes.js";
import { bootstrapSshRuleKind } from "./ssh-rules.js";

/** Says which of the cluster's addresses the bootstrap machine had, once that is gone. */
const ADDRESS_MARK = "teardown.dev/bootstrap";

type Test = (resource: Resource, aws: Aws) => boolean | Promise<boolean>;

const named =
  (...patterns: string[]): Test =>
  ({ id, tags }, { ownership: { prefix = "" } }) =>
    patterns.map((pattern) => pattern.replace("*", prefix)).some((name) => name === id || name === tags?.Name);

async function bootstrapMachines(aws: Aws): Promise<(string | undefined)[]> {
  const found = (await ownInstances(aws)).filter(
    ({ Tags }) => tagsOf(Tags).Name === `${aws.ownership.prefix}-bootstrap`,
  );
  return pluck(found, "InstanceId");
}

const isBootstrapAddress: Test = async ({ tags, usedBy = [] }, aws) => {
  const machines = await bootstrapMachines(aws);
  return usedBy.length > 0 ? usedBy.some(({ id }) => machines.includes(id)) : tags?.[ADDRESS_MARK] !== undefined;
};

/** The rest of the cluster loses its claim and stays by design, so that what it shares with the bootstrap is kept. */
function only(kind: Kind<Aws>, isBootstrap: Test): Kind<Aws> {
  async function narrow(resource: Resource, aws: Aws): Promise<Resource> {
    const claims = resource.claims.filter(({ by }) => by !== "us");
    if (claims.length === resource.claims.length || (await isBootstrap(resource, aws))) return resource;
    // A part that the machine takes along is the bootstrap's whatever its name.
    if (claims.some((claim) => claim.by === "parent" && claim.parent.kind === instanceKind.name))
      return { ...resource, claims };
    return { ...resource, claims: [], keep: "part of the running cluster" };
  }
  // What points at the cluster is no leftover while that lives.
  const list = async (aws: Aws): Promise<Resource[]> =>
    Promise.all((await kind.list(aws)).map((resource) => narrow({ ...resource, related: undefined }, aws)));
  return { ...kind, list };
}

const machineKind: Kind<Aws> = {
  ...instanceKind,
  async removeAll(aws, batch) {
    const held = (await addresses.marked(aws)).filter(({ InstanceId }) => batch.some(({ id }) => id === InstanceId));
    const Resources = held.flatMap(({ AllocationId }) => AllocationId ?? []);
    if (Resources.length > 0)
      await aws.ec2.send(CreateTagsCommand, { Resources, Tags: [{ Key: ADDRESS_MARK, Value: "true" }] });
    return (instanceKind as Kind<Aws>).removeAll?.(aws, batch);
  },
};

/** Once the machine is gone nothing says which address was its, so it waits for what must be found through it. */
const beforeMachine = (kind: Kind<Aws>): Kind<Aws> => ({ ...kind, mayUse: [instanceKind.name] });

const sshRuleKind: Kind<Aws> = {
  ...bootstrapSshRuleKind,
  async list(aws) {
    const [rules, machines] = await Promise.all([bootstrapSshRuleKind.list(aws), bootstrapMachines(aws)]);
    return rules.map((rule) => ({ ...rule, uses: refs(instanceKind.name, ...machines) }));
  },
};

export const BOOTSTRAP_KINDS: readonly Kind<Aws>[] = [
  only(machineKind, named("*-bootstrap")),
  only(volumeKind, named("*-bootstrap", "*-bootstrap-vol")),
  only(networkInterfaceKind, named("*-bootstrap")),
  beforeMachine(only(elasticIpKind, isBootstrapAddress)),
  only(securityGroupKind, named("*-bootstrap-sg")),
  securityGroupRuleKind,
  sshRuleKind,
  beforeMachine(targetRegistrationKind),
  beforeMachine(classicRegistrationKind),
  only(instanceProfileKind, named("*-bootstrap-profile")),
  only(roleKind, named("*-bootstrap-role")),
  only(bucketKind, named("*-bootstrap", "openshift-bootstrap-data-*")),
];
