/** A job's elements read as steps, row links and triggers. Ports come from the descriptors. */
import type { Catalogue, Component, ElementPath, Param } from "../api/types";
import { attribute, childrenNamed, type JobDocument, type XmlElement } from "../document/parse";

export const REJECT = "reject";

/** The catalogue, and by step id the outputs that only the engine can name, such as one for each record type. */
export type Knowledge = Catalogue & { outputs?: Record<string, string[]> };

/** A place where a step takes rows. */
export interface Inlet {
  /** Unique in its step. */
  key: string;
  /** Empty for the main input. */
  label: string;
  /** What holds the attribute, or for a spare inlet will hold the new element. */
  element: XmlElement;
  attribute: string;
  /** The attribute's value: STEP or STEP.OUTPUT. */
  reference?: string;
  /** The name of the child that linking a spare inlet adds, such as a map's next lookup. */
  adds?: string;
  /** The step can do without it. */
  optional: boolean;
  /** The element takes `as`. */
  namesRow: boolean;
}

export interface Step {
  /** The id, unless an earlier step has that too. */
  key: string;
  /** As the engine knows it, also if none is written. */
  id: string;
  element: XmlElement;
  /** Absent for an unknown element, and for a <todo> that stands in for a step. */
  component?: Component;
  inlets: Inlet[];
  /** The main one first. `reject` is among them only while it is taken. */
  outputs: string[];
}

export interface Link {
  key: string;
  source: Step;
  output: string;
  target: Step;
  inlet: Inlet;
}

export interface Trigger {
  key: string;
  element: XmlElement;
  source: Step;
  target: Step;
  on: string;
}

/** All lists are in the order of the file. */
export interface Job {
  document: JobDocument;
  catalogue: Knowledge;
  steps: Step[];
  byKey: Map<string, Step>;
  links: Link[];
  triggers: Trigger[];
  layout?: XmlElement;
}

export function tableOf(catalogue: Catalogue, owner: { table?: number } | undefined): Param[] {
  return (owner?.table !== undefined && catalogue.tables[owner.table]) || [];
}

export function splitReference(reference: string): { id: string; output?: string } {
  const dot = reference.indexOf(".");
  return dot < 0 ? { id: reference } : { id: reference.slice(0, dot), output: reference.slice(dot + 1) };
}

/** Outputs that the job names are always referred to by name, so that their order does not matter. */
export function referenceTo(step: Step, output: string): string {
  const usual = output === step.outputs[0] && output === (step.component?.outputs[0]?.name ?? "out");
  return usual ? step.id : `${step.id}.${output}`;
}

export function isStandIn(step: Step): boolean {
  return step.element.name === "todo";
}

function inletsOf(element: XmlElement, component: Component | undefined, catalogue: Catalogue): Inlet[] {
  const inlets: Inlet[] = [];
  const add = (inlet: Omit<Inlet, "reference">) =>
    inlets.push({ ...inlet, reference: inlet.adds ? undefined : attribute(inlet.element, inlet.attribute) });
  const main = component?.inputs[0];

  if (main || attribute(element, "from") !== undefined)
    add({ key: "from", label: "", element, attribute: "from", optional: !!main?.optional, namesRow: true });
  for (const param of tableOf(catalogue, component)) {
    const { name } = param;
    if (param.kind === "inlet")
      add({ key: name, label: name, element, attribute: name, optional: !param.required, namesRow: false });
    const table = tableOf(catalogue, param);
    const inner = table.find(({ kind }) => kind === "inlet");
    if (!inner) continue;
    const shared = {
      label: name,
      attribute: inner.name,
      optional: true,
      namesRow: table.some((each) => each.name === "as"),
    };
    childrenNamed(element, name).forEach((child, index) =>
      add({ ...shared, key: `${name} ${index + 1}`, element: child }),
    );
    add({ ...shared, key: `new ${name}`, element, adds: name });
  }
  return inlets;
}

function outputsOf(
  id: string,
  element: XmlElement,
  component: Component | undefined,
  catalogue: Knowledge,
): string[] {
  const fixed = component?.outputs.map(({ name }) => name).filter((name) => name !== REJECT) ?? [];
  if (!tableOf(catalogue, component).some(({ name, kind }) => name === "output" && kind === "elements"))
    return fixed;
  const named = childrenNamed(element, "output").flatMap((output) => attribute(output, "name") ?? []);
  const told = catalogue.outputs && Object.hasOwn(catalogue.outputs, id) ? catalogue.outputs[id] : undefined;
  return [...new Set([named, told, fixed].find((names) => names?.length) ?? ["out"])];
}

/** The engine's rule for the id of a step that has none written. */
export function freeId(stem: string, taken: { has: (id: string) => boolean }, first = 1): string {
  let number = first;
  while (taken.has(`${stem}_${number}`)) number++;
  return `${stem}_${number}`;
}

export function stemOf(element: { name: string }): string {
  return element.name.replaceAll("-", "_");
}

function readSteps({ root }: JobDocument, catalogue: Knowledge): Map<string, Step> {
  const components = new Map(catalogue.components.map((component) => [component.name, component]));
  const others = new Set([...catalogue.others.map(({ name }) => name), "layout"]);
  const ids = new Set(root.children.flatMap((element) => attribute(element, "id") ?? []));
  const byKey = new Map<string, Step>();

  for (const element of root.children) {
    const standsFor = element.name === "todo" ? attribute(element, "step") : undefined;
    if (others.has(element.name) && (standsFor === undefined || ids.has(standsFor))) continue;
    const id = standsFor ?? attribute(element, "id") ?? freeId(stemOf(element), ids);
    const key = byKey.has(id) ? `${id} ${element.path.join()}` : id;
    const component = components.get(element.name);
    ids.add(id);
    byKey.set(key, {
      key,
      id,
      element,
      component,
      inlets: inletsOf(element, component, catalogue),
      outputs: outputsOf(id, element, component, catalogue),
    });
  }
  return byKey;
}

/** An output that is taken but not known gets a port all the same, so that the mistake can be seen. */
function readLinks(byKey: Map<string, Step>): Link[] {
  return [...byKey.values()].flatMap((target) =>
    target.inlets.flatMap((inlet) => {
      const { id, output: named } = splitReference(inlet.reference ?? "");
      const source = byKey.get(id);
      if (!source) return [];
      const output = named ?? source.outputs.find((name) => name !== REJECT) ?? "out";
      if (!source.outputs.includes(output))
        source.outputs.splice(source.outputs.at(-1) === REJECT ? -1 : source.outputs.length, 0, output);
      return [{ key: `${target.key}/${inlet.key}`, source, output, target, inlet }];
    }),
  );
}

function readTriggers({ root }: JobDocument, byKey: Map<string, Step>): Trigger[] {
  return childrenNamed(root, "trigger").flatMap((element, index) => {
    const source = byKey.get(splitReference(attribute(element, "from") ?? "").id);
    const target = byKey.get(attribute(element, "to") ?? "");
    return source && target
      ? [{ key: `trigger ${index}`, element, source, target, on: attribute(element, "on") ?? "" }]
      : [];
  });
}

const jobs = new WeakMap<JobDocument, Job>();

export function readJob(document: JobDocument, catalogue: Knowledge): Job {
  const known = jobs.get(document);
  if (known?.catalogue === catalogue) return known;
  const byKey = readSteps(document, catalogue);
  const job = {
    document,
    catalogue,
    byKey,
    steps: [...byKey.values()],
    links: readLinks(byKey),
    triggers: readTriggers(document, byKey),
    layout: childrenNamed(document.root, "layout")[0],
  };
  jobs.set(document, job);
  return job;
}

export function indexOf({ element }: { element: XmlElement }): number {
  return element.path[0] ?? 0;
}

export function stepAt(job: Job, path: ElementPath | undefined): Step | undefined {
  return job.steps.find((step) => indexOf(step) === path?.[0]);
}

/** The groups of steps that rows join. */
export function subjobsOf({ steps, links }: Job): Step[][] {
  const groups = new Map(steps.map((step) => [step, [step]]));
  for (const { source, target } of links) {
    const [kept, merged] = [groups.get(source) ?? [], groups.get(target) ?? []];
    if (kept === merged) continue;
    kept.push(...merged);
    for (const step of merged) groups.set(step, kept);
  }
  return [...new Set(groups.values())].map((group) => group.sort((a, b) => indexOf(a) - indexOf(b)));
}

export function subjobOf(job: Job, step: Step): Step[] {
  return subjobsOf(job).find((steps) => steps.includes(step)) ?? [step];
}

/** Whether rows of `from` reach `to`, or the two are one. */
export function feeds(job: Job, from: Step, to: Step): boolean {
  const reached = new Set([from]);
  for (const step of reached)
    for (const link of job.links) if (link.source === step) reached.add(link.target);
  return reached.has(to);
}

/** Where a new link into the step goes, if the user names no inlet. */
export function freeInlet(job: Job, step: Step): Inlet | undefined {
  return step.inlets.find((inlet) => !job.links.some((link) => link.inlet === inlet));
}

/** The output that the user most likely means to go on from. */
export function nextOutput(job: Job, step: Step): string | undefined {
  const ordinary = step.outputs.filter((output) => output !== REJECT);
  return (
    ordinary.find((output) => !job.links.some((link) => link.source === step && link.output === output)) ??
    ordinary[0]
  );
}
