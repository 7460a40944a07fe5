/** What a preview says of itself. */
import { counted, formatCount } from "../ui/format";
import type { Cut, Obstacle, Preview } from "./types";

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");
}

export function wordCount({ rows, count }: Preview): string {
  return rows.length < count
    ? `First ${formatCount(rows.length)} of ${counted(count, "row")}`
    : counted(count, "row");
}

export function wordCut({ step, cause, records }: Cut): string {
  if (cause === "turn") return `the first turn of ${step}`;
  return `the first ${counted(records, "record")} of ${step}${cause === "time" ? ", read in the time allowed" : ""}`;
}

export function wordObstacle({ kind, step }: Obstacle): string {
  if (kind === "server") return `${step ?? "The job"} reads from a server`;
  if (kind === "effect") return `A preview does not run ${step ?? "this job"}`;
  return `${step ?? "The job"} ${kind === "problem" ? "has a problem" : "has failed"}`;
}
