/** What a form makes of the descriptors: labels, and which parameters come first. */
import type { Param, Remark } from "../api/types";
import { capital, isAbout, valueOf } from "../code/value";
import { childrenNamed, type XmlElement } from "../document/parse";

const SMALL_TABLE = 3;

export function labelOf(name: string): string {
  return capital(name.replaceAll("-", " ")).replace(/\b(url|sql|xml|json|html|xsd|uri|dtd|ca)\b/gi, (word) =>
    word.toUpperCase(),
  );
}

/** What to call one and all of the elements whose names are no nouns. */
const NOUNS: Partial<Record<string, [string, string]>> = {
  in: ["value", "values in other sets"],
  also: ["choice", "further choices"],
  skip: ["rule", "records to skip"],
  carry: ["value", "values to carry"],
  start: ["code", "code at the start"],
  main: ["code", "code for each row"],
  end: ["code", "code at the end"],
};

export function nounOf(name: string): string {
  return NOUNS[name]?.[0] ?? name;
}

export function titleOf(name: string): string {
  return labelOf(NOUNS[name]?.[1] ?? name.replace(/(?<![aeiou])y$/, "ie").replace(/s?$/, "s"));
}

export function isContent({ kind }: Param): boolean {
  return kind === "statements" || kind === "script";
}

export function isGiven(element: XmlElement, param: Param): boolean {
  return param.kind === "elements"
    ? childrenNamed(element, param.name).length > 0
    : valueOf(element, param.name, isContent(param)) !== undefined;
}

/** Whether it matters with the element's other values, or is given all the same. */
export function applies(element: XmlElement, param: Param): boolean {
  const [other = "", values] = param.when?.split("=") ?? [];
  const value = valueOf(element, other)?.toLowerCase() ?? "";
  return !values || values.split("|").includes(value) || isGiven(element, param);
}

export function isMain(param: Param, table: Param[]): boolean {
  return param.required || !!param.main || (table.length <= SMALL_TABLE && table.includes(param));
}

/** Whether the parameter should be in view from the start. */
export function standsOut(element: XmlElement, param: Param, table: Param[], problems: Remark[]): boolean {
  return (
    isMain(param, table) ||
    isGiven(element, param) ||
    problems.some((problem) => isAbout(problem, element.path, param.name))
  );
}

/** Plain text parameters, for the attributes that the table does not have. */
export function strangers(element: XmlElement, table: Param[]): Param[] {
  return element.attributes
    .filter(({ name }) => !table.some((param) => param.name === name && param.kind !== "elements"))
    .map(({ name }) => ({ name, kind: "text", required: false, doc: "" }));
}

/** Where the data is, then what is computed, then the other settings, and last the tables. */
export function byImportance(a: Param, b: Param): number {
  const rank = (param: Param) => {
    if (param.kind === "elements") return 4;
    if (param.required || param.kind === "url") return 0;
    if (param.kind === "path") return 1;
    return param.kind === "expression" || isContent(param) || param.holds === "column" ? 2 : 3;
  };
  return rank(a) - rank(b);
}
