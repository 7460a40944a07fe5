/** Adding, removing, renaming and reordering steps. */
import type { Component, Edit, Param } from "../api/types";
import { attribute, childrenNamed, sourceOf, type XmlElement } from "../document/parse";
import type { NewElement } from "../document/splices";
import {
  freeId,
  indexOf,
  isStandIn,
  referenceTo,
  REJECT,
  splitReference,
  stemOf,
  subjobOf,
  tableOf,
  type Job,
  type Link,
  type Step,
} from "./job";
import { redirect, unlink } from "./links";
import type { Rewrite } from "./rewrite";

/** Gives the new step's key. It goes after the subjob of `near`, so a new branch is the last to get each row. */
export function addStep(rewrite: Rewrite, component: Component, near?: string): string {
  const { job } = rewrite;
  const id = freeId(stemOf(component), job.byKey);
  const needsOutput = tableOf(job.catalogue, component).some(
    ({ name, required }) => name === "output" && required,
  );
  const children: NewElement[] = needsOutput ? [{ name: "output", attributes: { name: "out" } }] : [];
  const last = near === undefined ? undefined : subjobOf(job, rewrite.step(near)).at(-1);

  rewrite.insert([{ name: component.name, attributes: { id }, children }], last && indexOf(last) + 1);
  rewrite.unnamed.add(id);
  return id;
}

/** The link that brings the rows which a link would carry if the steps that go were not there. */
function bypass(job: Job, link: Link, going: Set<Step>): Link | undefined {
  const seen = new Set<Link>();
  let at: Link | undefined = link;
  while (at && going.has(at.source)) {
    if (at.output === REJECT || seen.has(at)) return undefined;
    seen.add(at);
    const source: Step = at.source;
    at = job.links.find(({ target, inlet }) => target === source && inlet === source.inlets[0]);
  }
  return at;
}

/** Removes children of the job, with the triggers and remarks of the steps among them. With `reconnect`, a
 * step that read from one that goes reads from what fed that. */
export function remove(rewrite: Rewrite, indexes: number[], reconnect: boolean): void {
  const { job, draft } = rewrite;
  const going = new Set(job.steps.filter((step) => indexes.includes(indexOf(step))));
  const ids = new Set([...going].map(({ key }) => key));
  const cut: string[] = [];

  for (const link of job.links.filter(({ source, target }) => going.has(source) && !going.has(target))) {
    const feed = reconnect ? bypass(job, link, going) : undefined;
    if (feed)
      redirect(
        rewrite,
        link.target,
        link.inlet,
        feed.inlet.reference ?? referenceTo(feed.source, feed.output),
      );
    else cut.push(link.key);
  }
  // The last first, since the keys of a step's further inputs count from its first.
  for (const key of cut.reverse()) unlink(rewrite, key);

  const triggers = job.triggers.filter(({ source, target }) => going.has(source) || going.has(target));
  const remarks = remarksOf(job).filter((element) => ids.has(attribute(element, "step") ?? ""));
  const all = new Set([
    ...indexes,
    ...triggers.map(indexOf),
    ...remarks.map((element) => indexOf({ element })),
  ]);
  draft.remove(...[...all].map((index) => [index]));
}

function remarksOf({ document }: Job): XmlElement[] {
  return [...childrenNamed(document.root, "todo"), ...childrenNamed(document.root, "note")];
}

export interface Reference {
  element: XmlElement;
  attribute: string;
  value: string;
}

/** Every attribute that names a step, other than in code. */
export function referencesIn(job: Job): Reference[] {
  const held = (element: XmlElement, names: string[]): Reference[] =>
    element.attributes
      .filter(({ name }) => names.includes(name))
      .map(({ name, value }) => ({ element, attribute: name, value }));
  const described = (element: XmlElement, table: Param[]): Reference[] =>
    table.flatMap((param) =>
      param.kind === "elements"
        ? childrenNamed(element, param.name).flatMap((child) =>
            described(child, tableOf(job.catalogue, param)),
          )
        : held(
            element,
            param.kind === "inlet" || param.kind === "schema" || param.namesStep ? [param.name] : [],
          ),
    );
  return [
    ...job.steps.flatMap(({ element, component }) => [
      ...held(element, ["from"]),
      ...described(element, tableOf(job.catalogue, component)),
    ]),
    ...childrenNamed(job.document.root, "trigger").flatMap((element) => held(element, ["from", "to"])),
    ...[...remarksOf(job), ...(job.layout?.children ?? [])].flatMap((element) => held(element, ["step"])),
  ];
}

/** The edits that give steps other ids, in their own elements and in all references. */
export function renamings(job: Job, names: Map<string, string>): Edit[] {
  const own = job.steps
    .filter((step) => !isStandIn(step))
    .map(({ element, key }) => ({ element, attribute: "id", value: key }));
  return [...own, ...referencesIn(job)].flatMap(({ element, attribute: name, value }) => {
    const old = splitReference(value).id;
    const id = names.get(old);
    return id === undefined
      ? []
      : [{ element: element.path, attribute: name, value: id + value.slice(old.length) }];
  });
}

export function whyNotAnId(job: Job, step: Step, id: string): string | undefined {
  if (!/^[\w\u0080-\uffff-]+$/.test(id)) return "A name may hold only letters, digits, _ and -.";
  return job.steps.some((other) => other !== step && other.id === id)
    ? `Another step is called ${id}.`
    : undefined;
}

/** `inCode` are the engine's edits of the expressions that use the old id. */
export function rename(rewrite: Rewrite, key: string, id: string, inCode: Edit[]): void {
  const place = rewrite.places.get(key);
  rewrite.draft.apply([...inCode, ...renamings(rewrite.job, new Map([[key, id]]))]);
  rewrite.unnamed.delete(id);
  if (place) rewrite.places.set(id, place);
}

/** Moves children of the job, in their order, to just before the child `before`. Gives their new indexes. */
export function reorder(rewrite: Rewrite, indexes: number[], before: number): number[] {
  const { document } = rewrite.job;
  const moved = document.root.children.filter((_, index) => indexes.includes(index));
  rewrite.draft.remove(...moved.map(({ path }) => path));
  const first = rewrite.insert(
    moved.map((element) => ({ source: sourceOf(document, element) })),
    before - indexes.filter((index) => index < before).length,
  );
  return moved.map((_, offset) => first + offset);
}
