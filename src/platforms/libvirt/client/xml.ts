import { XMLParser, XMLValidator } from "fast-xml-parser";
import { CloudError, messageOf } from "../../../engine/errors.js";

/** The longest string that libvirt's protocol carries. */
const MOST_CHARS = 4 * 2 ** 20;
const MOST_TAGS = 100_000;
/** A disk's backing images nest, and libvirt allows 200 of them. */
const MOST_DEPTH = 256;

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
  maxNestedTags: MOST_DEPTH,
});

function toElement(name: string, attributes: Element["attributes"], content: readonly Parsed[]): Element {
  const children = content.flatMap(({ ":@": own = {}, ...named }) =>
    Object.entries(named).flatMap(([child, inside]) => (Array.isArray(inside) ? toElement(child, own, inside) : [])),
  );
  return { name, attributes, children, text: content.map((node) => node["#text"] ?? "").join("") };
}

/** The root element, or undefined unless `xml` is one well-formed document. `what` names it in an error. */
export function parseXml(xml: string, what: string): Element | undefined {
  const refusal = (excess: string): CloudError => new CloudError("fatal", `${what} ${excess}, which is the limit`);
  if (xml.length > MOST_CHARS) throw refusal(`is larger than ${MOST_CHARS / 2 ** 20} MiB`);
  if (xml.split("<", MOST_TAGS + 2).length > MOST_TAGS + 1) throw refusal(`has more than ${MOST_TAGS} tags`);
  // libvirt writes no DOCTYPE, whose entities could grow.
  if (/^\s*<[!?]/.test(xml) || XMLValidator.validate(xml) !== true) return undefined;
  try {
    const { children } = toElement("", {}, parser.parse(xml) as Parsed[]);
    return children.length === 1 ? children[0] : undefined;
  } catch (error) {
    if (/nested/i.test(messageOf(error))) throw refusal(`is nested more than ${MOST_DEPTH} deep`);
    return undefined;
  }
}

/** The elements at a path such as "devices/disk". */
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

/** The element and all below it, but for those with a name in `except` and all below them. */
export function subtree(from: Element, except: ReadonlySet<string>): Element[] {
  const found = [from];
  for (const { children } of found) for (const child of children) if (!except.has(child.name)) found.push(child);
  return found;
}
