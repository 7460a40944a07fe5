/** Elements of one kind as rows, with a control in each cell. Only the rows in view exist. */
import { useVirtualizer } from "@tanstack/react-virtual";
import { memo, useEffect, useRef, type KeyboardEvent } from "react";
import type { Param } from "../api/types";
import type { XmlElement } from "../document/parse";
import { classes } from "../ui/controls";
import { Control } from "./Control";
import { focusControl, useReveal } from "./Field";
import { applies, byImportance, labelOf, nounOf } from "./params";

export const ROW_HEIGHT = 27;
const MOST_ROWS_SHOWN = 12;
const NUMBER_WIDTH = 34;

export interface Cursor {
  row: number;
  /** The cell that is to take the focus. */
  focus?: number;
}

/** The least that a cell needs. Text and code share what is left. */
const WIDTHS: Partial<Record<Param["kind"], number>> = { boolean: 64, integer: 54, choice: 88 };

function widthOf({ kind }: Param): number {
  return WIDTHS[kind] ?? (kind === "expression" ? 130 : 90);
}

/** Such as a length, which says less of a column than its query or its picture does. */
function isLimit({ kind, when }: Param): boolean {
  return kind === "integer" || kind === "boolean" || !!when;
}

/** The parameters that get a column: the required ones, and as many of the main ones as there is room for. */
export function columnsFor(table: Param[], width: number): Param[] {
  const simple = table.filter(
    ({ kind, holds }) => kind !== "elements" && kind !== "statements" && holds !== "secret",
  );
  const main = simple.filter((param) => param.required || param.main);
  const wanted = (main.length ? main : simple.slice(0, 2)).sort(
    (a, b) =>
      Number(b.name === "name") - Number(a.name === "name") ||
      byImportance(a, b) ||
      Number(isLimit(a)) - Number(isLimit(b)),
  );
  let left = width - NUMBER_WIDTH;
  return wanted.filter((param) => (left -= widthOf(param)) >= 0 || param.required);
}

const Cell = memo(function Cell({
  element,
  param,
  number,
}: {
  element: XmlElement;
  param: Param;
  number: number;
}) {
  const box = useRef<HTMLDivElement>(null);
  useReveal(box, element.path, param.name);
  return (
    <div ref={box} role="gridcell" className={classes(!applies(element, param) && "idle")}>
      {applies(element, param) && (
        <Control
          inCell
          element={element}
          param={param}
          label={`${labelOf(param.name)} of ${nounOf(element.name)} ${number}`}
        />
      )}
    </div>
  );
});

interface GridProps {
  label: string;
  /** Each with its number among all, from 0, since a search may leave some out. */
  rows: { element: XmlElement; number: number }[];
  columns: Param[];
  cursor: Cursor;
  /** The numbers, among their parent's children, of the elements that have a problem. */
  faulty: Set<number | undefined>;
  onCursor: (cursor: Cursor) => void;
  onAdd: () => void;
  onMove: (by: number, column: number) => void;
  onRemove: (column: number) => void;
}

export function Grid({ label, rows, columns, cursor, faulty, onCursor, onAdd, onMove, onRemove }: GridProps) {
  const scroller = useRef<HTMLDivElement>(null);
  const active = rows.findIndex(({ number }) => number === cursor.row);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    // The row with the focus must outlive a scroll, or the keyboard would lose its place.
    rangeExtractor: ({ startIndex, endIndex, count }) => {
      const [from, to] = [Math.max(0, startIndex - 2), Math.min(count - 1, endIndex + 2)];
      const shown = Array.from({ length: to - from + 1 }, (_, index) => from + index);
      return active < 0 || shown.includes(active)
        ? shown
        : active < from
          ? [active, ...shown]
          : [...shown, active];
    },
  });
  const gridTemplateColumns = [
    `${NUMBER_WIDTH}px`,
    ...columns.map((param) =>
      WIDTHS[param.kind] ? `${widthOf(param)}px` : `minmax(0, ${widthOf(param)}fr)`,
    ),
  ].join(" ");

  const items = virtual.getVirtualItems();
  const hasRows = items.length > 0;

  useEffect(() => {
    const row = scroller.current?.querySelector("[aria-selected=true]");
    const cell = row?.querySelectorAll("[role=gridcell]")[cursor.focus ?? -1];
    if (cell) focusControl(cell.firstChild ? cell : row);
    if (cell || cursor.row) row?.scrollIntoView({ block: "nearest" });
  }, [cursor, hasRows]);

  const onKeyDown = (event: KeyboardEvent) => {
    const target = event.target as HTMLElement;
    const cell = target.closest("[role=gridcell]");
    if (!cell || target.matches("[aria-activedescendant]")) return;
    const column = [...(cell.parentElement?.children ?? [])].indexOf(cell) - 1;
    const { key, altKey, ctrlKey, shiftKey } = event;
    const page = MOST_ROWS_SHOWN - 1;
    const by = ctrlKey
      ? { Home: -rows.length, End: rows.length }[key]
      : { ArrowUp: -1, ArrowDown: 1, Enter: 1, PageUp: -page, PageDown: page }[key];

    if (altKey && (key === "ArrowUp" || key === "ArrowDown")) onMove(key === "ArrowUp" ? -1 : 1, column);
    else if (altKey && key === "Delete") onRemove(column);
    else if (!by || shiftKey || (target.matches("button") && key === "Enter")) return;
    else if (key === "Enter" && active === rows.length - 1) onAdd();
    else
      onCursor({
        row: rows[Math.max(0, Math.min(active + by, rows.length - 1))]?.number ?? 0,
        focus: column,
      });
    event.preventDefault();
    event.stopPropagation();
  };

  return (
    <div
      role="grid"
      aria-label={label}
      aria-rowcount={rows.length + 1}
      className="forms-grid"
      onKeyDownCapture={onKeyDown}
    >
      <div role="row" className="forms-grid-head caption" style={{ gridTemplateColumns }}>
        <span />
        {columns.map((param) => (
          <span key={param.name} role="columnheader" className="clip" title={param.doc}>
            {labelOf(param.name)}
          </span>
        ))}
      </div>
      <div
        ref={scroller}
        tabIndex={-1}
        className="forms-grid-body"
        style={{ maxHeight: MOST_ROWS_SHOWN * ROW_HEIGHT }}
      >
        <div style={{ height: virtual.getTotalSize() }}>
          {items.flatMap(({ index, start }) => {
            const row = rows[index];
            if (!row) return [];
            const choose = () => row.number !== cursor.row && onCursor({ row: row.number });
            return (
              <div
                key={row.number}
                role="row"
                aria-rowindex={index + 2}
                aria-selected={index === active}
                style={{ gridTemplateColumns, top: start, height: ROW_HEIGHT }}
                onFocus={choose}
                onPointerDown={choose}
              >
                <span role="rowheader" className={classes(faulty.has(row.element.path.at(-1)) && "faulty")}>
                  {row.number + 1}
                </span>
                {columns.map((param) => (
                  <Cell key={param.name} element={row.element} param={param} number={row.number + 1} />
                ))}
              </div>
            );
          })}
        </div>
      </div>
    </div>
  );
}
