/** The open job as steps and links, and what is selected of it. */
import type { Analysis, Catalogue, Remark } from "../api/types";
import { samePath } from "../document/parse";
import {
  indexOf,
  readJob,
  REJECT,
  type Job,
  type Knowledge,
  type Link,
  type Step,
  type Trigger,
} from "../graph/job";
import { select, useDesigner, type DesignerState } from "../store/store";

let last: { catalogue: Catalogue; analysis: Analysis | null; told: string; knowledge: Knowledge } | undefined;

/** The same object for as long as its content is the same, since all that is drawn is cached by it. */
function knowledgeOf(catalogue: Catalogue, analysis: Analysis | null): Knowledge {
  if (last?.catalogue === catalogue && last.analysis === analysis) return last.knowledge;
  const names = (analysis?.steps ?? []).map(({ id, outputs }): [string, string[]] => [
    id,
    outputs.map(({ name }) => name).filter((name) => name !== REJECT),
  ]);
  const outputs = Object.fromEntries(names.filter(([, list]) => list.some((name) => name !== "out")));
  const told = JSON.stringify(outputs);
  const knowledge =
    last?.catalogue === catalogue && last.told === told ? last.knowledge : { ...catalogue, outputs };
  last = { catalogue, analysis, told, knowledge };
  return knowledge;
}

/** Also a selector for `useDesigner`. */
export function currentJob({ document, catalogue, analysis } = useDesigner.getState()): Job | undefined {
  return document && catalogue ? readJob(document, knowledgeOf(catalogue, analysis)) : undefined;
}

export function selectedIndexes({ selection, link } = useDesigner.getState()): number[] {
  return link ? [] : selection.flatMap((path) => path[0] ?? []);
}

export function selectedSteps(state = useDesigner.getState()): Step[] {
  const indexes = new Set(selectedIndexes(state));
  return currentJob(state)?.steps.filter((step) => indexes.has(indexOf(step))) ?? [];
}

export function soleStep(state = useDesigner.getState()): Step | undefined {
  return state.selection.length === 1 ? selectedSteps(state)[0] : undefined;
}

export function selectedLink(state: DesignerState = useDesigner.getState()): Link | undefined {
  const { link } = state;
  if (!link) return undefined;
  return currentJob(state)?.links.find(
    ({ inlet }) => inlet.attribute === link.attribute && samePath(inlet.element.path, link.element),
  );
}

export function selectEdge(edge: Link | Trigger): void {
  if ("on" in edge) {
    select([edge.element.path]);
  } else {
    const { source, output, inlet } = edge;
    const step = source.element.path;
    useDesigner.setState({
      selection: [step],
      link: { step, output, element: inlet.element.path, attribute: inlet.attribute },
    });
  }
}

/** The index of the job's child that a remark is about. */
export function subjectOf(job: Job, remark: Remark): number | undefined {
  const step = job.byKey.get(remark.step ?? "");
  const named = remark.element?.[0];
  const isRemark = /^(todo|note)$/.test(job.document.root.children[named ?? -1]?.name ?? "");
  return step && (named === undefined || isRemark) ? indexOf(step) : named;
}
