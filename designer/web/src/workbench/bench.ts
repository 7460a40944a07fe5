/** The answer `records`, for one step as it is written now. */
import { useEffect, useState } from "react";
import { createStore } from "zustand";
import { messageOf, stream } from "../api/client";
import type { ElementPath, JobRequest } from "../api/types";
import { startLater } from "../api/useAnswer";

export interface BenchRequest extends JobRequest {
  step: ElementPath;
  /** The file to read in place of the step's own. */
  data?: string;
}

export interface Summary {
  problems: string[];
  notes?: string[];
  file?: string;
  encoding?: string;
  characters?: string[];
  encodings: string[];
  /** The 01 levels and REDEFINES branches, which rules can name. */
  branches: string[];
  /** The one of several 01 levels that all records are read as, for lack of rules. */
  standIn?: string;
  isUnframed: boolean;
  workedOut: Record<string, string>;
  /** False while the record format may yet turn out to be another. */
  isDecided?: boolean;
  estimate?: number;
}

export interface Tally {
  records: number;
  badRecords: number;
  badFields: number;
  isWhole: boolean;
}

export interface Count {
  tally: Tally;
  isDamaged?: boolean;
}

export interface Diagnosis {
  findings: string[];
  causes: string[];
  cure: Record<string, string | null>;
}

export interface Row {
  number: number;
  offset: number;
  length?: number;
  type?: string;
  /** How many fields are bad, and why the first is. */
  bad: number;
  reason?: string;
  /** In hexadecimal, as the words are. Of a long record, only the first. */
  bytes: string;
  word?: string;
  blockWord?: string;
  /** It stands for the part of the file that cannot be cut into records. */
  isRest?: boolean;
}

export interface RecordField {
  name: string;
  offset: number;
  size: number;
  /** These three are absent for bytes that no item describes. */
  level?: number;
  depth?: number;
  clauses?: string;
  isGroup?: boolean;
  subscripts?: number[];
  branch?: "on trial" | "passed over";
  value?: string;
  /** Why it has no value. */
  state?: string;
  fault?: string;
  isBad?: boolean;
}

export interface Shown {
  record?: Row & { fields?: RecordField[]; fieldsLeftOut?: number };
  /** In its place, while there is no data file. */
  layout?: RecordField[];
}

export interface Progress {
  records: number;
  /** Bytes of the file. */
  done: number;
  size: number;
}

interface Line {
  marks: string[];
  /** Of the files, in a summary. */
  version?: string;
  total?: number;
  progress?: Progress;
}

/** A record number past the end of any file, which stands for the last. */
export const LAST = Number.MAX_SAFE_INTEGER;

/** Keeps what the engine has learnt of the file from one question to the next. */
export class Bench {
  readonly extent = createStore<{ total?: number }>(() => ({}));
  private readonly marks = new Set<string>();
  private version?: string;

  constructor(private readonly request: BenchRequest) {}

  async ask<Answer>(
    question: object,
    signal?: AbortSignal,
    onProgress?: (progress: Progress, soFar: Partial<Answer>) => void,
  ): Promise<Answer> {
    const request = { ...this.request, ...question, marks: [...this.marks] };
    for await (const line of stream<Line & Answer>("records", request, signal)) {
      for (const mark of line.marks) this.marks.add(mark);
      this.version ??= line.version;
      if (line.total !== undefined) this.extent.setState({ total: line.total });
      if (!line.progress) return line;
      onProgress?.(line.progress, line);
    }
    throw new Error("The answer was cut short.");
  }

  /** Whether the file or a copybook has changed since the first summary. */
  async isStale(): Promise<boolean> {
    const known = this.version;
    const now = await this.ask<Line>({ want: "summary" }).catch(() => undefined);
    return now?.version !== known;
  }
}

export interface Part<Answer> {
  /** The latest answer, which stays while the next is awaited. */
  answer?: Answer;
  error?: string;
  waiting: boolean;
  /** Of a question that takes a while. */
  progress?: Progress;
}

/** Asks anew whenever the bench or the question's content changes. A null question asks nothing. */
export function usePart<Answer>(bench: Bench, question: object | null, delay = 0): Part<Answer> {
  const body = question && JSON.stringify(question);
  const [last, setLast] = useState<Omit<Part<Answer>, "waiting"> & { bench?: Bench; body?: string }>({});

  useEffect(() => {
    if (body === null) return;
    return startLater(delay, (signal) => {
      bench
        .ask<Answer>(JSON.parse(body) as object, signal, (progress) =>
          setLast((before) => ({ ...before, progress })),
        )
        .then(
          (answer) => signal.aborted || setLast({ bench, body, answer }),
          (error: unknown) => signal.aborted || setLast({ bench, body, error: messageOf(error) }),
        );
    });
  }, [bench, body, delay]);

  if (body === null) return { waiting: false };
  const waiting = last.bench !== bench || last.body !== body;
  return { answer: last.answer, error: last.error, waiting, progress: waiting ? last.progress : undefined };
}
