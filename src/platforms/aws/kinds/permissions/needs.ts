/** The actions that a plan needs, each with the resource that it is needed on. */
import type { Intent, Tags } from "../../../../engine/model.js";
import { isRead } from "../../client/service.js";
import { type Aws, type AwsKind, arnOf, gather, type Resource } from "../../context.js";

export interface Need {
  readonly action: string;
  readonly kind: string;
  readonly resource: Resource;
  /** Absent for an action that takes none, or where it is not known. */
  readonly arn?: string;
  readonly tags: Tags;
  /** Otherwise only the attempt shows whether it is needed. */
  readonly certain: boolean;
}

/** What a check makes of some needs: nothing if they are allowed. */
export interface Finding {
  readonly needs: readonly Need[];
  readonly verdict: "lacking" | "unknown";
  readonly reason: string;
}

/** The types in EC2's ARNs that are not named as their kinds are. */
const EC2_TYPES: Readonly<Record<string, string>> = {
  "ec2:nat-gateway": "natgateway",
  "ec2:spot-fleet": "spot-fleet-request",
  "ec2:spot-request": "spot-instances-request",
};

function inEc2(aws: Aws, { name: kind }: AwsKind<unknown>, { id, name }: Resource): string {
  const last = /:(key-pair|placement-group)$/.test(kind) ? name : id;
  const account = /:(image|snapshot)$/.test(kind) ? "" : aws.id;
  return arnOf(aws, "ec2", `${EC2_TYPES[kind] ?? kind.slice("ec2:".length)}/${last}`, { account });
}

export function needsOf(aws: Aws, intents: readonly Intent<Aws>[]): Promise<Need[]> {
  return gather(intents, async (intent) => {
    const { resource } = intent;
    const kind: AwsKind<unknown> = intent.kind;
    const { permissions = {} } = kind;
    if (resource.data === "builtIn") return [];
    const conditions = (await permissions.when?.(resource, intent.survivors, aws)) ?? {};
    return gather(permissions.delete ?? [], async (action) => {
      const needed = action in conditions ? conditions[action] : true;
      if (needed === false) return [];
      const own = kind.idPrefix && !isRead(action) ? inEc2(aws, kind, resource) : undefined;
      const on = permissions.arn ? await permissions.arn(resource, aws, action) : own;
      return [{ action, kind: kind.name, resource, arn: on, tags: resource.tags ?? {}, certain: needed === true }];
    });
  });
}
