/** What sources can be put onto, by dropping them or by choosing from a list. */
import type { Choice } from "../ui/ChoiceList";
import { addOutput, addValues, insertCode, join, moveTo } from "./actions";
import type { Item } from "./items";
import { nameOf, type Card, type MapModel, type Source } from "./model";
import type { Dragged } from "./state";

type Action = () => void;

/** A key is worked out from the main row and the lookups before its own. */
function canJoin({ inputs }: MapModel, lookup: Card, sources: Source[]): boolean {
  const earlier = inputs.slice(0, inputs.indexOf(lookup));
  return sources.every(({ row, element }) => !element && earlier.some(({ name }) => name === row));
}

function ontoLookup(
  model: MapModel,
  { kind, card, element, source }: Item,
  sources: Source[],
): Action | undefined {
  const [first] = sources;
  if (kind === "filter" && !sources.some((each) => each.element))
    return () => insertCode(element, "filter", sources);
  if (!first || sources.length > 1 || !canJoin(model, card, sources)) return undefined;
  if (kind === "value") return () => insertCode(element, "value", sources);
  return source && (() => join(card, source.name, first));
}

function ontoValues(model: MapModel, { kind, card, element }: Item, sources: Source[]): Action | undefined {
  if (kind === "filter") return () => insertCode(element, "filter", sources);
  if (kind !== "value") return () => addValues(model, card, sources);
  if (sources.length > 1) return () => addValues(model, card, sources, element);
  return sources[0]?.element === element ? undefined : () => insertCode(element, "value", sources);
}

/** Undefined if it cannot be dropped there. */
export function dropAction(model: MapModel, item: Item, dragged: Dragged): Action | undefined {
  if ("sources" in dragged)
    return item.card.kind === "main"
      ? undefined
      : (item.card.kind === "lookup" ? ontoLookup : ontoValues)(model, item, dragged.sources);

  const { moved } = dragged;
  const place = [item.element, item.card.element].find(
    ({ name, path }) => name === moved.name && path.slice(0, -1).join() === moved.path.slice(0, -1).join(),
  );
  return place && place !== moved ? () => moveTo(moved, place) : undefined;
}

function titleOf({ kind, card, element, source }: Item): [group: string, title: string] | undefined {
  if (kind === "head") return ["Add to", card.name];
  if (kind === "source") return ["Join with", `${card.name}.${source?.name ?? ""}`];
  if (kind === "filter") return ["Insert into", `filter of ${card.name}`];
  return kind === "value" ? ["Insert into", `${nameOf(element)} of ${card.name}`] : undefined;
}

/** Every drop that there is for the sources, the outputs first. */
export function targetsFor(model: MapModel, panes: Item[][], sources: Source[]): Choice[] {
  const choices = panes
    .toReversed()
    .flat()
    .flatMap((item) => {
      const [group, title] = titleOf(item) ?? [];
      const pick =
        title && (item.kind !== "value" || sources.length === 1) && dropAction(model, item, { sources });
      return pick ? { key: item.key, group, title, pick } : [];
    });
  choices.push({ key: "new", group: "Add to", title: "a new output", pick: () => addOutput(model, sources) });
  return ["Add to", "Join with", "Insert into"].flatMap((group) =>
    choices.filter((choice) => choice.group === group),
  );
}
