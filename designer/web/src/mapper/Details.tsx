/** Every setting of the current lookup, key, variable, output or column, with its help. */
import { X } from "lucide-react";
import { useState } from "react";
import { Elements } from "../forms/Elements";
import { Field } from "../forms/Field";
import { applies, labelOf, strangers } from "../forms/params";
import { useDesigner } from "../store/store";
import { Empty, IconButton } from "../ui/controls";
import { Splitter } from "../ui/Splitter";
import type { Item } from "./items";
import { keyOf, nameOf, paramsOf } from "./model";
import { useMap, useMapper } from "./state";

/** Those that have rows on a card. */
const LISTED = ["key", "column"];

function Fields({ item: { card, element } }: { item: Item }) {
  const catalogue = useDesigner((state) => state.catalogue);
  const table = paramsOf(catalogue, ...(element.path.length > 2 ? [card.element.name] : []), element.name);
  return [...strangers(element, table), ...table.filter((param) => applies(element, param))].map((param) =>
    param.kind !== "elements" ? (
      <Field key={param.name} element={element} param={param} />
    ) : (
      !LISTED.includes(param.name) && <Elements key={`<${param.name}>`} parent={element} param={param} />
    ),
  );
}

export function Details() {
  const { model, panes } = useMap();
  const [height, setHeight] = useState(220);
  const current = useMapper((state) => state.current);
  const item = panes.flat().find(({ key, element }) => key === current && element !== model.step);
  const name = item && (item.element === item.card.element ? item.card.name : nameOf(item.element));

  return (
    <>
      <Splitter
        label="Height of the settings"
        edge="top"
        size={height}
        least={120}
        most={480}
        onChange={setHeight}
      />
      <section className="mapper-details" aria-label="Settings" style={{ height }}>
        <header className="toolbar">
          <h3 className="clip">{item ? `${labelOf(item.element.name)} ${name ?? ""}` : "Settings"}</h3>
          <span className="spacer" />
          <IconButton
            icon={X}
            label="Close the settings"
            onClick={() =>
              useMapper.setState({ showsDetails: false, wanted: item && { key: item.key, cell: "menu" } })
            }
          />
        </header>
        {item ? (
          <div key={keyOf(item.element.path)} className="mapper-fields">
            <Fields item={item} />
          </div>
        ) : (
          <Empty title="Choose a lookup, a variable, an output or a column" />
        )}
      </section>
    </>
  );
}
