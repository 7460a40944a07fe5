/** A grid that draws only the cells in sight. It has one cursor, which Shift stretches to a range. */
import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useId, useRef, useState } from "react";
import type { KeyboardEvent, MouseEvent, PointerEvent, ReactNode } from "react";
import { classes } from "../ui/controls";
import { formatCount } from "../ui/format";
import { notify } from "../ui/notices";
import { tabulated } from "./values";

export interface Cursor {
  row: number;
  column: number;
}

export interface GridColumn {
  name: string;
  /** Under the name. */
  caption?: string;
  title?: string;
  width: number;
  numeric?: boolean;
}

interface GridProps {
  label: string;
  columns: GridColumn[];
  rowCount: number;
  cell: (at: Cursor) => ReactNode;
  /** What is copied. */
  text: (at: Cursor) => string;
  cursor: Cursor;
  onMove: (cursor: Cursor) => void;
  /** At a click, or Enter. */
  onOpen: () => void;
  onEscape: () => void;
}

const ROW = 24;
const GUTTER = 52;
const NARROWEST = 48;

function between(a: number, b: number): number[] {
  return Array.from({ length: Math.abs(a - b) + 1 }, (_, i) => Math.min(a, b) + i);
}

function isBetween(value: number, a: number, b: number): boolean {
  return Math.min(a, b) <= value && value <= Math.max(a, b);
}

function aimOf({ key, ctrlKey, metaKey }: KeyboardEvent, { row, column }: Cursor, page: number) {
  const far = ctrlKey || metaKey;
  const step = far ? Infinity : 1;
  const aims: Record<string, Cursor> = {
    ArrowUp: { row: row - step, column },
    ArrowDown: { row: row + step, column },
    ArrowLeft: { row, column: column - step },
    ArrowRight: { row, column: column + step },
    PageUp: { row: row - page, column },
    PageDown: { row: row + page, column },
    Home: { row: far ? 0 : row, column: 0 },
    End: { row: far ? Infinity : row, column: Infinity },
  };
  return aims[key];
}

export function Grid({ label, columns, rowCount, cell, text, cursor, onMove, onOpen, onEscape }: GridProps) {
  const box = useRef<HTMLDivElement>(null);
  const cursorId = useId();
  const [anchor, setAnchor] = useState<Cursor>();
  const [widths, setWidths] = useState(new Map<string, number>());
  const head = columns.some(({ caption }) => caption) ? 40 : ROW + 2;
  const widthOf = (column?: GridColumn) =>
    widths.get(column?.title ?? column?.name ?? "") ?? column?.width ?? 0;
  const shared = { getScrollElement: () => box.current, overscan: 3 };
  const down = useVirtualizer({
    ...shared,
    count: rowCount,
    estimateSize: () => ROW,
    paddingStart: head,
    scrollPaddingStart: head,
  });
  const across = useVirtualizer({
    ...shared,
    horizontal: true,
    count: columns.length,
    estimateSize: (index) => widthOf(columns[index]),
    paddingStart: GUTTER,
    scrollPaddingStart: GUTTER,
  });
  useEffect(() => across.measure(), [across, columns, widths]);
  useEffect(() => {
    down.scrollToIndex(cursor.row);
    across.scrollToIndex(cursor.column);
  }, [down, across, cursor.row, cursor.column]);

  const last = { row: rowCount - 1, column: columns.length - 1 };
  const within = ({ row, column }: Cursor) => ({
    row: Math.max(0, Math.min(row, last.row)),
    column: Math.max(0, Math.min(column, last.column)),
  });
  const corner = within(anchor ?? cursor);
  const move = (to: Cursor, stretches: boolean) => {
    setAnchor(stretches ? corner : undefined);
    onMove(within(to));
  };
  const copy = () => {
    const picked = between(corner.column, cursor.column);
    const rows = between(corner.row, cursor.row).map((row) => picked.map((column) => text({ row, column })));
    const isAll = rows.length === rowCount && picked.length === columns.length && anchor;
    navigator.clipboard.writeText(tabulated(isAll ? [columns.map(({ name }) => name), ...rows] : rows)).then(
      () => notify("Copied"),
      () => notify("The browser has refused to copy.", "error"),
    );
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const aim = aimOf(
      event,
      cursor,
      Math.max(1, Math.floor(((box.current?.clientHeight ?? 0) - head) / ROW)),
    );
    const chord = event.ctrlKey || event.metaKey ? event.key.toLowerCase() : undefined;
    if (aim) move(aim, event.shiftKey);
    else if (chord === "c") copy();
    else if (chord === "a") {
      setAnchor(last);
      onMove({ row: 0, column: 0 });
    } else if (event.key === "Enter" && !chord) onOpen();
    else if (event.key === "Escape") onEscape();
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
  const click = (at: Cursor, { shiftKey }: MouseEvent) => {
    move(at, shiftKey);
    if (!shiftKey) onOpen();
  };
  const resize = (column: GridColumn, { currentTarget, pointerId, movementX }: PointerEvent) => {
    if (currentTarget.hasPointerCapture(pointerId))
      setWidths(
        new Map(widths).set(column.title ?? column.name, Math.max(NARROWEST, widthOf(column) + movementX)),
      );
  };
  const inSight = across.getVirtualItems().flatMap(({ index, start, size }) => {
    const column = columns[index];
    return column ? [{ index, column, style: { left: start, width: size } }] : [];
  });

  return (
    <div
      ref={box}
      role="grid"
      className="preview-grid"
      tabIndex={0}
      aria-label={label}
      aria-rowcount={rowCount + 1}
      aria-colcount={columns.length}
      aria-activedescendant={cursorId}
      onKeyDown={onKeyDown}
    >
      <div style={{ width: across.getTotalSize(), height: down.getTotalSize() }}>
        <div role="row" className="preview-head" aria-rowindex={1} style={{ height: head }}>
          <span className="preview-gutter" style={{ width: GUTTER }} />
          {inSight.map(({ index, column, style }) => (
            <div
              key={index}
              role="columnheader"
              className={classes(column.numeric && "numeric", index === cursor.column && "current")}
              aria-colindex={index + 1}
              title={column.title ?? column.name}
              style={style}
            >
              <span className="clip">{column.name}</span>
              {column.caption && <small className="clip">{column.caption}</small>}
              <i
                onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
                onPointerMove={(event) => resize(column, event)}
              />
            </div>
          ))}
        </div>
        {down.getVirtualItems().map(({ index: row, start }) => (
          <div key={row} role="row" className="preview-row" aria-rowindex={row + 2} style={{ top: start }}>
            <span
              className={classes("preview-gutter", row === cursor.row && "current")}
              style={{ width: GUTTER }}
            >
              {formatCount(row + 1)}
            </span>
            {inSight.map(({ index, column, style }) => {
              const isCursor = row === cursor.row && index === cursor.column;
              return (
                <div
                  key={index}
                  role="gridcell"
                  id={isCursor ? cursorId : undefined}
                  className={classes("clip", column.numeric && "numeric", isCursor && "current")}
                  aria-colindex={index + 1}
                  aria-selected={
                    isBetween(row, corner.row, cursor.row) && isBetween(index, corner.column, cursor.column)
                  }
                  style={style}
                  onClick={(event) => click({ row, column: index }, event)}
                >
                  {cell({ row, column: index })}
                </div>
              );
            })}
          </div>
        ))}
      </div>
    </div>
  );
}

/** A cursor that stays within a grid whose size changes. */
export function useCursor(rowCount: number, columnCount: number): [Cursor, (cursor: Cursor) => void] {
  const [{ row, column }, setCursor] = useState<Cursor>({ row: 0, column: 0 });
  const within = (at: number, count: number) => Math.max(0, Math.min(at, count - 1));
  return [{ row: within(row, rowCount), column: within(column, columnCount) }, setCursor];
}

/** Wide enough for so many characters, within reason. */
export function widthFor(characters: number, most = 300): number {
  return Math.min(Math.max(Math.ceil(characters * 7.3) + 20, 64), most);
}
