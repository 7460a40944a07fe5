/** One row of the hex view, in each of its two styles. */
import { classes } from "../ui/controls";
import { hexOf } from "./bytes";

export interface Cell {
  offset: number;
  byte: number;
  character: string;
  look: string;
}

function Character({ cell }: { cell: Cell }) {
  return <span className={cell.character ? undefined : "hex-unseen"}>{cell.character || "·"}</span>;
}

export function SideBySide({ cells, width }: { cells: Cell[]; width: number }) {
  return (
    <>
      <span className="hex-pairs" style={{ width: `calc(${width} * var(--hex-pair))` }}>
        {cells.map(({ offset, byte, look }) => (
          <span key={offset} data-offset={offset} className={classes("hex-cell", look)}>
            {hexOf(byte)}
          </span>
        ))}
      </span>
      <span className="hex-characters">
        {cells.map((cell) => (
          <span key={cell.offset} data-offset={cell.offset} className={classes("hex-cell", cell.look)}>
            <Character cell={cell} />
          </span>
        ))}
      </span>
    </>
  );
}

/** The mainframe's ruler, `----+----1`, counts columns from 1. */
function rulerMark(column: number): string {
  return column % 10 === 0 ? String((column / 10) % 10) : column % 5 === 0 ? "+" : "-";
}

export function ThreeLines({ cells }: { cells: Cell[] }) {
  return (
    <span className="hex-columns">
      {cells.map((cell) => (
        <span key={cell.offset} data-offset={cell.offset}>
          <span className="hex-ruler">{rulerMark(cell.offset + 1)}</span>
          <span className={classes("hex-cell", cell.look)}>
            <Character cell={cell} />
            <span>{hexOf(cell.byte)[0]}</span>
            <span>{hexOf(cell.byte)[1]}</span>
          </span>
        </span>
      ))}
    </span>
  );
}
