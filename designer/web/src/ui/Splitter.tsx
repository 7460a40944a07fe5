/** The edge of a panel, which is dragged or moved with the arrow keys. */
import { useRef } from "react";

interface SplitterProps {
  label: string;
  /** The side of the panel that the splitter is on. It goes beside the panel in a flex box. */
  edge: "left" | "right" | "top" | "bottom";
  size: number;
  least: number;
  most: number;
  onChange: (size: number) => void;
}

const KEY_STEPS: Record<string, number> = { ArrowLeft: -24, ArrowUp: -24, ArrowRight: 24, ArrowDown: 24 };

export function Splitter({ label, edge, size, least, most, onChange }: SplitterProps) {
  const start = useRef({ at: 0, size });
  const upright = edge === "left" || edge === "right";
  const along = upright ? "clientX" : "clientY";
  const resize = (from: number, by: number) =>
    onChange(Math.max(least, Math.min(most, edge === "left" || edge === "top" ? from - by : from + by)));

  return (
    <div
      role="separator"
      className="splitter"
      tabIndex={0}
      aria-label={label}
      aria-orientation={upright ? "vertical" : "horizontal"}
      aria-valuenow={size}
      aria-valuemin={least}
      aria-valuemax={most}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
        start.current = { at: event[along], size };
      }}
      onPointerMove={(event) => {
        if (event.currentTarget.hasPointerCapture(event.pointerId))
          resize(start.current.size, event[along] - start.current.at);
      }}
      onKeyDown={(event) => resize(size, KEY_STEPS[event.key] ?? 0)}
    />
  );
}
