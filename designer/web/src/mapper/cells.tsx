/** The controls that rows are made of. Each is within a `data-cell`, by which the keyboard finds it. */
import { Ellipsis, GripVertical } from "lucide-react";
import { useRef, useState, type MouseEvent, type ReactNode } from "react";
import { CodeEditor } from "../code/CodeEditor";
import { isAbout } from "../code/value";
import { attribute, type XmlElement } from "../document/parse";
import { setAttribute } from "../store/edits";
import { useDesigner } from "../store/store";
import { classes, IconButton, Select } from "../ui/controls";
import type { Item } from "./items";
import { codeOf, keyOf, paramsOf, type Source } from "./model";
import { pickedWith, pickOnly, pickToo, pickUpTo, startDrag } from "./picking";
import { below, leaveCell, useMap, useMapper } from "./state";

export function Cell({ name, children }: { name: string; children: ReactNode }) {
  return (
    <span data-cell={name} className={`mapper-${name}`}>
      {children}
    </span>
  );
}

/** Plain text until it has the focus, since editors cost too much to come and go as a pane scrolls. */
export function Expression(props: { element: XmlElement; name: string; label: string; hint: string }) {
  const { element, name, label, hint } = props;
  const [editing, setEditing] = useState(false);
  const box = useRef<HTMLSpanElement>(null);
  const value = attribute(element, name);
  const invalid = useMap()
    .problems.get(keyOf(element.path))
    ?.some((problem) => isAbout(problem, element.path, name));
  // The window loses the focus to another without the editor's being left.
  const leave = () => setEditing(!!box.current?.contains(document.activeElement));

  return (
    <span ref={box} data-cell={name} className="mapper-expression">
      {editing ? (
        <CodeEditor
          element={element.path}
          attribute={name}
          label={label}
          placeholder={hint}
          autoFocus
          onBlur={leave}
          onEnter={leaveCell}
        />
      ) : (
        <span
          role="textbox"
          tabIndex={0}
          aria-label={label}
          aria-invalid={invalid}
          title={value}
          className={classes("mapper-code clip", value ? "mono" : "blank")}
          onFocus={() => setEditing(true)}
        >
          {value || hint}
        </span>
      )}
    </span>
  );
}

export function TypeChoice({ item: { card, element, key }, label }: { item: Item; label: string }) {
  const { types, locked } = useMap();
  const catalogue = useDesigner((state) => state.catalogue);
  const way = card.kind === "output" ? ["output", "column"] : ["variable"];
  const choices = paramsOf(catalogue, ...way).find(({ name }) => name === "type")?.choices ?? [];
  const type = attribute(element, "type") ?? "";
  const found = type ? undefined : types.get(key);

  return (
    <Cell name="type">
      <Select
        label={label}
        value={type}
        disabled={locked}
        className={classes(!type && "blank")}
        title={type ? undefined : "The type follows from the expression"}
        options={[{ value: "", label: found ?? "auto" }, ...new Set([...choices, type].filter(Boolean))]}
        onChange={(to) => setAttribute(element.path, "type", to || null)}
      />
    </Cell>
  );
}

/** Its button is also the handle by which the element is moved. */
export function MenuButton({ item, of }: { item: Item; of: string }) {
  const { locked } = useMap();
  return (
    <Cell name="menu">
      <IconButton
        icon={Ellipsis}
        label={`Actions for ${of}`}
        aria-haspopup="menu"
        draggable={!locked}
        onDragStart={(event) => startDrag(event, { moved: item.element })}
        onClick={(event) =>
          useMapper.setState({ popup: { kind: "menu", at: below(event.currentTarget), item } })
        }
      />
    </Cell>
  );
}

/** What is picked and dragged. Only one of a card's is a stop for Tab. */
export function SourceHandle({
  item,
  source,
  children,
}: {
  item: Item;
  source: Source;
  children?: ReactNode;
}) {
  const { model, panes, locked } = useMap();
  const isPicked = useMapper((state) => state.picked.has(source.key));
  const isStop =
    useMapper((state) => state.current === item.key) || !!source.element || source === item.card.sources?.[0];
  const pick = (event: MouseEvent) => {
    if (event.shiftKey) pickUpTo(panes.flat(), source);
    else if (event.ctrlKey || event.metaKey) pickToo(source);
    else pickOnly(source);
  };
  return (
    <span
      role="checkbox"
      data-cell="source"
      className="mapper-handle"
      tabIndex={isStop ? 0 : -1}
      aria-label={codeOf(source)}
      aria-checked={isPicked}
      draggable={!locked}
      onClick={pick}
      onDoubleClick={(event) =>
        useMapper.setState({ popup: { kind: "targets", at: below(event.currentTarget), item } })
      }
      onDragStart={(event) => startDrag(event, { sources: pickedWith(model, source) })}
    >
      <GripVertical />
      {children}
    </span>
  );
}
