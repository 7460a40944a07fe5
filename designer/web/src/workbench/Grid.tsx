/** A table in which one row is selected, and only the rows in sight are drawn. */
import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useId, useRef, type KeyboardEvent, type ReactNode } from "react";
import { classes } from "../ui/controls";

const ROW_HEIGHT = 24;
/** A browser's boxes cannot be of any height, so only this many rows around the selected one can be scrolled to. */
const SPAN = 400_000;

export interface Column {
  title: string;
  className?: string;
}

interface GridProps {
  label: string;
  className: string;
  columns: Column[];
  count: number;
  /** -1 for none. */
  selected: number;
  /** Infinity stands for the last row, however many there turn out to be. */
  onSelect: (index: number) => void;
  rowAt: (index: number) => { cells: ReactNode[]; className?: string };
  onSight?: (first: number) => void;
}

export function Grid({ label, className, columns, count, selected, onSelect, rowAt, onSight }: GridProps) {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const anchor = Math.min(selected, count - 1);
  const base = Math.max(0, Math.floor((anchor - SPAN / 4) / (SPAN / 2))) * (SPAN / 2);
  const rows = useVirtualizer({
    count: Math.min(count - base, SPAN),
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    scrollMargin: ROW_HEIGHT,
    scrollPaddingStart: 2 * ROW_HEIGHT,
    scrollPaddingEnd: ROW_HEIGHT,
    overscan: 5,
  });
  const items = rows.getVirtualItems();
  const first = base + (items[0]?.index ?? 0);

  useEffect(() => {
    if (anchor >= 0) rows.scrollToIndex(anchor - base);
  }, [rows, anchor, base]);
  useEffect(() => onSight?.(first), [onSight, first]);

  const onKeyDown = (event: KeyboardEvent) => {
    const page = Math.max(1, Math.floor(event.currentTarget.clientHeight / ROW_HEIGHT) - 2);
    const by = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page }[event.key];
    const target = by ? Math.max(0, Math.min(count - 1, anchor + by)) : { Home: 0, End: Infinity }[event.key];
    if (target === undefined || !count) return;
    event.preventDefault();
    onSelect(target);
  };

  return (
    <div
      ref={scroller}
      role="grid"
      className={classes("workbench-grid", className)}
      tabIndex={0}
      aria-label={label}
      aria-rowcount={count + 1}
      aria-activedescendant={anchor >= 0 ? `${id}${anchor}` : undefined}
      onKeyDown={onKeyDown}
    >
      <div role="row" aria-rowindex={1} className="workbench-row workbench-head">
        {columns.map((column) => (
          <span key={column.title} role="columnheader" className={column.className}>
            {column.title}
          </span>
        ))}
      </div>
      <div role="rowgroup" style={{ height: rows.getTotalSize() }}>
        {items.map((item) => {
          const index = base + item.index;
          const row = rowAt(index);
          return (
            <div
              key={index}
              id={`${id}${index}`}
              role="row"
              aria-rowindex={index + 2}
              aria-selected={index === anchor}
              className={classes("workbench-row", row.className)}
              style={{ top: item.start - ROW_HEIGHT }}
              onClick={() => onSelect(index)}
            >
              {row.cells.map((cell, place) => (
                <span key={place} role="gridcell" className={columns[place]?.className}>
                  {cell}
                </span>
              ))}
            </div>
          );
        })}
      </div>
    </div>
  );
}
