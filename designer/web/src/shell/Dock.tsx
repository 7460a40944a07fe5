import { ChevronDown, ChevronUp } from "lucide-react";
import { useLayoutEffect } from "react";
import { ProblemBadge, ProblemsTab } from "../canvas/Problems";
import { PreviewTab, RejectsTab } from "../preview";
import { ConsoleTab, RunTab } from "../run";
import { showDock, useDesigner } from "../store/store";
import { useCommands } from "../ui/commands";
import { IconButton, Tabs } from "../ui/controls";
import { Splitter } from "../ui/Splitter";
import { Guard } from "./Guard";
import { usePreferences } from "./preferences";

const TABS = [
  { id: "problems", title: "Problems", extra: <ProblemBadge />, Panel: ProblemsTab },
  { id: "preview", title: "Preview", Panel: PreviewTab },
  { id: "rejects", title: "Rejects", Panel: RejectsTab },
  { id: "run", title: "Run", Panel: RunTab },
  { id: "console", title: "Console", Panel: ConsoleTab },
] as const;

/** The workbench shows rows itself, so the dock is folded for as long as that is open. */
function useRoomForWorkbench(): void {
  const isOpen = useDesigner((state) => state.view?.kind === "workbench");
  useLayoutEffect(() => {
    if (!isOpen) return;
    const { dockTab } = useDesigner.getState();
    showDock(null);
    return () => showDock(useDesigner.getState().dockTab ?? dockTab);
  }, [isOpen]);
}

/** The tabs under the canvas. Only the one that is shown is mounted. */
export function Dock() {
  const shown = useDesigner((state) => state.dockTab);
  const height = usePreferences((preferences) => preferences.dockHeight);
  const tab = TABS.find(({ id }) => id === shown);
  const toggle = () => showDock(tab ? null : "problems");

  useRoomForWorkbench();
  useCommands([{ title: "Fold or unfold the dock", group: "Page", keys: ["Ctrl+J"], run: toggle }]);
  return (
    <>
      {tab && (
        <Splitter
          label="Height of the dock"
          edge="top"
          size={height}
          least={120}
          most={innerHeight - 200}
          onChange={(dockHeight) => usePreferences.setState({ dockHeight })}
        />
      )}
      <section className="dock" aria-label="Dock" style={{ height: tab && height }}>
        <header className="toolbar">
          <Tabs label="Dock" tabs={TABS} value={shown} onChange={showDock} />
          <span className="spacer" />
          <IconButton
            icon={tab ? ChevronDown : ChevronUp}
            label={tab ? "Fold the dock" : "Unfold the dock"}
            keys="Ctrl+J"
            onClick={toggle}
          />
        </header>
        {tab && (
          <div role="tabpanel" aria-label={tab.title} className="dock-panel">
            <Guard key={tab.id}>
              <tab.Panel />
            </Guard>
          </div>
        )}
      </section>
    </>
  );
}
