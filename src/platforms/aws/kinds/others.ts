import { oneOf } from "../../shared/amounts.js";
import { lastPart } from "../client/partitions.js";
import { type AwsKind, tagged } from "../context.js";
import { confirmed, type Indexed, widerIndex } from "../listings/tag-index.js";

const RECORD = "only the record of a task, which cannot be deleted and costs nothing";

function covers({ name, idPrefix, indexTypes = [name] }: AwsKind<unknown>, { service, type, arn }: Indexed): boolean {
  return service === "ec2" ? idPrefix !== undefined && lastPart(arn).startsWith(idPrefix) : indexTypes.includes(type);
}

/** Whatever carries the owner tag and is of none of these kinds. It cannot be deleted here, but is never passed over. */
export const otherThan = (kinds: readonly AwsKind<unknown>[]): AwsKind => ({
  name: "aws:other",
  permissions: { list: ["ec2:DescribeTags", "tag:GetResources"] },
  async list(aws) {
    const entries = (await widerIndex(aws)).filter((entry) => !kinds.some((kind) => covers(kind, entry)));
    const obstacle = `teardown cannot delete this type; delete it yourself, or accept it with ${aws.runtime.optionName("keep")} (the tagging API may list it for hours after)`;
    return (await confirmed(aws, entries)).map(({ service, resource, type, Tags }) => ({
      ...tagged(aws, `${service}:${resource}`, Tags),
      ...(/^ec2:.*-task$/.test(type) ? { keep: RECORD } : { obstacle, usage: oneOf(type) }),
    }));
  },
});
