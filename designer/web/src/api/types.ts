/** The shapes that more than one part of the page exchanges with the engine. */

/** The numbers of the element children that lead from the root to an element. The root is `[]`. */
export type ElementPath = number[];

export interface JobRequest {
  path: string;
  text: string;
  contexts: Record<string, string>;
  contextSet?: string;
}

export type ParamKind =
  | "text"
  | "path"
  | "url"
  | "boolean"
  | "integer"
  | "duration"
  | "size"
  | "choice"
  | "column"
  | "expression"
  | "statements"
  | "script"
  | "inlet"
  | "schema"
  | "elements";

export interface Param {
  name: string;
  kind: ParamKind;
  doc: string;
  fallback?: string;
  required: boolean;
  /** Of a choice; of a list of columns, the words that may follow each. */
  choices?: string[];
  /** Shown unfolded, as a required one is. */
  main?: boolean;
  holds?: "secret" | "lines" | "folder" | "step" | "column" | "columns" | "new-column";
  /** It matters only while another has one of some values: "type=date|timestamp". */
  when?: string;
  /** Its value is the id of a step. */
  namesStep?: boolean;
  /** Of elements: an index into `Catalogue.tables`, since elements may nest themselves. */
  table?: number;
}

export interface Port {
  name: string;
  doc?: string;
  optional?: boolean;
}

export interface Component {
  name: string;
  summary: string;
  family: string;
  outsideEffects: boolean;
  /** The answer `propose` can work out its columns. */
  proposes: boolean;
  inputs: Port[];
  outputs: Port[];
  table: number;
}

export interface Catalogue {
  components: Component[];
  /** The elements that are not steps: job, context, trigger and so on. */
  others: Component[];
  /** The table of the parameters that every step has. */
  common: number;
  tables: Param[][];
}

export interface Field {
  name: string;
  type: string;
  length?: number;
  scale?: number;
  required?: boolean;
  pattern?: string;
  members?: Field[];
}

export interface Remark {
  step?: string;
  element?: ElementPath;
  attribute?: string;
  line?: number;
  /** The place within the attribute's code, from 1, in characters. `line` is the file's. */
  codeLine?: number;
  column?: number;
  message: string;
}

export interface StepFacts {
  /** Also for a step that has none written. */
  id: string;
  element: ElementPath;
  /** An index into `Analysis.schemas`, as is an output's; absent if the columns are not known. */
  input?: number;
  outputs: { name: string; schema?: number }[];
}

export interface Analysis {
  steps: StepFacts[];
  schemas: Field[][];
  problems: Remark[];
  notes: Remark[];
}

/** A step of `--report`. */
export interface StepCounts {
  id: string;
  component: string;
  NB_LINE: number;
  NB_LINE_REJECT: number;
  ERROR_MESSAGE: string | null;
  runs: number;
  rows_in: number;
  rows_out: Record<string, number>;
  filtered: number;
  rejected: number;
  counts: Record<string, number>;
  seconds: number;
}

export interface Edit {
  element: ElementPath;
  /** Absent for the element's text. */
  attribute?: string;
  /** Null removes it. */
  value: string | null;
}
