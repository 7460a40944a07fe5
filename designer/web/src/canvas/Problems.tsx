import { CircleAlert, CircleCheck, Info } from "lucide-react";
import type { Remark } from "../api/types";
import { lineAt } from "../document/parse";
import { captionOf } from "../graph/caption";
import { stepAt } from "../graph/job";
import { showText } from "../shell/preferences";
import { openView, reveal, useDesigner, type DesignerState } from "../store/store";
import { Badge, Empty } from "../ui/controls";
import { currentJob, subjectOf } from "./current";

const MOST_LISTED = 500;

export function problemCount({ syntaxError, analysis }: DesignerState): number {
  return syntaxError ? 1 : (analysis?.problems.length ?? 0);
}

export function ProblemBadge() {
  const count = useDesigner(problemCount);
  return count ? <Badge tone="error">{count}</Badge> : null;
}

function ProblemLine({ remark, isNote }: { remark: Remark; isNote?: boolean }) {
  const job = useDesigner(currentJob);
  const index = job && subjectOf(job, remark);
  const element = job?.document.root.children[index ?? -1];
  const step = job && stepAt(job, element?.path);
  const go = () => {
    openView(null);
    if (element)
      reveal(
        remark.element?.[0] === index ? (remark.element ?? element.path) : element.path,
        remark.attribute,
      );
    else if (remark.element) reveal(remark.element, remark.attribute);
    else if (remark.line) showText();
  };
  return (
    <li>
      <button type="button" className={isNote ? "note" : undefined} onClick={go}>
        {isNote ? <Info /> : <CircleAlert />}
        <b className="clip">{step ? captionOf(job, step).title : (element?.name ?? "job")}</b>
        <span>{remark.message}</span>
        {remark.line ? <small>line {remark.line}</small> : null}
      </button>
    </li>
  );
}

export function ProblemsTab() {
  const analysis = useDesigner((state) => state.analysis);
  const syntax = useDesigner((state) => state.syntaxError);
  const line = useDesigner(({ text, syntaxError }) => (syntaxError ? lineAt(text, syntaxError.offset) : 0));
  const problems = syntax
    ? [{ message: syntax.message, line }]
    : (analysis?.problems.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0)) ?? []);
  const notes = syntax ? [] : (analysis?.notes ?? []);

  if (!problems.length && !notes.length)
    return analysis ? (
      <Empty icon={CircleCheck} title="No problems">
        The job would run, given its files and servers.
      </Empty>
    ) : (
      <Empty title="Checking…" />
    );
  return (
    <ul className="problems">
      {problems.slice(0, MOST_LISTED).map((remark, index) => (
        <ProblemLine key={index} remark={remark} />
      ))}
      {notes.slice(0, MOST_LISTED).map((remark, index) => (
        <ProblemLine key={index} remark={remark} isNote />
      ))}
    </ul>
  );
}
