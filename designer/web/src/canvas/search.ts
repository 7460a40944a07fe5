/** Finding a component by its name, its summary, or what people call the task. */
import type { Component } from "../api/types";

/** Words that people bring from SQL, spreadsheets and other tools, by a part of the names that they mean. */
const ALSO_CALLED: Record<string, string> = {
  input: "read source load open import",
  output: "write save sink target export",
  delimited: "csv tsv comma separated text",
  positional: "fixed width flat",
  excel: "xlsx xls spreadsheet sheet workbook",
  ebcdic: "cobol copybook mainframe packed comp-3 vsam",
  database: "sql db table query postgres postgresql mysql mariadb sqlite odbc",
  message: "queue amqp rabbitmq jms broker mom",
  map: "join lookup merge select compute calculate derive formula expression rename columns route transform tmap",
  filter: "where condition if split",
  aggregate: "group by sum count total average min max summarize",
  sort: "order by rank",
  unique: "distinct duplicates deduplicate dedupe uniq",
  unite: "union append concatenate merge",
  sample: "limit top head first random",
  convert: "cast type parse",
  normalize: "explode unnest split",
  "change-capture": "diff compare cdc delta",
  "check-schema": "validate",
  "log-row": "print show console debug",
  http: "rest api url download web",
  mail: "email smtp",
  ftp: "sftp upload download",
  java: "script code",
  command: "shell exec system",
  archive: "zip gzip tar compress",
  "run-job": "child subjob call",
  die: "fail abort error",
};

/** In the palette's order. Any other family follows. */
const FAMILIES = [
  "files",
  "mainframe",
  "rows",
  "databases",
  "network",
  "messages",
  "code",
  "control",
  "system",
  "context",
];

/** What most jobs are made of. These win a tie, in this order. */
const USUAL = [
  "file-input-delimited",
  "file-input-ebcdic",
  "map",
  "filter",
  "aggregate",
  "sort",
  "log-row",
  "file-output-delimited",
];

function rankIn(list: string[], name: string): number {
  return list.includes(name) ? list.indexOf(name) : list.length;
}

function wordsOf(text: string): string[] {
  return text
    .toLowerCase()
    .split(/[^\p{L}\d]+/u)
    .filter(Boolean);
}

function score({ name, summary, family }: Component, query: string[]): number {
  const aliases = Object.entries(ALSO_CALLED).filter(([part]) => `-${name}-`.includes(`-${part}-`));
  const fields: [words: string[], weight: number][] = [
    [wordsOf(name), 8],
    [wordsOf(aliases.map(([, words]) => words).join(" ")), 6],
    [wordsOf(`${family} ${summary}`), 2],
  ];
  const points = query.map((word) =>
    Math.max(
      ...fields.map(([words, weight]) =>
        words.includes(word) ? weight + 1 : words.some((each) => each.startsWith(word)) ? weight : 0,
      ),
    ),
  );
  const [bare, typed] = [name.replaceAll("-", ""), query.join("")];
  // With a t before it, that is the name in Talend.
  if (bare === typed || `t${bare}` === typed) return Infinity;
  return points.includes(0) ? Number(bare.includes(typed)) : points.reduce((sum, each) => sum + each, 0);
}

/** The best match first; of equal ones, those that are `likely`, and then the usual ones. */
export function findComponents(
  components: Component[],
  query: string,
  likely?: (component: Component) => boolean,
): Component[] {
  const words = wordsOf(query);
  return components
    .map((component) => ({
      component,
      points: words.length ? score(component, words) : 1,
      tie: Number(!!likely?.(component)),
    }))
    .filter(({ points }) => points > 0)
    .sort(
      (a, b) =>
        b.points - a.points ||
        b.tie - a.tie ||
        rankIn(USUAL, a.component.name) - rankIn(USUAL, b.component.name) ||
        rankIn(FAMILIES, a.component.family) - rankIn(FAMILIES, b.component.family) ||
        a.component.name.localeCompare(b.component.name),
    )
    .map(({ component }) => component);
}

export function byFamily(components: Component[]): [string, Component[]][] {
  const families = [...new Set(components.map(({ family }) => family))].sort(
    (a, b) => rankIn(FAMILIES, a) - rankIn(FAMILIES, b),
  );
  const sorted = findComponents(components, "");
  return families.map((family) => [family, sorted.filter((component) => component.family === family)]);
}
