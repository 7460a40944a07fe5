/** The three panes, and the lines between them. */
import { Plus } from "lucide-react";
import { useMemo, type DragEvent } from "react";
import { Button, classes } from "../ui/controls";
import { addOutput } from "./actions";
import { isLit, Lines, linesOf } from "./Lines";
import type { Reads } from "./model";
import { Pane } from "./Pane";
import { useMap, useMapper } from "./state";

function NewOutput() {
  const { model, locked } = useMap();
  const sources = useMapper(({ dragged }) => (dragged && "sources" in dragged ? dragged.sources : undefined));
  const allow = (event: DragEvent) => {
    if (sources) event.preventDefault();
  };
  return (
    <Button
      look="quiet"
      icon={Plus}
      className={classes("mapper-new", sources && "ready")}
      disabled={locked}
      onClick={() => addOutput(model)}
      onDragEnter={allow}
      onDragOver={allow}
      onDrop={(event) => {
        allow(event);
        addOutput(model, sources);
      }}
    >
      New output
    </Button>
  );
}

export function Board({ reads }: { reads: Reads["reads"] | undefined }) {
  const { model, panes } = useMap();
  const current = useMapper((state) => state.current);
  const picked = useMapper((state) => state.picked);
  const lines = useMemo(() => linesOf(model, panes, reads ?? []), [model, panes, reads]);
  const lit = lines.filter((line) => isLit(line, current, picked));
  const ends = new Set(lit.flatMap(({ from, to }) => [from.item.key, to.item.key]));

  return (
    <div
      className={classes("mapper-board", model.variables.rows.length > 0 && "has-variables")}
      onDragEnd={() => useMapper.setState({ dragged: undefined })}
    >
      <Lines lines={lines} />
      <Pane number={0} label="Inputs" lit={ends} />
      <Pane number={1} label="Variables" lit={ends} />
      <Pane number={2} label="Outputs" lit={ends}>
        <NewOutput />
      </Pane>
      <Lines lines={lit} lit />
    </div>
  );
}
