import { expect, test } from "@jest/globals";
import { parseImage } from "../../../scripts/packaging/image.js";

const digest = `sha256:${"0a".repeat(32)}`;

test.each([
  ["teardown:0.1.0", { repository: "teardown", tag: "0.1.0", digest: "" }],
  ["registry.example:5000/a/b:1", { repository: "registry.example:5000/a/b", tag: "1", digest: "" }],
  [`registry.example:5000/a@${digest}`, { repository: "registry.example:5000/a", tag: "", digest }],
  [`a/b:v1@${digest}`, { repository: "a/b", tag: "v1", digest }],
])("%s has its parts", (image, parts) => {
  expect(parseImage(image)).toEqual(parts);
});

test.each(["", "teardown", "registry.example:5000/teardown", "a/Teardown:1", "a@sha256:0a", "https://a/b:1"])(
  "%j is refused",
  (image) => expect(() => parseImage(image)).toThrow("Write REPOSITORY:TAG"),
);
