/** The step that the workbench is about. It is one of the open job, or for a file of the folder the only step of a
 * job that is kept here, with a history of its own. */
import { useEffect, useMemo, useState } from "react";
import { create } from "zustand";
import type { ElementPath } from "../api/types";
import { Draft } from "../document/draft";
import { elementAt, parse, type JobDocument, type XmlElement } from "../document/parse";
import { edit, redo, undo, whyLocked } from "../store/edits";
import { useDesigner, type View } from "../store/store";
import { Bench, type BenchRequest } from "./bench";

export type WorkbenchView = View & { kind: "workbench" };

export interface Subject {
  document: JobDocument | null;
  step: XmlElement | undefined;
  request: BenchRequest;
  /** It is in no job yet. */
  isLoose: boolean;
  isLocked: boolean;
  /** As `edit()`. */
  change: (edits: (draft: Draft) => void, merge?: string) => void;
  undo: () => void;
  redo: () => void;
}

const TYPING_MS = 120;
const LOOSE_STEP: ElementPath = [0];

/** A file's name as the value of an attribute, in which `${` would start an expression. */
export function literal(path: string): string {
  return path.replaceAll("${", () => "$${");
}

interface History {
  documents: JobDocument[];
  at: number;
  merge?: string;
}

/** By the files that each was opened with, so that closing the view loses nothing. */
const useHistories = create<Record<string, History>>(() => ({}));

function startHistory(data?: string, copybook?: string): History {
  const draft = new Draft(parse('<job name="workbench" format="1">\n</job>\n'));
  const attributes = { id: "read", file: data && literal(data), copybook: copybook && literal(copybook) };
  draft.insert([], [{ name: "file-input-ebcdic", attributes }]);
  return { documents: [draft.document], at: 0 };
}

function useLooseSubject({ data, copybook }: WorkbenchView): Subject {
  const key = JSON.stringify([data, copybook]);
  const start = useMemo(() => startHistory(data, copybook), [data, copybook]);
  const history = useHistories((histories) => histories[key]) ?? start;
  const { documents, at } = history;
  const document = documents[at] ?? null;
  const keep = (next: History) => useHistories.setState({ [key]: next });

  return {
    document,
    step: elementAt(document, LOOSE_STEP),
    request: { path: "workbench.xml", text: document?.text ?? "", contexts: {}, step: LOOSE_STEP },
    isLoose: true,
    isLocked: false,
    change(edits, merge) {
      if (!document) return;
      const draft = new Draft(document);
      const place = merge !== undefined && merge === history.merge ? at : at + 1;
      edits(draft);
      keep({ documents: [...documents.slice(0, place), draft.document], at: place, merge });
    },
    undo: () => keep({ documents, at: Math.max(at - 1, 0) }),
    redo: () => keep({ documents, at: Math.min(at + 1, documents.length - 1) }),
  };
}

export function useSubject(view: WorkbenchView): Subject {
  const loose = useLooseSubject(view);
  const document = useDesigner((state) => state.document);
  const path = useDesigner((state) => state.file?.path ?? "");
  const contexts = useDesigner((state) => state.contexts);
  const contextSet = useDesigner((state) => state.contextSet);
  const isLocked = useDesigner((state) => !!whyLocked(state));

  if (!view.step) return loose;
  return {
    document,
    step: elementAt(document, view.step),
    request: { path, text: document?.text ?? "", contexts, contextSet, step: view.step, data: view.data },
    isLoose: false,
    isLocked,
    change: edit,
    undo,
    redo,
  };
}

/** A new bench for each pause in the edits, and when the user comes back from changing a file elsewhere. */
export function useBench(request: BenchRequest): Bench {
  const body = JSON.stringify(request);
  const [settled, setSettled] = useState({ body });
  const bench = useMemo(() => new Bench(JSON.parse(settled.body) as BenchRequest), [settled]);

  useEffect(() => {
    const timer = setTimeout(() => setSettled((last) => (last.body === body ? last : { body })), TYPING_MS);
    return () => clearTimeout(timer);
  }, [body]);
  useEffect(() => {
    const renew = () =>
      void bench.isStale().then((isStale) => isStale && setSettled((last) => ({ ...last })));
    addEventListener("focus", renew);
    return () => removeEventListener("focus", renew);
  }, [bench]);
  return bench;
}
