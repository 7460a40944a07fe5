/** One item of a card, which is also a place to drop onto. */
import { CircleAlert, Funnel, KeyRound, MoveRight, Plus } from "lucide-react";
import { memo, useState, type DragEvent, type MouseEvent } from "react";
import { typeOf } from "../forms/Schemas";
import { NameInput } from "../rename/NameInput";
import { Button, classes } from "../ui/controls";
import { addBlank } from "./actions";
import { Cell, Expression, MenuButton, SourceHandle, TypeChoice } from "./cells";
import { Head, Joining } from "./Head";
import type { Item } from "./items";
import { nameOf, type Source } from "./model";
import { useMap, useMapper } from "./state";
import { dropAction } from "./targets";

function Value({ item }: { item: Item }) {
  const { card, element, source } = item;
  const name = nameOf(element);
  const of = card.kind === "output" ? `${card.name}.${name}` : name;

  if (card.kind === "lookup")
    return (
      <>
        <span className="mapper-label mono" title={name}>
          <KeyRound />
          <span className="clip">{name}</span> =
        </span>
        <Expression element={element} name="value" label={`Key ${card.name}.${name}`} hint="An expression" />
        <MenuButton item={item} of={`the key ${name}`} />
      </>
    );
  return (
    <>
      {source && <SourceHandle item={item} source={source} />}
      <Cell name="name">
        <NameInput element={element.path} attribute="name" label={`Name of ${of}`} title={name} />
      </Cell>
      <Expression
        element={element}
        name="value"
        label={`Value of ${of}`}
        hint={source ? "An expression" : "Copied by name"}
      />
      <TypeChoice item={item} label={`Type of ${of}`} />
      <MenuButton item={item} of={of} />
    </>
  );
}

function Column({ item, source }: { item: Item; source: Source }) {
  return (
    <SourceHandle item={item} source={source}>
      <span className="mono clip" title={source.name}>
        {source.name}
      </span>
      {item.card.rows.some((key) => nameOf(key) === source.name) && <KeyRound />}
      <small>{source.field && typeOf(source.field)}</small>
    </SourceHandle>
  );
}

function Foot({ item: { card } }: { item: Item }) {
  const { model, locked } = useMap();
  const isOutput = card.kind === "output";
  return (
    <>
      <Button
        data-cell="add"
        look="quiet"
        icon={Plus}
        disabled={locked}
        aria-label={isOutput ? `Add a column to ${card.name}` : "Add a variable"}
        onClick={() => addBlank(model, card)}
      >
        {isOutput ? "Column" : "Variable"}
      </Button>
      <small className="clip">{isOutput ? "or drop columns here" : "or drop here"}</small>
    </>
  );
}

function Content({ item }: { item: Item }) {
  const { card, source, text } = item;
  const main = useMap().model.inputs[0]?.name || "the main input";

  switch (item.kind) {
    case "head":
      return <Head item={item} />;
    case "settings":
      return <Joining card={card} />;
    case "filter":
      return (
        <>
          <span className="mapper-label">
            <Funnel /> Filter
          </span>
          <Expression
            element={card.element}
            name="filter"
            label={`Filter of ${card.name}`}
            hint="Every row"
          />
        </>
      );
    case "value":
      return <Value item={item} />;
    case "source":
      return source && <Column item={item} source={source} />;
    case "problem":
      return (
        <>
          <CircleAlert />
          <span role="alert" className="clip" title={text}>
            {text}
          </span>
        </>
      );
    case "passing":
      return (
        <>
          <MoveRight />
          <span className="clip">
            {card.rows.length
              ? `Has the columns of ${main}, and these`
              : `Passes the row of ${main} on as it is`}
          </span>
        </>
      );
    case "note":
      return (
        <span className="clip" title={text}>
          {text}
        </span>
      );
    case "foot":
      return <Foot item={item} />;
  }
}

export const Row = memo(function Row({ item, top, isLit }: { item: Item; top: number; isLit: boolean }) {
  const { model, problems } = useMap();
  const [isOver, setOver] = useState(false);
  const isCurrent = useMapper((state) => state.current === item.key);
  const dragged = useMapper((state) => state.dragged);
  const drop = dragged && dropAction(model, item, dragged);
  const isOwnDrop = ({ target }: DragEvent) =>
    drop && !(target instanceof Element && target.closest(".code-editor"));

  const onDragOver = (event: DragEvent) => {
    setOver(true);
    if (isOwnDrop(event)) event.preventDefault();
  };
  const onDrop = (event: DragEvent) => {
    setOver(false);
    useMapper.setState({ dragged: undefined });
    if (!isOwnDrop(event)) return;
    event.preventDefault();
    drop?.();
  };
  const onContextMenu = (event: MouseEvent) => {
    if (item.card.element === model.step && item.element === model.step && !item.source) return;
    if (event.target instanceof Element && event.target.closest("input, .code-editor")) return;
    event.preventDefault();
    useMapper.setState({
      popup: {
        kind: item.kind === "source" ? "targets" : "menu",
        at: { x: event.clientX, y: event.clientY },
        item,
      },
    });
  };
  return (
    <div
      data-key={item.key}
      tabIndex={-1}
      style={{ top, height: item.height }}
      className={classes(
        "mapper-row",
        `is-${item.kind}`,
        item.isLast && "last",
        isCurrent && "current",
        isLit && "lit",
        item.kind === "value" && problems.has(item.key) && "broken",
        drop && isOver && "over",
      )}
      onFocus={() => useMapper.setState({ current: item.key })}
      onDragEnter={onDragOver}
      onDragOver={onDragOver}
      onDragLeave={() => setOver(false)}
      onDrop={onDrop}
      onContextMenu={onContextMenu}
    >
      <Content item={item} />
    </div>
  );
});
