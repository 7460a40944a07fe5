/** What the user does to the job on the canvas. Each is one undo step. */
import { ask, messageOf } from "../api/client";
import type { Component, Edit, ElementPath, Remark } from "../api/types";
import { arrange } from "../graph/arrange";
import { copy, paste } from "../graph/fragments";
import type { Places, Point } from "../graph/geometry";
import { freeInlet, indexOf, nextOutput, referenceTo, stepAt, type Step } from "../graph/job";
import * as links from "../graph/links";
import { Rewrite } from "../graph/rewrite";
import * as steps from "../graph/steps";
import { edit } from "../store/edits";
import { jobRequest, select, useDesigner } from "../store/store";
import { counted } from "../ui/format";
import { notify } from "../ui/notices";
import { currentJob, selectedIndexes, selectedLink } from "./current";

/** `change` may give the indexes of the job's children that are then to be selected. */
function rewriteJob(change: (rewrite: Rewrite) => number[] | undefined, merge?: string): boolean {
  const catalogue = currentJob()?.catalogue;
  if (!catalogue) return false;
  const done = edit((draft) => {
    const rewrite = new Rewrite(draft, catalogue);
    const selection = change(rewrite);
    rewrite.finish();
    return { selection };
  }, merge);
  if (done?.selection) select(done.selection.map((index) => [index]));
  return !!done;
}

/** Where a new step goes, and what it is joined to. */
export interface Destination {
  at?: Point;
  /** The output that feeds it. */
  from?: links.PortKey;
  /** The inlet that it feeds. */
  to?: links.PortKey;
  /** The step that triggers it. */
  after?: string;
  /** The key of the link that it goes into. */
  into?: string;
}

function join(rewrite: Rewrite, key: string, { from, to, after }: Destination): void {
  const step = rewrite.step(key);
  const [inlet, output] = [freeInlet(rewrite.job, step), nextOutput(rewrite.job, step)];

  if (from && inlet) links.link(rewrite, from, { step: key, port: inlet.key });
  else if (from) links.addTrigger(rewrite, referenceTo(rewrite.step(from.step), from.port), "each", key);
  if (to && output) links.link(rewrite, { step: key, port: output }, to);
  if (after) links.addTrigger(rewrite, after, "subjob-ok", key);
}

export function addStep(component: Component, destination: Destination): void {
  rewriteJob((rewrite) => {
    const { at, from, to, into } = destination;
    const key = steps.addStep(rewrite, component, from?.step);
    if (to) steps.reorder(rewrite, [indexOf(rewrite.step(key))], indexOf(rewrite.step(to.step)));
    join(rewrite, key, destination);
    rewrite.place(key, at);
    if (into && links.canSplice(rewrite.job, rewrite.step(key))) links.splice(rewrite, key, into);
    return [indexOf(rewrite.step(key))];
  });
}

/** Moves steps; a single one may be let go on the link `into`. */
export function moveSteps(places: Places, into?: string, merge?: string): void {
  rewriteJob((rewrite) => {
    for (const [key, point] of places) {
      rewrite.place(key, point);
      if (into) links.splice(rewrite, key, into);
    }
    return into ? [...places.keys()].map((key) => indexOf(rewrite.step(key))) : undefined;
  }, merge);
}

export function arrangeSteps(): void {
  const job = currentJob();
  if (job?.layout) moveSteps(arrange(job));
}

export function linkSteps(source: Step, output: string, target: Step, inlet: string): void {
  const job = currentJob();
  const refusal = job && links.whyNotLinked(job, source, target);
  if (refusal) notify(refusal, "warning");
  else
    rewriteJob((rewrite) => {
      links.link(rewrite, { step: source.key, port: output }, { step: target.key, port: inlet });
      return [indexOf(target)];
    });
}

/** `from` is a reference, which for `each` may name an output. */
export function triggerStep(source: Step, from: string, on: string, target: Step): void {
  const job = currentJob();
  const refusal = job && links.whyNotTriggered(job, source, target);
  if (refusal) notify(refusal, "warning");
  else rewriteJob((rewrite) => [links.addTrigger(rewrite, from, on, target.key)]);
}

export function deleteSelection(reconnect: boolean): void {
  const [link, indexes] = [selectedLink(), selectedIndexes()];
  if (!link && !indexes.length) return;
  rewriteJob((rewrite) => {
    if (link) links.unlink(rewrite, link.key);
    else steps.remove(rewrite, indexes, reconnect);
    return [];
  });
}

/** Moves children of the job to just before the child `before`. */
export function reorderSteps(indexes: number[], before: number): void {
  rewriteJob((rewrite) => steps.reorder(rewrite, indexes, before));
}

/** Gives a step another id, in all that refers to it. Gives false, having said why, if it cannot. */
export async function renameStep(path: ElementPath, id: string): Promise<boolean> {
  const job = currentJob();
  const step = job && stepAt(job, path);
  if (!step || id === step.id) return !!step;
  try {
    const refusal = steps.whyNotAnId(job, step, id);
    if (refusal) throw new Error(refusal);
    const request = jobRequest();
    const { edits, missed } = await ask<{ edits: Edit[]; missed: Remark[] }>("rename", {
      ...request,
      element: step.element.path,
      to: id,
    });
    if (useDesigner.getState().text !== request.text)
      return await renameStep(currentJob()?.byKey.get(step.key)?.element.path ?? [], id);
    if (missed[0])
      notify(
        `${counted(missed.length, "use")} of the old name could not be followed: ${missed[0].message}`,
        "warning",
      );
    return rewriteJob((rewrite) => {
      steps.rename(rewrite, step.key, id, edits);
      return undefined;
    });
  } catch (error) {
    notify(messageOf(error), "warning");
    return false;
  }
}

export function selectionAsText(): string {
  const [job, indexes] = [currentJob(), selectedIndexes()];
  return job && indexes.length ? copy(job, indexes) : "";
}

export function copySelection(): void {
  const count = selectedIndexes().length;
  navigator.clipboard.writeText(selectionAsText()).then(
    () => notify(`Copied ${counted(count, "step")} as XML.`),
    (error: unknown) => notify(messageOf(error), "error"),
  );
}

export function pasteText(text: string, at?: Point): void {
  rewriteJob((rewrite) => {
    const added = paste(rewrite, text, at);
    if (!added.length) notify("The clipboard holds no steps.", "warning");
    return added.length ? added : undefined;
  });
}
