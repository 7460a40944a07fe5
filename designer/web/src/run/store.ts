/** The latest run of the job. It outlives the tabs that show it. */
import { create } from "zustand";
import { ask, messageOf, stream } from "../api/client";
import type { StepCounts } from "../api/types";
import { showRunRejects, type RejectSample } from "../preview";
import { jobRequest, showCounts, showDock, useDesigner } from "../store/store";
import { formatCount } from "../ui/format";
import { notify } from "../ui/notices";

const MOST_LINES = 20_000;
const LONGEST_LINE = 10_000;

/** A line of the answer `run`. */
interface RunLine {
  console?: string;
  skipped?: number;
  steps?: StepCounts[];
  milliseconds?: number;
  reading?: string;
  percent?: number;
  exitCode?: number;
  stopped?: boolean;
  notes?: string[];
  rejects?: RejectSample;
}

export interface RunState {
  phase: "idle" | "running" | "stopping" | "done" | "failed" | "stopped";
  /** Of the job. */
  path?: string;
  steps: StepCounts[];
  milliseconds: number;
  reading?: string;
  percent?: number;
  exitCode?: number;
  /** Why the job could not be run at all. */
  error?: string;
  notes: string[];
  /** The last is the one that is not ended yet. */
  lines: string[];
}

const IDLE: RunState = { phase: "idle", steps: [], milliseconds: 0, notes: [], lines: [""] };

export const useRun = create<RunState>(() => IDLE);

let ticket = "";

export function isRunning({ phase }: RunState): boolean {
  return phase === "running" || phase === "stopping";
}

function withPrinted(lines: string[], text: string, skipped = 0): string[] {
  const gap = skipped ? `\n… ${formatCount(skipped)} bytes are not shown …\n` : "";
  const added = `${lines.at(-1) ?? ""}${gap}${text}`
    .split(/\r?\n/)
    .map((line) => line.slice(0, LONGEST_LINE));
  return lines.slice(0, -1).concat(added).slice(-MOST_LINES);
}

function take({ console: text, skipped, steps, milliseconds, reading, percent, ...end }: RunLine): void {
  if (text !== undefined) useRun.setState(({ lines }) => ({ lines: withPrinted(lines, text, skipped) }));
  if (steps) {
    useRun.setState({ steps, milliseconds, reading, percent });
    if (useRun.getState().path === useDesigner.getState().file?.path) {
      showCounts(steps, "run");
      if (end.rejects) showRunRejects({ rejects: end.rejects, steps });
    }
  }
  if (end.exitCode !== undefined) {
    const phase = end.stopped ? "stopped" : end.exitCode ? "failed" : "done";
    useRun.setState({ phase, exitCode: end.exitCode, notes: end.notes });
  }
}

/** Runs the job as it is on the page, saved or not. */
export async function startRun(): Promise<void> {
  if (isRunning(useRun.getState())) return;
  const request = jobRequest();
  ticket = crypto.randomUUID();
  useRun.setState({ ...IDLE, phase: "running", path: request.path }, true);
  showCounts([], "run");
  showRunRejects(undefined);
  if (useDesigner.getState().dockTab !== "console") showDock("run");
  try {
    for await (const line of stream<RunLine>("run", { ...request, ticket })) take(line);
    if (isRunning(useRun.getState())) throw new Error("The run has ended without a word.");
  } catch (error) {
    useRun.setState({ phase: "failed", error: messageOf(error) });
  }
}

/** As Ctrl+C would: a real-time job first finishes its item, and a second call ends any job at once. */
export function stopRun(): void {
  if (!isRunning(useRun.getState())) return;
  useRun.setState({ phase: "stopping" });
  ask("stop", { ticket }).catch((error: unknown) => notify(messageOf(error), "error"));
}

// A run that is under way goes on while another job is looked at, but its counts are not that job's.
useDesigner.subscribe((now, before) => {
  if (now.file?.path !== before.file?.path && !isRunning(useRun.getState())) useRun.setState(IDLE, true);
});

addEventListener("beforeunload", (event) => {
  if (isRunning(useRun.getState())) event.preventDefault();
});
