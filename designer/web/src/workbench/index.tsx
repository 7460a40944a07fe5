/** The copybook workbench: a mainframe file under a copybook, with the options that decide how it is read. */
import "./workbench.css";
import { Binary } from "lucide-react";
import { useRef, useState } from "react";
import { attribute } from "../document/parse";
import { nameOf } from "../files/folder";
import { openView } from "../store/store";
import { useCommands } from "../ui/commands";
import { Banner, Empty } from "../ui/controls";
import { FullView } from "../ui/overlays";
import { Splitter } from "../ui/Splitter";
import { Advice, Problems } from "./Advice";
import { usePart, type Summary } from "./bench";
import { MakeJob } from "./MakeJob";
import { Options } from "./Options";
import { usePlace } from "./place";
import { RecordDetail } from "./RecordDetail";
import { RecordTable } from "./RecordTable";
import { useBench, useSubject, type WorkbenchView } from "./subject";
import { Tools } from "./Tools";

function OpenWorkbench({ view }: { view: WorkbenchView }) {
  const subject = useSubject(view);
  const { step, document } = subject;
  const bench = useBench(subject.request);
  const { answer: summary, error } = usePart<Summary>(bench, { want: "summary" });
  const place = usePlace(bench, view);
  const [tableHeight, setTableHeight] = useState(Math.round(innerHeight / 4.5));
  const main = useRef<HTMLDivElement>(null);
  const numberBox = useRef<HTMLInputElement>(null);
  const filterBox = useRef<HTMLInputElement>(null);

  const hasProblems = !!summary?.problems.length;
  const hasRecords = !!summary?.file && !hasProblems;
  const focusRecords = () => main.current?.querySelector<HTMLElement>("[role=grid]")?.focus();
  const file = summary?.file ?? attribute(step, "file") ?? attribute(step, "copybook");
  const group = "Workbench";

  useCommands([
    { title: "Next bad field", group, keys: ["N", "F8"], run: () => hasRecords && place.goToBad(true) },
    {
      title: "Previous bad field",
      group,
      keys: ["Shift+N", "Shift+F8"],
      run: () => hasRecords && place.goToBad(false),
    },
    { title: "Next record", group, keys: ["J"], run: () => place.goTo(place.number + 1) },
    { title: "Previous record", group, keys: ["K"], run: () => place.goTo(place.number - 1) },
    { title: "Go to a record", group, keys: ["G", "Ctrl+G"], run: () => numberBox.current?.focus() },
    { title: "Filter fields", group, keys: ["/", "Ctrl+F"], run: () => filterBox.current?.focus() },
    { title: "Undo", group, keys: ["Ctrl+Z"], run: subject.undo },
    { title: "Redo", group, keys: ["Ctrl+Shift+Z", "Ctrl+Y"], run: subject.redo },
  ]);
  if (!step || !document) return null;

  const tools = (
    <>
      {hasRecords ? (
        <Tools bench={bench} summary={summary} place={place} numberBox={numberBox} onArrive={focusRecords} />
      ) : (
        <span className="spacer" />
      )}
      {subject.isLoose && hasRecords && <MakeJob document={document} step={step} summary={summary} />}
    </>
  );
  return (
    <FullView
      title={file ? `Workbench: ${nameOf(file)}` : "Workbench"}
      tools={tools}
      onClose={() => (place.search?.progress ? place.search.stop() : openView(null))}
    >
      <div className="workbench">
        <Options subject={subject} step={step} summary={summary} />
        <div ref={main} className="workbench-main">
          {(error ?? place.error) && <Banner tone="error">{error ?? place.error}</Banner>}
          {hasProblems && <Problems step={step} summary={summary} />}
          {summary && !summary.file && !hasProblems && (
            <Banner tone="accent">Name a file on the left to see its records under this layout.</Banner>
          )}
          {hasRecords && (
            <Advice bench={bench} subject={subject} step={step} summary={summary} onApplied={focusRecords} />
          )}
          {hasRecords && place.record && (
            <>
              <div className="workbench-table" style={{ height: tableHeight }}>
                <RecordTable bench={bench} summary={summary} place={place} />
              </div>
              <Splitter
                label="Height of the table of records"
                edge="bottom"
                size={tableHeight}
                least={72}
                most={innerHeight - 320}
                onChange={setTableHeight}
              />
            </>
          )}
          {summary && (place.record ?? place.fields[0]) && (
            <RecordDetail summary={summary} place={place} filterBox={filterBox} />
          )}
          {hasRecords && place.isEmpty && <Empty icon={Binary} title="The file has no records" />}
        </div>
      </div>
    </FullView>
  );
}

/** It starts afresh for other files, or when it is sent to another record. */
export function Workbench({ view }: { view: WorkbenchView }) {
  return (
    <OpenWorkbench key={JSON.stringify([view.data, view.copybook, view.record, view.byte])} view={view} />
  );
}
