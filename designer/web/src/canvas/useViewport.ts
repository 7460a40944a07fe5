/** Between the window and the diagram, and keeping what matters in view. */
import { useReactFlow } from "@xyflow/react";
import { useMemo, type RefObject } from "react";
import { placesOf } from "../graph/arrange";
import { boxOf, HEAD_HEIGHT, snap, STEP_WIDTH, type Box, type Point } from "../graph/geometry";
import type { Step } from "../graph/job";
import { currentJob } from "./current";

const MARGIN = 28;
/** The canvas's tools cover this much of its lower edge. */
const TOOLS_HEIGHT = 44;
export const LEAST_ZOOM = 0.1;

function boundsOf(steps: Step[]): Box | undefined {
  const job = currentJob();
  if (!job || !steps.length) return undefined;
  const boxes = steps.map((step) => boxOf(step, placesOf(job)));
  const [x, y] = [Math.min(...boxes.map((box) => box.x)), Math.min(...boxes.map((box) => box.y))];
  return {
    x,
    y,
    width: Math.max(...boxes.map((box) => box.x + box.width)) - x,
    height: Math.max(...boxes.map((box) => box.y + box.height)) - y,
  };
}

/** How far a stretch must shift to lie within the room. If it is too long, its start counts. */
function shiftInto(start: number, length: number, room: number): number {
  return Math.max(MARGIN - start, Math.min(0, room - MARGIN - start - length));
}

function isInside({ x, y, width, height }: Box, size: { width: number; height: number }): boolean {
  return x >= 0 && y >= 0 && x + width <= size.width && y + height <= size.height - TOOLS_HEIGHT;
}

export type Viewport = ReturnType<typeof useViewport>;

export function useViewport(frame: RefObject<HTMLElement | null>) {
  const flow = useReactFlow();

  return useMemo(() => {
    const room = () => frame.current?.getBoundingClientRect() ?? new DOMRect();
    const onScreen = (box: Box): Box => {
      const { x, y, zoom } = flow.getViewport();
      return { x: box.x * zoom + x, y: box.y * zoom + y, width: box.width * zoom, height: box.height * zoom };
    };
    // The first step of an empty job will be on the left.
    const whole = () =>
      boundsOf(currentJob()?.steps ?? []) ?? {
        x: 0,
        y: 0,
        width: room().width - 2 * MARGIN,
        height: HEAD_HEIGHT,
      };
    const fittingZoom = () => {
      const [box, { width, height }] = [whole(), room()];
      return Math.min(1, (width - 2 * MARGIN) / box.width, (height - TOOLS_HEIGHT - 2 * MARGIN) / box.height);
    };

    return {
      zoomIn: () => void flow.zoomIn(),
      zoomOut: () => void flow.zoomOut(),

      /** The corner for a step whose head is to be at a point of the window; `along` of 0 is its left edge. */
      placeAt: (at: Point, along = 0.5): Point => {
        const { x, y } = flow.screenToFlowPosition(at, { snapToGrid: false });
        return { x: snap(x - STEP_WIDTH * along), y: snap(y - HEAD_HEIGHT / 2) };
      },

      /** A point of the window for a popup about a step, or about the whole. */
      beside: (step?: Step): Point => {
        const [box, { x, y, width, height }] = [step && boundsOf([step]), room()];
        return box
          ? flow.flowToScreenPosition({ x: box.x + box.width + 16, y: box.y })
          : { x: x + width / 2 - 180, y: y + height / 5 };
      },

      fittingZoom,

      /** Shows the whole job, or its start if it would be smaller than `leastZoom`. */
      fit: (leastZoom = LEAST_ZOOM): void => {
        const [box, { width, height }, zoom] = [whole(), room(), Math.max(leastZoom, fittingZoom())];
        const x = Math.max(MARGIN, (width - box.width * zoom) / 2) - box.x * zoom;
        const y = Math.max(MARGIN, (height - TOOLS_HEIGHT - box.height * zoom) / 2.5) - box.y * zoom;
        void flow.setViewport({ zoom, x: Math.round(x), y: Math.round(y) });
      },

      /** Whether the steps lie within a canvas of that size. */
      holds: (steps: Step[], size: DOMRectReadOnly = room()): boolean => {
        const box = boundsOf(steps);
        return !box || isInside(onScreen(box), size);
      },

      /** Pans no more than is needed. */
      show: (steps: Step[]): void => {
        const [bounds, size, { x, y, zoom }] = [boundsOf(steps), room(), flow.getViewport()];
        const box = bounds && onScreen(bounds);
        if (!box || isInside(box, size)) return;
        void flow.setViewport({
          zoom,
          x: x + shiftInto(box.x, box.width, size.width),
          y: y + shiftInto(box.y, box.height, size.height - TOOLS_HEIGHT),
        });
      },
    };
  }, [flow, frame]);
}
