import { DeleteKeyPairCommand, DescribeKeyPairsCommand } from "@aws-sdk/client-ec2";
import { tagged } from "../context.js";
import { source } from "../listings/ec2.js";
import { orFromIndex } from "../listings/tag-index.js";

const pairs = source(DescribeKeyPairsCommand, (page) => page.KeyPairs);

/** An instance has its own copy of the key, so none depends on the pair. */
export const keyPairKind = orFromIndex({
  name: "ec2:key-pair",
  category: "identity",
  idPrefix: "key-",
  permissions: { list: ["ec2:DescribeKeyPairs"], delete: ["ec2:DeleteKeyPair"] },
  list: async (aws) =>
    (await pairs.tagged(aws)).map(({ KeyPairId, KeyName, Tags, CreateTime }) => ({
      ...tagged(aws, KeyPairId, Tags),
      name: KeyName,
      createdAt: CreateTime,
    })),
  remove: ({ ec2 }, { id }) => ec2.send(DeleteKeyPairCommand, { KeyPairId: id }),
});
