/** The editor of one parameter's text or code. It reads and writes the job itself, completes what is typed,
 * and underlines what the engine objects to. */
import "./code.css";
import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  startCompletion,
} from "@codemirror/autocomplete";
import { insertNewlineKeepIndent, standardKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { setDiagnostics, type Diagnostic } from "@codemirror/lint";
import { Annotation, Compartment, EditorState, type Extension, type Text } from "@codemirror/state";
import { EditorView, keymap, placeholder, tooltips } from "@codemirror/view";
import { useEffect, useLayoutEffect, useRef, type RefObject } from "react";
import type { ElementPath, Remark } from "../api/types";
import { elementAt } from "../document/parse";
import { whyLocked } from "../store/edits";
import { useDesigner } from "../store/store";
import { codeLook } from "../ui/code";
import { classes } from "../ui/controls";
import { complete, type Suggest } from "./completion";
import { LANGUAGES, type Language } from "./languages";
import { reasonOf, useProblems, valueOf, writeValue } from "./value";

export interface CodeEditorProps {
  element: ElementPath;
  attribute: string;
  label: string;
  /** By default Java. */
  language?: Language;
  /** Enter starts a new line. Otherwise only Shift+Enter does. */
  multiline?: boolean;
  /** It is written as the element's text, unless the attribute is there. */
  content?: boolean;
  placeholder?: string;
  autoFocus?: boolean;
  className?: string;
  suggest?: Suggest;
  onEnter?: () => void;
  onBlur?: () => void;
}

const fromJob = Annotation.define<boolean>();
const settings = new Compartment();

function read({ element, attribute, content }: CodeEditorProps, state = useDesigner.getState()): string {
  return valueOf(elementAt(state.document, element), attribute, content) ?? "";
}

/** Underlines the word or mark at the problem's place, and at the end of the text the last one. */
function diagnose(doc: Text, problem: Remark): Diagnostic[] {
  if (!problem.column) return [];
  const line = doc.line(Math.min(problem.codeLine ?? 1, doc.lines));
  const start = Array.from(line.text)
    .slice(0, problem.column - 1)
    .join("").length;
  const size = /^([\p{L}\d_]+|"[^"]*"?|.)/u.exec(line.text.slice(start))?.[0].length;
  const from = line.from + (size ? start : Math.max(0, line.text.trimEnd().length - 1));
  return [{ from, to: Math.min(from + (size ?? 1), line.to), severity: "error", message: reasonOf(problem) }];
}

function behaviour(latest: RefObject<CodeEditorProps>, onChange: (text: string) => void): Extension {
  const { language = "java" } = latest.current;
  const enter = (view: EditorView) => {
    if (latest.current.multiline) return insertNewlineKeepIndent(view);
    latest.current.onEnter?.();
    return true;
  };
  return [
    codeLook,
    LANGUAGES[language],
    language === "java" ? [closeBrackets(), bracketMatching(), keymap.of(closeBracketsKeymap)] : [],
    EditorView.lineWrapping,
    tooltips({ parent: document.body }),
    autocompletion({
      override: [(context) => complete(context, { ...latest.current, language })],
      icons: false,
      tooltipClass: () => "code-completions",
    }),
    keymap.of([
      { key: "Tab", run: acceptCompletion },
      { key: "Enter", run: enter, shift: insertNewlineKeepIndent },
      ...standardKeymap.filter(({ key = "" }) => latest.current.multiline === true || !/Up|Down/.test(key)),
    ]),
    EditorView.updateListener.of((update) => {
      if (update.docChanged && !update.transactions.some((each) => each.annotation(fromJob)))
        onChange(update.state.doc.toString());
    }),
    EditorView.domEventHandlers({
      blur: () => latest.current.onBlur?.(),
      click: (_, view) => {
        if (latest.current.suggest && !view.state.doc.length) startCompletion(view);
      },
    }),
  ];
}

export function CodeEditor(props: CodeEditorProps) {
  const { label, multiline, placeholder: hint } = props;
  const value = useDesigner((state) => read(props, state));
  const locked = useDesigner((state) => !!whyLocked(state));
  const problems = useProblems(props.element, props.attribute);
  const invalid = problems.length > 0;
  const box = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const latest = useRef(props);
  /** The job may hold less than was typed, as when that is only white space. */
  const written = useRef(value);

  useLayoutEffect(() => {
    latest.current = props;
  });
  useLayoutEffect(() => {
    const write = (text: string) => {
      writeValue(latest.current.element, latest.current.attribute, text, latest.current.content);
      written.current = read(latest.current);
    };
    const doc = read(latest.current);
    const view = new EditorView({
      parent: box.current ?? undefined,
      doc,
      selection: { anchor: doc.length },
      extensions: [behaviour(latest, write), settings.of([])],
    });
    editor.current = view;
    if (latest.current.autoFocus) view.focus();
    return () => view.destroy();
  }, []);
  useLayoutEffect(() => {
    const attributes = {
      "aria-label": label,
      "aria-multiline": String(!!multiline),
      "aria-invalid": String(invalid),
    };
    editor.current?.dispatch({
      effects: settings.reconfigure([
        EditorView.contentAttributes.of(attributes),
        EditorState.readOnly.of(locked),
        hint ? placeholder(hint) : [],
      ]),
    });
  }, [label, multiline, invalid, locked, hint]);
  useEffect(() => {
    const view = editor.current;
    if (!view || value === written.current || value !== read(latest.current)) return;
    written.current = value;
    const insert = view.state.toText(value);
    view.dispatch({
      changes: { from: 0, to: view.state.doc.length, insert },
      selection: { anchor: insert.length },
      annotations: fromJob.of(true),
    });
  }, [value]);
  useEffect(() => {
    const view = editor.current;
    view?.dispatch(
      setDiagnostics(
        view.state,
        problems.flatMap((problem) => diagnose(view.state.doc, problem)),
      ),
    );
  }, [problems]);

  return (
    <div
      ref={box}
      className={classes(
        "code-editor",
        multiline && "multiline",
        invalid && "invalid",
        locked && "locked",
        props.className,
      )}
    />
  );
}
