/** Where steps are drawn: as the job's <layout> says, and otherwise as worked out here. */
import { Graph, layout } from "@dagrejs/dagre";
import { attribute } from "../document/parse";
import {
  boxOf,
  GAP,
  HEAD_HEIGHT,
  overlap,
  portY,
  shapeOf,
  snap,
  STEP_WIDTH,
  type Box,
  type Places,
  type Point,
} from "./geometry";
import { subjobsOf, type Job, type Link, type Step } from "./job";

const SUBJOB_GAP = 72;

function outputRank({ source, output }: Link): number {
  return source.outputs.indexOf(output);
}

/** Pairs of steps of which the first goes above the second, so that links leave and enter in port order. */
function portOrder(links: Link[]): { left: string; right: string }[] {
  return links.flatMap((a) => {
    const below = links.find(
      (b) => b.source === a.source && outputRank(b) > outputRank(a) && b.target !== a.target,
    );
    const after = links.find(
      (b) =>
        b.target === a.target &&
        b.source !== a.source &&
        a.target.inlets.indexOf(b.inlet) > a.target.inlets.indexOf(a.inlet),
    );
    return [
      ...(below ? [{ left: a.target.key, right: below.target.key }] : []),
      ...(after ? [{ left: a.source.key, right: after.source.key }] : []),
    ];
  });
}

/** From left to right, with the top left corner at 0, 0. */
function arrangeSubjob(steps: Step[], links: Link[]): Places {
  const graph = new Graph();
  graph.setGraph({ rankdir: "LR", ranksep: GAP.x, nodesep: GAP.y, edgesep: GAP.y });
  // A box is centred on the step's head, so that a chain of steps of any heights is straight.
  for (const step of steps)
    graph.setNode(step.key, { width: STEP_WIDTH, height: 2 * shapeOf(step).height - HEAD_HEIGHT });
  for (const { source, target, inlet } of links)
    graph.setEdge(source.key, target.key, { weight: inlet.label ? 1 : 2 });
  layout(graph, { constraints: portOrder(links) });

  const centres = steps.map(({ key }) => ({ key, ...(graph.node(key) as Point) }));
  const [left, top] = [Math.min(...centres.map(({ x }) => x)), Math.min(...centres.map(({ y }) => y))];
  return new Map(centres.map(({ key, x, y }) => [key, { x: snap(x - left), y: snap(y - top) }]));
}

/** Each subjob, followed by those that it triggers. */
function readingOrder(job: Job): Step[][] {
  const subjobs = subjobsOf(job);
  const home = new Map(subjobs.flatMap((steps) => steps.map((step) => [step, steps])));
  const triggered = new Set(job.triggers.map(({ target }) => home.get(target)));
  const order = new Set<Step[]>();
  const visit = (steps: Step[] | undefined) => {
    if (!steps || order.has(steps)) return;
    order.add(steps);
    for (const { source, target } of job.triggers) if (home.get(source) === steps) visit(home.get(target));
  };
  [...subjobs.filter((steps) => !triggered.has(steps)), ...subjobs].forEach(visit);
  return [...order];
}

/** Subjobs go one under the other, except that those triggered by one step go side by side while they fit. */
export function arrange(job: Job): Places {
  const WIDEST = 5 * (STEP_WIDTH + GAP.x);
  const places: Places = new Map();
  let row: { parent?: Step; top: number; right: number } = { top: 0, right: 0 };
  let bottom = -SUBJOB_GAP;

  for (const steps of readingOrder(job)) {
    const members = new Set(steps);
    const own = arrangeSubjob(
      steps,
      job.links.filter(({ source }) => members.has(source)),
    );
    const width = Math.max(...[...own.values()].map(({ x }) => x)) + STEP_WIDTH + GAP.x;
    const parent = job.triggers.find(({ target }) => members.has(target))?.source;
    if (!parent || parent !== row.parent || row.right + width > WIDEST)
      row = { parent, top: snap(bottom + SUBJOB_GAP), right: (parent && places.get(parent.key)?.x) ?? 0 };
    for (const [key, { x, y }] of own) places.set(key, { x: row.right + x, y: row.top + y });
    for (const box of steps.map((step) => boxOf(step, places))) bottom = Math.max(bottom, box.y + box.height);
    row.right += width;
  }
  return places;
}

/** The first place at or below the box's own where it is clear of the steps that have a place. */
export function freePlace(job: Job, places: Places, wanted: Box): Point {
  const boxes = job.steps.filter(({ key }) => places.has(key)).map((step) => boxOf(step, places));
  const box = { ...wanted, x: snap(wanted.x), y: snap(wanted.y) };
  for (const other of boxes.sort((a, b) => a.y - b.y))
    if (overlap(box, other, GAP.y / 2)) box.y = snap(other.y + other.height + GAP.y);
  return { x: box.x, y: box.y };
}

/** Beside a step that it is linked to, or else under all the others. */
export function placeFor(job: Job, places: Places, step: Step): Point {
  const feeder = job.links.find(({ source, target }) => target === step && places.has(source.key));
  const reader = job.links.find(({ source, target }) => source === step && places.has(target.key));
  const starter = job.triggers.find(({ source, target }) => target === step && places.has(source.key));
  const box = boxOf(step, places);

  if (feeder) {
    const { x, y } = boxOf(feeder.source, places);
    const level = portY(shapeOf(feeder.source).outputs, feeder.output) - HEAD_HEIGHT / 2;
    return freePlace(job, places, { ...box, x: x + STEP_WIDTH + GAP.x, y: y + level });
  }
  if (reader) {
    const { x, y } = boxOf(reader.target, places);
    return freePlace(job, places, { ...box, x: x - STEP_WIDTH - GAP.x, y });
  }
  const above = (starter ? [starter.source] : job.steps.filter(({ key }) => places.has(key))).map((each) =>
    boxOf(each, places),
  );
  if (!above.length) return { x: 0, y: 0 };
  const y = Math.max(...above.map((each) => each.y + each.height)) + SUBJOB_GAP;
  return freePlace(job, places, { ...box, x: Math.min(...above.map(({ x }) => x)), y });
}

function writtenPlaces(job: Job): Places {
  const places: Places = new Map();
  for (const at of job.layout?.children ?? []) {
    const [key, x, y] = [attribute(at, "step") ?? "", Number(attribute(at, "x")), Number(attribute(at, "y"))];
    if (job.byKey.has(key) && Number.isFinite(x + y)) places.set(key, { x, y });
  }
  return places;
}

/** All that an arrangement depends on, so that typing in a form does not arrange the job again. */
function outlineOf({ steps, links, triggers }: Job): string {
  return JSON.stringify([
    steps.map((step) => [step.key, shapeOf(step).height]),
    links.map((link) => [link.key, link.source.key, outputRank(link)]),
    triggers.map(({ source, target }) => [source.key, target.key]),
  ]);
}

let arranged: { outline: string; places: Places } | undefined;
const known = new WeakMap<Job, Places>();

function findPlaces(job: Job): Places {
  const places = writtenPlaces(job);
  if (places.size) {
    for (const step of job.steps)
      if (!places.has(step.key)) places.set(step.key, placeFor(job, places, step));
    return places;
  }
  const outline = outlineOf(job);
  if (arranged?.outline !== outline) arranged = { outline, places: arrange(job) };
  return arranged.places;
}

/** A place for every step. The result is shared, and must not be changed. */
export function placesOf(job: Job): Places {
  const places = known.get(job) ?? findPlaces(job);
  known.set(job, places);
  return places;
}
