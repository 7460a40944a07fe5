/** The bar over the workbench: how much is bad, and the ways to another record. */
import { ChevronDown, ChevronUp } from "lucide-react";
import { useState, type KeyboardEvent, type RefObject } from "react";
import { useStore } from "zustand";
import { Badge, Button, IconButton, TextInput } from "../ui/controls";
import { counted, formatCount } from "../ui/format";
import { LAST, usePart, type Bench, type Count, type Summary } from "./bench";
import type { Place, Search } from "./place";

function verdictOf({ tally: { records, badFields, badRecords, isWhole }, isDamaged }: Count): string {
  const scope = `${isWhole ? "" : "the first "}${counted(records, "record")}`;
  const found = badFields
    ? `${counted(badFields, "bad field")} in ${formatCount(badRecords)} of ${scope}`
    : `No bad field in ${scope}`;
  if (!isDamaged) return found;
  return records ? `${found}, then reading stops` : "No record can be read";
}

function Searching({ search: { title, progress, stop } }: { search: Search }) {
  if (!progress) return null;
  return (
    <>
      <progress aria-label={title} value={progress.size ? progress.done : undefined} max={progress.size} />
      <span className="muted clip workbench-figures">at record {formatCount(progress.records)}</span>
      <Button title="Stop (Esc)" onClick={stop}>
        Stop
      </Button>
    </>
  );
}

interface ToolsProps {
  bench: Bench;
  summary: Summary;
  place: Place;
  numberBox: RefObject<HTMLInputElement | null>;
  onArrive: () => void;
}

export function Tools({ bench, summary, place, numberBox, onArrive }: ToolsProps) {
  const sample = usePart<Count>(bench, { want: "count" });
  const total = useStore(bench.extent, (extent) => extent.total);
  const [typed, setTyped] = useState<string>();
  const count = place.count ?? sample.answer;
  const digits = typed?.replace(/[\s,]/g, "") ?? "";
  const isNumber = /^\d+$/.test(digits);
  const go = (event: KeyboardEvent) => {
    if (event.key === "Enter" && isNumber) place.goTo(Math.min(Number(digits), LAST));
    else if (event.key !== "Escape") return;
    event.preventDefault();
    onArrive();
  };

  return (
    <>
      {count && (
        <Badge
          role="status"
          aria-label="Bad fields"
          tone={count.tally.badFields || count.isDamaged ? "error" : "ok"}
        >
          {verdictOf(count)}
        </Badge>
      )}
      {count && !count.tally.isWhole && !count.isDamaged && !place.search?.progress && (
        <Button look="quiet" onClick={place.countAll}>
          Count in all
        </Button>
      )}
      {place.search && <Searching search={place.search} />}
      <span className="spacer" />
      <TextInput
        ref={numberBox}
        className="workbench-go"
        label="Go to record"
        title="Go to record (G)"
        inputMode="numeric"
        value={typed ?? (place.number === LAST ? "" : formatCount(place.number))}
        aria-invalid={!!digits && !isNumber}
        onChange={setTyped}
        onFocus={(event) => event.target.select()}
        onBlur={() => setTyped(undefined)}
        onKeyDown={go}
      />
      <span className="muted workbench-figures">
        {total !== undefined
          ? `of ${formatCount(total)}`
          : summary.estimate && `of about ${formatCount(Number(summary.estimate.toPrecision(2)))}`}
      </span>
      <IconButton
        icon={ChevronUp}
        label="Previous bad field"
        keys="Shift+N"
        onClick={() => place.goToBad(false)}
      />
      <Button icon={ChevronDown} title="Next bad field (N)" onClick={() => place.goToBad(true)}>
        Next bad field <kbd aria-hidden>N</kbd>
      </Button>
    </>
  );
}
