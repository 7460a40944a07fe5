/** The lines that links and triggers are drawn as. */
import { boxOf, overlap, portY, shapeOf, type Box, type Places, type Point } from "./geometry";
import type { Job, Link, Trigger } from "./job";

/** From a step's left edge to where triggers leave and arrive. */
export const TRIGGER_INSET = 22;

const STUB = 16;
const CORNER = 8;
const SAMPLES = 24;

export interface Route {
  /** As SVG writes it. */
  path: string;
  /** The line, near enough, as straight pieces. */
  points: Point[];
  label: Point;
  /** The label starts at its point, and is not centred on it. */
  labelBeside?: boolean;
}

function between(a: Point, b: Point, share: number): Point {
  return { x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share };
}

function spell({ x, y }: Point): string {
  return `${x},${y}`;
}

/** Straight pieces with rounded corners. */
function elbows(points: Point[], label: Point, labelBeside = false): Route {
  const near = (corner: Point, other: Point) =>
    between(corner, other, Math.min(0.5, CORNER / Math.hypot(other.x - corner.x, other.y - corner.y)));
  const pieces = points.map((point, index) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    if (before && after)
      return `L${spell(near(point, before))} Q${spell(point)} ${spell(near(point, after))}`;
    return (before ? "L" : "M") + spell(point);
  });
  return { path: pieces.join(" "), points, label, labelBeside };
}

function curve(from: Point, to: Point, labelAt: number): Route {
  const reach = Math.max((to.x - from.x) / 2, STUB);
  const [b, c] = [
    { x: from.x + reach, y: from.y },
    { x: to.x - reach, y: to.y },
  ];
  const at = (t: number) => {
    const middle = between(b, c, t);
    return between(between(between(from, b, t), middle, t), between(middle, between(c, to, t), t), t);
  };
  return {
    path: `M${spell(from)} C${[b, c, to].map(spell).join(" ")}`,
    points: Array.from({ length: SAMPLES + 1 }, (_, i) => at(i / SAMPLES)),
    label: at(labelAt),
  };
}

function bottomOf(box: Box): number {
  return box.y + box.height;
}

/** A level at which a line passes two steps: between them if there is room, else under both. */
function passage(a: Box, b: Box): number {
  const [upper, lower] = a.y < b.y ? [a, b] : [b, a];
  return lower.y - bottomOf(upper) >= STUB
    ? Math.max((bottomOf(upper) + lower.y) / 2, lower.y - STUB)
    : Math.max(bottomOf(a), bottomOf(b)) + 1.5 * STUB;
}

/** `branches` says that other links leave by the same output. */
export function routeLink({ source, output, target, inlet }: Link, places: Places, branches = false): Route {
  const [a, b] = [boxOf(source, places), boxOf(target, places)];
  const from = { x: a.x + a.width, y: a.y + portY(shapeOf(source).outputs, output) };
  const to = { x: b.x, y: b.y + portY(shapeOf(target).inputs, inlet.key) };
  // Steep links cross in their middles, so their labels keep to one end.
  if (to.x >= from.x) return curve(from, to, Math.abs(to.y - from.y) < 48 ? 0.5 : branches ? 0.68 : 0.36);

  const [y, right, left] = [passage(a, b), from.x + STUB, to.x - STUB];
  return elbows([from, { x: right, y: from.y }, { x: right, y }, { x: left, y }, { x: left, y: to.y }, to], {
    x: (left + right) / 2,
    y,
  });
}

function spanning(a: Point, b: Point): Box {
  return {
    x: Math.min(a.x, b.x),
    y: Math.min(a.y, b.y),
    width: Math.abs(a.x - b.x),
    height: Math.abs(a.y - b.y),
  };
}

/** A line that passed under a step would seem to start there, so a trigger goes round what is in its way. */
export function routeTrigger(job: Job, { source, target }: Trigger, places: Places): Route {
  const [a, b] = [boxOf(source, places), boxOf(target, places)];
  const others = job.steps
    .filter((step) => step !== source && step !== target)
    .map((step) => boxOf(step, places));
  const from = { x: a.x + TRIGGER_INSET, y: bottomOf(a) };
  const to = { x: b.x + TRIGGER_INSET, y: b.y };

  if (Math.abs(a.y - b.y) < a.height) {
    const end = { x: b.x + 2.5 * TRIGGER_INSET, y: bottomOf(b) };
    const passed = others.filter((box) => overlap(box, spanning({ x: from.x, y: a.y }, end)));
    const y = Math.max(...[a, b, ...passed].map(bottomOf)) + 1.75 * STUB;
    return elbows([from, { x: from.x, y }, { x: end.x, y }, end], { x: (from.x + end.x) / 2, y });
  }

  const [leave, arrive] = [
    from.y + STUB,
    to.y - Math.min(2 * STUB, Math.max(CORNER, Math.abs(to.y - from.y) / 2)),
  ];
  let x = b.y > a.y ? from.x : Math.min(a.x, b.x) - STUB;
  for (const box of others.sort((left, right) => right.x - left.x))
    if (overlap(box, spanning({ x, y: leave }, { x, y: arrive }), CORNER)) x = box.x - 1.75 * STUB;
  const detour =
    x === from.x
      ? []
      : [
          { x: from.x, y: leave },
          { x, y: leave },
        ];
  const turn =
    x === to.x
      ? []
      : [
          { x, y: arrive },
          { x: to.x, y: arrive },
        ];
  return elbows([from, ...detour, ...turn, to], { x: to.x + 4, y: to.y - 14 }, true);
}

/** The link that runs through the box, nearest to its middle. */
export function linkThrough(links: Link[], places: Places, box: Box): Link | undefined {
  const clamp = (value: number, least: number, size: number) =>
    Math.max(least, Math.min(value, least + size));
  const middle = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  let best: { link?: Link; distance: number } = { distance: Infinity };

  for (const link of links) {
    const { points } = routeLink(link, places);
    points.slice(1).forEach((point, index) => {
      const piece = spanning(points[index] ?? point, point);
      const distance = Math.hypot(
        middle.x - clamp(middle.x, piece.x, piece.width),
        middle.y - clamp(middle.y, piece.y, piece.height),
      );
      if (distance < best.distance && overlap(box, piece)) best = { link, distance };
    });
  }
  return best.link;
}
