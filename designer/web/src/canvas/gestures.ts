/** What the mouse does on the canvas, as handlers for React Flow. */
import type { FinalConnectionState, OnNodesChange, ReactFlowProps } from "@xyflow/react";
import type { DragEvent, MouseEvent as ReactMouseEvent } from "react";
import { placesOf } from "../graph/arrange";
import { boxOf, HEAD_HEIGHT, STEP_WIDTH, type Places, type Point } from "../graph/geometry";
import { freeInlet, indexOf, nextOutput, type Job, type Step } from "../graph/job";
import { canSplice } from "../graph/links";
import { linkThrough } from "../graph/routes";
import { select } from "../store/store";
import { addStep, linkSteps, moveSteps } from "./actions";
import { currentJob, selectedIndexes, selectEdge, soleStep } from "./current";
import { INPUT, OUTPUT, TRIGGER_OUT, type LinkEdge, type StepNode } from "./drawing";
import {
  edgeItems,
  offerSteps,
  offerTriggerKinds,
  openStep,
  paneItems,
  selectionItems,
  stepItems,
} from "./offers";
import { focusCanvas, showOverlay, useCanvas } from "./state";
import { selectedEdge } from "./useKeys";
import type { Viewport } from "./useViewport";

function pointOf(event: { clientX: number; clientY: number } | TouchEvent): Point {
  const { clientX = 0, clientY = 0 } = ("changedTouches" in event ? event.changedTouches[0] : event) ?? {};
  return { x: clientX, y: clientY };
}

function edgeNamed(job: Job, key: string | null | undefined) {
  return [...job.links, ...job.triggers].find((edge) => edge.key === key);
}

function stepUnder(job: Job, element: Element | null): Step | undefined {
  return job.byKey.get(element?.closest<HTMLElement>(".react-flow__node")?.dataset.id ?? "");
}

/** The link that a step on its own is being dragged over. */
function linkUnder(job: Job, moving: Places): string | null {
  const step = moving.size === 1 ? job.byKey.get([...moving.keys()].join()) : undefined;
  return (
    (step && canSplice(job, step) && linkThrough(job.links, placesOf(job), boxOf(step, moving))?.key) || null
  );
}

const onNodesChange: OnNodesChange<StepNode> = (changes) => {
  const job = currentJob();
  const moving: Places = new Map();
  const selected = new Set(
    selectedIndexes().filter((index) => job?.steps.some((step) => indexOf(step) === index)),
  );
  let selects = false;

  for (const step of job?.steps ?? []) {
    for (const change of changes.getForElement(step.key)) {
      if (change.type === "position" && change.position && change.dragging)
        moving.set(step.key, change.position);
      if (change.type !== "select") continue;
      selects = true;
      if (change.selected) selected.add(indexOf(step));
      else selected.delete(indexOf(step));
    }
  }
  if (selects) select([...selected].map((index) => [index]));
  if (job && moving.size) useCanvas.setState({ moving, target: linkUnder(job, moving) });
};

function onDragStop(): void {
  const { moving, target } = useCanvas.getState();
  if (moving) moveSteps(moving, target ?? undefined);
  useCanvas.setState({ moving: null, target: null });
}

/** A line was drawn from a port and let go: on a port, anywhere on a step, or on the empty canvas. */
function endLine(
  job: Job,
  viewport: Viewport,
  at: Point,
  { fromHandle, toHandle }: FinalConnectionState,
): void {
  const start = job.byKey.get(fromHandle?.nodeId ?? "");
  const under = document.elementFromPoint(at.x, at.y);
  const end = job.byKey.get(toHandle?.nodeId ?? "") ?? stepUnder(job, under);
  const [from, to] = [fromHandle?.id ?? "", toHandle?.id ?? ""];
  if (!start || end === start || !under?.closest(".canvas")) return;

  if (from === TRIGGER_OUT) {
    if (end) offerTriggerKinds(job, at, start, end);
    else offerSteps(job, at, { after: start.key, at: viewport.placeAt(at, 0.14) });
  } else if (from.startsWith(INPUT)) {
    const port = from.slice(INPUT.length);
    const output = to.startsWith(OUTPUT) ? to.slice(OUTPUT.length) : end && nextOutput(job, end);
    if (!end) offerSteps(job, at, { to: { step: start.key, port }, at: viewport.placeAt(at, 1) });
    else if (output) linkSteps(end, output, start, port);
  } else {
    const port = from.slice(OUTPUT.length);
    const inlet = to.startsWith(INPUT)
      ? to.slice(INPUT.length)
      : end && (freeInlet(job, end) ?? end.inlets[0])?.key;
    if (!end) offerSteps(job, at, { from: { step: start.key, port }, at: viewport.placeAt(at, 0) });
    else if (inlet) linkSteps(start, port, end, inlet);
    else offerTriggerKinds(job, at, start, end, port);
  }
}

/** A right click first selects what it is on. The menu key leaves the selection as it is. */
function showMenu(job: Job, viewport: Viewport, event: ReactMouseEvent): void {
  const byKey = event.target === event.currentTarget;
  const under = event.target as Element;
  const step = stepUnder(job, under);
  const edge = edgeNamed(job, under.closest<HTMLElement>(".react-flow__edge")?.dataset.id);

  if (edge) selectEdge(edge);
  else if (step && !selectedIndexes().includes(indexOf(step))) select([step.element.path]);
  else if (!step && !byKey && !under.closest(".react-flow__nodesselection")) select([]);

  const [sole, chosen] = [soleStep(), selectedEdge(job)];
  const at = byKey ? viewport.beside(sole ?? chosen?.source) : pointOf(event);
  const items = sole
    ? stepItems(job, at, sole)
    : chosen
      ? edgeItems(job, at, chosen)
      : selectedIndexes().length
        ? selectionItems()
        : paneItems(job, at, viewport.placeAt(at));
  showOverlay({ at, label: "Canvas", items });
}

function withJob<Args extends unknown[]>(handle: (job: Job, ...args: Args) => void): (...args: Args) => void {
  return (...args) => {
    const job = currentJob();
    if (job) handle(job, ...args);
  };
}

export function flowHandlers(viewport: Viewport): ReactFlowProps<StepNode, LinkEdge> {
  return {
    onNodesChange,
    onNodeDragStop: onDragStop,
    onSelectionDragStop: onDragStop,
    onPaneClick: () => select([]),
    onConnectEnd: withJob((job, event, line) => endLine(job, viewport, pointOf(event), line)),
    isValidConnection: ({ source, target, sourceHandle, targetHandle }) =>
      source !== target && (sourceHandle === TRIGGER_OUT) !== !!targetHandle?.startsWith(INPUT),
    onEdgeClick: withJob((job, _event, { id }) => {
      const edge = edgeNamed(job, id);
      if (edge) selectEdge(edge);
    }),
  };
}

/** For the element around React Flow. */
export function frameHandlers(viewport: Viewport) {
  return {
    onContextMenu: withJob((job, event: ReactMouseEvent) => {
      if (event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      showMenu(job, viewport, event);
    }),
    onDoubleClick: withJob((job, event: ReactMouseEvent) => {
      const [under, at] = [event.target as Element, pointOf(event)];
      const step = stepUnder(job, under);
      if (step && !under.matches("input")) openStep(step);
      else if (under.matches(".react-flow__pane")) offerSteps(job, at, { at: viewport.placeAt(at) });
    }),
    onDragOver: withJob((job, event: DragEvent) => {
      const { carried } = useCanvas.getState();
      if (!carried) return;
      event.preventDefault();
      const box = { ...viewport.placeAt(pointOf(event)), width: STEP_WIDTH, height: HEAD_HEIGHT };
      useCanvas.setState({
        target: (carried.inputs.length && linkThrough(job.links, placesOf(job), box)?.key) || null,
      });
    }),
    onDrop: (event: DragEvent) => {
      const { carried, target } = useCanvas.getState();
      event.preventDefault();
      if (carried) addStep(carried, { at: viewport.placeAt(pointOf(event)), into: target ?? undefined });
      focusCanvas();
    },
  };
}
