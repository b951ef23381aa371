/** The shape of src/, read from its folders. Each rule is also shown a fault, so that none passes by seeing nothing. */
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { ROOT } from "../support/command.js";

/** A folder may import those after it. */
const LAYERS = ["cli", "controllers", "api", "operations", "target", "platforms", "kube", "net", "input", "engine"];
const ENTRIES = ["main.ts", "index.ts"];
const REGISTRY = "platforms/registry.ts";
/** Every other folder in platforms/ is a cloud. */
const NOT_CLOUDS = ["shared", "kubernetes", "clusterapi"];
const CLOUD_LAYOUT = ["client", "context.ts", "definition.ts", "index.ts", "kinds", "listings", "ownership"];
/** The option table, the definitions, and the names that a Provisioning's schema lists. */
const FOR_SCHEMAS = /^(operations\/options|platforms\/(registry|shared\/.*|kubernetes\/(metal3|selection)))\.ts$/;

const SRC = join(ROOT, "src");
const SOURCES = Object.fromEntries(
  readdirSync(SRC, { recursive: true })
    .filter((path) => path.endsWith(".ts"))
    .map((path) => [path, readFileSync(join(SRC, path), "utf8")]),
);

/** `import { type A }` is static, since verbatimModuleSyntax leaves it in the output. */
const FORMS = {
  type: /^(?:import|export) type [^;"]*\bfrom "(.*?)"/gm,
  static: /^(?:import (?=")|(?:import|export) (?!type )[^;"]*\bfrom )"(.*?)"/gm,
  lazy: /\bimport\(\s*"(.*?)"/g,
};

/** Each import's `to` is a path in src/, "../package.json", or the name of a package or a built-in module. */
function treeOf(sources) {
  const files = Object.keys(sources);
  const imports = files.flatMap((from) =>
    Object.entries(FORMS).flatMap(([form, pattern]) =>
      [...sources[from].matchAll(pattern)].map(([, name]) => {
        const to = name.startsWith(".") ? join(dirname(from), name).replace(/\.js$/, ".ts") : name;
        return { from, to, form };
      }),
    ),
  );
  const clouds = [...new Set(files.map(platformOf))].filter((name) => name && !NOT_CLOUDS.includes(name));
  return { sources, files, imports, inner: imports.filter(({ to }) => to in sources), clouds };
}

const layerOf = (path) => path.split("/")[0];
const platformOf = (path) => /^platforms\/([^/]+)\//.exec(path)?.[1];
const isPackage = ({ to }) => !/^node:|\.(ts|json)$/.test(to);
const shown = ({ from, to }) => `${from} imports ${to}`;

/** The packages that `file` reaches through these imports, each with the import that names it. */
function packagesBehind(file, imports) {
  const reached = new Set([file]);
  for (const path of reached) for (const { from, to } of imports) if (from === path) reached.add(to);
  return imports.filter((one) => reached.has(one.from) && isPackage(one));
}

const ofForm = (imports, ...forms) => imports.filter(({ form }) => forms.includes(form));

function cyclesIn({ files, inner }) {
  const cycles = [];
  const done = new Set();
  function visit(file, trail) {
    if (trail.includes(file)) return cycles.push([...trail.slice(trail.indexOf(file)), file].join(" > "));
    if (done.has(file)) return;
    for (const { from, to } of inner) if (from === file) visit(to, [...trail, file]);
    done.add(file);
  }
  for (const file of files) visit(file, []);
  return cycles;
}

function layoutFaults(cloud, files) {
  const top = files.filter((path) => platformOf(path) === cloud).map((path) => path.split("/")[2]);
  const found = [...new Set(top)].map((name) => (name === "ownership.ts" ? "ownership" : name));
  return [
    ...CLOUD_LAYOUT.filter((name) => !found.includes(name)).map((name) => `${cloud} lacks ${name}`),
    ...found.filter((name) => !CLOUD_LAYOUT.includes(name)).map((name) => `${cloud} has a stray ${String(name)}`),
  ];
}

const naming = (cloud, { files, sources }) => files.filter((path) => sources[path].toLowerCase().includes(cloud));

/** Each rule lists its `faults`. `breaches` are lines that break it, by the file that they are added to. */
const RULES = [
  {
    rule: "every file is in a layer",
    faults: ({ files }) => files.filter((path) => ![...ENTRIES, ...LAYERS].includes(layerOf(path))),
    breaches: [{ "utils/text.ts": "" }],
  },
  {
    rule: "imports point down the layers",
    faults: ({ inner }) =>
      inner.filter(({ from, to }) => LAYERS.indexOf(layerOf(from)) > LAYERS.indexOf(layerOf(to))).map(shown),
    breaches: [
      { "engine/new.ts": 'import type {\n  KubeClient,\n} from "../kube/client.js";' },
      { "cli/new.ts": 'export * from "../index.js";' },
      { "platforms/aws/kinds/new.ts": 'await import("../../../target/check.js");' },
    ],
  },
  {
    rule: "no import is part of a cycle, even for a type",
    faults: cyclesIn,
    breaches: [{ "engine/a.ts": 'import type { B } from "./b.js";', "engine/b.ts": 'import "./a.js";' }],
  },
  {
    rule: "the registry is the only way into a cloud's folder",
    faults: ({ inner, clouds }) =>
      inner
        .filter(({ to }) => clouds.includes(platformOf(to)))
        .filter(({ from, to }) => from !== REGISTRY && platformOf(from) !== platformOf(to))
        .map(shown),
    breaches: [{ "cli/new.ts": 'import { aws } from "../platforms/aws/definition.js";' }],
  },
  {
    rule: "a platform imports no other, and not the registry",
    faults: ({ inner }) =>
      inner
        .filter(({ from, to }) => platformOf(from) && layerOf(to) === "platforms")
        .filter(({ from, to }) => ![platformOf(from), "shared"].includes(platformOf(to)))
        .map(shown),
    breaches: [
      { "platforms/aws/new.ts": 'import "../libvirt/index.js";' },
      { "platforms/clusterapi/new.ts": 'import "../kubernetes/index.js";' },
      { "platforms/shared/new.ts": 'import "../registry.js";' },
    ],
  },
  {
    rule: "every cloud has the same inner layout",
    faults: ({ clouds, files }) => clouds.flatMap((cloud) => layoutFaults(cloud, files)),
    breaches: [{ "platforms/aws/helpers.ts": "" }, { "platforms/nimbus/index.ts": "" }],
  },
  {
    // AWS has a command of its own, and is the help's example.
    rule: "at most three files outside its folder name a cloud other than AWS",
    faults: (tree) =>
      tree.clouds
        .filter((cloud) => cloud !== "aws")
        .map((cloud) => [cloud, naming(cloud, tree).filter((path) => platformOf(path) !== cloud)])
        .filter(([, outside]) => outside.length > 3)
        .map(([cloud, outside]) => `${cloud} is named in ${outside.join(", ")}`),
    breaches: [Object.fromEntries(["a", "b", "c", "d"].map((name) => [`cli/${name}.ts`, "// For Libvirt."]))],
  },
  {
    rule: "target/ names no cloud",
    faults: (tree) => tree.clouds.flatMap((cloud) => naming(cloud, tree)).filter((path) => layerOf(path) === "target"),
    breaches: [{ "target/new.ts": 'const usual = platform === "aws";' }],
  },
  {
    rule: "api/ takes declarations, and nothing that runs",
    faults: ({ inner }) =>
      ofForm(inner, "static", "lazy")
        .filter(({ from, to }) => layerOf(from) === "api" && !["api", "engine"].includes(layerOf(to)))
        .filter(({ to }) => !FOR_SCHEMAS.test(to))
        .map(shown),
    breaches: [{ "api/new.ts": 'import { destroy } from "../operations/destroy/index.js";' }],
  },
  {
    rule: "the engine uses no package and no terminal",
    faults: ({ files, sources, imports }) => [
      ...imports.filter((one) => layerOf(one.from) === "engine" && isPackage(one)).map(shown),
      ...files
        .filter((path) => layerOf(path) === "engine")
        .filter((path) => /"node:(tty|readline)|\bprocess\.std|\bconsole\.\w/.test(sources[path])),
    ],
    breaches: [{ "engine/new.ts": 'import pino from "pino";' }, { "engine/new.ts": 'console.log("gone");' }],
  },
  {
    rule: "--help loads no package but commander",
    faults: ({ imports }) =>
      packagesBehind("main.ts", ofForm(imports, "static"))
        .filter(({ to }) => to !== "commander")
        .map(shown),
    breaches: [
      { "operations/options.ts": 'import { type ZodType } from "zod";' },
      { [REGISTRY]: 'import "./aws/index.js";' },
    ],
  },
  {
    rule: "the published types of targets need no package",
    faults: ({ imports }) => packagesBehind("platforms/shared/targets.ts", imports).map(shown),
    breaches: [{ "engine/model.ts": 'import type { ZodType } from "zod";' }],
  },
];

const TREE = treeOf(SOURCES);

test("every import is read, and leads to a file", () => {
  const written = Object.values(SOURCES).flatMap(
    (text) => text.match(/^import "|\bfrom "[^"]*"( with .*)?;$|\bimport\(/gm) ?? [],
  );
  expect(TREE.imports).toHaveLength(written.length);
  expect(TREE.imports.filter(({ to }) => to.endsWith(".ts") && !(to in SOURCES))).toEqual([]);
});

describe.each(RULES)("$rule", ({ faults, breaches }) => {
  test("in src/", () => expect(faults(TREE)).toEqual([]));

  test.each(breaches)("and a breach is found: %j", (lines) => {
    const added = Object.entries(lines).map(([path, line]) => [path, `${line}\n${SOURCES[path] ?? ""}`]);
    expect(faults(treeOf({ ...SOURCES, ...Object.fromEntries(added) }))).not.toEqual(faults(TREE));
  });
});
