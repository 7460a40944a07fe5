/** The menus and pickers of the canvas. Points called `at` are of the window, and `place` of the diagram. */
import {
  ArrowDownToLine,
  Binary,
  ClipboardPaste,
  Copy,
  CopyPlus,
  Eye,
  Link2,
  Network,
  Pencil,
  Plus,
  Settings2,
  Shuffle,
  Trash2,
  Unlink,
  Workflow,
  Zap,
} from "lucide-react";
import { messageOf } from "../api/client";
import type { Component } from "../api/types";
import { attribute } from "../document/parse";
import { isJob, nameOf, resolvePath, useFolder } from "../files/folder";
import { openJob } from "../files/session";
import { placesOf } from "../graph/arrange";
import { captionOf } from "../graph/caption";
import { boxOf, GAP, STEP_WIDTH, type Point } from "../graph/geometry";
import {
  feeds,
  nextOutput,
  referenceTo,
  REJECT,
  subjobOf,
  tableOf,
  type Job,
  type Link,
  type Step,
  type Trigger,
} from "../graph/job";
import { setAttribute } from "../store/edits";
import { openView, showDock, useDesigner } from "../store/store";
import { matching, type Choice } from "../ui/ChoiceList";
import { notify } from "../ui/notices";
import type { MenuItem } from "../ui/overlays";
import {
  addStep,
  arrangeSteps,
  copySelection,
  deleteSelection,
  linkSteps,
  pasteText,
  selectionAsText,
  triggerStep,
  type Destination,
} from "./actions";
import { StepIcon } from "./icons";
import { afterSelection, componentChoice } from "./Palette";
import { findComponents } from "./search";
import { showOverlay, useCanvas } from "./state";

type Items = (MenuItem | "-")[];

const TRIGGER_WORDS: Record<string, string | undefined> = {
  "subjob-ok": "When the subjob has succeeded",
  "subjob-error": "When the subjob has failed",
  ok: "When the step has succeeded",
  error: "When the step has failed",
  each: "For each row",
  start: "Before the subjob starts",
};

function triggerKinds({ catalogue }: Job, choose: (on: string) => void): MenuItem[] {
  const trigger = catalogue.others.find(({ name }) => name === "trigger");
  const kinds = tableOf(catalogue, trigger).find(({ name }) => name === "on")?.choices ?? [];
  return kinds.map((on) => ({ title: TRIGGER_WORDS[on] ?? on, keys: on, icon: Zap, run: () => choose(on) }));
}

function takesRows(job: Job, component: Component): boolean {
  return (
    component.inputs.length > 0 || tableOf(job.catalogue, component).some(({ kind }) => kind === "inlet")
  );
}

function givesRows(job: Job, component: Component): boolean {
  return (
    component.outputs.some(({ name }) => name !== REJECT) ||
    tableOf(job.catalogue, component).some(({ name }) => name === "output")
  );
}

/** Without a destination, a step that needs rows goes on from the selected one. */
export function offerSteps(job: Job, at: Point, destination?: Destination): void {
  const { from, to, into } = destination ?? {};
  const fitting = job.catalogue.components.filter(
    (each) => (!(from ?? into) || takesRows(job, each)) && (!(to ?? into) || givesRows(job, each)),
  );
  const find = (query: string) =>
    findComponents(fitting, query, (component) => !destination && !!afterSelection(component).from).map(
      (component) => {
        const chosen = destination ?? afterSelection(component);
        const aside = !destination && chosen.from ? `after ${chosen.from.step}` : undefined;
        return { ...componentChoice(component, () => addStep(component, chosen)), aside };
      },
    );
  showOverlay({ at, label: "Add a step", find });
}

function offerChoices(at: Point, label: string, choices: Choice[]): void {
  showOverlay({ at, label, find: (query) => matching(choices, query) });
}

function stepChoice(job: Job, step: Step, pick: () => void): Choice {
  return {
    key: step.key,
    title: captionOf(job, step).title,
    icon: <StepIcon component={step.component} />,
    pick,
  };
}

/** Asks for the output, if the step has several, and then goes on. */
function withOutput(job: Job, at: Point, step: Step, then: (output: string) => void): void {
  const next = nextOutput(job, step);
  const outputs = [...new Set([...(next ? [next] : []), ...step.outputs, REJECT])];
  offerChoices(
    at,
    "From which output",
    outputs.map((output) => ({ key: output, title: output, pick: () => then(output) })),
  );
}

export function offerBranch(job: Job, at: Point, step: Step): void {
  withOutput(job, at, step, (port) => offerSteps(job, at, { from: { step: step.key, port } }));
}

export function offerLinks(job: Job, at: Point, source: Step): void {
  const targets = job.steps.filter((step) => step.inlets.length && !feeds(job, step, source));
  withOutput(job, at, source, (output) => {
    const choices = targets.flatMap((target) =>
      target.inlets.map((inlet) => ({
        ...stepChoice(job, target, () => linkSteps(source, output, target, inlet.key)),
        key: `${target.key}/${inlet.key}`,
        title: captionOf(job, target).title + (inlet.label && `: ${inlet.key}`),
        aside: inlet.reference && `in place of ${inlet.reference}`,
      })),
    );
    offerChoices(at, "Link to", choices);
  });
}

export function offerTriggerKinds(job: Job, at: Point, source: Step, target: Step, output?: string): void {
  const from = (on: string) => (on === "each" && output ? referenceTo(source, output) : source.id);
  showOverlay({
    at,
    label: "Trigger",
    items: triggerKinds(job, (on) => triggerStep(source, from(on), on, target)),
  });
}

export function offerTriggers(job: Job, at: Point, source: Step): void {
  const own = subjobOf(job, source);
  const fresh = {
    key: "",
    title: "A new step",
    icon: <Plus />,
    pick: () => offerSteps(job, at, { after: source.key }),
  };
  const others = job.steps
    .filter((step) => !own.includes(step))
    .map((target) => stepChoice(job, target, () => offerTriggerKinds(job, at, source, target)));
  offerChoices(at, "Trigger which step", [fresh, ...others]);
}

export function offerSearch(job: Job, at: Point, go: (step: Step) => void): void {
  offerChoices(
    at,
    "Go to a step",
    job.steps.map((step) => ({ ...stepChoice(job, step, () => go(step)), aside: step.element.name })),
  );
}

/** The view of its own that a step has, if any. */
function specialEditor({ element }: Step): MenuItem | undefined {
  const step = element.path;
  if (element.name === "map")
    return {
      title: "Open the map editor",
      icon: Shuffle,
      keys: "Enter",
      run: () => openView({ kind: "map", step }),
    };
  if (element.name !== "file-input-ebcdic" || !attribute(element, "file")) return undefined;
  return {
    title: "Open in the workbench",
    icon: Binary,
    keys: "Enter",
    run: () => openView({ kind: "workbench", step }),
  };
}

/** For a step whose file is another job of the folder. */
function calledJob({ element }: Step): MenuItem[] {
  const own = useDesigner.getState().file?.path ?? "";
  const path = resolvePath(own, attribute(element, "file") ?? "");
  const isThere = useFolder.getState().files.some((file) => file.path === path && isJob(file));
  return isThere ? [{ title: `Open ${nameOf(path)}`, icon: Workflow, run: () => openJob(path) }] : [];
}

function focusSettings(): void {
  const side = document.querySelector(".side");
  const fields = [
    ...(side?.querySelectorAll<HTMLElement>("input, select, textarea, [contenteditable=true]") ?? []),
  ];
  // The first is the step's name, which has a key of its own. Beside the text there are no settings.
  (fields[1] ?? fields[0] ?? document.querySelector<HTMLElement>(".text-view .cm-content"))?.focus();
}

export function openStep(step: Step): void {
  (specialEditor(step)?.run ?? focusSettings)();
}

const PREVIEW: MenuItem = { title: "Preview rows", icon: Eye, keys: "P", run: () => showDock("preview") };

export function selectionItems(): Items {
  return [
    { title: "Copy", icon: Copy, keys: "Ctrl+C", run: copySelection },
    { title: "Duplicate", icon: CopyPlus, keys: "Ctrl+D", run: () => pasteText(selectionAsText()) },
    "-",
    { title: "Delete and reconnect", icon: Trash2, keys: "Delete", run: () => deleteSelection(true) },
    { title: "Delete with its links", icon: Unlink, keys: "Shift+Delete", run: () => deleteSelection(false) },
  ];
}

export function stepItems(job: Job, at: Point, step: Step): Items {
  const editor = specialEditor(step);
  return [
    ...(editor ? [editor] : []),
    ...calledJob(step),
    {
      title: "Settings",
      icon: Settings2,
      keys: editor ? undefined : "Enter",
      run: () => setTimeout(focusSettings),
    },
    PREVIEW,
    { title: "Rename", icon: Pencil, keys: "F2", run: () => useCanvas.setState({ renaming: step.key }) },
    "-",
    { title: "Add a step after it…", icon: Plus, keys: "Shift+A", run: () => offerBranch(job, at, step) },
    { title: "Link to…", icon: Link2, keys: "L", run: () => offerLinks(job, at, step) },
    { title: "Trigger…", icon: Zap, keys: "T", run: () => offerTriggers(job, at, step) },
    "-",
    ...selectionItems(),
  ];
}

export function offerInsertion(job: Job, at: Point, link: Link): void {
  const { x, y } = boxOf(link.target, placesOf(job));
  offerSteps(job, at, { into: link.key, at: { x: x - STEP_WIDTH - GAP.x, y } });
}

export function edgeItems(job: Job, at: Point, edge: Link | Trigger): Items {
  const remove = { title: "Delete", icon: Trash2, keys: "Delete", run: () => deleteSelection(false) };
  if ("on" in edge)
    return [...triggerKinds(job, (on) => setAttribute(edge.element.path, "on", on)), "-", remove];
  return [
    PREVIEW,
    { title: "Insert a step…", icon: ArrowDownToLine, keys: "A", run: () => offerInsertion(job, at, edge) },
    "-",
    remove,
  ];
}

export function paneItems(job: Job, at: Point, place: Point): Items {
  const paste = () => {
    navigator.clipboard.readText().then(
      (text) => pasteText(text, place),
      (error: unknown) => notify(`${messageOf(error)} Ctrl+V needs no permission.`, "warning"),
    );
  };
  return [
    { title: "Add a step…", icon: Plus, keys: "A", run: () => offerSteps(job, at, { at: place }) },
    { title: "Paste", icon: ClipboardPaste, keys: "Ctrl+V", run: paste },
    { title: "Arrange all steps", icon: Network, keys: "Shift+L", run: arrangeSteps },
  ];
}
