/** Which rows the selection stands for. */
import { useMemo } from "react";
import { currentJob, selectedLink, soleStep } from "../canvas/current";
import { referenceTo, REJECT, splitReference, type Step } from "../graph/job";
import { useDesigner, type DesignerState } from "../store/store";
import { usePreview } from "./store";

export interface Choice {
  label: string;
  /** STEP or STEP.OUTPUT. */
  from: string;
  isInput?: boolean;
}

export interface Target {
  step: string;
  choices: Choice[];
  chosen: Choice;
}

function choicesOf(step: Step): Choice[] {
  const output = (name: string) => ({
    label: name === "out" ? "Output" : `Output ${name}`,
    from: referenceTo(step, name),
  });
  const outputs = step.outputs.filter((name) => name !== REJECT).map(output);
  const inputs = step.inlets.flatMap(({ reference }) =>
    reference ? [{ label: `Input from ${reference}`, from: reference, isInput: true }] : [],
  );
  const all = [...outputs, ...inputs, output(REJECT)];
  return all.filter(({ from }, index) => all.findIndex((each) => each.from === from) === index);
}

/** As text, so that edits which leave it the same cause no work. */
function describeSelection(state: DesignerState): string {
  const link = selectedLink(state);
  const step = link?.source ?? soleStep(state);
  return step ? JSON.stringify([step.id, choicesOf(step), link && referenceTo(step, link.output)]) : "";
}

export function useTarget(): Target | undefined {
  const selection = useDesigner(describeSelection);
  const choice = usePreview((state) => state.choice);
  return useMemo(() => {
    if (!selection) return undefined;
    const [step, choices, link] = JSON.parse(selection) as [string, Choice[], string | null];
    const wanted = choice?.step === step ? choice.from : link;
    const chosen = choices.find(({ from }) => from === wanted) ?? choices[0];
    return chosen && { step, choices, chosen };
  }, [selection, choice]);
}

export function choose({ step }: Target, from: string): void {
  usePreview.setState({ choice: { step, from } });
}

export function stepWithId(id: string): Step | undefined {
  return currentJob()?.byKey.get(splitReference(id).id);
}
