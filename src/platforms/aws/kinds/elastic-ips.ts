import { ReleaseAddressCommand } from "@aws-sdk/client-ec2";
import { type AwsKind, refs, tagged } from "../context.js";
import { addresses } from "../ec2-sources.js";

/** An address outlives whatever held it, so only its own tag makes it the cluster's. */
export const elasticIpKind: AwsKind = {
  name: "ec2:elastic-ip",
  list: async (aws) =>
    (await addresses.tagged(aws)).map(({ AllocationId, PublicIp, Tags, NetworkInterfaceId, InstanceId }) => {
      const resource = tagged(aws, AllocationId, Tags);
      const usedBy = [...refs("ec2:network-interface", NetworkInterfaceId), ...refs("ec2:instance", InstanceId)];
      return { ...resource, name: resource.name ?? PublicIp, usedBy };
    }),
  remove: ({ ec2 }, { id }) => ec2.send(ReleaseAddressCommand, { AllocationId: id }),
};
