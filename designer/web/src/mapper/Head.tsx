/** The top of a card: its name and commands, and a lookup's way of joining. */
import { ChevronDown, ChevronRight, SlidersHorizontal, WandSparkles } from "lucide-react";
import type { Param } from "../api/types";
import { attribute } from "../document/parse";
import { Control } from "../forms/Control";
import { labelOf } from "../forms/params";
import { RenamingInput } from "../rename/NameInput";
import { renameEverywhere } from "../rename/rename";
import { setAttribute } from "../store/edits";
import { useDesigner } from "../store/store";
import { Badge, classes, IconButton, Select } from "../ui/controls";
import { counted, formatCount } from "../ui/format";
import { mapByName } from "./actions";
import { Cell, MenuButton } from "./cells";
import type { Item } from "./items";
import { paramsOf, type Card } from "./model";
import { toggled, useMap, useMapper } from "./state";

const JOINING = ["from", "join", "match", "reload"];

function useParams({ element }: Card): Param[] {
  return paramsOf(
    useDesigner((state) => state.catalogue),
    element.name,
  );
}

function Title({ card }: { card: Card }) {
  const isOutput = card.kind === "output";
  if (card.kind === "variables" || !card.name || (isOutput && attribute(card.element, "name") === undefined))
    return <h3 className="mapper-name clip">{card.name || "Not linked"}</h3>;
  return (
    <Cell name="name">
      <RenamingInput
        label={`Name of the ${isOutput ? "output" : "row"} ${card.name}`}
        value={card.name}
        rename={(to) => renameEverywhere(card.element.path, isOutput ? "name" : "as", to)}
      />
    </Cell>
  );
}

function OutputTools({ card }: { card: Card }) {
  const { model, locked } = useMap();
  const param = useParams(card).find(({ name }) => name === "catch");
  const value = attribute(card.element, "catch") ?? "";
  const modes = [...new Set([...(param?.choices ?? []), value])].filter(Boolean);
  return (
    <>
      <Select
        label={`Rows that ${card.name} catches`}
        title={param?.doc}
        value={value}
        disabled={locked}
        className={classes("mapper-catch", !value && "blank")}
        options={[
          { value: "", label: "Ordinary rows" },
          ...modes.map((mode) => ({ value: mode, label: `Catch ${mode}` })),
        ]}
        onChange={(to) => setAttribute(card.element.path, "catch", to || null)}
      />
      <IconButton
        icon={WandSparkles}
        label={`Map ${card.name} by name`}
        disabled={locked}
        onClick={() => mapByName(model, card)}
      />
    </>
  );
}

export function Head({ item }: { item: Item }) {
  const { card } = item;
  const { problems } = useMap();
  const isFolded = useMapper(({ folded }) => folded.has(card.key));
  const count = card.sources?.length ?? card.rows.length;
  const isOwn = (key: string) =>
    key.split(".")[0] === card.key || card.sources?.some(({ element }) => String(element?.path[1]) === key);
  const faults = [...problems.keys()].filter(isOwn).length;

  return (
    <>
      <Cell name="fold">
        <IconButton
          icon={isFolded ? ChevronRight : ChevronDown}
          label={`${isFolded ? "Unfold" : "Fold"} ${card.name}`}
          aria-expanded={!isFolded}
          onClick={() => useMapper.setState(({ folded }) => ({ folded: toggled(folded, card.key) }))}
        />
      </Cell>
      <Title card={card} />
      {faults > 0 && <Badge tone="error">{counted(faults, "problem")}</Badge>}
      {count > 0 && <small className="muted">{formatCount(count)}</small>}
      {card.kind === "main" && <Badge tone="accent">Main</Badge>}
      {card.kind === "lookup" && <Badge>Lookup</Badge>}
      {card.kind === "output" && <OutputTools card={card} />}
      {(card.kind === "lookup" || card.kind === "output") && (
        <>
          <IconButton
            icon={SlidersHorizontal}
            label={`All settings of ${card.name}`}
            onClick={() => useMapper.setState({ showsDetails: true, current: item.key })}
          />
          <MenuButton item={item} of={card.name} />
        </>
      )}
    </>
  );
}

/** A choice is shown by its word alone, as there is no room to say which is the default. */
function Setting({ card: { element, name }, param }: { card: Card; param: Param }) {
  const { locked } = useMap();
  const label = `${labelOf(param.name)} of ${name}`;
  const value = attribute(element, param.name) ?? param.fallback ?? "";
  if (!param.choices) return <Control element={element} param={param} label={label} />;
  return (
    <Select
      label={label}
      value={value}
      disabled={locked}
      options={[...new Set([...param.choices, value])]}
      onChange={(to) => setAttribute(element.path, param.name, to === param.fallback ? null : to)}
    />
  );
}

export function Joining({ card }: { card: Card }) {
  return useParams(card)
    .filter(({ name }) => JOINING.includes(name))
    .map((param) => (
      <span key={param.name} data-cell={param.name} className="mapper-setting" title={param.doc}>
        <small>{labelOf(param.name)}</small>
        <Setting card={card} param={param} />
      </span>
    ));
}
