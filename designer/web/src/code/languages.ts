/** Just enough of each language to colour it. The engine is the one that parses. */
import { StreamLanguage, type StringStream } from "@codemirror/language";

/** A template is text with Java in `${…}`, as SQL is too. */
export type Language = "java" | "sql" | "template";

const words = (list: string) => new Set(list.split(" "));

const JAVA_KEYWORDS = words(
  "boolean break byte case catch char class continue default do double else final finally float for if import " +
    "instanceof int long new private public return short static switch throw throws try var void while",
);
const SQL_KEYWORDS = words(
  "all alter and as asc between by call case create cross delete desc distinct drop else end exists from full " +
    "group having in inner insert into is join left like limit merge not null on or order outer right select set " +
    "table then truncate union update using values when where with",
);

interface State {
  inComment: boolean;
  /** The braces that are open, from that of a `${` on. */
  braces: number;
}

function comment(stream: StringStream, state: State, lineMark: string): boolean {
  if (!state.inComment && stream.match(lineMark)) {
    stream.skipToEnd();
    return true;
  }
  if (!state.inComment && !stream.match("/*")) return false;
  state.inComment = !stream.match(/^.*?\*\//);
  if (state.inComment) stream.skipToEnd();
  return true;
}

function java(stream: StringStream, state: State): string | null {
  if (comment(stream, state, "//")) return "comment";
  if (stream.match(/^(["'])(\\.|(?!\1).)*\1?/)) return "string";
  if (stream.match(/^\d[\w.]*/)) return "number";
  if (!stream.match(/^[\p{L}_$][\p{L}\d_]*/u)) {
    stream.next();
    return null;
  }
  const word = stream.current();
  if (/^(true|false|null)$/.test(word)) return "bool";
  if (JAVA_KEYWORDS.has(word)) return "keyword";
  return /^[A-Z][a-z]/.test(word) && stream.string[stream.start - 1] !== "." ? "typeName" : null;
}

function sql(stream: StringStream, state: State): string | null {
  if (comment(stream, state, "--")) return "comment";
  if (stream.match(/^'[^']*'?/)) return "string";
  if (stream.match(/^\d[\w.]*/)) return "number";
  if (!stream.match(/^\w+|^"[^"]*"/)) stream.next();
  return SQL_KEYWORDS.has(stream.current().toLowerCase()) ? "keyword" : null;
}

function plain(stream: StringStream): null {
  if (!stream.match("$${")) stream.next();
  return null;
}

function withHoles(outside: typeof java): typeof java {
  return (stream, state) => {
    if (!state.inComment && stream.match(state.braces ? /^[{}]/ : "${")) {
      state.braces += stream.current() === "}" ? -1 : 1;
      return "keyword";
    }
    return state.braces ? java(stream, state) : outside(stream, state);
  };
}

function define(token: typeof java): StreamLanguage<State> {
  return StreamLanguage.define({ startState: () => ({ inComment: false, braces: 0 }), token });
}

export const LANGUAGES: Record<Language, StreamLanguage<State>> = {
  java: define(java),
  sql: define(withHoles(sql)),
  template: define(withHoles(plain)),
};
