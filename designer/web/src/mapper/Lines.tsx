/** The lines from what is read to the expressions that read it. */
import { classes } from "../ui/controls";
import { passesInput, type Item } from "./items";
import { keyOf, sourceKey, type MapModel, type Reads } from "./model";
import { useFrames, type Frame } from "./state";

const LOOP = 22;

interface End {
  pane: number;
  item: Item;
}

export interface Line {
  key: string;
  from: End;
  to: End;
  kind: "value" | "test" | "row";
}

/** A line ends at the head of a card that is folded, and is left out if a search hides one of its ends. */
export function linesOf(model: MapModel, panes: Item[][], reads: Reads["reads"]): Line[] {
  const [byKey, bySource] = [new Map<string, End>(), new Map<string, End>()];
  const lines = new Map<string, Line>();
  const add = (from: End | undefined, to: End | undefined, kind: Line["kind"]) => {
    const key = `${from?.item.key ?? ""}>${to?.item.key ?? ""}`;
    if (from && to && from.item !== to.item) lines.set(key, { key, from, to, kind });
  };

  panes.forEach((items, pane) => {
    for (const item of items) {
      const end = { pane, item };
      const isFolded = item.kind === "head" && item.isLast;
      byKey.set(item.key, end);
      for (const { key } of (isFolded ? item.card.sources : item.source && [item.source]) ?? [])
        bySource.set(key, end);
      if (!isFolded) continue;
      for (const key of [
        `${item.key} filter`,
        `${item.key} passing`,
        ...item.card.rows.map(({ path }) => keyOf(path)),
      ])
        byKey.set(key, end);
    }
  });
  for (const { element, attribute, row, column } of reads) {
    const to = byKey.get(keyOf(element) + (attribute === "filter" ? " filter" : ""));
    add(
      bySource.get(sourceKey(row, column)),
      to,
      to?.pane === 0 || attribute === "filter" ? "test" : "value",
    );
  }
  for (const output of model.outputs.filter(passesInput))
    add(byKey.get("main"), byKey.get(`${output.key} passing`), "row");
  return [...lines.values()];
}

export function isLit({ from, to }: Line, current: string | undefined, picked: ReadonlySet<string>): boolean {
  return from.item.key === current || to.item.key === current || picked.has(from.item.source?.key ?? "");
}

function heightIn({ item }: End, frame: Frame): { y: number; shown: boolean } {
  const y = item.top + item.height / 2 - frame.scroll;
  return { y: Math.max(-4, Math.min(y, frame.height + 4)), shown: y >= 0 && y <= frame.height };
}

/** Undefined if neither end is in view. Within one pane a line loops round on the left. */
function pathOf({ from, to }: Line, frames: Record<number, Frame>): string | undefined {
  const [left, right] = [frames[from.pane], frames[to.pane]];
  if (!left || !right) return undefined;
  const [start, end] = [heightIn(from, left), heightIn(to, right)];
  if (!start.shown && !end.shown) return undefined;

  const x = from.pane === to.pane ? right.left : left.right;
  const bend = from.pane === to.pane ? x - LOOP : (x + right.left) / 2;
  return `M${x + (from.pane === to.pane ? 0 : 3)} ${start.y}a1.5 1.5 0 1 1 0 -0.1C${bend} ${start.y} ${bend} ${end.y} ${right.left - 5} ${end.y}h4m-4 -3l4 3l-4 3`;
}

/** Those that are lit go over the variables, and the others under them. */
export function Lines({ lines, lit }: { lines: Line[]; lit?: boolean }) {
  const frames = useFrames();
  return (
    <svg className={classes("mapper-lines", lit && "lit")} aria-hidden>
      {lines.flatMap((line) => {
        const path = pathOf(line, frames);
        return path ? <path key={line.key} className={line.kind} d={path} /> : [];
      })}
    </svg>
  );
}
