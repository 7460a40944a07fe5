/** A CodeMirror editor that is kept in step with the store: its text, its problems and its selection. */
import { defaultKeymap, indentWithTab } from "@codemirror/commands";
import { xml } from "@codemirror/lang-xml";
import { indentOnInput, indentUnit } from "@codemirror/language";
import { lintGutter, setDiagnostics, type Diagnostic } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { Annotation, EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers, type ViewUpdate } from "@codemirror/view";
import type { Remark } from "../api/types";
import { plainLineEnds } from "../document/escape";
import { elementAt, type JobDocument, type Span } from "../document/parse";
import { difference, indentUnit as indentUnitOf, type Splice } from "../document/splices";
import { replaceText } from "../store/edits";
import { select, useDesigner, type DesignerState } from "../store/store";
import { codeLook } from "../ui/code";
import { passwordMasks } from "./masks";
import { applyShown, fromShown, shownText, toShown } from "./shown";

const fromStore = Annotation.define<true>();
const markSelected = StateEffect.define<Span[]>();
const SELECTED_LINE = Decoration.line({ class: "text-selected" });

const selectedLines = StateField.define({
  create: () => Decoration.none,
  update(marks, { changes, effects, newDoc }) {
    const spans = effects.find((effect) => effect.is(markSelected))?.value;
    if (!spans) return marks.map(changes);
    const starts = new Set<number>();
    for (const { from, to } of spans)
      for (let line = newDoc.lineAt(from).number; line <= newDoc.lineAt(to).number; line++)
        starts.add(newDoc.line(line).from);
    return Decoration.set(
      [...starts].map((start) => SELECTED_LINE.range(start)),
      true,
    );
  },
  provide: (field) => EditorView.decorations.from(field),
});

function tellStore(update: ViewUpdate): void {
  if (update.transactions.some((transaction) => transaction.annotation(fromStore))) return;
  if (update.docChanged) {
    const splices: Splice[] = [];
    update.changes.iterChanges((from, to, _newFrom, _newTo, insert) =>
      splices.push({ from, to, insert: insert.toString() }),
    );
    replaceText(applyShown(useDesigner.getState().text, splices), "text");
  }
  const { text, document, syntaxError, selection } = useDesigner.getState();
  if (!update.selectionSet || syntaxError) return;
  const offset = fromShown(text, update.state.selection.main.head);
  const element = document?.root.children.find(
    ({ name, from, to }) => from <= offset && offset <= to && name !== "layout",
  );
  if (element && (selection.length !== 1 || selection[0]?.[0] !== element.path[0])) select([element.path]);
}

/** The attribute that a remark is about, or else its element's name. */
function spanOf(
  document: JobDocument,
  { element: path, attribute }: Pick<Remark, "element" | "attribute">,
): Span | undefined {
  const element = path && elementAt(document, path);
  return (
    element?.attributes.find(({ name }) => name === attribute) ??
    (element && { from: element.from + 1, to: element.from + 1 + element.name.length })
  );
}

function shownSpan(text: string, { from, to }: Span): Span {
  return { from: toShown(text, from), to: toShown(text, to) };
}

function diagnosticsOf(
  { text, document, syntaxError, analysis }: DesignerState,
  { doc }: EditorState,
): Diagnostic[] {
  if (syntaxError) {
    const { offset, message } = syntaxError;
    return [
      {
        ...shownSpan(text, { from: offset, to: Math.min(offset + 1, text.length) }),
        message,
        severity: "error",
      },
    ];
  }
  return (analysis?.problems ?? []).map((problem) => {
    const span = document && spanOf(document, problem);
    const { from, to } = span
      ? shownSpan(text, span)
      : doc.line(Math.max(1, Math.min(problem.line ?? 1, doc.lines)));
    return { from, to, message: problem.message, severity: "error" };
  });
}

function showText(view: EditorView, text: string): void {
  const change = difference(view.state.doc.toString(), shownText(text));
  if (change.from === change.to && !change.insert) return;
  // With the focus here, that is an undo or a change on disk, which the user wants to see.
  const cursor = view.hasFocus
    ? { selection: { anchor: change.from + change.insert.length }, scrollIntoView: true }
    : {};
  view.dispatch({ changes: change, annotations: fromStore.of(true), ...cursor });
}

function showSelection(view: EditorView, { text, document, selection }: DesignerState): void {
  const spans = selection
    .flatMap((path) => elementAt(document, path) ?? [])
    .map((element) => shownSpan(text, element));
  view.dispatch({ effects: markSelected.of(spans), annotations: fromStore.of(true) });
}

function moveCursor(
  view: EditorView,
  { text, document, syntaxError }: DesignerState,
  place: Pick<Remark, "element" | "attribute">,
): void {
  const offset = syntaxError?.offset ?? (document && spanOf(document, place))?.from;
  if (offset === undefined) return;
  const anchor = toShown(text, offset);
  view.dispatch({
    selection: { anchor },
    effects: EditorView.scrollIntoView(anchor, { y: "nearest", yMargin: 80 }),
    annotations: fromStore.of(true),
  });
}

function follow(view: EditorView, now: DesignerState, before?: DesignerState): void {
  const differs = (...keys: (keyof DesignerState)[]) => keys.some((key) => now[key] !== before?.[key]);
  if (differs("text")) showText(view, now.text);
  if (differs("analysis", "syntaxError"))
    view.dispatch(setDiagnostics(view.state, diagnosticsOf(now, view.state)));
  if (differs("selection", "document") && !now.syntaxError) showSelection(view, now);
  if (before && differs("revealed") && now.revealed) moveCursor(view, now, now.revealed);
  else if (differs("selection") && !view.hasFocus) moveCursor(view, now, { element: now.selection[0] });
}

/** Gives the function that takes the editor down. */
export function mountEditor(parent: HTMLElement, readOnly: boolean): () => void {
  const { text, document } = useDesigner.getState();
  const view = new EditorView({
    parent,
    doc: shownText(text),
    extensions: [
      EditorState.lineSeparator.of("\n"),
      EditorState.readOnly.of(readOnly),
      EditorView.clipboardInputFilter.of(plainLineEnds),
      EditorView.contentAttributes.of({ "aria-label": "Text of the job" }),
      EditorView.updateListener.of(tellStore),
      // That key runs the job.
      keymap.of([...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...searchKeymap, indentWithTab]),
      EditorView.lineWrapping,
      lintGutter(),
      lineNumbers(),
      indentOnInput(),
      indentUnit.of(document && indentUnitOf(document).startsWith("\t") ? "\t" : "  "),
      search({ top: true }),
      xml(),
      selectedLines,
      passwordMasks,
      codeLook,
    ],
  });
  follow(view, useDesigner.getState());
  const unsubscribe = useDesigner.subscribe((now, before) => follow(view, now, before));
  return () => {
    unsubscribe();
    view.destroy();
  };
}
