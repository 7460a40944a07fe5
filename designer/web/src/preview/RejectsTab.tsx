/** The bad rows of the preview or of the latest run, by step. */
import { CircleCheck, Eye, LoaderCircle, Play } from "lucide-react";
import { useMemo, useState } from "react";
import type { StepCounts } from "../api/types";
import { Badge, Empty, Select, Tabs } from "../ui/controls";
import { counted, formatCount } from "../ui/format";
import { Grid, useCursor, widthFor, type Cursor } from "./Grid";
import { closeInspector, Inspector, openInspector } from "./Inspector";
import { Hindrance } from "./Outcome";
import { Source } from "./Source";
import { useFreshPreview, usePreview } from "./store";
import { useTarget, type Target } from "./target";
import type { Places, Reject, RejectSample } from "./types";
import { wordCut } from "./wording";

const ORIGINS = [
  { id: "preview", title: "Of the preview" },
  { id: "run", title: "Of the last run" },
] as const;
const HEADINGS = ["Step", "Column", "File", "Record", "Reason"];

function cellsOf(reject: Reject, places: Places): string[] {
  const record = places.records[reject.record];
  return [
    reject.step,
    reject.column ?? "",
    record?.file ?? "",
    record ? formatCount(record.number) : "",
    reject.reason,
  ];
}

function RejectGrid({ rows, places }: RejectSample) {
  const cells = useMemo(() => rows.map((reject) => cellsOf(reject, places)), [rows, places]);
  const columns = useMemo(
    () =>
      HEADINGS.map((name, index) => ({
        name,
        numeric: name === "Record",
        width: widthFor(
          cells.reduce((longest, row) => Math.max(longest, row[index]?.length ?? 0), name.length + 1),
          name === "Reason" ? 1200 : 220,
        ),
      })),
    [cells],
  );
  const [cursor, setCursor] = useCursor(rows.length, columns.length);
  const text = ({ row, column }: Cursor) => cells[row]?.[column] ?? "";
  const reject = rows[cursor.row];

  return (
    <div className="preview-body">
      <Grid
        label="Rejects"
        columns={columns}
        rowCount={rows.length}
        cell={text}
        text={text}
        cursor={cursor}
        onMove={setCursor}
        onOpen={openInspector}
        onEscape={closeInspector}
      />
      {reject && (
        <Inspector top={<p>{reject.reason}</p>}>
          <Source
            places={places}
            record={reject.record}
            trace={reject}
            lostAt={reject.lostAt}
            byte={reject.byte}
          />
        </Inspector>
      )}
    </div>
  );
}

function OriginSwitch() {
  const rejectsOf = usePreview((state) => state.rejectsOf);
  return (
    <Tabs
      segmented
      label="Rejects of"
      tabs={ORIGINS}
      value={rejectsOf}
      onChange={(of) => usePreview.setState({ rejectsOf: of })}
    />
  );
}

/** `scope` says what was read, if that is not all. */
function Rejects({ sample, steps, scope }: { sample: RejectSample; steps: StepCounts[]; scope?: string }) {
  const [picked, setPicked] = useState("");
  const rejecting = steps.filter(({ rejected }) => rejected > 0);
  const only = rejecting.some(({ id }) => id === picked) ? picked : "";
  const total = rejecting.reduce((sum, { id, rejected }) => sum + (!only || id === only ? rejected : 0), 0);
  const rows = useMemo(() => {
    const place = ({ step }: Reject) => steps.findIndex(({ id }) => id === step);
    return sample.rows.filter(({ step }) => !only || step === only).sort((a, b) => place(a) - place(b));
  }, [sample, steps, only]);
  const fatal = [...new Set(rows.filter((reject) => reject.fatal).map(({ step }) => step))].join(", ");

  return (
    <>
      <div className="toolbar">
        <OriginSwitch />
        {rejecting.length > 1 && (
          <Select
            label="Step"
            className="preview-choice"
            value={only}
            options={[
              { value: "", label: "All steps" },
              ...rejecting.map(({ id, rejected }) => ({
                value: id,
                label: `${id} (${formatCount(rejected)})`,
              })),
            ]}
            onChange={setPicked}
          />
        )}
        {rows.length > 0 && (
          <span role="status" className="preview-place">
            {rows.length < total && `First ${formatCount(rows.length)} of `}
            {counted(Math.max(total, rows.length), "reject")}
          </span>
        )}
        {fatal && (
          <Badge tone="error" title={`Link the reject output of ${fatal}, or turn off die-on-error.`}>
            A run stops at the first
          </Badge>
        )}
        <span className="clip muted" title={scope}>
          {scope}
        </span>
      </div>
      {rows.length ? (
        <RejectGrid rows={rows} places={sample.places} />
      ) : (
        <Empty icon={CircleCheck} title="No row was rejected" />
      )}
    </>
  );
}

function NoPreview({ target }: { target?: Target }) {
  const { preview, request, error } = usePreview();
  if (!target)
    return (
      <Empty icon={Eye} title="Select a step or a link">
        The rows that are rejected on the way to it appear here.
      </Empty>
    );
  if (request?.from !== target.chosen.from) return <Empty icon={LoaderCircle} title="Reading rows…" />;
  if (!preview?.obstacle) return <Empty title="There is no preview">{error}</Empty>;
  return <Hindrance obstacle={preview.obstacle} effects={preview.effects} target={target} />;
}

export function RejectsTab() {
  const { rejectsOf, run, preview, request } = usePreview();
  const target = useTarget();
  const from = rejectsOf === "preview" ? target?.chosen.from : undefined;

  useFreshPreview(from);
  if (rejectsOf === "run" && run) return <Rejects sample={run.rejects} steps={run.steps} />;
  if (from && request?.from === from && preview && (!preview.obstacle || preview.rejects.rows.length)) {
    const sample = preview.cuts.length ? `, in ${preview.cuts.map(wordCut).join("; ")}` : "";
    return (
      <Rejects sample={preview.rejects} steps={preview.steps} scope={`on the way to ${from}${sample}`} />
    );
  }
  return (
    <>
      <div className="toolbar">
        <OriginSwitch />
      </div>
      {rejectsOf === "run" ? (
        <Empty icon={Play} title="The job has not run yet">
          The first rejects of each step appear here once it has.
        </Empty>
      ) : (
        <NoPreview target={target} />
      )}
    </>
  );
}
