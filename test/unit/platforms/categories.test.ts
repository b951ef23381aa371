import { expect, test } from "@jest/globals";
import { categoryOf } from "../../../src/engine/model.js";
import { KINDS as AWS } from "../../../src/platforms/aws/kinds/all.js";
import { KINDS as LIBVIRT } from "../../../src/platforms/libvirt/kinds/index.js";
import { KINDS as OPENSTACK } from "../../../src/platforms/openstack/kinds/index.js";

test("these kinds hold data, and so go only if an approved plan lists them", () => {
  const kinds = [AWS, Object.values(OPENSTACK), Object.values(LIBVIRT)].flat(2);
  expect(new Set(kinds.filter((kind) => categoryOf(kind) === "data").map(({ name }) => name))).toEqual(
    new Set([
      ..."ec2:volume ec2:snapshot ec2:image s3:bucket efs:file-system efs:access-point aws:other".split(" "),
      ..."cinder:volume cinder:snapshot cinder:backup manila:share manila:snapshot glance:image".split(" "),
      ..."swift:container swift:object libvirt:volume libvirt:pool".split(" "),
    ]),
  );
});
