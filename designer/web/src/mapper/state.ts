/** How the map is being looked at. None of it is part of the job. */
import { createContext, useContext } from "react";
import { create } from "zustand";
import type { ElementPath, Remark } from "../api/types";
import type { XmlElement } from "../document/parse";
import type { Point } from "../ui/overlays";
import type { Item } from "./items";
import { keyOf, type MapModel, type Source } from "./model";

export type Dragged = { sources: Source[] } | { moved: XmlElement };

/** The part of a pane that is in view, and its edges within the board. */
export interface Frame {
  scroll: number;
  height: number;
  left: number;
  right: number;
}

interface MapperState {
  query: string;
  folded: ReadonlySet<string>;
  /** The keys of the sources that are picked, and of the one that a range starts from. */
  picked: ReadonlySet<string>;
  anchor?: string;
  /** The key of the item that last had the focus. */
  current?: string;
  /** A cell that is to have the focus as soon as it is drawn. */
  wanted?: { key: string; cell?: string };
  dragged?: Dragged;
  popup?: { kind: "menu" | "targets"; at: Point; item: Item } | { kind: "lookups"; at: Point };
  showsDetails: boolean;
}

export const useMapper = create<MapperState>(() => ({
  query: "",
  folded: new Set(),
  picked: new Set(),
  showsDetails: false,
}));

/** By pane. It changes with every scroll, so it is kept apart. */
export const useFrames = create<Record<number, Frame>>(() => ({}));

export const MapContext = createContext<{
  model: MapModel;
  panes: Item[][];
  /** By the key of their element. */
  types: ReadonlyMap<string, string>;
  problems: ReadonlyMap<string, Remark[]>;
  locked: boolean;
} | null>(null);

export function useMap() {
  const map = useContext(MapContext);
  if (!map) throw new Error("This belongs within the map editor.");
  return map;
}

/** Takes the user to an element, whatever is folded or searched for. */
export function goTo(path: ElementPath | undefined, cell: string): void {
  if (!path) return;
  const folded = new Set(useMapper.getState().folded);
  folded.delete(keyOf(path.slice(0, 2)));
  folded.delete("variables");
  useMapper.setState({ wanted: { key: keyOf(path), cell }, query: "", folded });
}

/** Ends the typing in a cell, and leaves the focus on its row. */
export function leaveCell(): void {
  document.activeElement?.closest<HTMLElement>("[data-key]")?.focus();
}

export function toggled(keys: ReadonlySet<string>, key: string): Set<string> {
  const next = new Set(keys);
  if (!next.delete(key)) next.add(key);
  return next;
}

export function below(element: Element): Point {
  const { left, bottom } = element.getBoundingClientRect();
  return { x: left, y: bottom + 2 };
}
