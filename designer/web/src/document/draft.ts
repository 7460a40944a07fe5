/** A series of edits of one text. Each sees the result of those before it, so paths shift as elements come
 * and go. The text is parsed again only when that is needed: any number of different attributes cost one
 * parse, and so does each call of insert, remove or move, whatever the number of its elements. */
import type { Edit, ElementPath } from "../api/types";
import { elementAt, isWithin, parse, sourceOf, type JobDocument, type XmlElement } from "./parse";
import {
  applySplices,
  leads,
  spliceAttribute,
  spliceChildren,
  spliceOut,
  spliceShut,
  spliceText,
  type NewElement,
  type Splice,
  type WrittenElement,
} from "./splices";

export class Draft {
  private pending: Splice[] = [];
  /** The attributes and texts that `pending` changes, or "all" once it changes the structure. */
  private touched: Set<string> | "all" = new Set();

  constructor(private parsed: JobDocument) {}

  /** The document with all the edits so far. */
  get document(): JobDocument {
    if (this.pending.length) this.parsed = parse(applySplices(this.parsed.text, this.pending));
    this.pending = [];
    this.touched = new Set();
    return this.parsed;
  }

  element(path: ElementPath): XmlElement {
    return find(this.document, path);
  }

  /** Sets an attribute, or with null removes it. */
  set(path: ElementPath, name: string, value: string | null): void {
    const element = this.touch(path, name);
    const splices = spliceAttribute(this.parsed, element, name, value);
    // First also before an attribute that is still to be written in the same place.
    if (leads(element, name)) this.pending.unshift(...splices);
    else this.pending.push(...splices);
  }

  setText(path: ElementPath, value: string): void {
    const element = this.touch(path, "");
    this.pending.push(...spliceText(this.parsed, element, value));
  }

  apply(edits: Edit[]): void {
    for (const { element, attribute, value } of edits)
      if (attribute === undefined) this.setText(element, value ?? "");
      else this.set(element, attribute, value);
  }

  /** Adds children before the child `index`, by default at the end. Gives the path of the first. */
  insert(parent: ElementPath, elements: (NewElement | WrittenElement)[], index = Infinity): ElementPath {
    const element = this.element(parent);
    const at = Math.min(index, element.children.length);
    if (elements.length) this.restructure([spliceChildren(this.parsed, element, at, elements)]);
    return [...parent, at];
  }

  /** The paths are those from before the call. A parent that is left empty becomes `<name/>`. */
  remove(...paths: ElementPath[]): void {
    const { document } = this;
    const [first] = paths;
    this.restructure(paths.map((path) => spliceOut(document, find(document, path))));
    const parent = first?.slice(0, -1) ?? [];
    const emptied =
      parent.length > 0 && paths.every((path) => path.length > parent.length && isWithin(path, parent));
    if (emptied && find(document, parent).children.length <= paths.length)
      this.restructure(spliceShut(this.document, this.element(parent)));
  }

  /** Moves an element among its siblings, so that it becomes the child `index`. Gives its new path. */
  move(path: ElementPath, index: number): ElementPath {
    const { document } = this;
    const element = find(document, path);
    const parent = find(document, path.slice(0, -1));
    const old = path.at(-1) ?? 0;
    const to = Math.max(0, Math.min(index, parent.children.length - 1));
    if (to !== old) {
      const copy = spliceChildren(document, parent, to > old ? to + 1 : to, [
        { source: sourceOf(document, element) },
      ]);
      this.restructure([spliceOut(document, element), copy]);
    }
    return [...parent.path, to];
  }

  private touch(path: ElementPath, name: string): XmlElement {
    const key = `${path.join()} ${name}`;
    const settled = this.touched === "all" || this.touched.has(key) ? this.document : this.parsed;
    if (this.touched !== "all") this.touched.add(key);
    return find(settled, path);
  }

  private restructure(splices: Splice[]): void {
    this.pending = splices;
    this.touched = "all";
  }
}

function find(document: JobDocument, path: ElementPath): XmlElement {
  const element = elementAt(document, path);
  if (!element) throw new Error(`The job has no element ${path.join("/")}.`);
  return element;
}
