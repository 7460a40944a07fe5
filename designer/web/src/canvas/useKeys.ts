/** The keyboard on the canvas. The focus stays on the canvas itself, and the selection stands in for it. */
import { useEffect, type RefObject } from "react";
import { placesOf } from "../graph/arrange";
import { boxOf, GRID, neighbour, type Point } from "../graph/geometry";
import { indexOf, type Job, type Link, type Step, type Trigger } from "../graph/job";
import { select, showDock } from "../store/store";
import { useCommands, type Command } from "../ui/commands";
import { arrangeSteps, deleteSelection, moveSteps, pasteText, selectionAsText } from "./actions";
import { currentJob, selectedIndexes, selectedLink, selectedSteps, selectEdge, soleStep } from "./current";
import {
  offerBranch,
  offerInsertion,
  offerLinks,
  offerSearch,
  offerSteps,
  offerTriggers,
  openStep,
} from "./offers";
import { moveInOrder } from "./Outline";
import { useCanvas } from "./state";
import type { Viewport } from "./useViewport";

const DIRECTIONS: Record<string, Point> = {
  Left: { x: -1, y: 0 },
  Right: { x: 1, y: 0 },
  Up: { x: 0, y: -1 },
  Down: { x: 0, y: 1 },
};

function arrows(modifiers = ""): string[] {
  return Object.keys(DIRECTIONS).map((key) => modifiers + key);
}

function directionOf({ key }: KeyboardEvent): Point {
  return DIRECTIONS[key.replace("Arrow", "")] ?? { x: 0, y: 0 };
}

export function selectedEdge(job: Job): Link | Trigger | undefined {
  return selectedLink() ?? job.triggers.find((trigger) => selectedIndexes().includes(indexOf(trigger)));
}

function walk(job: Job, direction: Point, extend: boolean): void {
  const last = selectedIndexes().at(-1);
  const from = job.steps.find((step) => indexOf(step) === last);
  const edge = selectedEdge(job);
  const end = direction.x + direction.y > 0 ? edge?.target : edge?.source;
  const next = from ? neighbour(job.steps, placesOf(job), from, direction) : (end ?? job.steps[0]);
  if (!next) return;
  const kept = extend ? selectedIndexes().filter((index) => index !== indexOf(next)) : [];
  select([...kept, indexOf(next)].map((index) => [index]));
}

function nudge(job: Job, direction: Point): void {
  const moved = selectedSteps().map((step): [string, Point] => {
    const { x, y } = boxOf(step, placesOf(job));
    return [step.key, { x: x + direction.x * GRID * 2, y: y + direction.y * GRID * 2 }];
  });
  if (moved.length) moveSteps(new Map(moved), undefined, "nudge");
}

function selectNextEdge(job: Job): void {
  const edge = selectedEdge(job);
  const source = edge?.source ?? soleStep();
  const edges = [...job.links, ...job.triggers].filter((each) => each.source === source);
  const next = edges[(edges.findIndex((each) => each === edge) + 1) % edges.length];
  if (next) selectEdge(next);
}

function useClipboard(frame: RefObject<HTMLElement | null>): void {
  useEffect(() => {
    const handle = (event: ClipboardEvent) => {
      if (document.activeElement !== frame.current) return;
      event.preventDefault();
      if (event.type === "paste") pasteText(event.clipboardData?.getData("text/plain") ?? "");
      else if (selectedIndexes().length) event.clipboardData?.setData("text/plain", selectionAsText());
      if (event.type === "cut" && !selectedLink()) deleteSelection(true);
    };
    const types = ["copy", "cut", "paste"] as const;
    types.forEach((type) => document.addEventListener(type, handle));
    return () => types.forEach((type) => document.removeEventListener(type, handle));
  }, [frame]);
}

/** `pointer` is where the mouse is, while it is on the canvas. */
export function useKeys(
  frame: RefObject<HTMLElement | null>,
  viewport: Viewport,
  pointer: RefObject<Point | null>,
): void {
  const command = (
    group: string,
    title: string,
    keys: string[],
    run?: (job: Job, event: KeyboardEvent) => void,
  ): Command => ({
    group,
    title,
    keys,
    within: ".canvas:focus",
    run:
      run &&
      ((event) => {
        const job = currentJob();
        if (job) run(job, event);
      }),
  });
  const onStep = (run: (job: Job, at: Point, step: Step) => void) => (job: Job) => {
    const step = soleStep();
    if (step) run(job, viewport.beside(step), step);
  };
  const add = (job: Job) => {
    const [link, step, at] = [selectedLink(), soleStep(), pointer.current];
    if (link) offerInsertion(job, viewport.beside(link.source), link);
    else if (at && !step) offerSteps(job, at, { at: viewport.placeAt(at) });
    else offerSteps(job, viewport.beside(step));
  };

  useClipboard(frame);
  useCommands([
    command("Building", "Add a step, after the selected one", ["A"], add),
    command("Building", "Add a step at a chosen output", ["Shift+A"], onStep(offerBranch)),
    command("Building", "Link to another step", ["L"], onStep(offerLinks)),
    command("Building", "Trigger another step", ["T"], onStep(offerTriggers)),
    command(
      "Building",
      "Open the step's settings or editor",
      ["Enter"],
      onStep((_job, _at, step) => openStep(step)),
    ),
    command(
      "Building",
      "Rename",
      ["F2"],
      onStep((_job, _at, step) => useCanvas.setState({ renaming: step.key })),
    ),
    command("Building", "Preview rows", ["P"], () => showDock("preview")),
    command("Building", "Delete and reconnect", ["Delete", "Backspace"], () => deleteSelection(true)),
    command("Building", "Delete with its links", ["Shift+Delete"], () => deleteSelection(false)),
    command("Building", "Copy, cut, paste", ["Ctrl+C", "Ctrl+X", "Ctrl+V"]),
    command(
      "Building",
      "Duplicate",
      ["Ctrl+D"],
      () => selectedIndexes().length && pasteText(selectionAsText()),
    ),
    command("Building", "Earlier or later in the file", ["Alt+Up", "Alt+Down"], (job, event) =>
      moveInOrder(job, selectedSteps(), directionOf(event).y),
    ),
    command("Building", "Menu", ["Shift+F10"]),
    command("Canvas", "Select the next step that way", arrows(), (job, event) =>
      walk(job, directionOf(event), false),
    ),
    command("Canvas", "Select that one too", arrows("Shift+"), (job, event) =>
      walk(job, directionOf(event), true),
    ),
    command("Canvas", "Move the selected steps", arrows("Ctrl+"), (job, event) =>
      nudge(job, directionOf(event)),
    ),
    command("Canvas", "Select each link from the step", ["E"], selectNextEdge),
    command("Canvas", "Select all", ["Ctrl+A"], (job) =>
      select(job.steps.map(({ element }) => element.path)),
    ),
    command("Canvas", "Select nothing, for the job's settings", ["Escape"], () => select([])),
    command("Canvas", "Go to a step by name", ["/", "Ctrl+F"], (job) =>
      offerSearch(job, viewport.beside(), ({ element }) => select([element.path])),
    ),
    command("Canvas", "Arrange all steps", ["Shift+L"], () => {
      arrangeSteps();
      viewport.fit();
    }),
    command("Canvas", "Show the whole job", ["F"], () => viewport.fit()),
    command("Canvas", "Zoom in", ["+", "="], viewport.zoomIn),
    command("Canvas", "Zoom out", ["-"], viewport.zoomOut),
  ]);
}
