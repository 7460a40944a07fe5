/** Shows the proposed columns with values from the data, for the user to take all or some. */
import { useVirtualizer } from "@tanstack/react-virtual";
import { TriangleAlert } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { attribute, childrenNamed, elementAt } from "../document/parse";
import { useDesigner } from "../store/store";
import { Banner, Button, Checkbox, Select } from "../ui/controls";
import { counted } from "../ui/format";
import { Dialog } from "../ui/overlays";
import { labelOf } from "./params";
import {
  accept,
  dismiss,
  propose,
  OWN_DATA,
  useProposal,
  useSources,
  type Asking,
  type Proposal,
  type ProposedColumn,
} from "./proposal";

const TITLE = "Proposed columns";
const [ROW_HEIGHT, DOUBT_HEIGHT] = [27, 48];

function Column({
  column,
  taken,
  onChange,
}: {
  column: ProposedColumn;
  taken: boolean;
  onChange: () => void;
}) {
  const { name = "", type = "string", ...rest } = column.attributes;
  const details = Object.entries(rest)
    .map(([key, value]) => (key === "pattern" ? value : `${key.replaceAll("-", " ")} ${value}`))
    .join(" · ");
  const samples = column.samples.join("  ·  ");
  return (
    <>
      <label className="checkbox mono" title={name}>
        <input type="checkbox" checked={taken} onChange={onChange} />
        <span className="clip">{name}</span>
      </label>
      <span className="clip" title={details}>
        {type} <small className="muted">{details}</small>
      </span>
      <span className="mono muted clip" title={samples}>
        {samples}
      </span>
      {column.doubt && (
        <small className="forms-doubt" title={column.doubt}>
          <TriangleAlert />
          <span className="clip">{column.doubt}</span>
        </small>
      )}
    </>
  );
}

function Source({ asking: { step, source } }: { asking: Asking }) {
  const sources = useSources(useDesigner((state) => elementAt(state.document, step)));
  const options = sources.map((value) => ({ value, label: value === OWN_DATA ? "the step's data" : value }));
  return (
    (sources.length > 1 || source !== OWN_DATA) && (
      <label className="checkbox">
        From
        <Select label="From" value={source} options={options} onChange={(value) => propose(step, value)} />
      </label>
    )
  );
}

function Review({ asking, proposal }: { asking: Asking; proposal: Proposal }) {
  const { step, source } = asking;
  const { columns, settings, choice } = proposal;
  const element = useDesigner((state) => elementAt(state.document, step));
  const existing = childrenNamed(element, "column").length;
  const [dropped, setDropped] = useState(new Set<number>());
  const [replace, setReplace] = useState(false);
  const [scroller, setScroller] = useState<HTMLDivElement | null>(null);
  const submit = useRef<HTMLButtonElement>(null);
  const virtual = useVirtualizer({
    count: columns.length,
    getScrollElement: () => scroller,
    estimateSize: (index) => (columns[index]?.doubt ? DOUBT_HEIGHT : ROW_HEIGHT),
    overscan: 4,
  });
  const taken = columns.filter((_, index) => !dropped.has(index));
  const toggle = (index: number) =>
    setDropped(
      new Set(dropped.has(index) ? [...dropped].filter((each) => each !== index) : [...dropped, index]),
    );
  const changes = Object.entries(settings).filter(([name]) => name !== choice?.attribute);

  useEffect(() => submit.current?.focus(), []);
  return (
    <Dialog
      wide
      title={TITLE}
      onClose={dismiss}
      onSubmit={() => accept(step, settings, taken, replace)}
      actions={
        <Button ref={submit} type="submit" look="primary" disabled={!taken.length}>
          Use {counted(taken.length, "column")}
        </Button>
      }
    >
      <p className="muted">
        {proposal.rows ? `From ${counted(proposal.rows, "record")} at the start of the data. ` : ""}
        {changes.map(([name, value]) => `${labelOf(name)} will be set to “${value}”. `)}
      </p>
      {proposal.doubt && <Banner tone="warning">{proposal.doubt}</Banner>}
      <div className="forms-sources">
        <Source asking={asking} />
        {choice && (
          <label className="checkbox">
            {labelOf(choice.attribute)}
            <Select
              label={labelOf(choice.attribute)}
              value={
                settings[choice.attribute] ?? attribute(element, choice.attribute) ?? choice.values[0] ?? ""
              }
              options={choice.values}
              onChange={(value) => propose(step, source, { [choice.attribute]: value })}
            />
          </label>
        )}
      </div>
      <div className="forms-proposal">
        <header className="caption">
          <Checkbox
            label="All columns"
            checked={!dropped.size}
            onChange={(all) => setDropped(new Set(all ? [] : columns.keys()))}
          />
          <span>Type</span>
          <span>Values</span>
        </header>
        <div ref={setScroller} role="list" aria-label={TITLE}>
          <div style={{ height: virtual.getTotalSize() }}>
            {virtual.getVirtualItems().flatMap(({ index, start, size }) => {
              const column = columns[index];
              return column ? (
                <div key={index} role="listitem" style={{ top: start, height: size }}>
                  <Column column={column} taken={!dropped.has(index)} onChange={() => toggle(index)} />
                </div>
              ) : (
                []
              );
            })}
          </div>
        </div>
      </div>
      {existing > 0 && (
        <Checkbox
          label={`Replace the step's ${counted(existing, "column")}, and not only add those that it lacks`}
          checked={replace}
          onChange={setReplace}
        />
      )}
    </Dialog>
  );
}

export function ProposalDialog() {
  const asking = useProposal((state) => state.asking);

  if (asking?.proposal) return <Review asking={asking} proposal={asking.proposal} />;
  return (
    asking && (
      <Dialog wide title={TITLE} onClose={dismiss}>
        <Source asking={asking} />
        {asking.error ? (
          <Banner tone="error">{asking.error}</Banner>
        ) : (
          <p className="muted">Reading a sample…</p>
        )}
      </Dialog>
    )
  );
}
