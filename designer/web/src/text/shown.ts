/** The editor shows a text without its byte order mark and the CR of each CRLF. These stay in the job's text,
 * wherever they are, so offsets differ between the two. */
import { applySplices, lineEndOf, type Splice } from "../document/splices";

const HIDDEN = /^\uFEFF|\r(?=\n)/g;

export function shownText(text: string): string {
  return text.replace(HIDDEN, "");
}

export function toShown(text: string, offset: number): number {
  return (
    offset - [...text.slice(0, offset + 1).matchAll(HIDDEN)].filter(({ index }) => index < offset).length
  );
}

/** An offset at the end of a line lies before its CR, and one at the start after the mark. */
export function fromShown(text: string, offset: number): number {
  for (const { 0: hidden, index } of text.matchAll(HIDDEN)) {
    if (hidden === "\r" && index >= offset) break;
    offset++;
  }
  return offset;
}

/** The text after splices that were made in what is shown of it. */
export function applyShown(text: string, splices: Splice[]): string {
  const lineEnd = lineEndOf(text);
  return applySplices(
    text,
    splices.map(({ from, to, insert }) => ({
      from: fromShown(text, from),
      to: fromShown(text, to),
      insert: insert.replaceAll("\n", lineEnd),
    })),
  );
}
