/** Where the user is in the file: the record, the field in it, and the searches that lead elsewhere. */
import { useEffect, useMemo, useRef, useState } from "react";
import { messageOf } from "../api/client";
import { holds } from "../hex/bytes";
import { formatCount } from "../ui/format";
import { notify } from "../ui/notices";
import { usePart, type Bench, type Count, type Progress, type RecordField, type Shown } from "./bench";

/** Which field to select, once the record is there. */
export type Wish = { key: string } | { byte: number } | "first bad" | "last bad" | "none";

export interface KeyedField extends RecordField {
  /** The same for that field in every record. */
  key: string;
}

export interface Search {
  title: string;
  progress?: Progress;
  stop: () => void;
}

export function titleOf({ name, subscripts }: RecordField): string {
  return subscripts ? `${name} (${subscripts.join(", ")})` : name;
}

function withKeys(fields: RecordField[]): KeyedField[] {
  const namesakes = new Map<string, number>();
  return fields.map((field) => {
    const title = titleOf(field);
    namesakes.set(title, (namesakes.get(title) ?? 0) + 1);
    return { ...field, key: `${title} ${namesakes.get(title) ?? 0}` };
  });
}

/** Of the fields that share a byte, the one that matters most. */
function fieldAt(fields: KeyedField[], byte: number): KeyedField | undefined {
  const there = fields.filter((field) => !field.isGroup && holds(rangeOf(field), byte));
  return (
    there.find((field) => field.isBad) ?? there.find((field) => field.branch !== "passed over") ?? there[0]
  );
}

export function rangeOf({ offset, size }: RecordField) {
  return { from: offset, to: offset + size };
}

function grant(wish: Wish, fields: KeyedField[]): KeyedField | undefined {
  if (wish === "none") return undefined;
  if (wish === "first bad") return fields.find((field) => field.isBad);
  if (wish === "last bad") return fields.findLast((field) => field.isBad);
  return "key" in wish ? fields.find((field) => field.key === wish.key) : fieldAt(fields, wish.byte);
}

/** Runs one long question at a time, which ends when the bench changes. */
function useSearch(bench: Bench) {
  const [search, setSearch] = useState<Search>();
  const running = useRef<AbortController>(null);
  useEffect(() => () => running.current?.abort(), [bench]);

  function run<Answer>(title: string, question: object, onAnswer: (answer: Partial<Answer>) => void): void {
    running.current?.abort();
    const control = (running.current = new AbortController());
    const stop = () => control.abort();
    setSearch({ title, stop });
    bench
      .ask<Answer>(question, control.signal, (progress, soFar) => {
        setSearch({ title, progress, stop });
        onAnswer(soFar);
      })
      .then(onAnswer, (error: unknown) => control.signal.aborted || notify(messageOf(error), "error"))
      .finally(() => running.current === control && setSearch(undefined));
  }
  return { search, run };
}

export function usePlace(bench: Bench, start: { record?: number; byte?: number }) {
  const [{ wanted, wish }, setPlace] = useState<{ wanted: number; wish: Wish }>({
    wanted: start.record ?? 1,
    wish: start.byte === undefined ? "none" : { byte: start.byte },
  });
  const shown = usePart<Shown>(bench, { want: "record", number: wanted });
  const { search, run } = useSearch(bench);
  const [counted, setCounted] = useState<{ bench: Bench; count: Count }>();

  const record = shown.answer?.record;
  const fields = useMemo(
    () => withKeys(shown.answer?.record?.fields ?? shown.answer?.layout ?? []),
    [shown.answer],
  );
  const field = grant(wish, fields);
  const number = shown.waiting || !record ? wanted : record.number;

  const goTo = (to: number) =>
    setPlace({ wanted: Math.max(1, to), wish: field && !shown.waiting ? { key: field.key } : wish });
  const choose = (next: Wish) => setPlace({ wanted, wish: next });

  function goToBad(forwards: boolean): void {
    if (shown.waiting || search || !record) return;
    const here = field ? fields.indexOf(field) : -1;
    const near = forwards
      ? fields.find((each, index) => each.isBad && index > here)
      : fields.findLast((each, index) => each.isBad && index < here);
    if (near) {
      choose({ key: near.key });
      return;
    }
    const question = { want: "bad", [forwards ? "after" : "before"]: record.number };
    run<{ found: number }>("Looking for a bad field", question, ({ found }) => {
      if (found) setPlace({ wanted: found, wish: forwards ? "first bad" : "last bad" });
      if (found === 0)
        notify(
          `There is no bad field ${forwards ? "after" : "before"} record ${formatCount(record.number)}.`,
        );
    });
  }

  const countAll = () =>
    run<Count>("Counting bad fields", { want: "count", whole: true }, ({ tally, isDamaged }) => {
      if (tally) setCounted({ bench, count: { tally, isDamaged } });
    });
  const reaching: Search | undefined = shown.progress && {
    title: "Going to the record",
    progress: shown.progress,
    stop: () => goTo(record?.number ?? 1),
  };

  return {
    number,
    record,
    error: shown.error,
    isEmpty: !!shown.answer && !record,
    fields,
    field,
    search: search ?? reaching,
    /** Of as much of the file as the user has had counted. */
    count: counted?.bench === bench ? counted.count : undefined,
    goTo,
    choose,
    goToBad,
    countAll,
  };
}

export type Place = ReturnType<typeof usePlace>;
