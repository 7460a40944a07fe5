/** A search box over a list. The focus stays in the box: the arrow keys move in the list, and Enter picks. */
import {
  Fragment,
  useEffect,
  useId,
  useRef,
  useState,
  type DragEvent,
  type KeyboardEvent,
  type ReactNode,
} from "react";
import { classes, SearchInput } from "./controls";

export interface Choice {
  key: string;
  title: string;
  icon?: ReactNode;
  /** Shown under the title. */
  detail?: string;
  /** Shown at the end of the line. */
  aside?: string;
  tooltip?: string;
  /** A heading, shown where it differs from that of the choice before. */
  group?: string;
  current?: boolean;
  pick: () => void;
  onDragStart?: (event: DragEvent) => void;
}

const MOST_SHOWN = 300;

/** The choices that have every word of the query in their title or group. */
export function matching(choices: Choice[], query: string): Choice[] {
  const words = query.toLowerCase().split(/\s+/);
  const found = choices.filter(({ title, group }) =>
    words.every((word) => `${group ?? ""}/${title}`.toLowerCase().includes(word)),
  );
  return [...found.filter(({ title }) => title === query), ...found.filter(({ title }) => title !== query)];
}

export function ChoiceList({
  label,
  find,
  tools,
}: {
  label: string;
  find: (query: string) => Choice[];
  tools?: ReactNode;
}) {
  const id = useId();
  const list = useRef<HTMLDivElement>(null);
  const [query, setQuery] = useState("");
  const [cursor, setCursor] = useState(0);
  const found = find(query);
  const choices = found.slice(0, MOST_SHOWN);
  const active = Math.min(cursor, choices.length - 1);

  useEffect(() => {
    list.current?.querySelector(".active")?.scrollIntoView({ block: "nearest" });
  }, [active, query]);
  const onKeyDown = (event: KeyboardEvent) => {
    const by = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 }[event.key];
    if (by) setCursor(Math.max(0, active + by));
    else if (event.key === "Enter") choices[active]?.pick();
    else return;
    event.preventDefault();
  };

  return (
    <div className="choices">
      <div className="choices-search">
        <SearchInput
          label={label}
          role="combobox"
          aria-expanded
          aria-controls={id}
          aria-activedescendant={`${id}-${active}`}
          value={query}
          onKeyDown={onKeyDown}
          onChange={(text) => {
            setQuery(text);
            setCursor(0);
          }}
        />
        {tools}
      </div>
      <div ref={list} id={id} role="listbox" aria-label={label} tabIndex={-1} className="choices-list">
        {choices.map((choice, index) => (
          <Fragment key={choice.key}>
            {choice.group && choice.group !== choices[index - 1]?.group && (
              <div className="caption clip" title={choice.group}>
                {choice.group}
              </div>
            )}
            <div
              id={`${id}-${index}`}
              role="option"
              aria-label={choice.title}
              aria-selected={index === active}
              className={classes("choice", index === active && "active", choice.current && "current")}
              title={choice.tooltip}
              draggable={!!choice.onDragStart}
              onDragStart={choice.onDragStart}
              onClick={choice.pick}
            >
              {choice.icon}
              <span className="choice-text">
                <span className="choice-title">
                  <span className="clip">{choice.title}</span>
                  {choice.aside && <small className="clip">{choice.aside}</small>}
                </span>
                {choice.detail && <small>{choice.detail}</small>}
              </span>
            </div>
          </Fragment>
        ))}
        {found.length > choices.length && <p className="muted">Type to narrow the list.</p>}
        {!found.length && <p className="muted">{query ? "Nothing matches." : "There is nothing here."}</p>}
      </div>
    </div>
  );
}
