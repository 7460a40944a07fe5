/** Keeps the catalogue and the engine's check of the job in the store, and looks things up in them. */
import { ask, messageOf } from "../api/client";
import type { Analysis, Catalogue, Component, ElementPath, StepFacts } from "../api/types";
import { notify } from "../ui/notices";
import { jobRequest, useDesigner } from "./store";

const CHECK_AFTER_MS = 120;

let pending: AbortController | undefined;

async function check(signal: AbortSignal): Promise<void> {
  const request = jobRequest();
  const analysis = await ask<Analysis>("check", request, signal).catch((error: unknown): Analysis => ({
    steps: [],
    schemas: [],
    problems: [{ message: messageOf(error) }],
    notes: [],
  }));
  if (!signal.aborted) useDesigner.setState({ analysis, analysedText: request.text });
}

/** Checks the job once it has been left alone for a moment, in place of any check under way. */
export function checkSoon(delay = CHECK_AFTER_MS): void {
  const { file, syntaxError } = useDesigner.getState();
  pending?.abort();
  if (!file || syntaxError) return;
  const { signal } = (pending = new AbortController());
  setTimeout(() => {
    if (!signal.aborted) void check(signal);
  }, delay);
}

export function startAnalysis(): void {
  ask<Catalogue>("components").then(
    (catalogue) => useDesigner.setState({ catalogue }),
    (error: unknown) => notify(messageOf(error), "error"),
  );
  useDesigner.subscribe((now, before) => {
    if (now.text !== before.text || now.contexts !== before.contexts || now.contextSet !== before.contextSet)
      checkSoon();
  });
}

/** The descriptor of a step, or of another element of a job. */
export function componentNamed(catalogue: Catalogue | null, name: string): Component | undefined {
  const named = (component: Component) => component.name === name;
  return catalogue?.components.find(named) ?? catalogue?.others.find(named);
}

/** What the engine knows of the step that holds the element. */
export function factsOf(analysis: Analysis | null, element: ElementPath): StepFacts | undefined {
  return analysis?.steps.find((step) => step.element[0] === element[0]);
}
