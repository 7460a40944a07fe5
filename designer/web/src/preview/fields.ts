/** Finds the bytes of a record that a trace names. */
import { holds, type ByteRange } from "../hex/bytes";
import type { Places, SourceRecord } from "./types";

export interface FieldBytes extends ByteRange {
  /** With the names of the groups around it. */
  path: string;
}

export function fieldsOf({ layouts, names }: Places, record: SourceRecord): FieldBytes[] {
  const numbers = layouts[record.layout] ?? [];
  return Array.from({ length: numbers.length / 3 }, (_, i) => {
    const [name = 0, from = 0, size = 0] = numbers.slice(3 * i, 3 * i + 3);
    return { path: names[name] ?? "", from, to: from + size };
  });
}

/** From the innermost name outward. */
function namesIn(path: string): string[] {
  return path.replaceAll("-", "_").toUpperCase().split(".").reverse();
}

/** A column leaves out some of the groups around its field, so it is the fields that agree with it best. */
function fieldsNamed(fields: FieldBytes[], path: string): FieldBytes[] {
  const exact = fields.filter((field) => field.path === path);
  if (exact.length) return exact;
  const [own, ...groups] = namesIn(path);
  const likeness = fields.map((field) => {
    const [name, ...around] = namesIn(field.path);
    return name === own ? 1 + groups.filter((group) => around.includes(group)).length : 0;
  });
  const best = Math.max(1, ...likeness);
  return fields.filter((_, index) => likeness[index] === best);
}

/** `byte` tells the entries of a table apart. */
export function fieldsTraced(fields: FieldBytes[], paths: string[], byte?: number): FieldBytes[] {
  const all = paths.flatMap((path) => fieldsNamed(fields, path));
  const blamed = byte ? all.filter((field) => holds(field, byte)) : [];
  return blamed.length ? blamed : all;
}
