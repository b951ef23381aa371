import { XMLParser, XMLValidator } from "fast-xml-parser";
import { CloudError, messageOf } from "../../engine/errors.js";

export interface XmlLimits {
  readonly chars: number;
  readonly tags: number;
}

/** The longest string that a hypervisor's protocol carries. */
const USUAL: XmlLimits = { chars: 4 * 2 ** 20, tags: 100_000 };
/** A disk's backing images nest, up to 200 of them. */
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
  // Without it, references such as &#39; stay as they are.
  htmlEntities: true,
  maxNestedTags: MOST_DEPTH,
});

function toElement(name: string, attributes: Element["attributes"], content: readonly Parsed[]): Element {
  const children = content.flatMap(({ ":@": own = {}, ...named }) =>
    Object.entries(named).flatMap(([child, inside]) => (Array.isArray(inside) ? toElement(child, own, inside) : [])),
  );
  return { name, attributes, children, text: content.map((node) => node["#text"] ?? "").join("") };
}

/** The root element, or undefined unless `xml` is one well-formed document. `what` names it in an error. */
export function parseXml(xml: string, what: string, { chars, tags } = USUAL): Element | undefined {
  const refusal = (excess: string): CloudError => new CloudError("fatal", `${what} ${excess}, which is the limit`);
  if (xml.length > chars) throw refusal(`is larger than ${chars / 2 ** 20} MiB`);
  if (xml.split("<", tags + 2).length > tags + 1) throw refusal(`has more than ${tags} tags`);
  // No server writes a DOCTYPE, whose entities could grow.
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
