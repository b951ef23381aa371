import { ReleaseAddressCommand } from "@aws-sdk/client-ec2";
import { type AwsKind, refs, tagged } from "../context.js";
import { addresses } from "../ec2-sources.js";

/** An address outlives whatever held it, so only its own tag makes it the cluster's. */
export const elasticIpKind: AwsKind<string> = {
  name: "ec2:elastic-ip",
  list: async (aws) =>
    (await addresses.tagged(aws)).map((address) => {
      const { AllocationId, PublicIp, Tags, NetworkInterfaceId, InstanceId, NetworkBorderGroup } = address;
      const resource = tagged(aws, AllocationId, Tags);
      const usedBy = [...refs("ec2:network-interface", NetworkInterfaceId), ...refs("ec2:instance", InstanceId)];
      return { ...resource, name: resource.name ?? PublicIp, usedBy, data: NetworkBorderGroup };
    }),
  // An address of a Local or Wavelength Zone is looked for in its own border group.
  remove: ({ ec2 }, { id, data }) => ec2.send(ReleaseAddressCommand, { AllocationId: id, NetworkBorderGroup: data }),
};
