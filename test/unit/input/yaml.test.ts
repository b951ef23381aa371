import { expect, test } from "@jest/globals";
import { parseYaml, parseYamlDocuments } from "../../../src/input/yaml.js";

const lines = (count: number, line: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => line(index)).join("\n");

test("a file is read as people save it", () => {
  const text = "\ufeffbase: &base {port: 1, on: true}\r\nmine:\r\n  <<: *base\r\n  day: 2024-01-02\r\n---\r\n";
  const utf16 = Buffer.from(text, "utf16le");
  for (const input of [text, Buffer.from(text), utf16, Buffer.from(utf16).swap16()]) {
    expect(parseYaml(input, "f")).toMatchObject({ mine: { port: 1, on: true, day: "2024-01-02" } });
  }
  expect(parseYaml("# nothing\n", "f")).toBeUndefined();
});

test("scalars can stay text, so that a password of digits keeps its zeros", () => {
  const read = parseYaml("a: 007\nb: true\nc:\nd: !!int 1\n<<: {e: 1e3}", "f", { text: true });
  expect(read).toEqual({ a: "007", b: "true", c: null, d: "1", e: "1e3" });
});

test("many keys, many documents and a long scalar are read", () => {
  const keys = lines(90_000, (index) => `k${index}: v`);
  expect(Object.keys(parseYaml(keys, "f") as object)).toHaveLength(90_000);
  expect(parseYamlDocuments("---\na: b\n".repeat(5000), "f")).toHaveLength(5000);
  expect(parseYaml("x".repeat(5e6), "f")).toHaveLength(5e6);
});

const laughs = (use: (alias: string) => string): string =>
  `a0: &a0 {x: y}\n${lines(30, (index) => `a${index + 1}: &a${index + 1} ${use(`*a${index}`)}`)}`;

test.each([
  ["brackets", "[".repeat(800_000), "is nested more than 100 levels deep"],
  ["dashes", "- ".repeat(400_000), "is nested more than 100 levels deep"],
  ["an alias of its own parent", "&a [*a]", "is nested more than 100 levels deep"],
  ["aliases of aliases", laughs((alias) => `[${alias}, ${alias}]`), "has aliases that expand to too much"],
  ["aliases of a long text", `- &a ${"x".repeat(1e5)}\n${"- *a\n".repeat(99)}`, "has aliases that expand to too much"],
  [
    "merges of a large map",
    `- &a\n${lines(1000, (index) => `  k${index}: v`)}\n${"- <<: *a\n".repeat(1000)}`,
    "has aliases that expand to too much",
  ],
  ["too many values", `[${"a,".repeat(1_000_001)}]`, "has more than 1 million values"],
  ["too many lines", "\n".repeat(3e7), "has more than 2 million lines"],
  ["too many bytes", Buffer.alloc(2 ** 25 + 1), "is larger than 32 MiB"],
  ["two documents", "a: 1\n---\na: 2", "holds several YAML documents, but must hold one"],
  ["a repeated key", "a: 1\na: 2", "is not valid YAML at line 2 (duplicated mapping key)"],
  ["a password that looks like an alias", "password: *hunter2", "is not valid YAML at line 1 (unidentified alias)"],
  ["a password that looks like a tag", "password: !hunter2", "is not valid YAML at line 1 (unknown tag)"],
  ["a password that looks like a handle", "password: !hunter!2", "is not valid YAML at line 1 (undeclared tag handle)"],
])("a file with %s is refused with the cause, and not quoted", (_, input, cause) => {
  expect(() => parseYaml(input, "f")).toThrow(
    expect.objectContaining({ outcome: "InvalidInput", message: `f ${cause}.` }),
  );
});
