import { expect, test } from "@jest/globals";
import { parseXml, subtree } from "../../../../src/platforms/shared/xml.js";

const nested = (depth) => "<a>".repeat(depth) + "</a>".repeat(depth);

test("the longest chain of backing images that libvirt allows is read", () => {
  expect(subtree(parseXml(nested(205), "it"), new Set())).toHaveLength(205);
});

test.each([
  ["is nested more than 256 deep", nested(40_000)],
  ["has more than 100000 tags", `<a>${"<b/>".repeat(100_000)}</a>`],
  ["is larger than 4 MiB", `<a>${" ".repeat(2 ** 22)}</a>`],
])("XML that %s is refused", (cause, xml) => {
  expect(() => parseXml(xml, "it")).toThrow(`it ${cause}, which is the limit`);
});

test.each(["", "Welcome", "Welcome\n<a/>", "<a><b></b>", "<a/><a/>", `<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>`])(
  "%j is no document of libvirt's",
  (xml) => expect(parseXml(xml, "it")).toBeUndefined(),
);
