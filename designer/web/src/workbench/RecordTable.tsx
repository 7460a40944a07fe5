/** The records of the file, a line each. It asks only for those near the rows in sight. */
import { useState } from "react";
import { useStore } from "zustand";
import { ASCII, fromHex, spellBytes } from "../hex/bytes";
import { Badge } from "../ui/controls";
import { formatCount } from "../ui/format";
import { LAST, usePart, type Bench, type Row, type Summary } from "./bench";
import { Grid } from "./Grid";
import type { Place } from "./place";

const STEP = 40;
const PAGE = 4 * STEP;
const SCROLLING_MS = 25;

function Words({ row }: { row: Row }) {
  return (
    <>
      {row.blockWord && (
        <span className="workbench-block" title="The length word of the block that starts here">
          {row.blockWord}
        </span>
      )}
      {row.word && spellBytes(fromHex(row.word))}
    </>
  );
}

export function RecordTable({ bench, summary, place }: { bench: Bench; summary: Summary; place: Place }) {
  const [first, setFirst] = useState(0);
  const from = Math.max(0, Math.floor(first / STEP) - 1) * STEP + 1;
  const page = usePart<{ rows: Row[] }>(bench, { want: "page", from, count: PAGE }, SCROLLING_MS);
  const total = useStore(bench.extent, (extent) => extent.total);
  const rows = page.answer?.rows ?? [];
  const number = place.number === LAST ? (place.record?.number ?? 1) : place.number;
  const count = total ?? Math.max(summary.estimate ?? 0, number + STEP, rows.at(-1)?.number ?? 0);
  const characters = summary.characters ?? ASCII;
  const hasWords = rows.some((row) => row.word);

  const rowAt = (index: number) => {
    const row = rows[index + 1 - (rows[0]?.number ?? 0)];
    if (!row) return { cells: [formatCount(index + 1)], className: "muted" };
    const cells = [
      formatCount(row.number),
      formatCount(row.offset),
      row.length === undefined ? "" : formatCount(row.length),
      ...(hasWords ? [<Words key="words" row={row} />] : []),
      row.type ?? <i className="muted">{row.isRest ? "no record" : row.bad ? "no type" : "skipped"}</i>,
      row.bad > 0 && (
        <Badge tone="error" title={row.reason}>
          {row.isRest ? "Stop" : formatCount(row.bad)}
        </Badge>
      ),
      Array.from(fromHex(row.bytes), (byte) => characters[byte] || "·").join(""),
    ];
    return { cells };
  };

  return (
    <Grid
      label="Records"
      className="workbench-records"
      columns={[
        { title: "Record", className: "workbench-number wide" },
        { title: "At byte", className: "workbench-number wider" },
        { title: "Length", className: "workbench-number" },
        ...(hasWords ? [{ title: "Length word", className: "workbench-words" }] : []),
        { title: "Type", className: "workbench-type" },
        { title: "Bad", className: "workbench-bad" },
        { title: "Characters", className: "workbench-characters" },
      ]}
      count={count}
      selected={number - 1}
      onSelect={(index) => place.goTo(Math.min(index + 1, LAST))}
      rowAt={rowAt}
      onSight={setFirst}
    />
  );
}
