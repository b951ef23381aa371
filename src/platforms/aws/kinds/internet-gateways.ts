import { DeleteInternetGatewayCommand, DetachInternetGatewayCommand } from "@aws-sdk/client-ec2";
import { unless } from "../../../engine/errors.js";
import { type AwsKind, partOf, pluck, RELEASE_MS, refs, tagged } from "../context.js";
import { internetGateways } from "../listings/ec2.js";
import { markAsOwned } from "../listings/ec2-tags.js";

const name = "ec2:internet-gateway";

/** Detaching cuts an untagged gateway off from its evidence, so it gets the owner tag first. */
export const internetGatewayKind: AwsKind = {
  name,
  category: "network",
  idPrefix: "igw-",
  permissions: {
    list: ["ec2:DescribeInternetGateways"],
    delete: ["ec2:CreateTags", "ec2:DeleteInternetGateway", "ec2:DetachInternetGateway"],
    when: ({ claims, uses = [] }) => ({
      "ec2:CreateTags": !claims.some(({ by }) => by === "us"),
      "ec2:DetachInternetGateway": uses.length > 0,
    }),
  },
  mayUse: ["ec2:vpc"],
  patienceMs: RELEASE_MS,
  list: async (aws) =>
    (await internetGateways.near(aws)).map(({ InternetGatewayId, Tags, Attachments = [] }) => {
      const vpc = refs("ec2:vpc", ...pluck(Attachments, "VpcId"));
      return { ...tagged(aws, InternetGatewayId, Tags, partOf(vpc, "attached to")), uses: vpc };
    }),
  async remove(aws, { id: InternetGatewayId, claims, uses = [] }) {
    if (!claims.some(({ by }) => by === "us")) await markAsOwned(aws, refs(name, InternetGatewayId));
    for (const { id: VpcId } of uses) {
      await unless("gone", aws.ec2.send(DetachInternetGatewayCommand, { InternetGatewayId, VpcId }));
    }
    await aws.ec2.send(DeleteInternetGatewayCommand, { InternetGatewayId });
  },
};
