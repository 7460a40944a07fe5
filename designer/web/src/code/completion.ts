/** What the editor offers at the cursor: in code the engine's `complete`, and elsewhere the field's own list. */
import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import type { EditorView } from "@codemirror/view";
import { ask } from "../api/client";
import type { ElementPath } from "../api/types";
import { jobRequest } from "../store/store";
import type { Language } from "./languages";

interface Item {
  label: string;
  kind: "column" | "row" | "variable" | "context" | "class" | "method" | "field" | "key";
  detail?: string;
  help?: string;
}

/** Given the text before the cursor: what could replace its last `typed` characters. */
export type Suggest = (before: string) => { typed: number; options: Completion[] };

export interface Place {
  element: ElementPath;
  attribute: string;
  language: Language;
  suggest?: Suggest;
}

const WORD = /[\p{L}\d_]*$/u;
const BOOSTS: Partial<Record<Item["kind"], number>> = {
  column: 3,
  variable: 3,
  context: 2,
  row: 1,
  class: -2,
};

/** Leaves the cursor between the brackets if there is something to write there. */
function call(item: Item) {
  return (view: EditorView, _: Completion, from: number, to: number) => {
    const insert = view.state.sliceDoc(to, to + 1) === "(" ? item.label : `${item.label}()`;
    const inside = insert !== item.label && !item.detail?.startsWith("()");
    view.dispatch({
      changes: { from, to, insert },
      selection: { anchor: from + insert.length - (inside ? 1 : 0) },
      userEvent: "input.complete",
    });
  };
}

function optionOf(item: Item): Completion {
  return {
    label: item.label,
    type: item.kind,
    detail: item.detail,
    info: item.help?.replaceAll("`", ""),
    boost: BOOSTS[item.kind],
    apply: item.kind === "method" ? call(item) : undefined,
  };
}

export async function complete(context: CompletionContext, place: Place): Promise<CompletionResult | null> {
  const before = context.state.sliceDoc(0, context.pos);
  const template = place.language !== "java";

  if (template && !/\$\{[^}]*$/.test(before)) {
    const found = place.suggest?.(before);
    return found ? { from: context.pos - found.typed, options: found.options } : null;
  }
  const word = WORD.exec(before)?.[0] ?? "";
  if (/^\d/.test(word) || (!word && !context.explicit && !/([^\d]\.|\$\{|\(")$/.test(before))) return null;

  const stop = new AbortController();
  context.addEventListener("abort", () => stop.abort());
  const { element, attribute } = place;
  const request = { ...jobRequest(), element, attribute, before, template };
  // The check says what is wrong with a job that cannot be asked about.
  const answer = await ask<{ items: Item[] }>("complete", request, stop.signal).catch(() => null);
  return (
    answer && {
      from: context.pos - word.length,
      options: answer.items.map(optionOf),
      validFor: /^[\p{L}\d_]*$/u,
    }
  );
}
