/** The bytes of a record, beside their characters or in the mainframe's three lines. It fills its flex column,
 * and draws only the rows that are in sight. */
import "./hex.css";
import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useLayoutEffect, useRef, useState } from "react";
import type { CSSProperties, KeyboardEvent, PointerEvent, ReactNode } from "react";
import { create } from "zustand";
import { classes, Tabs } from "../ui/controls";
import { counted, formatCount } from "../ui/format";
import { ASCII, holds, spellBytes, type ByteRange } from "./bytes";
import { SideBySide, ThreeLines, type Cell } from "./HexRow";

export interface LitRange extends ByteRange {
  /** `plain` is a faint band that tells a field from its neighbours. */
  tone: "plain" | "accent" | "warning" | "error";
}

interface HexViewProps {
  label: string;
  bytes: Uint8Array;
  /** The character of each of the 256 bytes, or "" where there is none to see. */
  characters?: readonly string[];
  /** Where they overlap, the later one shows. The last one that is not plain stands out, and is kept in sight. */
  lit?: readonly LitRange[];
  /** Told of what the user selects. */
  onSelect?: (range: ByteRange) => void;
  /** Goes before the switch between the styles. */
  heading?: ReactNode;
}

/** Sizes are in pixels. A row has a multiple of `step` bytes. */
const STYLES = {
  side: { title: "Side by side", height: 20, perByte: 28, step: 4 },
  lines: { title: "Three lines", height: 80, perByte: 11, step: 10 },
};
const MARGINS = 88;
const TABS = (["side", "lines"] as const).map((id) => ({ id, title: STYLES[id].title }));

const useStyle = create<keyof typeof STYLES>(() => "side");

function offsetAt({ clientX, clientY }: PointerEvent): number | undefined {
  const cell = document.elementFromPoint(clientX, clientY)?.closest<HTMLElement>("[data-offset]");
  return cell ? Number(cell.dataset.offset) : undefined;
}

function rangeOf(anchor: number, head: number): ByteRange {
  return { from: Math.min(anchor, head), to: Math.max(anchor, head) + 1 };
}

function describe({ from, to }: ByteRange): string {
  return `Offset ${formatCount(from)} (column ${formatCount(from + 1)}), ${counted(to - from, "byte")}`;
}

export function HexView({ label, bytes, characters = ASCII, lit = [], onSelect, heading }: HexViewProps) {
  const style = useStyle();
  const { height, perByte, step } = STYLES[style];
  const scroller = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState(0);
  const width = Math.max(1, Math.floor((room - MARGINS) / perByte / step)) * step;
  const rows = useVirtualizer({
    count: Math.ceil(bytes.length / width),
    getScrollElement: () => scroller.current,
    estimateSize: () => height,
    paddingStart: 4,
    paddingEnd: 4,
    scrollPaddingStart: 20,
    scrollPaddingEnd: 40,
    overscan: 3,
  });

  // A selection lasts until other bytes are shown, or a range elsewhere is lit.
  const [picked, setPicked] = useState<{ bytes: Uint8Array; anchor: number; head: number }>();
  const main = lit.findLast((range) => range.tone !== "plain");
  const caret = picked?.bytes === bytes ? picked : undefined;
  const selection = caret && rangeOf(caret.anchor, caret.head);
  const [mainFrom, mainTo] = [main?.from, main?.to];
  useEffect(() => {
    if (mainFrom === undefined || mainTo === undefined) return;
    setPicked((last) =>
      last && holds({ from: mainFrom, to: mainTo }, Math.min(last.anchor, last.head)) ? last : undefined,
    );
  }, [mainFrom, mainTo]);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const observer = new ResizeObserver(() => setRoom(element.offsetWidth));
    setRoom(element.offsetWidth);
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => rows.measure(), [rows, height]);
  const inSight = caret?.head ?? mainFrom;
  useEffect(() => {
    if (inSight !== undefined) rows.scrollToIndex(Math.floor(inSight / width));
  }, [rows, inSight, width, height, bytes]);

  const moveTo = (offset: number, extend: boolean) => {
    if (!bytes.length) return;
    const head = Math.max(0, Math.min(bytes.length - 1, offset));
    const anchor = extend && caret ? caret.anchor : head;
    if (head === caret?.head && anchor === caret.anchor) return;
    setPicked({ bytes, anchor, head });
    onSelect?.(rangeOf(anchor, head));
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const here = inSight ?? 0;
    const command = event.ctrlKey || event.metaKey;
    const page = width * Math.max(1, Math.floor(event.currentTarget.clientHeight / height) - 1);
    const target = {
      ArrowLeft: here - 1,
      ArrowRight: here + 1,
      ArrowUp: here < width ? here : here - width,
      ArrowDown: here + width,
      PageUp: here - page,
      PageDown: here + page,
      Home: command ? 0 : here - (here % width),
      End: command ? bytes.length : here - (here % width) + width - 1,
    }[event.key];
    const copied = command && event.key === "c" ? (selection ?? main) : undefined;

    if (copied) void navigator.clipboard.writeText(spellBytes(bytes.subarray(copied.from, copied.to)));
    else if (target !== undefined && !event.altKey) moveTo(target, event.shiftKey);
    else return;
    event.preventDefault();
  };
  const onPointer = (event: PointerEvent, extend: boolean) => {
    const offset = event.buttons === 1 ? offsetAt(event) : undefined;
    if (offset === undefined) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    moveTo(offset, extend);
  };

  const cellsOf = (start: number): Cell[] => {
    const near = lit.filter((range) => range.from < start + width && range.to > start);
    return Array.from(bytes.subarray(start, start + width), (byte, index) => {
      const offset = start + index;
      const tone = near.findLast((range) => holds(range, offset))?.tone;
      const look = classes(
        tone && `hex-lit tone-${tone}`,
        main && holds(main, offset) && "hex-main",
        selection && holds(selection, offset) && "hex-selected",
      );
      return { offset, byte, character: characters[byte] ?? "", look };
    });
  };
  const described = selection ?? main;

  return (
    <div className="hex">
      <div className="toolbar">
        {heading}
        <span className="spacer" />
        <Tabs
          segmented
          label="Style of the bytes"
          tabs={TABS}
          value={style}
          onChange={(id) => useStyle.setState(id, true)}
        />
      </div>
      <div
        ref={scroller}
        className="hex-rows mono"
        role="group"
        aria-label={label}
        tabIndex={0}
        onKeyDown={onKeyDown}
        onPointerDown={(event) => onPointer(event, event.shiftKey)}
        onPointerMove={(event) =>
          event.currentTarget.hasPointerCapture(event.pointerId) && onPointer(event, true)
        }
      >
        <div style={{ height: rows.getTotalSize(), "--hex-row": `${height}px` } as CSSProperties}>
          {rows.getVirtualItems().map(({ index, start }) => (
            <div key={index} className="hex-row" style={{ top: start }}>
              <span className="hex-offset">{index * width}</span>
              {style === "side" ? (
                <SideBySide cells={cellsOf(index * width)} width={width} />
              ) : (
                <ThreeLines cells={cellsOf(index * width)} />
              )}
            </div>
          ))}
        </div>
      </div>
      <p className="hex-status clip" role="status" aria-label="Selected bytes">
        {described ? describe(described) : counted(bytes.length, "byte")}
      </p>
    </div>
  );
}
