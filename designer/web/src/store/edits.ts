/** Every change of the job's text, and the one history of them. */
import type { Analysis, ElementPath, Remark } from "../api/types";
import { Draft } from "../document/draft";
import { follower, type Follower } from "../document/follow";
import { parse, XmlError, type JobDocument } from "../document/parse";
import { notify } from "../ui/notices";
import { NO_JOB, useDesigner, type DesignerState, type OpenFile, type Snapshot } from "./store";

const LONGEST_HISTORY = 500;
const MERGE_WITHIN_MS = 1500;

let lastEdit: { merge?: string; time: number } = { time: 0 };

function followAnalysis(analysis: Analysis, follow: Follower): Analysis {
  const move = <Item extends { element?: ElementPath }>(item: Item): Item[] => {
    const element = item.element && follow(item.element);
    if (element === item.element) return [item];
    return element ? [{ ...item, element }] : [];
  };
  const unmoved = ({ element }: Pick<Remark, "element">) => !element || follow(element) === element;
  const { steps, problems, notes } = analysis;

  if ([steps, problems, notes].every((items) => items.every(unmoved))) return analysis;
  return {
    ...analysis,
    steps: steps.flatMap(move),
    problems: problems.flatMap(move),
    notes: notes.flatMap(move),
  };
}

/** The state for a new document, in which all that points at a step still points at that step. */
function withDocument(state: DesignerState, document: JobDocument): Partial<DesignerState> {
  const follow = follower(state.document ?? document, document);
  const selection = state.selection.map(follow).filter((path) => path !== undefined);
  const viewed = state.view?.step && follow(state.view.step);
  const [source, reader] = state.link ? [follow(state.link.step), follow(state.link.element)] : [];

  return {
    text: document.text,
    document,
    syntaxError: null,
    analysis: state.analysis && followAnalysis(state.analysis, follow),
    selection: state.selection.every((path, i) => path === selection[i]) ? state.selection : selection,
    link: state.link && source && reader ? { ...state.link, step: source, element: reader } : null,
    view:
      viewed === state.view?.step
        ? state.view
        : state.view && viewed
          ? { ...state.view, step: viewed }
          : null,
  };
}

function withText(state: DesignerState, text: string): Partial<DesignerState> {
  try {
    return withDocument(state, parse(text));
  } catch (error) {
    if (error instanceof XmlError) return { text, syntaxError: error };
    throw error;
  }
}

function record(change: Partial<DesignerState>, merge?: string): void {
  const { text, selection, past } = useDesigner.getState();
  if (change.text === text) return;
  const merges =
    merge !== undefined && merge === lastEdit.merge && Date.now() - lastEdit.time < MERGE_WITHIN_MS;
  lastEdit = { merge, time: Date.now() };
  useDesigner.setState({
    ...change,
    past: merges ? past : [...past.slice(-LONGEST_HISTORY), { text, selection }],
    future: [],
  });
}

/** Why the job cannot be edited through its elements just now, if it cannot. */
export function whyLocked({ file, syntaxError }: DesignerState): string | undefined {
  if (file?.readOnly) return "A Talend job is read-only. Save it as a Millrace job to change it.";
  return syntaxError ? "The text is not well-formed XML. Mend it, or undo." : undefined;
}

/** Makes one undo step of all that `change` does, and gives its result. Edits in quick succession with the
 * same `merge` key, such as the keystrokes in one field, make one step together. */
export function edit<Result>(change: (draft: Draft) => Result, merge?: string): Result | undefined {
  const state = useDesigner.getState();
  const reason = whyLocked(state);
  if (reason) notify(reason);
  if (reason || !state.document) return undefined;

  const draft = new Draft(state.document);
  const result = change(draft);
  record(withDocument(state, draft.document), merge);
  return result;
}

/** Sets or removes one attribute, as a field does while it is typed in. */
export function setAttribute(element: ElementPath, name: string, value: string | null): void {
  edit((draft) => draft.set(element, name, value), `${element.join()} ${name}`);
}

/** Replaces the whole text, which need not be well formed. */
export function replaceText(text: string, merge?: string): void {
  record(withText(useDesigner.getState(), text), merge);
}

export function loadJob(file: OpenFile, text: string): void {
  lastEdit = { time: 0 };
  useDesigner.setState({ ...NO_JOB, file, ...withText({ ...useDesigner.getState(), ...NO_JOB }, text) });
}

function travel(from: "past" | "future", to: "past" | "future"): void {
  const state = useDesigner.getState();
  const target = state[from].at(-1);
  if (!target) return;
  const here: Snapshot = { text: state.text, selection: state.selection };
  lastEdit = { time: 0 };
  useDesigner.setState({
    ...withText(state, target.text),
    selection: target.selection,
    link: null,
    [from]: state[from].slice(0, -1),
    [to]: [...state[to], here],
  });
}

export function undo(): void {
  travel("past", "future");
}

export function redo(): void {
  travel("future", "past");
}
