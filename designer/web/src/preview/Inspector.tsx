/** The panel beside a grid, for the cell under its cursor. */
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { usePreferences } from "../shell/preferences";
import { IconButton } from "../ui/controls";
import { Splitter } from "../ui/Splitter";
import { usePreview } from "./store";

const ROOMY_DOCK = 420;

/** The bytes need more room than a few rows do. */
export function openInspector(): void {
  if (usePreview.getState().inspecting) return;
  usePreferences.setState(({ dockHeight }) => ({
    dockHeight: Math.max(dockHeight, Math.min(ROOMY_DOCK, Math.round(innerHeight / 2))),
  }));
  usePreview.setState({ inspecting: true });
}

export function closeInspector(): void {
  usePreview.setState({ inspecting: false });
}

/** `top` is the value or the reason, and the children are its source. */
export function Inspector({ top, children }: { top: ReactNode; children: ReactNode }) {
  const inspecting = usePreview((state) => state.inspecting);
  const width = usePreview((state) => state.inspectorWidth);
  if (!inspecting) return null;
  return (
    <>
      <Splitter
        label="Width of the source"
        edge="left"
        size={width}
        least={320}
        most={innerWidth / 2}
        onChange={(inspectorWidth) => usePreview.setState({ inspectorWidth })}
      />
      <aside className="preview-inspector" aria-label="Source" style={{ width }}>
        <header>
          <div tabIndex={0}>{top}</div>
          <IconButton icon={X} label="Close the source" keys="Escape" onClick={closeInspector} />
        </header>
        {children}
      </aside>
    </>
  );
}
