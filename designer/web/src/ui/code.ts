/** What every CodeMirror editor of the page starts from: its look, and the nonce that its styles need. */
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const theme = EditorView.theme({
  "&": { color: "var(--text)", fontSize: "var(--size-mono)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.55" },
  "& .cm-content": { caretColor: "var(--text)" },
  ".cm-placeholder": { color: "var(--text-faint)" },
  ".cm-gutters": { border: "none", backgroundColor: "var(--surface)", color: "var(--text-faint)" },
  ".cm-panels": { backgroundColor: "var(--sunken)", color: "var(--text)" },
  ".cm-tooltip": {
    border: "1px solid var(--border)",
    borderRadius: "var(--radius)",
    backgroundColor: "var(--raised)",
    boxShadow: "var(--shadow)",
  },
  ".cm-tooltip-autocomplete ul li[aria-selected]": {
    backgroundColor: "var(--accent-soft)",
    color: "var(--text)",
  },
  ".cm-diagnostic": { fontFamily: "var(--font)", maxWidth: "70ch" },
  ".cm-diagnostic-error": { borderLeft: "3px solid var(--error)" },
});

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.attributeName], color: "var(--code-keyword)" },
  { tag: [tags.string, tags.attributeValue], color: "var(--code-string)" },
  { tag: [tags.number, tags.bool, tags.null, tags.character], color: "var(--code-number)" },
  { tag: [tags.tagName, tags.typeName], color: "var(--code-name)" },
  { tag: [tags.comment, tags.angleBracket, tags.processingInstruction], color: "var(--text-faint)" },
]);

const nonce = document.querySelector<HTMLMetaElement>('meta[name="style-nonce"]')?.content ?? "";

export const codeLook: Extension = [theme, syntaxHighlighting(colours), EditorView.cspNonce.of(nonce)];
