/** The latest preview, and the rejects of the latest run. They outlive the tabs that show them. */
import { useEffect } from "react";
import { create } from "zustand";
import { ask, messageOf } from "../api/client";
import type { JobRequest, StepCounts } from "../api/types";
import { jobRequest, showCounts, useDesigner } from "../store/store";
import type { Preview, RejectSample } from "./types";

const AFTER_EDIT_MS = 250;

export const RECORD_CAPS = [10_000, 100_000, 1_000_000, 10_000_000];

export interface PreviewRequest extends JobRequest {
  from: string;
  records: number;
  connect?: boolean;
}

interface PreviewState {
  /** The output that the user has picked among those of the selected step. */
  choice?: { step: string; from: string };
  records: number;
  /** What was last answered. It stays while the next is awaited. */
  request?: PreviewRequest;
  preview?: Preview;
  error?: string;
  waiting: boolean;
  /** The preview came from a server, and the job has changed since. */
  stale: boolean;
  /** Another tab has been shown since, so files and the canvas's counts may have changed. */
  left: boolean;
  run?: { rejects: RejectSample; steps: StepCounts[] };
  rejectsOf: "preview" | "run";
  /** Whether the value and its source are shown beside the grid. */
  inspecting: boolean;
  inspectorWidth: number;
}

const NOTHING = {
  choice: undefined,
  request: undefined,
  preview: undefined,
  error: undefined,
  waiting: false,
  stale: false,
  left: false,
  run: undefined,
  rejectsOf: "preview",
} satisfies Partial<PreviewState>;

export const usePreview = create<PreviewState>(() => ({
  ...NOTHING,
  records: 10_000,
  inspecting: false,
  inspectorWidth: 500,
}));

let pending: AbortController | undefined;

function cancel(): void {
  pending?.abort();
  usePreview.setState({ waiting: false });
}

/** `connect` is the user's leave to read from servers, this once. */
export async function refresh(from: string, connect = false): Promise<void> {
  pending?.abort();
  const { signal } = (pending = new AbortController());
  const request = { ...jobRequest(), from, records: usePreview.getState().records, connect };
  usePreview.setState({ waiting: true });
  try {
    const preview = await ask<Preview>("preview", request, signal);
    const before = usePreview.getState();
    const keeps =
      preview.obstacle?.kind === "server" && before.request?.connect && before.request.from === from;
    if (keeps) {
      usePreview.setState({ waiting: false, stale: true });
      return;
    }
    usePreview.setState({ request, preview, error: undefined, waiting: false, stale: false, left: false });
    if (useDesigner.getState().dockTab === "preview") usePreview.setState({ rejectsOf: "preview" });
    showCounts(preview.steps, preview.cuts.length ? "sample" : "preview");
  } catch (error) {
    if (!signal.aborted)
      usePreview.setState({ request, preview: undefined, error: messageOf(error), waiting: false });
  }
}

/** Moving a step changes no row. */
function withoutLayout(text: string): string {
  return text.replace(/\s*<layout>[^]*<\/layout>/, "");
}

/** Keeps the preview of an output up with the job, for as long as the caller is shown. */
export function useFreshPreview(from: string | undefined): void {
  const text = useDesigner((state) => (state.syntaxError ? undefined : withoutLayout(state.text)));
  const contexts = useDesigner((state) => state.contexts);
  const contextSet = useDesigner((state) => state.contextSet);
  const records = usePreview((state) => state.records);

  useEffect(() => {
    if (from === undefined || text === undefined) return;
    const { request, preview, left } = usePreview.getState();
    const isSameOutput = request?.from === from && request.records === records;
    const isCurrent =
      isSameOutput &&
      withoutLayout(request.text) === text &&
      request.contexts === contexts &&
      request.contextSet === contextSet;
    if (isCurrent && (!left || (request.connect && preview?.connects))) {
      usePreview.setState({ stale: false });
      return cancel;
    }
    const timer = setTimeout(() => void refresh(from), isSameOutput && !isCurrent ? AFTER_EDIT_MS : 0);
    return () => {
      clearTimeout(timer);
      cancel();
    };
  }, [from, text, contexts, contextSet, records]);
}

/** Undefined forgets the last run's. */
export function showRunRejects(run: PreviewState["run"]): void {
  usePreview.setState({ run, rejectsOf: run ? "run" : "preview" });
}

useDesigner.subscribe((now, before) => {
  if (now.dockTab !== before.dockTab && now.dockTab !== "preview" && now.dockTab !== "rejects")
    usePreview.setState({ left: true });
  if (now.file?.path !== before.file?.path) usePreview.setState(NOTHING);
  else if (now.selection[0]?.[0] !== before.selection[0]?.[0] || now.link?.output !== before.link?.output)
    usePreview.setState({ choice: undefined });
});
