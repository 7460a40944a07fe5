/** What the page itself can offer for a parameter: the input's columns, the job's steps, the folder's files. */
import type { Completion } from "@codemirror/autocomplete";
import type { Analysis, ElementPath, Field, Param } from "../api/types";
import type { Suggest } from "../code/completion";
import { folderOf, useFolder } from "../files/folder";
import { factsOf } from "../store/analysis";
import { useDesigner } from "../store/store";

export function inputOf(analysis: Analysis | null, element: ElementPath): Field[] {
  const input = factsOf(analysis, element)?.input;
  return (input === undefined ? undefined : analysis?.schemas[input]) ?? [];
}

/** The ways to name the rows of another step: STEP for its main output, and STEP.OUTPUT. */
export function sourcesFor(analysis: Analysis | null, element: ElementPath): string[] {
  return (analysis?.steps ?? [])
    .filter((step) => step.element[0] !== element[0])
    .flatMap(({ id, outputs }) => outputs.map(({ name }) => (name === "out" ? id : `${id}.${name}`)));
}

/** A path of the folder, as the open job has to spell it. */
export function fromJob(path: string): string {
  const from = folderOf(useDesigner.getState().file?.path ?? "")
    .split("/")
    .slice(0, -1);
  const to = path.split("/");
  let shared = 0;
  while (shared < from.length && from[shared] === to[shared]) shared++;
  return [...from.slice(shared).map(() => ".."), ...to.slice(shared)].join("/") || ".";
}

export function pathsFor(param: Param): { path: string; size?: number }[] {
  const { files } = useFolder.getState();
  if (param.holds !== "folder") return files.map(({ path, size }) => ({ path: fromJob(path), size }));
  const folders = new Set(files.map(({ path }) => folderOf(path).slice(0, -1)));
  return [...folders].map((folder) => ({ path: fromJob(folder) }));
}

function columnsOf(element: ElementPath): Completion[] {
  return inputOf(useDesigner.getState().analysis, element).map(({ name, type }) => ({
    label: name,
    detail: type,
  }));
}

/** A name after each comma, and after a name one of the words that may follow it. */
function suggestInList(element: ElementPath, words: string[]): Suggest {
  return (before) => {
    const entries = before.split(",").map((entry) => entry.trimStart());
    const last = entries.pop() ?? "";
    const columns = columnsOf(element);
    const [, name, word = ""] = /^(\S+)\s+(?:\S+\s+)*(\S*)$/.exec(last) ?? [];
    if (columns.some(({ label }) => label === name))
      return { typed: word.length, options: word ? words.map((label) => ({ label })) : [] };
    const listed = new Set(entries.map((entry) => entry.split(" ")[0]));
    return { typed: last.length, options: columns.filter(({ label }) => !listed.has(label)) };
  };
}

export function suggestFor(element: ElementPath, param: Param): Suggest | undefined {
  const whole =
    (options: () => Completion[]): Suggest =>
    (before) => ({ typed: before.length, options: options() });

  if (param.holds === "columns") return suggestInList(element, param.choices ?? []);
  if (param.holds === "column" || param.kind === "column") return whole(() => columnsOf(element));
  if (param.holds === "step")
    return whole(() => useDesigner.getState().analysis?.steps.map(({ id }) => ({ label: id })) ?? []);
  if (param.kind === "path") return whole(() => pathsFor(param).map(({ path }) => ({ label: path })));
  return undefined;
}
