/** The record that a value or a reject came from, with the bytes of its fields lit. */
import { Binary, RouteOff } from "lucide-react";
import { useMemo } from "react";
import { fromHex } from "../hex/bytes";
import { HexView, type LitRange } from "../hex/HexView";
import { openView } from "../store/store";
import { Button, Empty } from "../ui/controls";
import { counted, formatCount } from "../ui/format";
import { fieldsOf, fieldsTraced, type FieldBytes } from "./fields";
import { stepWithId } from "./target";
import type { Places, SourceRecord, Trace } from "./types";

const MOST_NAMED = 4;

interface SourceProps {
  places: Places;
  record: number;
  trace: Trace;
  lostAt?: string;
  /** Of a reject: where its reader has found the fault. */
  byte?: number;
}

function wordFields(lit: FieldBytes[], { computed, lookup, fields }: Trace, isReject: boolean): string {
  const names = [...new Set(lit.map(({ path }) => path.slice(path.lastIndexOf(".") + 1)))];
  const listed = names.slice(0, MOST_NAMED).join(", ") + (names.length > MOST_NAMED ? " and more" : "");
  const [only] = lit;
  if (!only && lookup) return `It comes from the lookup ${lookup}, whose records are not followed.`;
  if (!only && isReject) return "The record as a whole.";
  if (!only)
    return fields.length ? "Its place in the record is not known." : "It reads no field of the record.";
  if (computed || lookup || lit.length > 1)
    return `${computed ? "Computed" : "Read"} from ${listed}${lookup ? ` and the lookup ${lookup}` : ""}`;
  return `${listed}: ${counted(only.to - only.from, "byte")} at ${formatCount(only.from)}`;
}

function RecordBytes({ places, found, trace, byte }: SourceProps & { found: SourceRecord }) {
  const bytes = useMemo(() => fromHex(found.hex), [found]);
  const fields = useMemo(
    () => fieldsTraced(fieldsOf(places, found), trace.fields, byte),
    [places, found, trace, byte],
  );
  const lit = useMemo(
    () => fields.map((field): LitRange => ({ ...field, tone: byte === undefined ? "accent" : "error" })),
    [fields, byte],
  );
  const step = stepWithId(found.source);
  const place = `${found.unit} ${formatCount(found.number)}, offset ${formatCount(found.offset)}`;

  return (
    <>
      <div className="toolbar">
        <span className="clip mono" title={found.file}>
          {found.file}
        </span>
        <span className="preview-place muted">{place}</span>
        <span className="spacer" />
        {step?.element.name === "file-input-ebcdic" && (
          <Button
            icon={Binary}
            look="quiet"
            title="Open this record in the workbench"
            onClick={() =>
              openView({
                kind: "workbench",
                step: step.element.path,
                data: found.file,
                record: found.number,
                byte: fields[0]?.from,
              })
            }
          >
            Workbench
          </Button>
        )}
      </div>
      <HexView
        label="Source bytes"
        bytes={bytes}
        characters={found.encoding ? places.characters[found.encoding] : undefined}
        lit={lit}
        heading={<span className="clip">{wordFields(fields, trace, byte !== undefined)}</span>}
      />
      {found.converted && <p className="preview-note muted">The record is shown converted to UTF-8.</p>}
      {bytes.length < found.size && (
        <p className="preview-note muted">These are the first of {counted(found.size, "byte")}.</p>
      )}
    </>
  );
}

export function Source(props: SourceProps) {
  const found = props.places.records[props.record];
  if (found?.size) return <RecordBytes {...props} found={found} />;
  if (found)
    return (
      <Empty title={`${found.file}: ${found.unit} ${formatCount(found.number)}`}>
        It has no bytes of its own to show.
      </Empty>
    );
  return props.lostAt ? (
    <Empty icon={RouteOff} title={`The way back ends at ${props.lostAt}`}>
      That step gathers its rows before it gives any. Preview its input to see where they come from.
    </Empty>
  ) : (
    <Empty icon={RouteOff} title="No source bytes">
      This row was not read from a record of a file.
    </Empty>
  );
}
