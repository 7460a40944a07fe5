/** An element's children of one name, such as its columns: a grid of them, and a form for the rest of one. */
import { ArrowDown, ArrowUp, Plus, Trash2, WandSparkles } from "lucide-react";
import { useLayoutEffect, useRef, useState } from "react";
import type { Param, Remark } from "../api/types";
import { reasonOf } from "../code/value";
import { attribute, childrenNamed, isWithin, type XmlElement } from "../document/parse";
import { renamesDone } from "../rename/rename";
import { edit, whyLocked } from "../store/edits";
import { useDesigner } from "../store/store";
import { useCommands } from "../ui/commands";
import { Button, IconButton, SearchInput } from "../ui/controls";
import { formatCount } from "../ui/format";
import { Help } from "./Field";
import { Form } from "./Form";
import { columnsFor, Grid, type Cursor } from "./Grid";
import { labelOf, nounOf, titleOf } from "./params";
import { propose, useSources } from "./proposal";

const SEARCHED_FROM = 13;
const NO_PARAMS: Param[] = [];
const NO_PROBLEMS: Remark[] = [];

/** Listed once, by the panel. */
export function useGridCommands(): void {
  const group = "Tables of settings";
  useCommands([
    { title: "Go down, or add a row after the last", group, keys: ["Enter"] },
    { title: "Move the row", group, keys: ["Alt+Up", "Alt+Down"] },
    { title: "Remove the row", group, keys: ["Alt+Delete"] },
    { title: "Complete a name", group, keys: ["Ctrl+Space"] },
  ]);
}

function useWidth() {
  const box = useRef<HTMLElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => setWidth(box.current?.offsetWidth ?? 0));
    if (box.current) observer.observe(box.current);
    setWidth(box.current?.offsetWidth ?? 0);
    return () => observer.disconnect();
  }, []);
  return [box, width] as const;
}

/** A name that is being typed counts once its box has lost the focus, which it then gets back. */
function afterRenames(action: () => void): void {
  const focused = document.activeElement;
  if (focused instanceof HTMLInputElement) {
    focused.blur();
    focused.focus();
  }
  void renamesDone().then(action);
}

export function Elements({ parent, param }: { parent: XmlElement; param: Param }) {
  const table = useDesigner((state) => state.catalogue?.tables[param.table ?? -1] ?? NO_PARAMS);
  const sources = useSources(parent);
  const source = param.name === "column" ? sources[0] : undefined;
  const locked = useDesigner((state) => !!whyLocked(state));
  const allProblems = useDesigner((state) => state.analysis?.problems ?? NO_PROBLEMS);
  const revealed = useDesigner((state) => state.revealed);
  const [box, width] = useWidth();
  const [wanted, setCursor] = useState<Cursor>({ row: 0 });
  const [followed, setFollowed] = useState<typeof revealed>(null);
  const [query, setQuery] = useState("");

  const elements = childrenNamed(parent, param.name);
  const cursor =
    wanted.row < elements.length || !wanted.row ? wanted : { row: Math.max(0, elements.length - 1) };
  const current = elements[cursor.row];
  const columns = columnsFor(table, width);
  const noun = nounOf(param.name);
  const title = titleOf(param.name);
  const problems = allProblems.filter(({ element }) => element && isWithin(element, parent.path));
  const rows = elements
    .map((element, number) => ({ element, number }))
    .filter(
      ({ element, number }) =>
        !query ||
        (number === cursor.row && cursor.focus !== undefined) ||
        element.attributes.some(({ value }) => value.toLowerCase().includes(query.toLowerCase())),
    );

  if (revealed !== followed) {
    const row = elements.findIndex((element) => revealed && isWithin(revealed.element, element.path));
    setFollowed(revealed);
    if (row >= 0) setCursor({ row });
    if (row >= 0) setQuery("");
  }

  const placeOf = (element: XmlElement) => element.path.at(-1) ?? 0;
  const add = () => {
    const last = elements.at(-1);
    // Contexts and routines go before the steps.
    const index = last ? placeOf(last) + 1 : parent.path.length ? undefined : 0;
    if (edit((draft) => draft.insert(parent.path, [{ name: param.name }], index)))
      setCursor({ row: elements.length, focus: 0 });
    setQuery("");
  };
  const search = (text: string) => {
    setQuery(text);
    setCursor({ row: cursor.row });
  };
  const move = (by: number, focus?: number) =>
    afterRenames(() => {
      const other = elements[cursor.row + by];
      const moved = current && other && edit((draft) => draft.move(current.path, placeOf(other)));
      setCursor({ row: cursor.row + (moved ? by : 0), focus });
    });
  const remove = (focus?: number) =>
    afterRenames(() => {
      if (current) edit((draft) => draft.remove(current.path));
      setCursor({ row: Math.max(0, Math.min(cursor.row, elements.length - 2)), focus });
    });

  return (
    <section ref={box} className="forms-elements" aria-label={title}>
      <header>
        <h3>{title}</h3>
        <small>{elements.length ? formatCount(elements.length) : param.required && "required"}</small>
        <span className="spacer" />
        {current && (
          <>
            <IconButton
              icon={ArrowUp}
              label="Move up"
              keys="Alt+Up"
              disabled={locked || !cursor.row}
              onClick={() => move(-1)}
            />
            <IconButton
              icon={ArrowDown}
              label="Move down"
              keys="Alt+Down"
              disabled={locked || cursor.row === elements.length - 1}
              onClick={() => move(1)}
            />
            <IconButton
              icon={Trash2}
              label={`Remove the ${noun}`}
              keys="Alt+Delete"
              disabled={locked}
              onClick={() => remove()}
            />
          </>
        )}
        {source !== undefined && (
          <Button
            icon={WandSparkles}
            aria-label="Propose columns"
            title="Work out the columns from the data"
            disabled={locked}
            onClick={() => propose(parent.path, source)}
          >
            {!current && "Propose"}
          </Button>
        )}
        <Button icon={Plus} aria-label={`Add ${noun}`} disabled={locked} onClick={add}>
          Add
        </Button>
      </header>
      {elements.length >= SEARCHED_FROM && (
        <SearchInput label={`Find a ${noun}`} value={query} onChange={search} />
      )}
      {!current && <Help text={param.doc} />}
      {current && (
        <Grid
          label={title}
          rows={rows}
          columns={columns}
          cursor={cursor}
          faulty={new Set(problems.map(({ element }) => element?.[parent.path.length]))}
          onCursor={setCursor}
          onAdd={add}
          onMove={move}
          onRemove={remove}
        />
      )}
      {current && (
        <div
          key={cursor.row}
          role="group"
          aria-label={`${labelOf(noun)} ${cursor.row + 1}`}
          className="forms-detail"
        >
          <h4 className="caption clip">
            {attribute(current, "name") ?? `${labelOf(noun)} ${cursor.row + 1}`}
          </h4>
          {problems
            .filter(
              ({ element, attribute: name }) =>
                element?.join() === current.path.join() &&
                (!name || columns.some((column) => column.name === name)),
            )
            .map((problem) => (
              <p key={problem.message} role="alert" className="forms-problem">
                {problem.attribute && `${labelOf(problem.attribute)}: `}
                {reasonOf(problem)}
              </p>
            ))}
          <Form element={current} table={table} except={columns.map(({ name }) => name)} />
        </div>
      )}
    </section>
  );
}
