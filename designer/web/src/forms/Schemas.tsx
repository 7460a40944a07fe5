/** The columns that come into a step and that leave it, as the engine has worked them out. */
import { useVirtualizer } from "@tanstack/react-virtual";
import { useMemo, useRef, useState } from "react";
import { create } from "zustand";
import type { Field, StepFacts } from "../api/types";
import { useDesigner } from "../store/store";
import { Select } from "../ui/controls";
import { formatCount } from "../ui/format";
import { Fold } from "./Form";

const ROW_HEIGHT = 22;

const useOpen = create<boolean>(() => true);

export function typeOf({ type, length, scale }: Pick<Field, "type" | "length" | "scale">): string {
  const limits = [length ?? (scale === undefined ? undefined : "*"), scale].filter(
    (limit) => limit !== undefined,
  );
  return limits.length ? `${type}(${limits.join(",")})` : type;
}

function flatten(fields: Field[], depth = 0): { field: Field; depth: number }[] {
  return fields.flatMap((field) => [{ field, depth }, ...flatten(field.members ?? [], depth + 1)]);
}

function Schema({ label, fields }: { label: string; fields: Field[] | undefined }) {
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useMemo(() => flatten(fields ?? []), [fields]);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
  });
  return (
    <div ref={scroller} className="forms-schema" tabIndex={0} role="list" aria-label={label}>
      {!rows.length && <p className="muted">{fields ? "No columns." : "Not known yet."}</p>}
      <div style={{ height: virtual.getTotalSize() }}>
        {virtual.getVirtualItems().flatMap(({ index, start }) => {
          const row = rows[index];
          return row ? (
            <div
              key={index}
              role="listitem"
              title={`${row.field.name}: ${typeOf(row.field)}`}
              style={{ top: start, height: ROW_HEIGHT, paddingLeft: row.depth * 10 }}
            >
              <span className="mono clip">{row.field.name}</span>
              <small>{typeOf(row.field)}</small>
            </div>
          ) : (
            []
          );
        })}
      </div>
    </div>
  );
}

export function Schemas({ facts, hasInput }: { facts: StepFacts; hasInput: boolean }) {
  const schemas = useDesigner((state) => state.analysis?.schemas);
  const open = useOpen();
  const [chosen, setChosen] = useState<string>();
  const output = facts.outputs.find(({ name }) => name === chosen) ?? facts.outputs[0];
  const [inputs, outputs] = [schemas?.[facts.input ?? -1], schemas?.[output?.schema ?? -1]];
  const count = (fields?: Field[]) => fields && <small>{formatCount(fields.length)}</small>;

  return (
    <section className="forms-schemas" aria-label="Columns in and out">
      <Fold title="Columns in and out" open={open} onChange={(value) => useOpen.setState(value, true)} />
      {open && (
        <div>
          {hasInput && (
            <div>
              <header className="caption">Input {count(inputs)}</header>
              <Schema label="Input columns" fields={inputs} />
            </div>
          )}
          <div>
            <header className="caption">
              Output {count(outputs)}
              <Select
                label="Output to show"
                value={output?.name ?? ""}
                options={facts.outputs.map(({ name }) => name)}
                onChange={setChosen}
              />
            </header>
            <Schema label="Output columns" fields={outputs} />
          </div>
        </div>
      )}
    </section>
  );
}
