import "./shell.css";
import { useEffect } from "react";
import { ask, launch } from "../api/client";
import { SidePanel } from "../forms";
import { MapEditor } from "../mapper";
import { RunButton } from "../run";
import { loadJob, redo, undo } from "../store/edits";
import { openView, select, useDesigner } from "../store/store";
import { dispatchKey, useCommands } from "../ui/commands";
import { Button } from "../ui/controls";
import { Notices } from "../ui/notices";
import { Workbench } from "../workbench";
import { Dock } from "./Dock";

export function App() {
  const view = useDesigner((state) => state.view);
  const job = useDesigner((state) => state.document);
  useCommands([
    { title: "Undo", group: "Job", keys: ["Ctrl+Z"], run: undo },
    { title: "Redo", group: "Job", keys: ["Ctrl+Shift+Z", "Ctrl+Y"], run: redo },
  ]);
  useEffect(() => {
    const path = launch.get("open") ?? "job.xml";
    void ask<{ text: string; version: string }>("read", { path }).then(({ text, version }) =>
      loadJob({ path, saved: text, version, readOnly: false }, text),
    );
    addEventListener("keydown", dispatchKey);
    return () => removeEventListener("keydown", dispatchKey);
  }, []);
  return (
    <div className="shell">
      <header className="toolbar">
        <span className="spacer" />
        <RunButton />
      </header>
      <div className="shell-row">
        <div className="shell-column">
          <main className="shell-row">
            {view?.kind === "map" && <MapEditor step={view.step} />}
            {view?.kind === "workbench" && <Workbench view={view} />}
            {!view && (
              <div>
                {job?.root.children.map(({ name, path }) => (
                  <Button
                    key={path[0]}
                    onClick={() => select([path])}
                    onDoubleClick={() => openView({ kind: name === "map" ? "map" : "workbench", step: path })}
                  >
                    {name}
                  </Button>
                ))}
              </div>
            )}
          </main>
          <Dock />
        </div>
        {!view && (
          <aside className="side" aria-label="Settings" style={{ width: 360 }}>
            <SidePanel />
          </aside>
        )}
      </div>
      <Notices />
    </div>
  );
}
