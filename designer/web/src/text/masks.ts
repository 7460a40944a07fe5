/** Draws passwords as dots, except the one that the cursor is in. The text itself stays as it is. */
import {
  Decoration,
  ViewPlugin,
  type DecorationSet,
  type EditorView,
  type ViewUpdate,
} from "@codemirror/view";
import { findPasswordsInXml } from "../ui/passwords";

const MASK = Decoration.mark({ class: "text-masked" });

function masksOf(view: EditorView): DecorationSet {
  const { doc, selection } = view.state;
  // A tag may begin above what is in view.
  const start = doc.lineAt(Math.max(0, view.viewport.from - 2000)).from;
  const head = view.hasFocus ? selection.main.head : -1;
  return Decoration.set(
    findPasswordsInXml(doc.sliceString(start, view.viewport.to))
      .map(({ from, to }) => MASK.range(start + from, start + to))
      .filter(({ from, to }) => head < from || head > to),
    true,
  );
}

export const passwordMasks = ViewPlugin.define(
  (view) => ({
    masks: masksOf(view),
    update(update: ViewUpdate) {
      if (update.docChanged || update.viewportChanged || update.selectionSet || update.focusChanged)
        this.masks = masksOf(update.view);
    },
  }),
  { decorations: ({ masks }) => masks },
);
