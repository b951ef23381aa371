/** Strict JSON whose errors give a place and a cause, and never quote the text: metadata may hold a password. */
import { isDeepStrictEqual } from "node:util";
import { getNodeValue, type Node, parseTree, printParseErrorCode, visit } from "jsonc-parser";
import { Failure } from "../engine/errors.js";

const DEEPEST = 64;
const MOST_VALUES = 10_000;

const CAUSES: Readonly<Record<string, string>> = {
  InvalidSymbol: "a word or sign that JSON does not have (names and text go in straight double quotes)",
  InvalidCommentToken: "a comment",
  PropertyNameExpected: "no field name where one is due (is there a comma too many?)",
  ValueExpected: "no value where one is due",
  ColonExpected: "a missing colon",
  CommaExpected: "a missing comma",
  CloseBraceExpected: 'a missing "}" (is the file cut short?)',
  CloseBracketExpected: 'a missing "]" (is the file cut short?)',
  EndOfFileExpected: "more text after the end of the object",
  UnexpectedEndOfString: "a missing closing quote",
};

/** Throws `Failure("InvalidInput")`. */
export function parseJson(text: string): Node {
  let depth = 0;
  let values = 0;
  const count = (): void => {
    if (++values > MOST_VALUES) throw new Failure("InvalidInput", `it has more than ${MOST_VALUES} values.`);
  };
  const enter = (): void => {
    count();
    if (++depth > DEEPEST) throw new Failure("InvalidInput", `it is nested more than ${DEEPEST} levels deep.`);
  };
  const leave = (): void => {
    depth--;
  };
  visit(
    text,
    {
      onLiteralValue: count,
      onObjectBegin: enter,
      onArrayBegin: enter,
      onObjectEnd: leave,
      onArrayEnd: leave,
      onError(code, _offset, _length, line, column) {
        const cause = CAUSES[printParseErrorCode(code)] ?? "a malformed number, character or escape";
        throw new Failure("InvalidInput", `it is not valid JSON: line ${line + 1}, column ${column + 1} has ${cause}.`);
      },
    },
    { disallowComments: true, allowEmptyContent: true },
  );
  const root = parseTree(text);
  if (!root) throw new Failure("InvalidInput", "it is empty.");
  return root;
}

export function valueOf(node: Node | undefined): unknown {
  return node && getNodeValue(node);
}

/** The members of an object as written, repeats included. */
export function membersOf(object: Node): [name: string, value: Node][] {
  return (object.children ?? []).flatMap(({ children: [name, value] = [] }) =>
    name && value ? [[String(name.value).trim(), value] as [string, Node]] : [],
  );
}

/** A field, in any letter case. Null is absent. One given twice with two values is refused, not chosen from. */
export function fieldOf(object: Node, name: string): Node | undefined {
  const [first, ...repeats] = membersOf(object)
    .filter(([written, value]) => written.toLowerCase() === name.toLowerCase() && value.type !== "null")
    .map(([, value]) => value);
  const value = repeats.length > 0 ? valueOf(first) : undefined;
  if (repeats.some((repeat) => !isDeepStrictEqual(valueOf(repeat), value))) {
    throw new Failure("InvalidInput", `${name} is given more than once, with different values.`);
  }
  return first;
}
