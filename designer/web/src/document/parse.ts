/** Parses a job's text into elements that know their offsets. Nothing is lost, since the text stays. */
import type { TreeCursor } from "@lezer/common";
import { parser } from "@lezer/xml";
import type { ElementPath } from "../api/types";
import { decodeAttribute, decodeText, plainLineEnds, resolveReference } from "./escape";

export interface Span {
  from: number;
  to: number;
}

export interface XmlAttribute extends Span {
  name: string;
  value: string;
  /** The offset of the opening quote. */
  valueFrom: number;
}

/** Character data between two tags or comments. */
export interface TextRun extends Span {
  value: string;
  /** The CDATA section that is all of the run but for white space. */
  cdata?: Span;
}

export interface XmlElement extends Span {
  name: string;
  path: ElementPath;
  attributes: XmlAttribute[];
  children: XmlElement[];
  /** Empty if there is none but white space. */
  text: string;
  /** The runs that make up `text`. */
  runs: TextRun[];
  /** What lies between the tags; absent for `<name/>`. */
  content?: Span;
}

export interface JobDocument {
  text: string;
  root: XmlElement;
}

export class XmlError extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

const BARE_MARK = "Write < as &lt; and & as &amp;.";
const DEEPEST = 128;

function isBlank(text: string): boolean {
  return /^[ \t\r\n]*$/.test(text);
}

function refuseErrors(cursor: TreeCursor, text: string): void {
  const { name, from, to } = cursor;
  if (cursor.type.isError) throw new XmlError("This is not well-formed XML.", from);
  if (name === "MismatchedCloseTag") throw new XmlError(`${text.slice(from, to)} closes no element.`, from);
  if (name === "MissingCloseTag") throw new XmlError("An element is not closed.", from);
  if (name === "DoctypeDecl") throw new XmlError("A job file has no DOCTYPE.", from);
  if (name === "InvalidEntity" || (name.endsWith("Reference") && !resolveReference(text.slice(from, to))))
    throw new XmlError(BARE_MARK, from);
}

/** Calls `visit` with the cursor on each child in turn, and puts it back. */
function eachChild(cursor: TreeCursor, text: string, visit: (kind: string) => void): void {
  if (!cursor.firstChild()) return;
  do {
    refuseErrors(cursor, text);
    visit(cursor.name);
  } while (cursor.nextSibling());
  cursor.parent();
}

function readAttribute(cursor: TreeCursor, text: string): XmlAttribute {
  const attribute = { name: "", value: "", from: cursor.from, to: cursor.to, valueFrom: 0 };
  eachChild(cursor, text, (kind) => {
    if (kind === "AttributeName") attribute.name = text.slice(cursor.from, cursor.to);
    if (kind !== "AttributeValue") return;
    const raw = text.slice(cursor.from + 1, cursor.to - 1);
    if (raw.includes("<")) throw new XmlError(BARE_MARK, cursor.from + 1 + raw.indexOf("<"));
    eachChild(cursor, text, () => undefined);
    attribute.valueFrom = cursor.from;
    attribute.value = decodeAttribute(raw);
  });
  return attribute;
}

function readTag(cursor: TreeCursor, text: string, element: XmlElement): void {
  eachChild(cursor, text, (kind) => {
    if (kind === "TagName") element.name = text.slice(cursor.from, cursor.to);
    if (kind !== "Attribute") return;
    const read = readAttribute(cursor, text);
    if (attribute(element, read.name) !== undefined)
      throw new XmlError(`${read.name} is given twice.`, read.from);
    element.attributes.push(read);
  });
}

function joinPieces(pieces: TextRun[]): TextRun[] {
  const [first, last] = [pieces[0], pieces.at(-1)];
  const filled = pieces.filter((piece) => piece.cdata ?? !isBlank(piece.value));
  if (!first || !last || !filled[0]) return [];
  if (filled.length === 1 && filled[0].cdata) return [{ ...filled[0], from: first.from, to: last.to }];
  return [{ from: first.from, to: last.to, value: pieces.map((piece) => piece.value).join("") }];
}

function readElement(cursor: TreeCursor, text: string, path: ElementPath): XmlElement {
  const element: XmlElement = {
    name: "",
    path,
    from: cursor.from,
    to: cursor.to,
    attributes: [],
    children: [],
    text: "",
    runs: [],
  };
  let pieces: TextRun[] = [];

  if (path.length >= DEEPEST) throw new XmlError("Elements are nested too deeply for a job.", cursor.from);
  eachChild(cursor, text, (kind) => {
    const { from, to } = cursor;
    if (kind === "Cdata") {
      const cdata = { from: from + "<![CDATA[".length, to: to - "]]>".length };
      eachChild(cursor, text, () => undefined);
      pieces.push({ from, to, cdata, value: plainLineEnds(text.slice(cdata.from, cdata.to)) });
    } else if (kind === "Text" || kind.endsWith("Reference")) {
      pieces.push({ from, to, value: decodeText(text.slice(from, to)) });
    } else {
      element.runs.push(...joinPieces(pieces));
      pieces = [];
      if (kind === "Element")
        element.children.push(readElement(cursor, text, [...path, element.children.length]));
      else if (kind === "OpenTag" || kind === "SelfClosingTag") readTag(cursor, text, element);
      else eachChild(cursor, text, () => undefined);
      if (kind === "OpenTag") element.content = { from: to, to };
      if (kind === "CloseTag" && element.content) element.content.to = from;
    }
  });
  element.text = element.runs.map((run) => run.value).join("");
  return element;
}

/** Throws an XmlError at the first place where the text is not well formed. */
export function parse(text: string): JobDocument {
  const cursor = parser.parse(text).cursor();
  const roots: XmlElement[] = [];

  eachChild(cursor, text, (kind) => {
    if (kind === "Element" && !roots.length) roots.push(readElement(cursor, text, []));
    else if (kind === "Comment" || kind === "ProcessingInst") eachChild(cursor, text, () => undefined);
    else if (text.slice(cursor.from, cursor.to).trim())
      throw new XmlError("This is outside the job.", cursor.from);
  });
  if (!roots[0]) throw new XmlError("The file has no <job>.", 0);
  return { text, root: roots[0] };
}

export function attribute(element: XmlElement | undefined, name: string): string | undefined {
  return element?.attributes.find((each) => each.name === name)?.value;
}

export function childrenNamed(element: XmlElement | undefined, name: string): XmlElement[] {
  return element?.children.filter((child) => child.name === name) ?? [];
}

export function elementAt(document: JobDocument | null, path: ElementPath): XmlElement | undefined {
  return path.reduce<XmlElement | undefined>((element, index) => element?.children[index], document?.root);
}

export function sourceOf(document: JobDocument, span: Span): string {
  return document.text.slice(span.from, span.to);
}

/** Whether `path` is `outer` or lies within it. */
export function isWithin(path: ElementPath, outer: ElementPath): boolean {
  return outer.every((index, depth) => path[depth] === index);
}

export function samePath(a: ElementPath, b: ElementPath): boolean {
  return a.length === b.length && isWithin(a, b);
}

/** From 1. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}
