import type { EdgeProps } from "@xyflow/react";
import { memo } from "react";
import { classes } from "../ui/controls";
import type { LinkEdge } from "./drawing";
import { useCanvas } from "./state";

const LETTER_WIDTH = 6.2;

/** A row link or a trigger. */
export const LinkLine = memo(function LinkLine({ id, data }: EdgeProps<LinkEdge>) {
  const targeted = useCanvas((state) => state.target === id);
  if (!data) return null;
  const { kind, route, arrow, words, chosen, broken } = data;
  const width = words.length * LETTER_WIDTH + 10;

  return (
    <g className={classes("link", kind, chosen && "chosen", targeted && "targeted", broken && "broken")}>
      <path className="link-reach" d={route.path} />
      <path className="link-line" d={route.path} />
      {arrow && <path className="link-arrow" d={arrow} />}
      {words && (
        <g transform={`translate(${route.label.x + (route.labelBeside ? width / 2 : 0)},${route.label.y})`}>
          <rect x={-width / 2} y={-8} width={width} height={16} rx={8} />
          <text>{words}</text>
        </g>
      )}
    </g>
  );
});
