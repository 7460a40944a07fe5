/** Steps on the clipboard. They travel as the XML that a job file has, so an editor can be at either end. */
import { Draft } from "../document/draft";
import {
  attribute,
  childrenNamed,
  parse,
  sourceOf,
  XmlError,
  type JobDocument,
  type XmlElement,
} from "../document/parse";
import { lineEndOf } from "../document/splices";
import { freePlace, placesOf } from "./arrange";
import { boxOf, type Point } from "./geometry";
import { freeId, indexOf, splitReference, type Job } from "./job";
import { redirect } from "./links";
import { Rewrite, wordsIn } from "./rewrite";
import { renamings } from "./steps";

/** The words that may name a context variable: any within `${…}`, and those after `context.`. */
function namesInCode(text: string): string[] {
  return (text.match(/\$\{[^}]*|context\.\w+/g) ?? []).flatMap((code) => code.split(/\W+/));
}

/** The children of the job at `indexes`, with the triggers among them, the contexts that they use, and their
 * positions. */
export function copy(job: Job, indexes: number[]): string {
  const isTaken = (item: { element: XmlElement }) => indexes.includes(indexOf(item));
  const triggers = job.triggers.filter(({ source, target }) => isTaken(source) && isTaken(target));
  const { root } = job.document;
  const words = new Set(
    root.children
      .filter((element) => isTaken({ element }))
      .flatMap((element) => namesInCode(wordsIn(element))),
  );
  const contexts = childrenNamed(root, "context").filter((element) =>
    words.has(attribute(element, "name") ?? ""),
  );
  const kept = new Set([
    ...indexes,
    ...triggers.map(indexOf),
    ...contexts.map((element) => indexOf({ element })),
  ]);
  const draft = new Draft(job.document);
  const rewrite = new Rewrite(draft, job.catalogue);

  for (const [key, point] of placesOf(job)) rewrite.place(key, point);
  draft.remove(
    ...job.document.root.children
      .filter((element) => !kept.has(indexOf({ element })))
      .map(({ path }) => path),
  );
  rewrite.finish();
  const { document } = draft;
  return document.root.children.map((element) => `  ${sourceOf(document, element)}\n`).join("");
}

function readFragment(text: string): JobDocument | undefined {
  for (const candidate of [text, `<job>${text}</job>`]) {
    try {
      const document = parse(candidate);
      if (document.root.name === "job") return document;
    } catch (error) {
      if (!(error instanceof XmlError)) throw error;
    }
  }
  return undefined;
}

/** Gives other ids to the steps of `part` whose own are taken in `job`. */
function avoidIds(part: Rewrite, job: Job): void {
  const own = part.job;
  const taken = new Set([...job.byKey.keys(), ...own.byKey.keys()]);
  const names = new Map<string, string>();

  for (const { id } of own.steps.filter((step) => job.byKey.has(step.id))) {
    const fresh = freeId(id.replace(/_\d+$/, ""), taken, 2);
    taken.add(fresh);
    names.set(id, fresh);
  }
  part.draft.apply(renamings(own, names));
  for (const { source, target, inlet } of own.links) {
    const id = names.get(source.id);
    if (id) redirect(part, target, inlet, id + (inlet.reference ?? "").slice(source.id.length));
  }
  for (const [old, id] of names) {
    const place = part.places.get(old);
    if (place) part.places.set(id, place);
    if (part.unnamed.delete(old)) part.unnamed.add(id);
  }
}

function dropLooseEnds(part: Rewrite, job: Job): void {
  const own = part.job;
  for (const inlet of own.steps.flatMap(({ inlets }) => inlets)) {
    const { id } = splitReference(inlet.reference ?? "");
    if (!own.byKey.has(id) && !job.byKey.has(id)) part.draft.set(inlet.element.path, inlet.attribute, null);
  }
}

/** Adds the steps of a fragment or of a whole job, at `at` or else under where they were. Gives the indexes
 * of the new children: none if the text is no such thing. */
export function paste(rewrite: Rewrite, text: string, at?: Point): number[] {
  const { job } = rewrite;
  const fragment = readFragment(text);
  const isKnown = (name: string) =>
    [...job.catalogue.components, ...job.catalogue.others].some((each) => each.name === name);
  if (!fragment?.root.children.some(({ name }) => isKnown(name))) return [];

  const part = new Rewrite(new Draft(fragment), job.catalogue);
  avoidIds(part, job);
  dropLooseEnds(part, job);

  const { document, steps, layout } = part.job;
  const written = (element: XmlElement) => ({
    source: sourceOf(document, element).replace(/\r?\n/g, lineEndOf(job.document.text)),
  });
  const declared = childrenNamed(job.document.root, "context");
  const contexts = childrenNamed(document.root, "context").filter(
    (element) => !declared.some((other) => attribute(other, "name") === attribute(element, "name")),
  );
  const elements = document.root.children.filter(
    (element) => element !== layout && element.name !== "context",
  );
  rewrite.insert(contexts.map(written), (declared.at(-1)?.path[0] ?? -1) + 1);
  const first = rewrite.insert(elements.map(written));

  const boxes = steps.map((step) => boxOf(step, part.places));
  const [x, y] = [Math.min(...boxes.map((box) => box.x)), Math.min(...boxes.map((box) => box.y))];
  const width = Math.max(...boxes.map((box) => box.x + box.width)) - x;
  const height = Math.max(...boxes.map((box) => box.y + box.height)) - y;
  const corner = freePlace(job, rewrite.places, { x, y, ...at, width, height });
  for (const step of steps) {
    const box = boxOf(step, part.places);
    rewrite.place(step.key, { x: box.x - x + corner.x, y: box.y - y + corner.y });
    if (part.unnamed.has(step.key)) rewrite.unnamed.add(step.key);
  }
  return elements.map((_, offset) => first + offset);
}
