import "./files.css";
import { BookText, File, FilePlus2, Import, Workflow } from "lucide-react";
import { useEffect } from "react";
import { openView, useDesigner } from "../store/store";
import { ChoiceList, matching, type Choice } from "../ui/ChoiceList";
import { Button, Empty, IconButton } from "../ui/controls";
import { formatSize } from "../ui/format";
import { folderOf, isJob, listFolder, nameOf, useFolder, type FolderFile } from "./folder";
import { askForNewJob, openJob } from "./session";

const ICONS = { job: Workflow, talend: Import, copybook: BookText, data: File };
const KINDS = Object.keys(ICONS);

/** The file of that kind which goes with this one: one of the same name, or the only one beside it. */
function partner(files: FolderFile[], path: string, kind: FolderFile["kind"]): string | undefined {
  const stem = (of: string) => of.replace(/\.[^./]*$/, "");
  const near = files.filter((file) => file.kind === kind && folderOf(file.path) === folderOf(path));
  return (
    near.find((file) => stem(file.path) === stem(path)) ??
    (kind === "copybook" && near.length === 1 ? near[0] : undefined)
  )?.path;
}

function open(files: FolderFile[], { path, kind }: FolderFile): void {
  if (kind === "copybook")
    openView({ kind: "workbench", copybook: path, data: partner(files, path, "data") });
  else if (kind === "data")
    openView({ kind: "workbench", data: path, copybook: partner(files, path, "copybook") });
  else if (path === useDesigner.getState().file?.path) openView(null);
  else openJob(path);
}

function useFileChoices(keep: (file: FolderFile) => boolean): Choice[] {
  const { files } = useFolder();
  const current = useDesigner((state) => state.file?.path);
  return files
    .filter(keep)
    .sort(
      (a, b) =>
        folderOf(a.path).localeCompare(folderOf(b.path)) ||
        KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) ||
        a.path.localeCompare(b.path),
    )
    .map((file) => {
      const Icon = ICONS[file.kind];
      return {
        key: file.path,
        title: nameOf(file.path),
        group: folderOf(file.path).slice(0, -1),
        icon: <Icon />,
        aside: file.kind === "data" ? formatSize(file.size) : file.kind === "talend" ? "Talend" : undefined,
        tooltip: file.path,
        current: file.path === current,
        pick: () => open(files, file),
      };
    });
}

export function FileList() {
  const choices = useFileChoices(() => true);
  const more = useFolder((folder) => folder.more);
  useEffect(() => void listFolder(), []);
  return (
    <>
      <ChoiceList
        label="Search files"
        find={(query) => matching(choices, query)}
        tools={<IconButton icon={FilePlus2} label="New job" keys="Alt+N" onClick={askForNewJob} />}
      />
      {more && <p className="files-more muted">The folder has more files than are listed.</p>}
    </>
  );
}

/** In the canvas's place while no job is open. */
export function Welcome() {
  const jobs = useFileChoices(isJob);
  return (
    <div className="files-welcome">
      <Empty
        icon={Workflow}
        title={jobs.length ? "Open a job, or make one" : "Make your first job"}
        actions={
          <Button look="primary" icon={FilePlus2} onClick={askForNewJob}>
            New job
          </Button>
        }
      >
        A job reads rows, works on them and writes them. To look into a mainframe file first, choose it or its
        copybook on the left.
      </Empty>
      {jobs.length > 0 && <ChoiceList label="Search jobs" find={(query) => matching(jobs, query)} />}
    </div>
  );
}
