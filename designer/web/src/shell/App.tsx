import "./shell.css";
import { useEffect, type KeyboardEvent } from "react";
import { Canvas } from "../canvas/Canvas";
import { focusCanvas } from "../canvas/state";
import { Welcome } from "../files/FileList";
import { FileBanners, FileDialogs } from "../files/Questions";
import { askForNewJob, useSession } from "../files/session";
import { SidePanel } from "../forms";
import { MapEditor } from "../mapper";
import { useDesigner } from "../store/store";
import { TextView } from "../text/TextView";
import { dispatchKey, useCommands } from "../ui/commands";
import { Notices } from "../ui/notices";
import { Splitter } from "../ui/Splitter";
import { Workbench } from "../workbench";
import { Dock } from "./Dock";
import { Guard } from "./Guard";
import { Library, searchLibrary } from "./Library";
import { usePreferences } from "./preferences";
import { TopBar } from "./TopBar";

/** The parts of the page, each as what takes the focus in it. */
const REGIONS = [
  [".library", "input, [aria-selected=true]"],
  ["main", ".full-view, .canvas, .cm-content"],
  [".side", "input, select, button"],
  [".dock", "[role=tab][tabindex='0']"],
] as const;

function focusNextRegion(by: number): void {
  const stops = REGIONS.flatMap(([region, stop]) => {
    const element = document.querySelector(region);
    const target = [...(element?.querySelectorAll<HTMLElement>(stop) ?? [])].find((each) =>
      each.checkVisibility({ checkVisibilityCSS: true }),
    );
    return element && target ? [{ element, target }] : [];
  });
  const here = stops.findIndex(({ element }) => element.contains(document.activeElement));
  stops.at((here + by) % stops.length)?.target.focus();
}

function leaveOnEscape({ key, defaultPrevented }: KeyboardEvent): void {
  if (key === "Escape" && !defaultPrevented) focusCanvas();
}

function Side() {
  const width = usePreferences((preferences) => preferences.sideWidth);
  return (
    <>
      <Splitter
        label="Width of the settings"
        edge="left"
        size={width}
        least={280}
        most={innerWidth / 2}
        onChange={(sideWidth) => usePreferences.setState({ sideWidth })}
      />
      <aside className="side" aria-label="Settings" style={{ width }} onKeyDown={leaveOnEscape}>
        <Guard>
          <SidePanel />
        </Guard>
      </aside>
    </>
  );
}

/** The canvas stays as it is under a view, so that it is found again as it was left. */
function Stage() {
  const view = useDesigner((state) => state.view);
  const hasJob = useDesigner((state) => !!state.file);
  const started = useSession((session) => session.started);
  const mode = usePreferences((preferences) => preferences.mode);

  return (
    <main className="stage">
      <div className="stage-layer" style={{ visibility: view ? "hidden" : undefined }}>
        <Guard>
          {!hasJob && started && <Welcome />}
          {hasJob && mode !== "text" && <Canvas />}
          {hasJob && mode !== "canvas" && <TextView />}
        </Guard>
      </div>
      {view && (
        <div className="stage-layer">
          <Guard>{view.kind === "map" ? <MapEditor step={view.step} /> : <Workbench view={view} />}</Guard>
        </div>
      )}
    </main>
  );
}

export function App() {
  const hasJob = useDesigner((state) => !!state.file);
  const inView = useDesigner((state) => !!state.view);
  const { libraryShown, mode } = usePreferences();

  useCommands([
    { title: "Open a file", group: "Page", keys: ["Ctrl+O"], run: () => searchLibrary("files") },
    { title: "New job", group: "Page", keys: ["Alt+N"], run: askForNewJob },
    {
      title: "Go to the next or last panel",
      group: "Page",
      keys: ["F6", "Shift+F6"],
      run: (event) => focusNextRegion(event.shiftKey ? -1 : 1),
    },
  ]);
  useEffect(() => {
    addEventListener("keydown", dispatchKey);
    return () => removeEventListener("keydown", dispatchKey);
  }, []);

  return (
    <div className="shell">
      <TopBar />
      <div className="shell-row">
        <div className="shell-column">
          <div className="shell-row">
            {libraryShown && !(inView && hasJob) && <Library />}
            <div className="shell-column">
              <FileBanners />
              <Stage />
            </div>
          </div>
          {hasJob && <Dock />}
        </div>
        {hasJob && !inView && mode !== "both" && <Side />}
      </div>
      <FileDialogs />
      <Notices />
    </div>
  );
}
