/** What is under way on the canvas. None of it is part of the job. */
import { create } from "zustand";
import type { Component } from "../api/types";
import type { Places, Point } from "../graph/geometry";
import { useDesigner } from "../store/store";
import type { Choice } from "../ui/ChoiceList";
import type { MenuItem } from "../ui/overlays";

/** `at` is a point of the window. */
export type Overlay = { at: Point; label: string } & (
  { items: (MenuItem | "-")[] } | { find: (query: string) => Choice[] }
);

interface CanvasState {
  /** Where the steps that are being dragged are just now. */
  moving: Places | null;
  /** What is being dragged from the palette. */
  carried: Component | null;
  /** The link that either would go into. */
  target: string | null;
  /** The key of the step whose name is being typed. */
  renaming: string | null;
  overlay: Overlay | null;
}

export const useCanvas = create<CanvasState>(() => ({
  moving: null,
  carried: null,
  target: null,
  renaming: null,
  overlay: null,
}));

// What is on offer, or being dragged, belongs to the job as it was.
useDesigner.subscribe((now, before) => {
  if (now.document !== before.document) useCanvas.setState({ overlay: null, moving: null, target: null });
});

export function showOverlay(overlay: Overlay | null): void {
  useCanvas.setState({ overlay });
}

export function focusCanvas(): void {
  document.querySelector<HTMLElement>(".canvas")?.focus({ preventScroll: true });
}
