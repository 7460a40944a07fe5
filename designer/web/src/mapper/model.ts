/** A map's element read as cards: its main input and lookups, its variables, and its outputs. */
import type { Analysis, Catalogue, ElementPath, Field, Param } from "../api/types";
import { attribute, childrenNamed, type XmlElement } from "../document/parse";
import { splitReference, tableOf } from "../graph/job";
import { componentNamed, factsOf } from "../store/analysis";

const VARIABLES_ROW = "Var";

/** The answer `reads`. */
export interface Reads {
  reads: { element: ElementPath; attribute: string; row: string; column: string }[];
  types: { element: ElementPath; type: string }[];
}

/** What code can read: a column of an input, or a variable. */
export interface Source {
  key: string;
  row: string;
  name: string;
  field?: Field;
  /** Of a variable. */
  element?: XmlElement;
}

export interface Card {
  key: string;
  kind: "main" | "lookup" | "variables" | "output";
  name: string;
  /** The map's own for its main input and its variables. */
  element: XmlElement;
  /** Absent while the columns are not known. */
  sources?: Source[];
  /** Its keys, variables or columns. */
  rows: XmlElement[];
}

export interface MapModel {
  step: XmlElement;
  inputs: Card[];
  variables: Card;
  outputs: Card[];
  /** Those of the inputs, and then the variables. */
  sources: Source[];
}

/** It stays the same when the map itself moves in the job. */
export function keyOf(path: ElementPath): string {
  return path.slice(1).join(".");
}

/** A name as code spells it. */
export function spelled(name: string): string {
  return name.replaceAll("-", "_");
}

export function sourceKey(row: string, name: string): string {
  return `${spelled(row)} ${name}`;
}

export function codeOf({ row, name }: Source): string {
  return /^[\p{L}_$][\p{L}\d_$-]*$/u.test(name)
    ? spelled(`${row}.${name}`)
    : `${spelled(row)}[${JSON.stringify(name)}]`;
}

export function nameOf(element: XmlElement): string {
  return attribute(element, element.name === "key" ? "column" : "name") ?? "";
}

function fieldsAt(analysis: Analysis | null, reference: string): Field[] | undefined {
  const { id, output } = splitReference(reference);
  const outputs = analysis?.steps.find((step) => step.id === id)?.outputs;
  const schema = outputs?.find(
    ({ name }) => output === undefined || spelled(name) === spelled(output),
  )?.schema;
  return schema === undefined ? undefined : analysis?.schemas[schema];
}

function inputCard(element: XmlElement, kind: Card["kind"], analysis: Analysis | null): Card {
  const from = attribute(element, "from") ?? "";
  const row = attribute(element, "as") ?? splitReference(from).id;
  const sources = fieldsAt(analysis, from)?.map((field) => ({
    key: sourceKey(row, field.name),
    row,
    name: field.name,
    field,
  }));
  return {
    key: keyOf(element.path) || kind,
    kind,
    name: row,
    element,
    sources,
    rows: childrenNamed(element, "key"),
  };
}

function outputCard(element: XmlElement): Card {
  const name = attribute(element, "name") ?? `into ${attribute(element, "into") ?? ""}`;
  return { key: keyOf(element.path), kind: "output", name, element, rows: childrenNamed(element, "column") };
}

export function readMap(step: XmlElement, analysis: Analysis | null): MapModel {
  const rows = childrenNamed(step, "variable");
  const sources = rows.map((element) => ({
    key: sourceKey(VARIABLES_ROW, nameOf(element)),
    row: VARIABLES_ROW,
    name: nameOf(element),
    element,
  }));
  const variables: Card = {
    key: "variables",
    kind: "variables",
    name: "Variables",
    element: step,
    sources,
    rows,
  };
  const inputs = [
    inputCard(step, "main", analysis),
    ...childrenNamed(step, "lookup").map((lookup) => inputCard(lookup, "lookup", analysis)),
  ];
  return {
    step,
    inputs,
    variables,
    outputs: childrenNamed(step, "output").map(outputCard),
    sources: [...inputs, variables].flatMap((card) => card.sources ?? []),
  };
}

/** The parameters of a map's element, given the names of the elements that lead to it from the map. */
export function paramsOf(catalogue: Catalogue | null, ...way: string[]): Param[] {
  if (!catalogue) return [];
  return way.reduce(
    (table, name) =>
      tableOf(
        catalogue,
        table.find((param) => param.name === name && param.kind === "elements"),
      ),
    tableOf(catalogue, componentNamed(catalogue, "map")),
  );
}

export function idOf(step: XmlElement, analysis: Analysis | null): string {
  return attribute(step, "id") ?? factsOf(analysis, step.path)?.id ?? "";
}
