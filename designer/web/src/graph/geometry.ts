/** The size of a step and the places of its ports. They follow from the job, so nothing is ever measured. */
import { REJECT, type Link, type Step } from "./job";

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export type Places = Map<string, Point>;

export const GRID = 8;
export const STEP_WIDTH = 160;
export const HEAD_HEIGHT = 48;
export const PORT_HEIGHT = 16;
export const GAP = { x: 64, y: 32 };

export interface PortPlace {
  key: string;
  /** Empty for a port beside the step's head. */
  label: string;
  y: number;
}

export interface Shape {
  height: number;
  inputs: PortPlace[];
  outputs: PortPlace[];
}

function stack(ports: { key: string; label: string }[]): PortPlace[] {
  let row = 0;
  return ports.map((port) => ({
    ...port,
    y: port.label ? HEAD_HEIGHT + PORT_HEIGHT * row++ + PORT_HEIGHT / 2 : HEAD_HEIGHT / 2,
  }));
}

export function shapeOf(step: Step): Shape {
  const inputs = stack(
    step.inlets.map(({ key, label, adds }) => ({ key, label: adds ? `+ ${label}` : label })),
  );
  const outputs = stack(
    step.outputs.map((key, index) => ({ key, label: index === 0 && key === "out" ? "" : key })),
  );
  const lowest = Math.max(0, ...[...inputs, ...outputs].map(({ y }) => y));
  return { inputs, outputs, height: lowest > HEAD_HEIGHT ? lowest + PORT_HEIGHT / 2 + 4 : HEAD_HEIGHT };
}

export function snap(value: number): number {
  return Math.round(value / GRID) * GRID;
}

export function boxOf(step: Step, places: Places): Box {
  return { x: 0, y: 0, ...places.get(step.key), width: STEP_WIDTH, height: shapeOf(step).height };
}

export function portY(ports: PortPlace[], key: string): number {
  return ports.find((port) => port.key === key)?.y ?? (key === REJECT ? HEAD_HEIGHT * 2 : HEAD_HEIGHT / 2);
}

export function overlap(a: Box, b: Box, margin = 0): boolean {
  return (
    a.x < b.x + b.width + margin &&
    b.x < a.x + a.width + margin &&
    a.y < b.y + b.height + margin &&
    b.y < a.y + a.height + margin
  );
}

/** The four points of the curve that a row link is drawn as. */
export function curveBetween(from: Point, to: Point): [Point, Point, Point, Point] {
  const reach = to.x > from.x ? Math.max((to.x - from.x) / 2, 24) : 24 + 6 * Math.sqrt(from.x - to.x);
  return [from, { x: from.x + reach, y: from.y }, { x: to.x - reach, y: to.y }, to];
}

export function pointOn([a, b, c, d]: [Point, Point, Point, Point], t: number): Point {
  const s = 1 - t;
  const along = (axis: "x" | "y") =>
    s ** 3 * a[axis] + 3 * s * s * t * b[axis] + 3 * s * t * t * c[axis] + t ** 3 * d[axis];
  return { x: along("x"), y: along("y") };
}

/** The link that runs through the box, nearest to its middle. */
export function linkThrough(links: Link[], places: Places, box: Box): Link | undefined {
  const SAMPLES = 24;
  let best: { link?: Link; distance: number } = { distance: Infinity };

  for (const link of links) {
    const [from, to] = [boxOf(link.source, places), boxOf(link.target, places)];
    const curve = curveBetween(
      { x: from.x + from.width, y: from.y + portY(shapeOf(link.source).outputs, link.output) },
      { x: to.x, y: to.y + portY(shapeOf(link.target).inputs, link.inlet.key) },
    );
    for (let i = 1; i < SAMPLES; i++) {
      const point = pointOn(curve, i / SAMPLES);
      const distance = Math.hypot(point.x - box.x - box.width / 2, point.y - box.y - box.height / 2);
      if (distance < best.distance && overlap(box, { ...point, width: 0, height: 0 }))
        best = { link, distance };
    }
  }
  return best.link;
}

/** The nearest step that lies in a direction, which is a unit vector. */
export function neighbour(steps: Step[], places: Places, from: Step, direction: Point): Step | undefined {
  const origin = boxOf(from, places);
  const costs = steps.flatMap((step) => {
    const { x, y } = boxOf(step, places);
    const ahead = (x - origin.x) * direction.x + (y - origin.y) * direction.y;
    const aside = Math.abs((x - origin.x) * direction.y + (y - origin.y) * direction.x);
    return ahead > GRID * 4 ? [{ step, cost: ahead + 2 * aside }] : [];
  });
  return costs.sort((a, b) => a.cost - b.cost)[0]?.step;
}
