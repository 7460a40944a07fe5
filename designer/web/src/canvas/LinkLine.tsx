import { getSmoothStepPath, type EdgeProps } from "@xyflow/react";
import { memo } from "react";
import { curveBetween, pointOn } from "../graph/geometry";
import { classes } from "../ui/controls";
import type { LinkEdge } from "./drawing";
import { useCanvas } from "./state";

const LETTER_WIDTH = 6.2;

function rowRoute({ sourceX, sourceY, targetX, targetY }: EdgeProps<LinkEdge>) {
  const curve = curveBetween({ x: sourceX, y: sourceY }, { x: targetX, y: targetY });
  const [start, ...rest] = curve.map(({ x, y }) => `${x},${y}`);
  return { path: `M${start ?? ""} C${rest.join(" ")}`, ...pointOn(curve, 0.5) };
}

/** It turns and is labelled just above its target, where triggers from one step have parted. */
function triggerRoute(edge: EdgeProps<LinkEdge>) {
  const { sourceY, targetX, targetY } = edge;
  const [path] = getSmoothStepPath({
    ...edge,
    offset: 12,
    borderRadius: 8,
    centerY: targetY - sourceY > 48 ? targetY - 32 : undefined,
  });
  return { path, x: targetX, y: targetY - 14 };
}

/** A row link or a trigger. */
export const LinkLine = memo(function LinkLine(edge: EdgeProps<LinkEdge>) {
  const targeted = useCanvas((state) => state.target === edge.id);
  if (!edge.data) return null;
  const { kind, label, turn, chosen, broken } = edge.data;
  const isTrigger = kind === "trigger" || kind === "failure";
  const { path, x, y } = isTrigger ? triggerRoute(edge) : rowRoute(edge);
  const words = [turn, label].filter(Boolean).join(": ");
  const width = words.length * LETTER_WIDTH + 10;

  return (
    <g className={classes("link", kind, chosen && "chosen", targeted && "targeted", broken && "broken")}>
      <path className="link-reach" d={path} />
      <path className="link-line" d={path} />
      {isTrigger && <path className="link-arrow" d={`M${edge.targetX},${edge.targetY + 5} l-4,-8 h8 z`} />}
      {words && (
        <g transform={`translate(${isTrigger ? x + width / 2 + 6 : x},${y})`}>
          <rect x={-width / 2} y={-8} width={width} height={16} rx={8} />
          <text>{words}</text>
        </g>
      )}
    </g>
  );
});
