/** Reads the properties of managed objects, a page at a time. */
import { ifAnswered, isClass } from "../../../engine/errors.js";
import { chunks } from "../../shared/listing.js";
import { type Element, select, textAt } from "../../shared/xml.js";
import { throwFaultAt } from "./faults.js";
import { type MoRef, refElement, refOf } from "./soap.js";
import type { Send, Vim } from "./vim.js";

export interface Content extends MoRef {
  /** Undefined where it is not set. */
  value(path: string): Element | undefined;
  text(path: string): string;
}

export interface Query<T> {
  /** The properties, by type of object. */
  readonly paths: Readonly<Record<string, readonly string[]>>;
  readonly pageSize: number;
  /** Keeps what is needed as plain data, so that a page can be let go. */
  read(content: Content): T;
}

/** A property that could not be read is a failure, and never one that is not set. An object that has gone is left out. */
function contentsIn(response: Element, action: string): Content[] {
  return select(response, "returnval/objects").flatMap((object) => {
    try {
      throwFaultAt(action, object, "missingSet/fault");
    } catch (error) {
      if (isClass(error, "gone")) return [];
      throw error;
    }
    const values = new Map(select(object, "propSet").map((one) => [textAt(one, "name"), select(one, "val")[0]]));
    const value = (path: string): Element | undefined => values.get(path);
    return select(object, "obj").map((obj) => ({ ...refOf(obj), value, text: (path) => value(path)?.text ?? "" }));
  });
}

async function retrieve<T>(vim: Vim, send: Send, query: Query<T>, filter: object): Promise<T[]> {
  const on = vim.manager("propertyCollector");
  const propSet = Object.entries(query.paths).map(([type, pathSet]) => ({ type, pathSet }));
  const args = { specSet: { propSet, ...filter }, options: { maxObjects: query.pageSize } };
  const found: T[] = [];
  for (let token = ""; ; ) {
    const call = token
      ? { method: "ContinueRetrievePropertiesEx", on, args: { token } }
      : { method: "RetrievePropertiesEx", on, args };
    // A copy, since a part of a text holds on to the whole.
    const response = await send(call, (page, action) =>
      found.push(...structuredClone(contentsIn(page, action).map((content) => query.read(content)))),
    );
    token = textAt(response, "returnval/token");
    if (!token) return found;
  }
}

/** Every object of these types that the user can see, in all datacenters. */
export function listAll<T>(vim: Vim, query: Query<T>): Promise<T[]> {
  return vim.inSession(async (send) => {
    const args = { container: refElement(vim.manager("rootFolder")), type: Object.keys(query.paths), recursive: true };
    const made = await send({ method: "CreateContainerView", on: vim.manager("viewManager"), args });
    const view = { type: "ContainerView", key: textAt(made, "returnval") };
    const selectSet = { "@xsi:type": "TraversalSpec", type: view.type, path: "view", skip: false };
    const found = await retrieve(vim, send, query, { objectSet: { obj: refElement(view), skip: true, selectSet } });
    await ifAnswered(send({ method: "DestroyView", on: view }));
    return found;
  });
}

/** Those of these objects that still exist. */
export async function readEach<T>(vim: Vim, objects: readonly MoRef[], query: Query<T>): Promise<T[]> {
  const found: T[] = [];
  for (const some of chunks(objects, query.pageSize)) {
    // Without that flag, one object that has gone fails the whole read.
    const filter = { objectSet: some.map((one) => ({ obj: refElement(one) })), reportMissingObjectsInResults: true };
    found.push(...(await vim.inSession((send) => retrieve(vim, send, query, filter))));
  }
  return found;
}
