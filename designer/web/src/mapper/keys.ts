/** The keyboard within a pane. */
import type { KeyboardEvent } from "react";
import { isTyping, type Command } from "../ui/commands";
import { moveTo, neighbourOf, remove } from "./actions";
import type { Item } from "./items";
import type { MapModel } from "./model";
import { pickCard, pickOnly, pickToo, pickUpTo } from "./picking";
import { below, leaveCell, useMapper } from "./state";

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 20, PageUp: -20 };
const ENDS: Record<string, number> = { Home: -Infinity, End: Infinity };

export const LISTED_KEYS: Command[] = [
  { title: "Go to the row above or below", keys: ["Up", "Down"] },
  { title: "Pick a column as well", keys: ["Space"] },
  { title: "Pick a range of columns", keys: ["Shift+Down"] },
  { title: "Pick all the columns of an input", keys: ["Ctrl+A"] },
  { title: "Map, join or insert the picked columns", keys: ["Enter"] },
  { title: "Move a row or card", keys: ["Alt+Up", "Alt+Down"] },
  { title: "Remove a row or card, from its button", keys: ["Delete"] },
].map((command) => ({ ...command, group: "Map editor" }));

function step(items: Item[], from: Item, by: number, cell: string | undefined, event: KeyboardEvent): void {
  const stops = items.filter(({ kind }) => !["problem", "note", "passing", "settings"].includes(kind));
  const here = stops.findLastIndex(({ top }) => top <= from.top);
  const next = stops[Math.max(0, Math.min(here + by, stops.length - 1))];
  if (!next) return;
  if (event.shiftKey && next.source && from.source) {
    if (!useMapper.getState().picked.has(from.source.key)) pickOnly(from.source);
    pickUpTo(items, next.source);
  }
  useMapper.setState({ wanted: { key: next.key, cell } });
}

/** Gives whether the key meant something. */
export function handleKey(event: KeyboardEvent, model: MapModel, items: Item[]): boolean {
  const { target, key } = event;
  if (event.defaultPrevented || !(target instanceof HTMLElement)) return false;
  const item = items.find((each) => each.key === target.closest<HTMLElement>("[data-key]")?.dataset.key);
  const cell = target.closest<HTMLElement>("[data-cell]")?.dataset.cell;
  const by = STEPS[key] ?? (isTyping(target) ? undefined : ENDS[key]);
  const source = cell === "source" ? item?.source : undefined;
  const control = event.ctrlKey || event.metaKey;
  if (!item || target.matches("select")) return false;

  if (by && event.altKey) {
    if (item.element !== model.step && item.kind !== "source")
      moveTo(item.element, neighbourOf(model, item.element, by > 0 ? 1 : -1), cell);
  } else if (by) step(items, item, by, cell, event);
  else if (key === "Delete" && (cell === "menu" || (!cell && item.kind === "value")))
    remove(model, item.element, item.card);
  else if (source && key === " ") pickToo(source);
  else if (source && control && key === "a") pickCard(items, item);
  else if (source && !control && key === "Enter")
    useMapper.setState({ popup: { kind: "targets", at: below(target), item } });
  else if (key === "Escape" && isTyping(target)) leaveCell();
  else return false;
  return true;
}
