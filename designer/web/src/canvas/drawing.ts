/** The job as React Flow's nodes and edges. One that looks as it did is the same object as before, so that
 * React Flow draws only what has changed. */
import { Position, type Edge, type Node, type NodeHandle } from "@xyflow/react";
import type { Component, Remark } from "../api/types";
import { attribute } from "../document/parse";
import { placesOf } from "../graph/arrange";
import { balanceOf, type Balance } from "../graph/balance";
import { captionOf } from "../graph/caption";
import { shapeOf, STEP_WIDTH, type Places, type Shape } from "../graph/geometry";
import { indexOf, REJECT, type Job, type Link, type Step, type Trigger } from "../graph/job";
import { routeLink, routeTrigger, TRIGGER_INSET, type Route } from "../graph/routes";
import type { DesignerState } from "../store/store";
import { formatCount } from "../ui/format";
import { subjectOf } from "./current";

/** Handles are named by these and the port's key, and so cannot clash with an output's name. */
export const INPUT = "in:";
export const OUTPUT = "out:";
export const TRIGGER_IN = "triggered";
export const TRIGGER_OUT = "triggers";

export const HANDLE_SIZE = 10;

export interface PortHandle extends NodeHandle {
  id: string;
  title: string;
  /** Shown only while the pointer is on the step, or a link is being drawn. */
  shy: boolean;
}

export type StepNode = Node<
  {
    id: string;
    title: string;
    subtitle: string;
    component?: Component;
    shape: Shape;
    ports: PortHandle[];
    problems: string[];
    balance?: Balance;
    failure?: string;
  },
  "step"
>;

export type LinkEdge = Edge<
  {
    kind: "rows" | "rejects" | "trigger" | "failure";
    route: Omit<Route, "points">;
    arrow?: string;
    words: string;
    chosen?: boolean;
    broken?: boolean;
  },
  "link"
>;

function portsOf(job: Job, step: Step, shape: Shape): PortHandle[] {
  const port = (
    id: string,
    type: "source" | "target",
    position: Position,
    x: number,
    y: number,
    title: string,
    shy = false,
  ): PortHandle => ({
    id,
    type,
    position,
    title,
    shy,
    x: x - HANDLE_SIZE / 2,
    y: y - HANDLE_SIZE / 2,
    width: HANDLE_SIZE,
    height: HANDLE_SIZE,
  });
  const isIdle = (key: string) =>
    step.inlets.some(
      (inlet) => inlet.key === key && !inlet.label && inlet.optional && inlet.reference === undefined,
    );
  const spareReject = step.outputs.includes(REJECT)
    ? []
    : [
        port(
          OUTPUT + REJECT,
          "source",
          Position.Bottom,
          STEP_WIDTH - 16,
          shape.height,
          "Output reject",
          true,
        ),
      ];

  return [
    ...shape.inputs.map(({ key, y }) =>
      port(INPUT + key, "target", Position.Left, 0, y, `Input ${key}`, isIdle(key)),
    ),
    ...shape.outputs.map(({ key, y }) =>
      port(OUTPUT + key, "source", Position.Right, STEP_WIDTH, y, `Output ${key}`),
    ),
    ...spareReject,
    port(TRIGGER_IN, "target", Position.Top, TRIGGER_INSET, 0, "Trigger target", true),
    port(
      TRIGGER_OUT,
      "source",
      Position.Bottom,
      TRIGGER_INSET,
      shape.height,
      "Trigger",
      !job.triggers.some(({ source }) => source === step),
    ),
  ];
}

type Facts = Pick<DesignerState, "counts" | "countsOf"> & { problems: Remark[] | undefined };

function problemsByIndex(job: Job, problems: Remark[] = []): Map<number | undefined, string[]> {
  const found = new Map<number | undefined, string[]>();
  for (const problem of problems) {
    const index = subjectOf(job, problem);
    found.set(index, [...(found.get(index) ?? []), problem.message]);
  }
  return found;
}

function countsOf({ counts }: Facts, step: Step) {
  return Object.hasOwn(counts, step.id) ? counts[step.id] : undefined;
}

export function drawSteps(job: Job, facts: Facts): StepNode[] {
  const problems = problemsByIndex(job, facts.problems);
  return job.steps.map((step) => {
    const shape = shapeOf(step);
    const ports = portsOf(job, step, shape);
    const counts = countsOf(facts, step);
    const size = { width: STEP_WIDTH, height: shape.height };
    return {
      ...size,
      id: step.key,
      type: "step",
      position: placesOf(job).get(step.key) ?? { x: 0, y: 0 },
      measured: size,
      handles: ports,
      ariaRole: "group",
      ariaLabel: step.id,
      data: {
        id: step.id,
        ...captionOf(job, step),
        component: step.component,
        shape,
        ports,
        problems: problems.get(indexOf(step)) ?? [],
        balance: counts?.runs ? balanceOf(step, counts) : undefined,
        failure: counts?.ERROR_MESSAGE ?? undefined,
      },
    };
  });
}

const ordinals = new Intl.PluralRules("en", { type: "ordinal" });

/** Where the order of the file decides which of several comes first. */
function turnAmong<Item>(item: Item, rivals: Item[]): string | undefined {
  const turn = rivals.indexOf(item) + 1;
  return rivals.length > 1
    ? `${turn}${{ one: "st", two: "nd", few: "rd" }[ordinals.select(turn) as string] ?? "th"}`
    : undefined;
}

function wordsOf(turn: string | undefined, label: string): string {
  return [turn, label].filter(Boolean).join(": ");
}

function drawLink(job: Job, facts: Facts, places: Places, link: Link): LinkEdge {
  const { key, source, output, target, inlet } = link;
  const counts = countsOf(facts, source);
  const rows = counts?.runs ? (output === REJECT ? counts.rejected : counts.rows_out[output]) : undefined;
  const turn = turnAmong(
    link,
    job.links.filter((each) => each.source === source && each.output === output),
  );
  const { path, label } = routeLink(link, places, !!turn);
  return {
    id: key,
    type: "link",
    source: source.key,
    sourceHandle: OUTPUT + output,
    target: target.key,
    targetHandle: INPUT + inlet.key,
    selectable: false,
    ariaRole: "img",
    ariaLabel: `Link from ${inlet.reference ?? ""} to ${target.id}`,
    data: {
      kind: output === REJECT ? "rejects" : "rows",
      route: { path, label },
      words: wordsOf(
        turn,
        rows === undefined ? "" : formatCount(rows) + (facts.countsOf === "sample" && rows ? "+" : ""),
      ),
    },
  };
}

function drawTrigger(job: Job, places: Places, trigger: Trigger, broken: boolean): LinkEdge {
  const { key, source, target, on, element } = trigger;
  const { points, ...route } = routeTrigger(job, trigger, places);
  const [before, tip] = points.slice(-2);
  const turn = turnAmong(
    trigger,
    job.triggers.filter((each) => each.source === source && each.on === on),
  );
  return {
    id: key,
    type: "link",
    source: source.key,
    sourceHandle: TRIGGER_OUT,
    target: target.key,
    targetHandle: TRIGGER_IN,
    selectable: false,
    ariaRole: "img",
    ariaLabel: `Trigger ${on} from ${source.id} to ${target.id}`,
    data: {
      kind: on.endsWith("error") ? "failure" : "trigger",
      route,
      arrow: before && tip && `M${tip.x},${tip.y} l-4,${8 * Math.sign(before.y - tip.y)} h8 z`,
      words: wordsOf(turn, attribute(element, "if") === undefined ? on : `${on}, if…`),
      broken,
    },
  };
}

/** With `moving`, only the edges of those steps, as they are while they are dragged. */
export function drawEdges(job: Job, facts: Facts, moving?: Places): LinkEdge[] {
  const problems = problemsByIndex(job, facts.problems);
  const places = new Map([...placesOf(job), ...(moving ?? [])]);
  const isWanted = ({ source, target }: Link | Trigger) =>
    !moving || moving.has(source.key) || moving.has(target.key);
  return [
    ...job.links.filter(isWanted).map((link) => drawLink(job, facts, places, link)),
    ...job.triggers
      .filter(isWanted)
      .map((trigger) => drawTrigger(job, places, trigger, problems.has(indexOf(trigger)))),
  ];
}

function alike(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (!a || !b || typeof a !== "object" || typeof b !== "object") return false;
  const entries = Object.entries(a);
  return (
    entries.length === Object.keys(b).length &&
    entries.every(([key, value]) => alike(value, Reflect.get(b, key)))
  );
}

/** Gives a function that swaps each item for its like of the call before. */
export function keeper<Item extends { id: string }>(): (items: Item[]) => Item[] {
  let before = new Map<string, Item>();
  return (items) => {
    const kept = items.map((item) => {
      const old = before.get(item.id);
      return old && alike(old, item) ? old : item;
    });
    before = new Map(kept.map((item) => [item.id, item]));
    return kept;
  };
}
