/** How values and their columns are worded. */
import type { Column, Value } from "./types";

const NUMBERS = ["byte", "short", "int", "long", "float", "double", "decimal"];
const JSON_TOKEN = /"(?:[^"\\]|\\.)*"|\[\]|[[\]{},:]/g;

export function isNumeric(type: string): boolean {
  return NUMBERS.includes(type);
}

export function typeOf({ type, length, scale }: Column): string {
  const limits = [length, scale].filter((limit) => limit !== undefined);
  return length === undefined ? type : `${type}(${limits.join(",")})`;
}

/** As far as it is known. A null is empty. */
export function textOf(value: Value | undefined): string {
  return typeof value === "string" ? value : (value?.start ?? "");
}

/** For one line: control characters, and spaces at either end, become their pictures. */
export function visibly(text: string): string {
  return text
    .replace(/^ +| +$/g, (spaces) => "·".repeat(spaces.length))
    .replace(/\p{Cc}/gu, (control) => {
      const code = control.charCodeAt(0);
      return control === "\n" ? "↵" : code < 0x20 ? String.fromCharCode(0x2400 + code) : "␡";
    });
}

export function spacedHex(hex: string): string {
  return hex.toUpperCase().replace(/(..)(?=.)/g, "$1 ");
}

/** Without parsing it, which would round long decimals. */
export function indented(json: string): string {
  let depth = 0;
  const line = (by: number) => `\n${"  ".repeat(Math.max((depth += by), 0))}`;
  return json.replace(JSON_TOKEN, (token) => {
    if (token === "[" || token === "{") return token + line(1);
    if (token === "]" || token === "}") return line(-1) + token;
    return token === "," ? `,${line(0)}` : token === ":" ? ": " : token;
  });
}

/** Cells as a spreadsheet pastes them. */
export function tabulated(rows: string[][]): string {
  const quoted = (cell: string) => (/[\t\r\n"]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  return rows.length === 1 && rows[0]?.length === 1
    ? (rows[0][0] ?? "")
    : rows.map((cells) => cells.map(quoted).join("\t")).join("\n");
}
