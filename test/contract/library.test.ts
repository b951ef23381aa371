import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { ROOT, SEALED_ENV, scratch } from "../support/command.js";

const { dir, remove } = scratch();
const installed = join(dir, "node_modules/teardown");
const TSC = join(ROOT, "node_modules/.bin/tsc");

function run(program, ...args) {
  const { status, stdout, stderr } = spawnSync(program, args, { cwd: dir, env: SEALED_ENV, encoding: "utf8" });
  return { status, output: stdout + stderr };
}

// A project with the package and Node's types, and nothing else.
beforeAll(() => {
  cpSync(join(ROOT, "test/contract/consumer"), dir, { recursive: true });
  writeFileSync(join(dir, "package.json"), '{"type": "module"}');
  cpSync(join(ROOT, "package.json"), join(installed, "package.json"));
  cpSync(join(ROOT, "dist"), join(installed, "dist"), {
    recursive: true,
    filter: (path) => path !== join(ROOT, "dist/types"),
  });
  mkdirSync(join(dir, "node_modules/@types"));
  symlinkSync(join(ROOT, "node_modules/@types/node"), join(dir, "node_modules/@types/node"));
});
afterAll(remove);

test("programs written for the published types compile under strict", () => {
  const emitted = run(TSC, "-p", join(ROOT, "tsconfig.types.json"), "--outDir", join(installed, "dist/types"));
  expect(emitted).toEqual({ status: 0, output: "" });
  const flags = "--strict --noEmit --module nodenext --target es2023 --lib es2023 --types node".split(" ");
  expect(run(TSC, ...flags, "released.ts", "added.ts")).toEqual({ status: 0, output: "" });
});

test.each(["destroy", "destroyBootstrap", "deleteCluster", "scan", "sweep"])(
  "the package exports %s, which resolves to a report even for bad input",
  (name) => {
    const program = `import { ${name} } from "teardown"; console.log((await ${name}({})).outcome);`;
    expect(run(process.execPath, "--input-type=module", "-e", program)).toEqual({
      status: 0,
      output: "InvalidInput\n",
    });
  },
);
