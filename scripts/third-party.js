// What others' code is in a bundle, as notices for people and as an SBOM for scanners.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const LEGAL_FILE = /^(licen[cs]e|copying|notice)\b/i;
const COMPILED_LICENCES = { graphviz: "Eclipse Public License", expat: "MIT License" };

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

/** Viz.js holds C libraries as WebAssembly, which esbuild cannot see into. Its provenance names their sources. */
function compiledIntoViz(folder) {
  const { resolvedDependencies } = readJson(join(folder, "lib/provenance.json")).predicate.buildDefinition;
  return resolvedDependencies
    .filter(({ uri }) => !uri.startsWith("pkg:docker/"))
    .map(({ uri }) => {
      const [, name, version] = /(\w+)-([\d.]+)\.tar\.\w+$/.exec(uri) ?? [];
      if (!COMPILED_LICENCES[name]) throw new Error(`Viz.js is built from ${uri}, whose licence is not known here.`);
      return { name, version, license: COMPILED_LICENCES[name], source: uri };
    });
}

function readPackage(folder) {
  const { name, version, license, author, repository } = readJson(join(folder, "package.json"));
  if (typeof license !== "string") throw new Error(`${name} ${version} states no licence, so it cannot be bundled.`);
  return {
    name,
    version,
    license,
    author: author?.name ?? author,
    source: repository?.url ?? repository,
    texts: readdirSync(folder)
      .filter((file) => LEGAL_FILE.test(file))
      .sort()
      .map((file) => readFileSync(join(folder, file), "utf8").trim()),
    compiled: name === "@viz-js/viz" ? compiledIntoViz(folder) : [],
  };
}

const purlOf = ({ name, version }) => `pkg:npm/${name.replace("@", "%40")}@${encodeURIComponent(version)}`;

/** Each package of which esbuild's metafile shows any code in the output, once a version. */
export function bundledPackages({ outputs }) {
  const folders = Object.values(outputs)
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
    .flatMap(([path]) => PACKAGE_FOLDER.exec(path)?.[0] ?? []);
  const byPurl = new Map([...new Set(folders)].map(readPackage).map((found) => [purlOf(found), found]));
  return [...byPurl.keys()].sort().map((purl) => byPurl.get(purl));
}

function noticeOf({ name, version, license, author, source, texts, compiled }) {
  const facts = [
    `${name} ${version}`,
    `Licence: ${license}`,
    author && `Author: ${author}`,
    source && `Source: ${source}`,
    ...compiled.map((part) => `Holds ${part.name} ${part.version}, under the ${part.license}, from ${part.source}`),
  ];
  const terms = texts.length > 0 ? texts : [`The package ships no licence file. Its package.json states ${license}.`];
  return [facts.filter(Boolean).join("\n"), ...terms].join("\n\n");
}

export function notices(product, packages) {
  const preface = `${product.name} ${product.version} includes the packages below.
The notices that stand in their code are kept in the files *.LEGAL.txt beside the program, in dist/.`;
  return `${[preface, ...packages.map(noticeOf)].join(`\n\n${"=".repeat(80)}\n`)}\n`;
}

function componentOf(type, { name, version, license, compiled = [] }) {
  const purl = purlOf({ name, version });
  const parts = compiled.map((part) => ({
    type: "library",
    name: part.name,
    version: part.version,
    licenses: [{ license: { name: part.license } }],
    externalReferences: [{ type: "source-distribution", url: part.source }],
  }));
  const components = parts.length > 0 ? parts : undefined;
  return { type, "bom-ref": purl, name, version, purl, licenses: [{ expression: license }], components };
}

/** CycloneDX. It has no time or serial number, so that one source gives one file. */
export function sbom(product, packages) {
  return {
    bomFormat: "CycloneDX",
    specVersion: "1.6",
    version: 1,
    metadata: { component: componentOf("application", product) },
    components: packages.map((found) => componentOf("library", found)),
    dependencies: [{ ref: purlOf(product), dependsOn: packages.map(purlOf) }],
  };
}
