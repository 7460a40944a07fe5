/** The smallest change of a job's text for each kind of edit, in the manner of the text around it. */
import { encodeText, quoteAttribute } from "./escape";
import type { JobDocument, Span, XmlElement } from "./parse";

export interface Splice extends Span {
  insert: string;
}

/** An element to be written. An attribute without a value is left out. */
export interface NewElement {
  name: string;
  attributes?: Record<string, string | null | undefined>;
  children?: NewElement[];
  text?: string;
}

/** An element that is written already, and goes in as it is. */
export interface WrittenElement {
  source: string;
}

/** The splices must not overlap. Those at one offset go in in their order. */
export function applySplices(text: string, splices: Splice[]): string {
  let result = "";
  let at = 0;
  for (const { from, to, insert } of [...splices].sort((a, b) => a.from - b.from || a.to - b.to)) {
    result += text.slice(at, from) + insert;
    at = Math.max(at, to);
  }
  return result + text.slice(at);
}

/** The one splice that turns `before` into `after`. */
export function difference(before: string, after: string): Splice {
  const most = Math.min(before.length, after.length);
  let from = 0;
  let tail = 0;
  while (from < most && before[from] === after[from]) from++;
  while (tail < most - from && before[before.length - 1 - tail] === after[after.length - 1 - tail]) tail++;
  return { from, to: before.length - tail, insert: after.slice(from, after.length - tail) };
}

export function lineEndOf(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? "\n";
}

function skipBack(text: string, offset: number, characters: string): number {
  while (offset > 0 && characters.includes(text.charAt(offset - 1))) offset--;
  return offset;
}

/** The white space before `offset`, if nothing else is before it on its line. */
function indentAt(text: string, offset: number): string | undefined {
  const start = skipBack(text, offset, " \t");
  return start === 0 || text[start - 1] === "\n" ? text.slice(start, offset) : undefined;
}

/** Where the line break before a thing that starts its line begins; else the thing's own offset. */
function breakBefore(text: string, offset: number): number {
  const start = skipBack(text, offset, " \t");
  if (text[start - 1] !== "\n") return offset;
  return start - (text[start - 2] === "\r" ? 2 : 1);
}

export function indentUnit({ text, root }: JobDocument): string {
  return (root.children[0] && indentAt(text, root.children[0].from)) ?? "  ";
}

function attributesEnd(element: XmlElement): number {
  return element.attributes.at(-1)?.to ?? element.from + 1 + element.name.length;
}

/** Whether a new attribute goes first in its tag, as what the element is called does. */
export function leads(element: XmlElement, name: string): boolean {
  return name === "id" || (name === "name" && !element.attributes.some((each) => each.name === "id"));
}

export function spliceAttribute(
  { text }: JobDocument,
  element: XmlElement,
  name: string,
  value: string | null,
): Splice[] {
  const old = element.attributes.find((each) => each.name === name);
  if (value === (old?.value ?? null)) return [];
  if (value === null)
    return old ? [{ from: skipBack(text, old.from, " \t\r\n"), to: old.to, insert: "" }] : [];
  if (old) return [{ from: old.valueFrom, to: old.to, insert: quoteAttribute(value, text[old.valueFrom]) }];
  const at = leads(element, name) ? element.from + 1 + element.name.length : attributesEnd(element);
  return [{ from: at, to: at, insert: ` ${name}=${quoteAttribute(value)}` }];
}

/** Turns `<name/>` into `<name>content</name>`. */
function openUp(element: XmlElement, content: string): Splice {
  return { from: attributesEnd(element), to: element.to, insert: `>${content}</${element.name}>` };
}

export function spliceText({ text }: JobDocument, element: XmlElement, value: string): Splice[] {
  if (value === element.text) return [];
  const lineEnd = lineEndOf(text);
  const insert = encodeText(value, lineEnd);
  const [first, ...others] = element.runs;
  const { content } = element;

  if (!content) return [openUp(element, insert)];
  if (!first)
    return [{ from: content.from, to: content.from + text.slice(content.from).search(/[^ \t\r\n]/), insert }];
  const written =
    first.cdata && !/]]>|\r/.test(value)
      ? { ...first.cdata, insert: value.replaceAll("\n", lineEnd) }
      : { from: first.from, to: first.to, insert };
  return [written, ...others.map(({ from, to }) => ({ from, to, insert: "" }))];
}

/** `newLine` is a line end and the element's indentation. */
function write(element: NewElement | WrittenElement, newLine: string, unit: string): string {
  if ("source" in element) return element.source;
  const attributes = Object.entries(element.attributes ?? {}).map(([name, value]) =>
    typeof value === "string" ? ` ${name}=${quoteAttribute(value)}` : "",
  );
  const children = (element.children ?? []).map(
    (child) => newLine + unit + write(child, newLine + unit, unit),
  );
  const content =
    encodeText(element.text ?? "", lineEndOf(newLine)) + children.join("") + (children.length ? newLine : "");
  return `<${element.name}${attributes.join("")}${content ? `>${content}</${element.name}>` : "/>"}`;
}

/** The end of an element, or of the comments that follow it on its line. */
function endWithComments(text: string, element: XmlElement): number {
  const comments = /(?:[ \t]*<!--(?:(?!-->)[^])*-->)*/y;
  comments.lastIndex = element.to;
  return element.to + (comments.exec(text)?.[0].length ?? 0);
}

/** Each new child gets a line of its own, after the child before it, so that comments stay with theirs. */
export function spliceChildren(
  document: JobDocument,
  parent: XmlElement,
  index: number,
  elements: (NewElement | WrittenElement)[],
): Splice {
  const { text } = document;
  const unit = indentUnit(document);
  const outer = indentAt(text, parent.from) ?? "";
  const previous = parent.children[index - 1];
  const model = previous ?? parent.children[0];
  const newLine = lineEndOf(text) + ((model && indentAt(text, model.from)) ?? outer + unit);
  const insert = elements.map((element) => newLine + write(element, newLine, unit)).join("");
  const closing = lineEndOf(text) + outer;

  if (!parent.content) return openUp(parent, insert + closing);
  if (model) {
    const at = previous ? endWithComments(text, previous) : breakBefore(text, model.from);
    return { from: at, to: at, insert };
  }
  const at = breakBefore(text, parent.content.to);
  return { from: at, to: at, insert: at < parent.content.to ? insert : insert + closing };
}

/** Removes an element, with its line if it has that to itself. Comments stay. */
export function spliceOut({ text }: JobDocument, element: XmlElement): Splice {
  const endsLine = /[ \t]*\r?\n/y;
  endsLine.lastIndex = element.to;
  return {
    from: endsLine.test(text) ? breakBefore(text, element.from) : element.from,
    to: element.to,
    insert: "",
  };
}

/** Turns an element that holds only white space into `<name/>`. */
export function spliceShut({ text }: JobDocument, element: XmlElement): Splice[] {
  const { content } = element;
  if (!content || text.slice(content.from, content.to).trim()) return [];
  return [{ from: content.from - 1, to: element.to, insert: "/>" }];
}
