/** Cards as lists of items of known heights. Panes draw those in view, and lines find their ends without the DOM. */
import type { Remark } from "../api/types";
import { capital, reasonOf } from "../code/value";
import { attribute, type XmlElement } from "../document/parse";
import { keyOf, nameOf, type Card, type MapModel, type Source } from "./model";

const HEIGHTS = {
  head: 36,
  settings: 46,
  filter: 28,
  value: 28,
  source: 24,
  problem: 22,
  passing: 28,
  note: 28,
  foot: 30,
};
const GAP = 12;

export interface Item {
  key: string;
  kind: keyof typeof HEIGHTS;
  card: Card;
  /** What it shows and selects. */
  element: XmlElement;
  source?: Source;
  text?: string;
  top: number;
  height: number;
  isLast: boolean;
}

export interface Filters {
  query: string;
  folded: ReadonlySet<string>;
  /** By the key of their element. */
  problems: ReadonlyMap<string, Remark[]>;
}

type Part = Pick<Item, "key" | "kind"> & Partial<Pick<Item, "element" | "source" | "text">>;

export function passesInput(output: Card): boolean {
  const lacksColumns = !output.rows.length && attribute(output.element, "schema") === undefined;
  return lacksColumns || attribute(output.element, "keep-columns") === "true";
}

export function matches(query: string, ...texts: (string | undefined)[]): boolean {
  return texts.some((text) => text?.toLowerCase().includes(query.trim().toLowerCase()));
}

function problemParts(
  element: XmlElement,
  problems: Filters["problems"],
  wanted: (problem: Remark) => boolean = () => true,
): Part[] {
  const key = keyOf(element.path);
  return (problems.get(key) ?? []).flatMap((problem, index) =>
    wanted(problem)
      ? { key: `${key} problem ${index}`, kind: "problem", element, text: capital(reasonOf(problem)) }
      : [],
  );
}

function settingParts({ key, kind, element }: Card, problems: Filters["problems"]): Part[] {
  if (kind !== "lookup" && kind !== "output") return [];
  return [
    ...(kind === "lookup" ? [{ key: `${key} settings`, kind: "settings" } as const] : []),
    ...problemParts(element, problems, (problem) => problem.attribute !== "filter"),
    { key: `${key} filter`, kind: "filter" },
    ...problemParts(element, problems, (problem) => problem.attribute === "filter"),
    ...element.children
      .filter(({ name }) => name === "default")
      .flatMap((child) => problemParts(child, problems)),
  ];
}

function noteOf({ kind, rows, sources, element }: Card): string | undefined {
  const schema = attribute(element, "schema");
  if (kind === "output") return schema && `Has the columns of ${schema}`;
  if (kind === "variables") return undefined;
  if (!attribute(element, "from")) return "Link a step to it on the canvas";
  if (!sources) return "Its columns are not known yet";
  return kind === "lookup" && !rows.length ? "To join, drag a column onto one of these" : undefined;
}

function partsOf(card: Card, { query, folded, problems }: Filters): Part[] {
  const { key, kind } = card;
  const note = noteOf(card);
  const parts: Part[] = [{ key, kind: "head" }];
  if (folded.has(key) && !query) return parts;

  parts.push(...settingParts(card, problems));
  if (kind === "output" && passesInput(card)) parts.push({ key: `${key} passing`, kind: "passing" });
  if (note) parts.push({ key: `${key} note`, kind: "note", text: note });
  card.rows.forEach((element, index) => {
    if (!matches(query, nameOf(element), attribute(element, "value"))) return;
    const source = kind === "variables" ? card.sources?.[index] : undefined;
    parts.push(
      { key: keyOf(element.path), kind: "value", element, source },
      ...problemParts(element, problems),
    );
  });
  if (kind === "variables" || kind === "output") return [...parts, { key: `${key} foot`, kind: "foot" }];
  for (const source of card.sources ?? [])
    if (matches(query, source.name))
      parts.push({ key: `${key} column ${source.name}`, kind: "source", source });
  return parts;
}

function itemsOf(cards: Card[], filters: Filters): Item[] {
  let bottom = 0;
  return cards.flatMap((card) => {
    bottom += GAP;
    return partsOf(card, filters).map((part, index, parts) => {
      const height = HEIGHTS[part.kind];
      bottom += height;
      return {
        element: card.element,
        ...part,
        card,
        top: bottom - height,
        height,
        isLast: index === parts.length - 1,
      };
    });
  });
}

/** For the three panes, from left to right. */
export function layOut(model: MapModel, filters: Filters): Item[][] {
  return [model.inputs, [model.variables], model.outputs].map((cards) => itemsOf(cards, filters));
}

export function heightOf(items: Item[]): number {
  const last = items.at(-1);
  return last ? last.top + last.height + GAP : 0;
}
