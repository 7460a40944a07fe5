/** One of the three columns. It draws only the items that are in view, and keeps each card's head in sight. */
import { useEffect, useLayoutEffect, useRef, type ReactNode, type RefObject } from "react";
import { heightOf, type Item } from "./items";
import { handleKey } from "./keys";
import { Row } from "./Row";
import { useFrames, useMap, useMapper } from "./state";

const BEYOND = 120;
const CONTROLS = "input, select, button:enabled, .cm-content, [tabindex='0'], [role=checkbox]";

function measure(number: number, box: HTMLElement): void {
  const { scrollTop, clientHeight, offsetLeft, clientWidth } = box;
  useFrames.setState({
    [number]: { scroll: scrollTop, height: clientHeight, left: offsetLeft, right: offsetLeft + clientWidth },
  });
}

function useMeasuring(number: number, box: RefObject<HTMLElement | null>): void {
  useLayoutEffect(() => {
    const pane = box.current;
    if (!pane) return;
    const observer = new ResizeObserver(() => measure(number, pane));
    measure(number, pane);
    observer.observe(pane);
    return () => observer.disconnect();
  }, [number, box]);
}

function focusCell(row: HTMLElement, name = ""): void {
  const cell = row.querySelector(`[data-cell="${name}"]`) ?? row.querySelector("[data-cell]");
  const control = cell?.matches(CONTROLS) ? cell : cell?.querySelector(CONTROLS);
  row.scrollIntoView({ block: "nearest" });
  (control instanceof HTMLElement ? control : row).focus({ preventScroll: true });
  if (control instanceof HTMLInputElement) control.select();
}

/** Where a head stands while its card is scrolled through. */
function topOf(item: Item, items: Item[], scroll: number): number {
  const last = item.kind === "head" && items.findLast(({ card }) => card === item.card);
  return last ? Math.max(item.top, Math.min(scroll, last.top + last.height - item.height)) : item.top;
}

export function Pane({
  number,
  label,
  lit,
  children,
}: {
  number: number;
  label: string;
  lit: ReadonlySet<string>;
  children?: ReactNode;
}) {
  const { model, panes } = useMap();
  const items = panes[number] ?? [];
  const box = useRef<HTMLElement>(null);
  const { scroll = 0, height = 0 } = useFrames((frames) => frames[number]) ?? {};
  const current = useMapper((state) => state.current);
  const wanted = useMapper((state) => state.wanted);

  useMeasuring(number, box);
  useEffect(() => {
    const rows = [...(box.current?.querySelectorAll<HTMLElement>("[data-key]") ?? [])];
    const row = wanted && rows.find(({ dataset }) => dataset.key === wanted.key);
    if (!row) return;
    useMapper.setState({ wanted: undefined });
    focusCell(row, wanted.cell);
  }, [wanted, panes]);

  const rows = items.flatMap((item) => {
    const top = topOf(item, items, scroll);
    const isNear = top + item.height > scroll - BEYOND && top < scroll + height + BEYOND;
    return isNear || item.key === current || item.key === wanted?.key ? (
      <Row key={item.key} item={item} top={top} isLit={lit.has(item.key)} />
    ) : (
      []
    );
  });
  return (
    <section
      ref={box}
      className="mapper-pane"
      aria-label={label}
      tabIndex={-1}
      onScroll={(event) => measure(number, event.currentTarget)}
      onKeyDown={(event) => {
        if (handleKey(event, model, items)) event.preventDefault();
      }}
    >
      <div className="mapper-rows" style={{ height: heightOf(items) }}>
        {rows}
      </div>
      {children}
    </section>
  );
}
