import { Check, Keyboard, Moon, PanelLeft, Redo2, Sun, SunMoon, Undo2, Waves } from "lucide-react";
import { useEffect, useState } from "react";
import { useFolder } from "../files/folder";
import { isUnsaved, save } from "../files/session";
import { RunButton } from "../run";
import { redo, undo } from "../store/edits";
import { openView, useDesigner } from "../store/store";
import { useCommands } from "../ui/commands";
import { Button, IconButton, Tabs } from "../ui/controls";
import { Menu, type Point } from "../ui/overlays";
import { usePreferences, type Mode } from "./preferences";
import { Shortcuts } from "./Shortcuts";

const MODES = [
  { id: "canvas", title: "Canvas" },
  { id: "both", title: "Both" },
  { id: "text", title: "Text" },
] as const;

const THEMES = [
  { theme: "system", title: "As the system" },
  { theme: "light", title: "Light" },
  { theme: "dark", title: "Dark" },
] as const;

function showMode(mode: Mode): void {
  usePreferences.setState({ mode });
  openView(null);
}

function toggleLibrary(): void {
  usePreferences.setState(({ libraryShown }) => ({ libraryShown: !libraryShown }));
}

function ThemeSwitch() {
  const chosen = usePreferences((preferences) => preferences.theme);
  const [at, setAt] = useState<Point | null>(null);
  const items = THEMES.map(({ theme, title }) => ({
    title,
    icon: theme === chosen ? Check : undefined,
    run: () => usePreferences.setState({ theme }),
  }));
  return (
    <>
      <IconButton
        icon={{ system: SunMoon, light: Sun, dark: Moon }[chosen]}
        label="Theme"
        aria-haspopup="menu"
        onClick={({ currentTarget }) => {
          const { left, bottom } = currentTarget.getBoundingClientRect();
          setAt({ x: left, y: bottom + 4 });
        }}
      />
      {at && <Menu label="Theme" at={at} items={items} onClose={() => setAt(null)} />}
    </>
  );
}

function JobTools() {
  const unsaved = useDesigner(isUnsaved);
  const readOnly = useDesigner((state) => state.file?.readOnly);
  const canUndo = useDesigner((state) => state.past.length > 0);
  const canRedo = useDesigner((state) => state.future.length > 0);
  const mode = usePreferences((preferences) => preferences.mode);

  useCommands([
    { title: "Save", group: "Job", keys: ["Ctrl+S"], run: () => void save() },
    { title: "Undo", group: "Job", keys: ["Ctrl+Z"], run: undo },
    { title: "Redo", group: "Job", keys: ["Ctrl+Shift+Z", "Ctrl+Y"], run: redo },
    {
      title: "Switch between canvas and text",
      group: "Job",
      keys: ["Ctrl+E"],
      run: () => {
        showMode(mode === "text" ? "canvas" : "text");
        requestAnimationFrame(() => document.querySelector<HTMLElement>(".text-view .cm-content")?.focus());
      },
    },
  ]);
  return (
    <>
      <Tabs label="View of the job" segmented tabs={MODES} value={mode} onChange={showMode} />
      <span className="top-divider" />
      <IconButton icon={Undo2} label="Undo" keys="Ctrl+Z" disabled={!canUndo} onClick={undo} />
      <IconButton icon={Redo2} label="Redo" keys="Ctrl+Shift+Z" disabled={!canRedo} onClick={redo} />
      {!readOnly && (
        <Button className="top-save" title="Save (Ctrl+S)" disabled={!unsaved} onClick={() => void save()}>
          {unsaved ? "Save" : "Saved"}
        </Button>
      )}
      <RunButton />
      <span className="top-divider" />
    </>
  );
}

export function TopBar() {
  const folder = useFolder((state) => state.folder);
  const path = useDesigner((state) => state.file?.path);
  const unsaved = useDesigner(isUnsaved);
  const libraryShown = usePreferences((preferences) => preferences.libraryShown);
  const [listsKeys, setListsKeys] = useState(false);

  useEffect(() => {
    document.title = path ? `${unsaved ? "• " : ""}${path} – Millrace` : "Millrace";
  }, [path, unsaved]);
  useCommands([
    { title: "Show or hide the left panel", group: "Page", keys: ["Ctrl+B"], run: toggleLibrary },
    { title: "This list", group: "Page", keys: ["?", "F1"], run: () => setListsKeys(true) },
  ]);
  return (
    <header className="toolbar top-bar">
      <IconButton
        icon={PanelLeft}
        label={libraryShown ? "Hide the left panel" : "Show the left panel"}
        keys="Ctrl+B"
        onClick={toggleLibrary}
      />
      <span className="top-brand">
        <Waves /> Millrace
      </span>
      <h1 className="clip">
        <span className="muted">
          {folder}
          {path && " / "}
        </span>
        {path}
      </h1>
      {unsaved && <span className="top-unsaved" role="img" aria-label="Not saved" title="Not saved" />}
      <span className="spacer" />
      {path && <JobTools />}
      <ThemeSwitch />
      <IconButton icon={Keyboard} label="Keyboard shortcuts" keys="?" onClick={() => setListsKeys(true)} />
      {listsKeys && <Shortcuts onClose={() => setListsKeys(false)} />}
    </header>
  );
}
