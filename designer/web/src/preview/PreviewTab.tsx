/** The rows at the selected step or link. */
import { CircleAlert, Eye, LoaderCircle, RefreshCw } from "lucide-react";
import { showDock } from "../store/store";
import { useCommands } from "../ui/commands";
import { Badge, Banner, Button, classes, Empty, IconButton, Select } from "../ui/controls";
import { counted, formatCount } from "../ui/format";
import { Caveats, ConnectButton, Hindrance } from "./Outcome";
import { Rows } from "./Rows";
import { RECORD_CAPS, refresh, useFreshPreview, usePreview } from "./store";
import { choose, useTarget, type Target } from "./target";
import type { Preview } from "./types";
import { wordCount, wordCut } from "./wording";

const CAPS = RECORD_CAPS.map((cap) => ({ value: String(cap), label: `Up to ${formatCount(cap)}` }));

function Summary({ preview }: { preview: Preview }) {
  const rejected = preview.steps.reduce((sum, step) => sum + step.rejected, 0);
  const sample = preview.cuts.map(wordCut).join("; ");
  const showRejects = () => {
    usePreview.setState({ rejectsOf: "preview" });
    showDock("rejects");
  };
  return (
    <>
      <span role="status" className="preview-place">
        {wordCount(preview)}
      </span>
      {rejected > 0 && (
        <Button look="quiet" className="danger" onClick={showRejects}>
          {counted(rejected, "reject")}
        </Button>
      )}
      {sample && <Badge tone="warning">Sample</Badge>}
      <span className="clip muted" title={sample}>
        {sample && `from ${sample}`}
      </span>
    </>
  );
}

function Body({ target }: { target: Target }) {
  const { preview, request, error, stale } = usePreview();
  const { from } = target.chosen;

  if (request?.from !== from) return <Empty icon={LoaderCircle} title="Reading rows…" />;
  if (!preview)
    return (
      <Empty icon={CircleAlert} title="There is no preview">
        {error}
      </Empty>
    );
  if (preview.obstacle && !preview.rows.length)
    return <Hindrance obstacle={preview.obstacle} effects={preview.effects} target={target} />;
  return (
    <>
      {stale && (
        <Banner actions={<ConnectButton from={from} />}>These rows are from before the last change.</Banner>
      )}
      <Caveats preview={preview} />
      {preview.columns.length ? (
        <Rows key={from} preview={preview} request={request} />
      ) : (
        <Empty title="No columns">{target.step} only acts, and gives no values.</Empty>
      )}
    </>
  );
}

export function PreviewTab() {
  const target = useTarget();
  const { preview, request, waiting, records } = usePreview();
  const from = target?.chosen.from;
  const shown = request?.from === from ? preview : undefined;
  const again = () => void (from && refresh(from, shown?.connects));

  useFreshPreview(from);
  useCommands([
    { title: "Read the rows again", group: "Preview", keys: ["Alt+R"], run: again },
    { title: "Show a value and its source bytes", group: "Preview", keys: ["Enter"] },
    { title: "Copy the cells", group: "Preview", keys: ["Ctrl+C"] },
  ]);
  if (!target)
    return (
      <Empty icon={Eye} title="Select a step or a link">
        Its rows appear here. A preview writes nothing and sends nothing.
      </Empty>
    );
  return (
    <>
      <div className="toolbar">
        <strong className="clip preview-step">{target.step}</strong>
        <Select
          label="Rows to preview"
          className="preview-choice"
          value={target.chosen.from}
          options={target.choices.map((choice) => ({ value: choice.from, label: choice.label }))}
          onChange={(chosen) => choose(target, chosen)}
        />
        {shown && (!shown.obstacle || shown.rows.length > 0) && <Summary preview={shown} />}
        <span className="spacer" />
        <Select
          label="Records to read of each source"
          title="Records to read of each source"
          className="preview-choice"
          value={String(records)}
          options={CAPS}
          onChange={(cap) => usePreview.setState({ records: Number(cap) })}
        />
        <IconButton
          icon={RefreshCw}
          label={shown?.connects ? "Read the rows from the server" : "Read the rows again"}
          keys="Alt+R"
          className={classes(waiting && "preview-waiting")}
          aria-busy={waiting}
          onClick={again}
        />
      </div>
      <Body target={target} />
    </>
  );
}
