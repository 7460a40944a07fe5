import { ChevronDown, ChevronUp } from "lucide-react";
import { PreviewTab, RejectsTab } from "../preview";
import { ConsoleTab, RunTab } from "../run";
import { showDock, useDesigner } from "../store/store";
import { IconButton, Tabs } from "../ui/controls";
import { Splitter } from "../ui/Splitter";
import { usePreferences } from "./preferences";

const TABS = [
  { id: "preview", title: "Preview", Panel: PreviewTab },
  { id: "rejects", title: "Rejects", Panel: RejectsTab },
  { id: "run", title: "Run", Panel: RunTab },
  { id: "console", title: "Console", Panel: ConsoleTab },
] as const;

/** The tabs under the canvas. Only the one that is shown is mounted. */
export function Dock() {
  const shown = useDesigner((state) => state.dockTab);
  const height = usePreferences((preferences) => preferences.dockHeight);
  const tab = TABS.find(({ id }) => id === shown);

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
            onClick={() => showDock(tab ? null : "preview")}
          />
        </header>
        {tab && (
          <div role="tabpanel" aria-label={tab.title} className="dock-panel">
            <tab.Panel />
          </div>
        )}
      </section>
    </>
  );
}
