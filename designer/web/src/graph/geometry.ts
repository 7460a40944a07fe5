/** The size of a step and the places of its ports. They follow from the job, so nothing is ever measured. */
import type { Step } from "./job";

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
export const GAP = { x: 64, y: 40 };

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

function measure(step: Step): Shape {
  const inputs = stack(
    step.inlets.map(({ key, label, adds }) => ({ key, label: adds ? `+ ${label}` : label })),
  );
  const outputs = stack(
    step.outputs.map((key, index) => ({ key, label: index === 0 && key === "out" ? "" : key })),
  );
  const lowest = Math.max(0, ...[...inputs, ...outputs].map(({ y }) => y));
  return { inputs, outputs, height: lowest > HEAD_HEIGHT ? lowest + PORT_HEIGHT / 2 + 4 : HEAD_HEIGHT };
}

const shapes = new WeakMap<Step, Shape>();

export function shapeOf(step: Step): Shape {
  const shape = shapes.get(step) ?? measure(step);
  shapes.set(step, shape);
  return shape;
}

export function snap(value: number): number {
  return Math.round(value / GRID) * GRID;
}

export function boxOf(step: Step, places: Places): Box {
  return { x: 0, y: 0, ...places.get(step.key), width: STEP_WIDTH, height: shapeOf(step).height };
}

export function portY(ports: PortPlace[], key: string): number {
  return ports.find((port) => port.key === key)?.y ?? HEAD_HEIGHT / 2;
}

export function overlap(a: Box, b: Box, margin = 0): boolean {
  return (
    a.x < b.x + b.width + margin &&
    b.x < a.x + a.width + margin &&
    a.y < b.y + b.height + margin &&
    b.y < a.y + a.height + margin
  );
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
