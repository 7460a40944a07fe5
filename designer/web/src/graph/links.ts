/** Making and breaking row links and triggers. Steps and ports are given by their keys. */
import { attribute } from "../document/parse";
import { boxOf, GAP, snap, STEP_WIDTH } from "./geometry";
import {
  feeds,
  freeInlet,
  indexOf,
  nextOutput,
  referenceTo,
  splitReference,
  subjobOf,
  type Inlet,
  type Job,
  type Step,
} from "./job";
import { wordsIn, type Rewrite } from "./rewrite";

export interface PortKey {
  step: string;
  port: string;
}

export function whyNotLinked(job: Job, source: Step, target: Step): string | undefined {
  return feeds(job, target, source) ? "Rows cannot go round in a circle." : undefined;
}

export function whyNotTriggered(job: Job, source: Step, target: Step): string | undefined {
  return subjobOf(job, source).includes(target)
    ? `${source.id} and ${target.id} are in one subjob, so neither can wait for the other.`
    : undefined;
}

/** Points an inlet that is there at other rows. Code that knows them by the old step's id keeps working. */
export function redirect({ draft }: Rewrite, step: Step, inlet: Inlet, reference: string): void {
  const old = splitReference(inlet.reference ?? "").id;
  const code = step.inlets.reduce(
    (words, each) => words.replace(each.reference ?? "", ""),
    wordsIn(step.element),
  );
  const isCalled = code
    .split(/[^\p{L}\d_.]+/u)
    .some((word) => word.startsWith(`${old.replaceAll("-", "_")}.`));

  draft.set(inlet.element.path, inlet.attribute, reference);
  if (
    old &&
    old !== splitReference(reference).id &&
    isCalled &&
    inlet.namesRow &&
    attribute(inlet.element, "as") === undefined
  )
    draft.set(inlet.element.path, "as", old);
}

export function link(rewrite: Rewrite, from: PortKey, to: PortKey): void {
  const reference = referenceTo(rewrite.step(from.step), from.port);
  const target = rewrite.step(to.step);
  const inlet = target.inlets.find(({ key }) => key === to.port);

  if (inlet?.adds) {
    const index = target.element.children.findLastIndex(({ name }) => name === inlet.adds) + 1;
    rewrite.draft.insert(
      target.element.path,
      [{ name: inlet.adds, attributes: { [inlet.attribute]: reference } }],
      index,
    );
  } else if (inlet) {
    redirect(rewrite, target, inlet, reference);
  }
}

/** An element that held nothing but the link goes with it; one with settings waits for another link. */
export function unlink(rewrite: Rewrite, linkKey: string): void {
  const found = rewrite.job.links.find(({ key }) => key === linkKey);
  if (!found) return;
  const { element, attribute: name } = found.inlet;
  if (element !== found.target.element && element.attributes.length === 1 && !element.children.length)
    rewrite.draft.remove(element.path);
  else rewrite.draft.set(element.path, name, null);
}

/** Gives the index of the new element. */
export function addTrigger(rewrite: Rewrite, from: string, on: string, to: string): number {
  const { job } = rewrite;
  const [source, target] = [rewrite.step(splitReference(from).id), rewrite.step(to)];
  const before = [
    ...subjobOf(job, source),
    ...subjobOf(job, target),
    ...job.triggers.filter((each) => each.source === source),
  ];
  return rewrite.insert(
    [{ name: "trigger", attributes: { from, on, to: target.id } }],
    Math.max(...before.map(indexOf)) + 1,
  );
}

/** Whether the step is on its own, and both takes and gives rows. */
export function canSplice(job: Job, step: Step): boolean {
  return (
    step.inlets.length > 0 &&
    step.outputs.length > 0 &&
    !job.links.some(({ source, target }) => source === step || target === step)
  );
}

/** Moves the step clear of its feeder, and what follows it to the right, as far as is needed. */
function makeRoom(rewrite: Rewrite, feeder: Step, step: Step, reader: Step): void {
  const { job, places } = rewrite;
  const [left, box, right] = [boxOf(feeder, places), boxOf(step, places), boxOf(reader, places)];
  if (right.x < left.x) return;
  const x = Math.max(box.x, left.x + STEP_WIDTH + GAP.x);
  const shift = snap(x + STEP_WIDTH + GAP.x - right.x);

  rewrite.place(step.key, { x, y: box.y });
  for (const other of shift > 0 ? subjobOf(job, step) : []) {
    const place = boxOf(other, places);
    if (other !== step && place.x >= right.x) rewrite.place(other.key, { x: place.x + shift, y: place.y });
  }
}

/** Puts a step in the middle of a link. In the file it takes the turn of the link's target. */
export function splice(rewrite: Rewrite, key: string, linkKey: string): void {
  const { job } = rewrite;
  const step = rewrite.step(key);
  const old = job.links.find((each) => each.key === linkKey);
  const [inlet, output] = [freeInlet(job, step), nextOutput(job, step)];
  if (!old || !inlet || !output) return;

  link(rewrite, { step: key, port: output }, { step: old.target.key, port: old.inlet.key });
  link(rewrite, { step: old.source.key, port: old.output }, { step: key, port: inlet.key });
  const [here, there] = [indexOf(step), indexOf(old.target)];
  rewrite.draft.move([here], here < there ? there - 1 : there);
  makeRoom(rewrite, rewrite.step(old.source.key), rewrite.step(key), rewrite.step(old.target.key));
}
