import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { parseAllDocuments } from "yaml";
import { startKube } from "../../support/kube.js";
import { codeBlocks } from "./pages.js";

/** Whole objects of this project's kinds. A fragment has no apiVersion. */
const samples = codeBlocks("yaml")
  .filter(({ text }) => /^apiVersion: teardown\.dev\//m.test(text))
  .flatMap(({ place, text }) => parseAllDocuments(text).map((document) => ({ place, object: document.toJS() })))
  .filter(({ object }) => object.apiVersion.startsWith("teardown.dev/"));
let kube;

beforeAll(async () => {
  kube = await startKube();
  await kube.install();
});
afterAll(() => kube.stop());

test.each(samples.map((sample, index) => ({ ...sample, index })))(
  "the API server accepts the resource at $place, with every field",
  async ({ object, index }) => {
    const metadata = { ...object.metadata, name: `sample-${index}`, namespace: undefined };
    expect(await kube.apply({ ...object, metadata })).toContain("created");
  },
);
