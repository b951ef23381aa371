import { describe, expect, test } from "@jest/globals";
import { Command } from "commander";
import { platformOf, SPEC_OPTIONS, specSchema } from "../../../src/api/deprovision-spec.js";
import { addOptionFlags, optionsOf as optionsOfFlags } from "../../../src/cli/option-flags.js";
import { optionsOf as optionsOfAnnotations } from "../../../src/controllers/deprovision/hive/annotations.js";
import { optionNameIn, runOptionsOf } from "../../../src/controllers/deprovision/options.js";
import { deleteCluster, destroy, destroyBootstrap, scan } from "../../../src/index.js";
import { checkOptions } from "../../../src/operations/check-options.js";
import { DESTROY_OPTIONS, longFlag, SCAN_OPTIONS } from "../../../src/operations/options.js";

const SPEC = { infraID: "demo-x7k2p", platform: { aws: {} } };
const TARGET = { platform: "aws", region: "us-east-1", identifiers: [{ "kubernetes.io/cluster/demo-x7k2p": "owned" }] };
const checked = (options) => checkOptions(options, DESTROY_OPTIONS, []);

/** The options that the operation is handed when one of them is written so in each place. */
const ROUTES = {
  library: (name, value) => ({ [name]: value }),
  flag(name, value) {
    const flag = longFlag(DESTROY_OPTIONS[name].flag);
    const command = addOptionFlags(new Command().exitOverride().configureOutput({ writeErr() {} }), DESTROY_OPTIONS);
    const words = [value].flat().flatMap((one) => (one === true ? [flag] : [flag, one]));
    return optionsOfFlags(DESTROY_OPTIONS, command.parse(words, { from: "user" }).opts());
  },
  resource: (name, value) => runOptionsOf(specSchema.parse({ ...SPEC, [name]: value })),
  annotation(name, value) {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return runOptionsOf({ ...SPEC, ...optionsOfAnnotations({ [`teardown.dev/${name}`]: text }) });
  },
};

describe.each(Object.entries(ROUTES))("from a %s", (_, route) => {
  test.each([
    ["keep", ["tag:backup = true", " TAG : hold ", " vol-1 ", "vol-1"], ["tag:backup=true", "tag:hold", "vol-1"]],
    ["ownerTags", [" a = 1 , b=2"], ["a=1,b=2"]],
    ["skipKinds", [" s3:bucket "], ["s3:bucket"]],
    ["expectAccount", " 123456789012 ", "123456789012"],
    ["liftProtection", true, true],
  ])("%s written as %j means %j", (name, written, meant) => {
    expect(checked(route(name, written))[name]).toEqual(meant);
  });

  test.each([
    ["keep", ["tag:"]],
    ["keep", ["tag: =true"]],
    ["keep", [" "]],
    ["ownerTags", ["a"]],
    ["expectAccount", " "],
  ])("%s written as %j is refused", (name, written) => {
    expect(() => checked(route(name, written))).toThrow(/Write |is empty|cannot be used/);
  });
});

test("the tags and globs of a scan are trimmed", () => {
  const asked = { excludeTags: [{ key: "hold " }, { key: " a", value: " b " }], match: [" ci-* "] };
  expect(checkOptions(asked, SCAN_OPTIONS, [])).toMatchObject({
    excludeTags: [{ key: "hold" }, { key: "a", value: "b" }],
    match: ["ci-*"],
  });
});

test.each([
  ["destroy", (options) => destroy(TARGET, options)],
  ["destroyBootstrap", (options) => destroyBootstrap(TARGET, options)],
  ["deleteCluster", (options) => deleteCluster("demo", options)],
  ["scan", (options) => scan(TARGET, options)],
])("%s says that an AbortController is no signal", async (_, operation) => {
  expect(await operation({ signal: new AbortController() })).toMatchObject({
    outcome: "InvalidInput",
    message: expect.stringContaining("options.signal must be an AbortSignal"),
  });
});

test.each([
  ["options.clock", { clock: Date }],
  ["options.access.ambient", { access: { ambient: "false" } }],
  ["options.access has the unknown field secrets", { access: { ambient: false, secrets: {} } }],
  ["options.access.secret.key", { access: { ambient: false, secret: { key: 1 } } }],
])("a wrong hook is named: %s", async (named, options) => {
  expect(await destroy(TARGET, options)).toMatchObject({
    outcome: "InvalidInput",
    message: expect.stringContaining(named),
  });
});

test("a message names an option as its user wrote it", () => {
  expect(checked({}).optionName("skipKinds")).toBe("--skip-kind");
  expect(optionNameIn(SPEC, "timeoutMs")).toBe("spec.timeout");
  expect(optionNameIn({ ...SPEC, ofHive: true }, "keep")).toMatch(/annotation teardown\.dev\/keep$/);
});

test("the released options keep their order, on which the revision in a running Job of Hive's depends", () => {
  const order = "dryRun suspend keep ownerTags skipKinds liftProtection deleteBackups expectAccount timeout runner";
  const released = order.split(" ");
  expect(Object.keys(SPEC_OPTIONS).filter((name) => released.includes(name))).toEqual(released);
});

test("a platform that only a newer CRD admits is taken for no other", () => {
  expect(() => platformOf({ platform: { newer: {} } })).toThrow("needs a newer operator");
});
