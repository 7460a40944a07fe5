/** The panel on the left: the steps to choose from, the job's own in their order, and the folder's files. */
import { create } from "zustand";
import { Outline } from "../canvas/Outline";
import { Palette } from "../canvas/Palette";
import { FileList } from "../files/FileList";
import { useDesigner } from "../store/store";
import { Tabs } from "../ui/controls";
import { usePreferences } from "./preferences";

const TABS = [
  { id: "steps", title: "Steps", Panel: Palette },
  { id: "order", title: "Order", Panel: Outline },
  { id: "files", title: "Files", Panel: FileList },
] as const;

type LibraryTab = (typeof TABS)[number]["id"];

const useTab = create<LibraryTab>(() => "steps");

export function searchLibrary(tab: LibraryTab): void {
  useTab.setState(tab);
  usePreferences.setState({ libraryShown: true });
  requestAnimationFrame(() => document.querySelector<HTMLElement>(".library input")?.focus());
}

export function Library() {
  const hasJob = useDesigner((state) => !!state.file);
  const chosen = useTab();
  const tabs = TABS.filter(({ id }) => hasJob || id === "files");
  const tab = tabs.find(({ id }) => id === chosen) ?? TABS[2];
  return (
    <nav className="library" aria-label="Library">
      <header className="toolbar">
        <Tabs label="Library" tabs={tabs} value={tab.id} onChange={(id) => useTab.setState(id)} />
      </header>
      <tab.Panel />
    </nav>
  );
}
