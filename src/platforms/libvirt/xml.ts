import { XMLParser } from "fast-xml-parser";

export interface Element {
  readonly name: string;
  readonly attributes: Readonly<Record<string, string | undefined>>;
  readonly text: string;
  readonly children: readonly Element[];
}

/** What the parser gives: `{name: children, ":@": attributes}`, or `{"#text": text}`. */
type Parsed = { ":@"?: Element["attributes"]; "#text"?: string } & Record<string, unknown>;

const parser = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: "",
  parseTagValue: false,
  trimValues: false,
});

function toElement(name: string, attributes: Element["attributes"], content: readonly Parsed[]): Element {
  const children = content.flatMap(({ ":@": own = {}, ...named }) =>
    Object.entries(named).flatMap(([child, inside]) => (Array.isArray(inside) ? toElement(child, own, inside) : [])),
  );
  return { name, attributes, children, text: content.map((node) => node["#text"] ?? "").join("") };
}

/** The document, whose child is the root element. */
export function parseXml(xml: string): Element {
  return toElement("", {}, parser.parse(xml) as Parsed[]);
}

/** The elements at a path such as "domain/devices/disk". */
export function select(from: Element, path: string): Element[] {
  return path
    .split("/")
    .reduce((found, step) => found.flatMap(({ children }) => children.filter(({ name }) => name === step)), [from]);
}

export function textAt(from: Element, path: string): string {
  return select(from, path)[0]?.text ?? "";
}

export function attributesAt(from: Element, path: string): Element["attributes"] {
  return select(from, path)[0]?.attributes ?? {};
}

export function descendants(from: Element): Element[] {
  return from.children.flatMap((child) => [child, ...descendants(child)]);
}
