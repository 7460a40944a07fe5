/** One record: its fields, and its bytes beside them. What is selected in either is lit in the other. */
import { CircleAlert } from "lucide-react";
import { useMemo, useState, type KeyboardEvent, type RefObject } from "react";
import { fromHex, holds, spellBytes } from "../hex/bytes";
import { HexView, type LitRange } from "../hex/HexView";
import { Badge, Banner, classes, Empty, SearchInput } from "../ui/controls";
import { counted, formatCount } from "../ui/format";
import type { Summary } from "./bench";
import { Grid } from "./Grid";
import { rangeOf, titleOf, type KeyedField, type Place } from "./place";

const COLUMNS = [
  { title: "Field", className: "workbench-name" },
  { title: "Value", className: "workbench-value" },
  { title: "Picture", className: "workbench-picture" },
  { title: "Offset", className: "workbench-number" },
  { title: "Size", className: "workbench-number narrow" },
  { title: "Bytes", className: "workbench-bytes" },
];
const MOST_BYTES_IN_A_CELL = 16;

/** Names match in any case and with `_` for `-`, as in a job. */
function plain(name: string): string {
  return name.trim().toUpperCase().replaceAll("_", "-");
}

function rowOf(field: KeyedField, bytes: Uint8Array) {
  const { offset, size, level, depth = 0, value, state, fault } = field;
  const cells = [
    <span key="name" title={titleOf(field)} style={{ paddingLeft: Math.min(depth, 8) * 12 }}>
      <small>{level?.toString().padStart(2, "0")}</small> {titleOf(field)}
    </span>,
    <span key="value" title={fault ?? value}>
      {field.isBad && <CircleAlert aria-label="Bad" />}
      {value ?? <i>{state}</i>}
    </span>,
    <span key="clauses" title={field.clauses}>
      {field.clauses}
    </span>,
    formatCount(offset),
    formatCount(size),
    !field.isGroup && spellBytes(bytes.subarray(offset, offset + Math.min(size, MOST_BYTES_IN_A_CELL))),
  ];
  const className = classes(
    field.isGroup && "is-group",
    field.isBad && "is-bad",
    field.branch === "passed over" && "is-passed-over",
  );
  return { cells, className };
}

/** Every other field has a band, so that each can be told from the next. */
function bandsOf(fields: KeyedField[]): LitRange[] {
  const bands: LitRange[] = [];
  let [end, isBanded] = [0, false];
  for (const field of fields) {
    if (field.isGroup || field.branch === "passed over" || field.offset < end) continue;
    if (isBanded) bands.push({ ...rangeOf(field), tone: "plain" });
    [end, isBanded] = [field.offset + field.size, !isBanded];
  }
  const bad = fields.filter((field) => field.isBad).reverse();
  return [...bands, ...bad.map((field) => ({ ...rangeOf(field), tone: "error" as const }))];
}

function Remark({ place: { record, field } }: { place: Place }) {
  const passedOver = field?.branch === "passed over";
  if (field?.isBad) return <Banner tone="error">{field.fault}</Banner>;
  if (field?.fault || passedOver)
    return (
      <Banner>
        {field.fault}{" "}
        {passedOver ? "No rule chooses this branch here." : "That does not make the record bad."}
      </Banner>
    );
  if (record?.reason) return <Banner tone="error">{record.reason}</Banner>;
  return record?.fieldsLeftOut ? (
    <Banner>The record is too long to list: {counted(record.fieldsLeftOut, "field")} are left out.</Banner>
  ) : null;
}

interface DetailProps {
  summary: Summary;
  place: Place;
  filterBox: RefObject<HTMLInputElement | null>;
}

function Fields({ place, filterBox, bytes }: Omit<DetailProps, "summary"> & { bytes: Uint8Array }) {
  const { record, fields, field } = place;
  const [filter, setFilter] = useState("");
  // The selected field stays, since a jump may have led to it.
  const listed = useMemo(
    () => fields.filter((each) => each === field || plain(titleOf(each)).includes(plain(filter))),
    [fields, field, filter],
  );
  const select = (index: number) => {
    const chosen = listed[Math.min(index, listed.length - 1)];
    if (chosen) place.choose({ key: chosen.key });
  };
  const leaveFilter = (event: KeyboardEvent) => {
    if (event.key === "Escape" && filter) setFilter("");
    else if (event.key !== "Enter" && event.key !== "ArrowDown") return;
    else select(listed.findIndex((each) => plain(titleOf(each)).includes(plain(filter))));
    event.preventDefault();
    event.currentTarget.closest("section")?.querySelector<HTMLElement>("[role=grid]")?.focus();
  };

  return (
    <section className="workbench-fields" aria-label="Decoded record">
      <div className="toolbar">
        <h3>{record ? `Record ${formatCount(record.number)}` : "Layout"}</h3>
        <span className="muted clip">{record?.type}</span>
        {!!record?.bad && <Badge tone="error">{counted(record.bad, "bad field")}</Badge>}
        <span className="spacer" />
        <SearchInput
          ref={filterBox}
          label="Filter fields"
          value={filter}
          onChange={setFilter}
          onKeyDown={leaveFilter}
        />
      </div>
      {filter && !listed.length ? (
        <Empty title="No field has such a name" />
      ) : (
        <Grid
          label="Fields"
          className="workbench-field-rows"
          columns={COLUMNS}
          count={listed.length}
          selected={field ? listed.indexOf(field) : -1}
          onSelect={select}
          rowAt={(index) => (listed[index] ? rowOf(listed[index], bytes) : { cells: [] })}
        />
      )}
      <Remark place={place} />
    </section>
  );
}

export function RecordDetail({ summary, place, filterBox }: DetailProps) {
  const { record, fields, field } = place;
  const hex = record?.bytes ?? "";
  const bytes = useMemo(() => fromHex(hex), [hex]);
  const bands = useMemo(() => bandsOf(fields), [fields]);
  const lit: LitRange[] = field
    ? [...bands, { ...rangeOf(field), tone: field.isBad ? "error" : "accent" }]
    : bands;
  const isCut = bytes.length < (record?.length ?? 0);

  return (
    <div className="workbench-detail">
      {!record?.isRest && <Fields place={place} filterBox={filterBox} bytes={bytes} />}
      {record && (
        <section className="workbench-hex" aria-label="Bytes">
          <HexView
            label="Bytes of the record"
            bytes={bytes}
            characters={summary.characters}
            lit={lit}
            heading={
              <span className="muted clip">
                {record.isRest
                  ? "The file from"
                  : isCut
                    ? `The first ${counted(bytes.length, "byte")} from`
                    : "From"}{" "}
                byte {formatCount(record.offset)}, as {summary.encoding}
              </span>
            }
            onSelect={({ from }) => {
              if (!field || field.isGroup || !holds(rangeOf(field), from)) place.choose({ byte: from });
            }}
          />
          {record.isRest && <Remark place={place} />}
        </section>
      )}
    </div>
  );
}
