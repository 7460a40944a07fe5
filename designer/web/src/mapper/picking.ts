/** Picking sources, as in a list of files, and dragging them. */
import type { DragEvent } from "react";
import { counted } from "../ui/format";
import type { Item } from "./items";
import { codeOf, type MapModel, type Source } from "./model";
import { toggled, useMapper, type Dragged } from "./state";

export function pickOnly(source: Source): void {
  useMapper.setState({ picked: new Set([source.key]), anchor: source.key });
}

export function pickToo(source: Source): void {
  useMapper.setState(({ picked }) => ({ picked: toggled(picked, source.key), anchor: source.key }));
}

/** Those among the items that lie between the anchor and the source. */
export function pickUpTo(items: Item[], source: Source): void {
  const keys = items.flatMap((item) => item.source?.key ?? []);
  const [start, end] = [keys.indexOf(useMapper.getState().anchor ?? ""), keys.indexOf(source.key)];
  if (start < 0) pickOnly(source);
  else useMapper.setState({ picked: new Set(keys.slice(Math.min(start, end), Math.max(start, end) + 1)) });
}

export function pickCard(items: Item[], { card }: Item): void {
  useMapper.setState({
    picked: new Set(items.flatMap((item) => (item.card === card && item.source?.key) || [])),
  });
}

/** What a gesture on the source is about: all that is picked, if it is among that. */
export function pickedWith(model: MapModel, source: Source | undefined): Source[] {
  const { picked } = useMapper.getState();
  return source && !picked.has(source.key) ? [source] : model.sources.filter(({ key }) => picked.has(key));
}

export function describe(sources: Source[]): string {
  return sources[0] && sources.length === 1 ? codeOf(sources[0]) : counted(sources.length, "column");
}

/** The text is for an editor that is open, which takes it at the pointer. */
export function startDrag(event: DragEvent, dragged: Dragged): void {
  event.stopPropagation();
  event.dataTransfer.effectAllowed = "all";
  useMapper.setState({ dragged });
  if (!("sources" in dragged)) return;

  const image = document.body.appendChild(document.createElement("div"));
  image.className = "mapper-dragged mono";
  image.textContent = describe(dragged.sources);
  event.dataTransfer.setData("text/plain", dragged.sources.map(codeOf).join(", "));
  event.dataTransfer.setDragImage(image, -8, 12);
  requestAnimationFrame(() => image.remove());
}
