/** The edits of a map. Each is one undo step. */
import type { ElementPath } from "../api/types";
import type { Draft } from "../document/draft";
import { attribute, childrenNamed, type XmlElement } from "../document/parse";
import type { NewElement } from "../document/splices";
import { freeId } from "../graph/job";
import { edit } from "../store/edits";
import { counted } from "../ui/format";
import { notify } from "../ui/notices";
import { codeOf, keyOf, nameOf, spelled, type Card, type MapModel, type Source } from "./model";
import { goTo, useMapper } from "./state";

const ORDER = ["lookup", "variable", "output"];

/** After the last of their kind, and in the order in which the engine works. */
function append(draft: Draft, parent: XmlElement, elements: NewElement[]): ElementPath {
  const rank = ORDER.indexOf(elements[0]?.name ?? "");
  const index = parent.children.findLastIndex(({ name }) => ORDER.indexOf(name) <= rank) + 1;
  return draft.insert(parent.path, elements, index);
}

function freeName(stem: string, taken: Set<string>): string {
  const name = taken.has(spelled(stem)) ? freeId(spelled(stem), taken, 2) : stem;
  taken.add(spelled(name));
  return name;
}

function namesOf(named: (XmlElement | Source)[]): Set<string> {
  return new Set(named.map((each) => spelled("row" in each ? each.name : nameOf(each))));
}

/** The names that more than one row has, so that a bare one would not do. */
function sharedNames({ sources }: MapModel): Set<string> {
  const seen = new Set<string>();
  return new Set(
    sources.map(({ name }) => spelled(name)).filter((name) => seen.has(name) || !seen.add(name)),
  );
}

function columnsFor(model: MapModel, sources: Source[], taken: Set<string>): NewElement[] {
  const shared = sharedNames(model);
  return sources.map((source) => {
    const name = freeName(source.name, taken);
    const isCopied = name === source.name && !shared.has(spelled(name));
    return { name: "column", attributes: { name, value: isCopied ? null : codeOf(source) } };
  });
}

/** Gives an output a column for each source, or the map a variable. With `before` they go in before that row. */
export function addValues(model: MapModel, card: Card, sources: Source[], before?: XmlElement): void {
  const taken = namesOf(card.kind === "variables" ? model.sources : card.rows);
  const elements =
    card.kind === "variables"
      ? sources.map((source) => ({
          name: "variable",
          attributes: { name: freeName(source.name, taken), value: codeOf(source) },
        }))
      : columnsFor(model, sources, taken);
  edit((draft) =>
    before
      ? draft.insert(card.element.path, elements, before.path.at(-1))
      : append(draft, card.element, elements),
  );
}

export function addBlank(model: MapModel, card: Card): void {
  const kind = card.kind === "variables" ? "variable" : "column";
  const name = freeId(kind, namesOf([...model.sources, ...card.rows]));
  goTo(
    edit((draft) => append(draft, card.element, [{ name: kind, attributes: { name } }])),
    "name",
  );
}

export function addOutput(model: MapModel, sources: Source[] = []): void {
  const name = freeName("out", namesOf(childrenNamed(model.step, "output")));
  const children = columnsFor(model, sources, new Set());
  goTo(
    edit((draft) => append(draft, model.step, [{ name: "output", attributes: { name }, children }])),
    "name",
  );
}

export function addLookup(model: MapModel, from: string, id: string): void {
  const row = freeName(id, new Set(model.inputs.map(({ name }) => spelled(name))));
  const attributes = { from, as: row === id ? null : row };
  goTo(
    edit((draft) => append(draft, model.step, [{ name: "lookup", attributes }])),
    "fold",
  );
}

/** Puts the sources at the end of an expression. */
export function insertCode(element: XmlElement, name: string, sources: Source[]): void {
  const code = [attribute(element, name)?.trimEnd(), ...sources.map(codeOf)].filter(Boolean).join(" ");
  edit((draft) => draft.set(element.path, name, code));
  useMapper.setState({
    wanted: { key: keyOf(element.path) + (name === "filter" ? " filter" : ""), cell: name },
  });
}

/** Makes a column of the lookup a part of its key, which is to equal the source. */
export function join(lookup: Card, column: string, source: Source): void {
  const key = lookup.rows.find((row) => spelled(nameOf(row)) === spelled(column));
  const value = codeOf(source);
  edit((draft) => {
    if (key) draft.set(key.path, "value", value);
    else append(draft, lookup.element, [{ name: "key", attributes: { column, value } }]);
  });
}

function loosely(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\d]/gu, "");
}

/** Gives each column that has no value the first source of its name, whatever the case and the marks. An output
 * without columns gets one for each name. */
export function mapByName(model: MapModel, output: Card): void {
  const firsts = (keyFor: (name: string) => string) =>
    new Map(model.sources.toReversed().map((source) => [keyFor(source.name), source]));
  const [exact, loose, shared] = [firsts(spelled), firsts(loosely), sharedNames(model)];
  if (!output.rows.length) {
    addValues(
      model,
      output,
      model.sources.filter((source) => exact.get(spelled(source.name)) === source),
    );
    return;
  }

  const open = output.rows.filter((row) => {
    const name = spelled(nameOf(row));
    return attribute(row, "value") === undefined && (!exact.has(name) || shared.has(name));
  });
  const edits = open.flatMap((row) => {
    const source = exact.get(spelled(nameOf(row))) ?? loose.get(loosely(nameOf(row)));
    return source ? { element: row.path, attribute: "value", value: codeOf(source) } : [];
  });
  edit((draft) => draft.apply(edits));
  notify(
    open.length
      ? `Mapped ${edits.length} of the ${counted(open.length, "column")} without a value.`
      : "Every column has a value already.",
  );
}

/** The next element of its kind, in that direction. */
export function neighbourOf(model: MapModel, element: XmlElement, by: 1 | -1): XmlElement | undefined {
  const parent = element.path.length > 2 ? model.step.children[element.path[1] ?? -1] : model.step;
  const siblings = childrenNamed(parent, element.name);
  return siblings[siblings.indexOf(element) + by];
}

export function moveTo(element: XmlElement, place: XmlElement | undefined, cell = "menu"): void {
  if (!place) return;
  useMapper.setState({ folded: new Set() });
  goTo(
    edit((draft) => draft.move(element.path, place.path.at(-1) ?? 0)),
    cell,
  );
}

export function remove(model: MapModel, element: XmlElement, card: Card): void {
  const next = neighbourOf(model, element, 1) ? element : neighbourOf(model, element, -1);
  edit((draft) => draft.remove(element.path));
  const key = next ? keyOf(next.path) : element === card.element ? "main" : card.key;
  useMapper.setState({
    wanted: { key, cell: "menu" },
    ...(element === card.element && { folded: new Set() }),
  });
}
