/** The smallest clusters that lead to each outcome. The fixtures were recorded on these. */

export const tagged = (ResourceType, infraID) => [
  {
    ResourceType,
    Tags: [
      { Key: `kubernetes.io/cluster/${infraID}`, Value: "owned" },
      { Key: "Name", Value: `${infraID}-${ResourceType}` },
    ],
  },
];

/**
 * One network. `extra` adds a running `machine`, a `stranger` (a machine that is not the cluster's), or a `gateway`,
 * which `STUCK_GATEWAYS` keeps from going.
 */
export async function seed(aws, infraID, extra) {
  const ec2 = aws.api("ec2");
  const { Vpc } = await ec2.create_vpc({ CidrBlock: "10.9.0.0/16", TagSpecifications: tagged("vpc", infraID) });
  if (extra === "gateway")
    await ec2.create_internet_gateway({ TagSpecifications: tagged("internet-gateway", infraID) });
  if (extra !== "machine" && extra !== "stranger") return;
  const { SubnetId } = (await ec2.create_subnet({ VpcId: Vpc.VpcId, CidrBlock: "10.9.1.0/24" })).Subnet;
  const TagSpecifications = extra === "machine" ? tagged("instance", infraID) : undefined;
  await ec2.run_instances({ ImageId: "ami-12345678", MinCount: 1, MaxCount: 1, SubnetId, TagSpecifications });
}

export const STUCK_GATEWAYS = {
  action: "ec2:DeleteInternetGateway$",
  rate: 1,
  code: "DependencyViolation",
  status: 400,
};

export async function hasNetwork(aws, infraID) {
  const Filters = [{ Name: "tag-key", Values: [`kubernetes.io/cluster/${infraID}`] }];
  return (await aws.api("ec2").describe_vpcs({ Filters })).Vpcs.length > 0;
}
