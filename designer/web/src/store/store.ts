/** What the parts of the page share. The job's text is the only state of the job: all else follows from it,
 * or is about looking at it. Read with `useDesigner(selector)`; change with the functions of this folder. */
import { create } from "zustand";
import type { Analysis, Catalogue, ElementPath, JobRequest, StepCounts } from "../api/types";
import type { JobDocument, XmlError } from "../document/parse";

export interface OpenFile {
  /** Relative to the folder that is served. */
  path: string;
  /** The text that is on disk, as far as the page knows, and the server's name for that version. */
  saved: string;
  version: string;
  /** A Talend job is shown as what it imports to, and cannot be changed. */
  readOnly: boolean;
}

export interface Snapshot {
  text: string;
  selection: ElementPath[];
}

/** A row link: the output that it leaves, and the attribute that names this output. */
export interface LinkChoice {
  step: ElementPath;
  output: string;
  element: ElementPath;
  attribute: string;
}

/** What opens over the canvas. Paths of files are relative to the folder. */
export type View =
  | { kind: "map"; step: ElementPath }
  | {
      kind: "workbench";
      step?: ElementPath;
      data?: string;
      copybook?: string;
      record?: number;
      byte?: number;
    };

export type DockTab = "problems" | "preview" | "rejects" | "run" | "console";

export interface DesignerState {
  catalogue: Catalogue | null;
  file: OpenFile | null;
  text: string;
  /** The last text that was well formed. It is behind `text` while there is a `syntaxError`. */
  document: JobDocument | null;
  syntaxError: XmlError | null;
  past: Snapshot[];
  future: Snapshot[];

  /** The latest check, with its paths kept up with later edits, and the text that it was made of. */
  analysis: Analysis | null;
  analysedText: string | null;
  contexts: Record<string, string>;
  contextSet: string | undefined;
  /** Of the latest run or preview, by step id. */
  counts: Record<string, StepCounts>;
  countsOf: "run" | "preview" | "sample";

  /** Children of the job: steps, triggers, contexts and notes. None stands for the job itself. */
  selection: ElementPath[];
  link: LinkChoice | null;
  /** A place that the user asked to be taken to. Each request is a new object. */
  revealed: { element: ElementPath; attribute?: string } | null;
  view: View | null;
  /** Null while the dock is folded. */
  dockTab: DockTab | null;
}

/** The part of the state that starts afresh with each job. */
export const NO_JOB = {
  file: null,
  text: "",
  document: null,
  syntaxError: null,
  past: [],
  future: [],
  analysis: null,
  analysedText: null,
  contexts: {},
  contextSet: undefined,
  counts: {},
  countsOf: "run",
  selection: [],
  link: null,
  revealed: null,
  view: null,
} satisfies Partial<DesignerState>;

export const useDesigner = create<DesignerState>(() => ({ ...NO_JOB, catalogue: null, dockTab: null }));

/** The job as the engine's answers take it, with what is not saved. */
export function jobRequest(state = useDesigner.getState()): JobRequest {
  return {
    path: state.file?.path ?? "",
    text: state.text,
    contexts: state.contexts,
    contextSet: state.contextSet,
  };
}

export function select(selection: ElementPath[]): void {
  useDesigner.setState({ selection, link: null });
}

/** Selects the step that holds the element. The canvas scrolls to it, and its form focuses the attribute. */
export function reveal(element: ElementPath, attribute?: string): void {
  useDesigner.setState({
    selection: element.length ? [element.slice(0, 1)] : [],
    link: null,
    revealed: { element, attribute },
  });
}

export function openView(view: View | null): void {
  useDesigner.setState({ view });
}

export function showDock(dockTab: DockTab | null): void {
  useDesigner.setState({ dockTab });
}

export function showCounts(steps: StepCounts[], countsOf: DesignerState["countsOf"]): void {
  useDesigner.setState({ counts: Object.fromEntries(steps.map((step) => [step.id, step])), countsOf });
}
