import { beforeAll } from "@jest/globals";
import { instance, POLICY, tagList, volume } from "../platforms/aws/build.js";
import { startProxy } from "../platforms/aws/proxy.js";
import { aws, besideNeighbour, ec2, ID, iam, OWNED, OWNER_KEY, SMALL, useAws } from "../platforms/aws/world.js";
import { holdsPromises, PAGE } from "./promises.js";

useAws();
beforeAll(() => besideNeighbour());

holdsPromises("aws", {
  infraID: ID,
  machineKind: "ec2:instance",
  site: () => ["--region", "us-east-1"],
  place: () => "123456789012, region us-east-1",
  inventory: () => aws.inventory(),
  seed: () => aws.seed(ID, ...SMALL),
  async stranger() {
    const { Subnets } = await ec2.describe_subnets({ Filters: [{ Name: "tag-key", Values: [OWNER_KEY] }] });
    const id = await instance(Subnets[0].SubnetId, { Name: "jenkins" });
    return { id, remove: () => ec2.terminate_instances({ InstanceIds: [id] }) };
  },
  async lookAlike() {
    const id = "alpha-ebs-cloud-credentials";
    const Tags = tagList({ "openshift.io/cloud-credential-operator/alpha": "owned" });
    await iam.create_role({ RoleName: id, AssumeRolePolicyDocument: POLICY, Tags });
    return { id, remove: () => iam.delete_role({ RoleName: id }) };
  },
  async volume() {
    const id = await volume(OWNED);
    return { id, remove: () => ec2.delete_volume({ VolumeId: id }) };
  },
  seedAnother: () => aws.seed("beta-b4c5d", ...SMALL).then(() => "beta-b4c5d"),
  async protect() {
    const Filters = [{ Name: "tag:Name", Values: [`${ID}-vpc`] }];
    const Resources = (await ec2.describe_vpcs({ Filters })).Vpcs.map(({ VpcId }) => VpcId);
    await ec2.create_tags({ Resources, Tags: tagList({ "teardown.dev/protect": "" }) });
    return () => ec2.delete_tags({ Resources, Tags: [{ Key: "teardown.dev/protect" }] });
  },
  requestID: /^[\da-f-]{36}$/,
  proxy: (gate) =>
    startProxy(async ({ action, write }) => {
      const verdict = await gate({ write, deletes: write, machine: /^(Describe|Terminate)Instances$/.test(action) });
      return verdict === "page" ? { status: 200, body: PAGE } : verdict;
    }),
});
