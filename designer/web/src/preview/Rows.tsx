/** The rows of a preview, and the value under the cursor. */
import { useMemo, useState } from "react";
import { useAnswer } from "../api/useAnswer";
import { Button } from "../ui/controls";
import { formatSize } from "../ui/format";
import { Grid, useCursor, widthFor, type Cursor, type GridColumn } from "./Grid";
import { closeInspector, Inspector, openInspector } from "./Inspector";
import { Source } from "./Source";
import type { PreviewRequest } from "./store";
import type { Column, Preview, Value } from "./types";
import { indented, isNumeric, spacedHex, textOf, typeOf, visibly } from "./values";

const ROWS_MEASURED = 50;
const LONGEST_DRAWN = 200;

function lineOf(value: Value | undefined, type: string): string {
  const text = textOf(value).slice(0, LONGEST_DRAWN);
  return type === "bytes" ? spacedHex(text) : visibly(text);
}

function gridColumns({ columns, rows }: Preview): GridColumn[] {
  const first = rows.slice(0, ROWS_MEASURED);
  return columns.map((column, index) => {
    const { name, group, type } = column;
    const caption = group
      ? `${typeOf(column)} in ${group.slice(0, -1).split(".").at(-1) ?? ""}`
      : typeOf(column);
    const lengths = first.map((row) => lineOf(row[index], type).length);
    const width = widthFor(Math.max(name.length * 1.15, caption.length * 0.9, ...lengths));
    return { name, caption, title: `${group}${name}: ${typeOf(column)}`, width, numeric: isNumeric(type) };
  });
}

function Blank({ value }: { value: Value }) {
  return (
    <span className={value === null ? "preview-null" : "preview-empty"}>
      {value === null ? "null" : "empty"}
    </span>
  );
}

interface ValueProps {
  column: Column;
  value: Value;
  at: Cursor;
  request: PreviewRequest;
}

function WholeValue({ column, value: known, at, request }: ValueProps) {
  const [wanted, setWanted] = useState(false);
  const { answer, error, waiting } = useAnswer<Preview>(
    "preview",
    wanted ? { ...request, row: at.row } : null,
  );
  const fetched = answer?.rows[0]?.[at.column];
  // A source may give other rows the second time.
  const value = textOf(fetched).startsWith(textOf(known)) && fetched ? fetched : known;
  const spell = column.type === "list" ? indented : column.type === "bytes" ? spacedHex : String;

  return (
    <>
      <span className="caption">{column.group + column.name}</span>
      <pre aria-label="Value">{value ? spell(textOf(value)) : <Blank value={value} />}</pre>
      {value && typeof value !== "string" && (
        <Button disabled={wanted} onClick={() => setWanted(true)}>
          {wanted && !waiting ? (error ?? "Only the start is shown of") : "Show all"}{" "}
          {formatSize(column.type === "bytes" ? value.size / 2 : value.size)}
        </Button>
      )}
    </>
  );
}

export function Rows({ preview, request }: { preview: Preview; request: PreviewRequest }) {
  const { rows, places, records, lostAt } = preview;
  const columns = useMemo(() => gridColumns(preview), [preview]);
  const [cursor, setCursor] = useCursor(rows.length, columns.length);
  const valueAt = ({ row, column }: Cursor) => rows[row]?.[column] ?? null;
  const column = preview.columns[cursor.column];

  const cell = (at: Cursor) => {
    const value = valueAt(at);
    const type = preview.columns[at.column]?.type ?? "";
    if (!value) return <Blank value={value} />;
    return type === "bytes" || type === "list" ? (
      <span className="muted">{lineOf(value, type)}</span>
    ) : (
      lineOf(value, type)
    );
  };

  return (
    <div className="preview-body">
      <Grid
        label="Rows"
        columns={columns}
        rowCount={rows.length}
        cell={cell}
        text={(at) => textOf(valueAt(at)) + (typeof (valueAt(at) ?? "") === "string" ? "" : "…")}
        cursor={cursor}
        onMove={setCursor}
        onOpen={openInspector}
        onEscape={closeInspector}
      />
      {column && rows.length > 0 && (
        <Inspector
          top={
            <WholeValue
              key={`${cursor.row} ${cursor.column} ${request.text}`}
              column={column}
              value={valueAt(cursor)}
              at={cursor}
              request={request}
            />
          }
        >
          <Source places={places} record={records[cursor.row] ?? -1} trace={column} lostAt={lostAt} />
        </Inspector>
      )}
    </div>
  );
}
