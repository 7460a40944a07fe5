/** The answer `preview`, and the rejects that it shares with `run`. */
import type { StepCounts } from "../api/types";

/** The start of a value that is too long, and its size in bytes. */
export interface CutValue {
  start: string;
  size: number;
}

/** A table is JSON, and bytes are hexadecimal. */
export type Value = string | null | CutValue;

/** The fields of the source that a value was read or computed from. */
export interface Trace {
  fields: string[];
  computed?: boolean;
  lookup?: string;
}

export interface Column extends Trace {
  name: string;
  /** The names of the groups around it, each with a period after it. */
  group: string;
  type: string;
  length?: number;
  scale?: number;
}

export interface SourceRecord {
  source: string;
  file: string;
  /** What `number` counts. */
  unit: string;
  number: number;
  offset: number;
  /** `hex` has fewer bytes if there are very many. */
  size: number;
  hex: string;
  layout: number;
  encoding?: string;
  /** The bytes are UTF-8, and the file's are not. */
  converted?: boolean;
}

export interface Places {
  records: SourceRecord[];
  names: string[];
  /** For each field: the index of its name, its start and its size. */
  layouts: number[][];
  characters: Record<string, string[]>;
}

export interface Reject extends Trace {
  step: string;
  reason: string;
  column: string | null;
  /** Whether a run fails at it. */
  fatal: boolean;
  /** An index into `Places.records`, or -1. */
  record: number;
  byte: number;
  lostAt?: string;
}

export interface RejectSample {
  rows: Reject[];
  places: Places;
}

export interface Obstacle {
  kind: "effect" | "server" | "problem" | "failure";
  step: string | null;
  message: string;
}

export interface Cut {
  step: string;
  cause: "records" | "time" | "turn";
  lookup: boolean;
  records: number;
}

export interface Preview {
  obstacle?: Obstacle;
  connects: boolean;
  /** Of the rows that came, of which `rows` are the first. */
  count: number;
  cuts: Cut[];
  leftOut: Obstacle[];
  /** The steps with outside effects that a run would have come to before. */
  effects: string[];
  steps: StepCounts[];
  columns: Column[];
  rows: Value[][];
  /** For each row, as in a Reject. */
  records: number[];
  places: Places;
  /** The step that has gathered the rows, after which their records are not known. */
  lostAt?: string;
  rejects: RejectSample;
}
