import { useVirtualizer } from "@tanstack/react-virtual";
import { Copy, SquareTerminal } from "lucide-react";
import { useLayoutEffect, useRef } from "react";
import { classes, Empty, IconButton } from "../ui/controls";
import { notify } from "../ui/notices";
import { useRun } from "./store";

const LINE_HEIGHT = 18;

function Lines({ lines }: { lines: string[] }) {
  const scroller = useRef<HTMLDivElement>(null);
  const follows = useRef(true);
  const count = lines.length - Number(lines.at(-1) === "");
  const list = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => LINE_HEIGHT,
    overscan: 40,
  });
  const shown = list.getVirtualItems();
  useLayoutEffect(() => {
    if (follows.current) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, [lines]);

  return (
    <div
      ref={scroller}
      className="run-console mono"
      role="log"
      aria-label="Console"
      tabIndex={0}
      onScroll={({ currentTarget: box }) => {
        follows.current = box.scrollHeight - box.scrollTop - box.clientHeight < LINE_HEIGHT;
      }}
    >
      <div style={{ height: list.getTotalSize(), paddingTop: shown[0]?.start }}>
        {shown.map(({ index }) => {
          const line = lines[index] ?? "";
          const level = /^millrace: (error|warning): /.exec(line)?.[1];
          return (
            <div key={index} className={classes(level && `run-${level}`)} style={{ height: LINE_HEIGHT }}>
              {line}
            </div>
          );
        })}
      </div>
    </div>
  );
}

export function ConsoleTab() {
  const lines = useRun((run) => run.lines);
  if (lines.length === 1 && !lines[0])
    return (
      <Empty icon={SquareTerminal} title="Nothing has been printed">
        What a run prints shows here, with its warnings and errors.
      </Empty>
    );
  const copy = () => void navigator.clipboard.writeText(lines.join("\n")).then(() => notify("Copied"));
  return (
    <div className="run">
      <Lines lines={lines} />
      <IconButton className="run-copy" icon={Copy} label="Copy the console" onClick={copy} />
    </div>
  );
}
