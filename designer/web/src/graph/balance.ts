/** A step's counts as a sum that adds up. */
import type { StepCounts } from "../api/types";
import { formatCount } from "../ui/format";
import { REJECT, type Step } from "./job";

export interface Balance {
  /** Such as "9 in", or "ran" for a step that only acts. */
  total: string;
  /** Such as "6 out" and "3 filtered". None if all rows simply pass. */
  parts: { text: string; bad: boolean }[];
}

export function balanceOf(step: Step, counts: StepCounts): Balance {
  const { rows_in, filtered, rejected } = counts;
  const out = Object.entries(counts.rows_out).reduce(
    (sum, [name, rows]) => (name === REJECT ? sum : sum + rows),
    0,
  );
  const isSource = !step.inlets.some(({ reference }) => reference !== undefined);
  const accounted = out + filtered + rejected;
  if (isSource && !accounted && (step.component?.inputs.length !== 0 || !step.outputs.length))
    return { total: counts.runs === 1 ? "ran" : `ran ${formatCount(counts.runs)} times`, parts: [] };
  const taken = isSource ? accounted : rows_in;
  // A step may make several rows of one, or give one row to several outputs.
  const made = Math.max(0, accounted - taken);
  const terms = {
    out,
    filtered,
    rejected,
    [step.component?.outsideEffects ? "written" : "absorbed"]: Math.max(0, taken - accounted),
  };
  const parts = Object.entries(terms)
    .filter(([, rows]) => rows > 0)
    .map(([name, rows]) => ({ text: `${formatCount(rows)} ${name}`, bad: name === "rejected" }));

  return {
    total: `${formatCount(taken)} ${isSource ? "read" : "in"}${made ? ` + ${formatCount(made)} made` : ""}`,
    parts: out === taken && accounted === taken ? [] : parts,
  };
}
