// The document model, on random files that are written in every manner that XML allows.
import assert from "node:assert/strict";
import { test } from "node:test";
import { dice, importSources } from "./sources.js";

const {
  parse,
  XmlError,
  Draft,
  difference,
  elementAt,
  follower,
  shownText,
  applyShown,
  toShown,
  fromShown,
  edit,
  loadJob,
  undo,
  redo,
  useDesigner,
} = await importSources(
  "document/parse",
  "document/draft",
  "document/splices",
  "document/follow",
  "text/shown",
  "store/edits",
  "store/store",
);

const SEEDS = 300;
const VALUES = [
  "x",
  "a < b && c > d",
  'say "hi"',
  "it's",
  `"'`,
  "é😀",
  "&amp;",
  "]]>",
  "one\ntwo",
  "a\tb",
  "a\r\nb",
  "-->",
  "${x}",
];
/** How a value may be spelled in a file, and what it then is. */
const SPELLINGS = [
  ["plain", "plain"],
  ["&lt;&#65;&#x1F600;", "<A😀"],
  ["&quot;&apos;", `"'`],
  ["a > b", "a > b"],
];

/** A file, and the tree that it stands for. */
function randomFile({ below, pick, some }) {
  const lineEnd = pick(["\n", "\r\n"]);
  const unit = pick(["  ", "\t", "    "]);
  let comments = 0;
  const comment = () => `<!-- ${comments++} <a b="c"> & -->`;
  const element = (depth) => {
    const tree = { name: pick(["map", "file-input", "é"]), attributes: {}, text: "", children: [] };
    const newLine = lineEnd + unit.repeat(depth);
    let source = `<${tree.name}`;
    for (const name of ["id", "from", "x"].filter(() => below(2))) {
      const [[spelling, value], quote] = [pick(SPELLINGS), pick(`"'`)];
      source += pick([" ", "  ", newLine + unit]) + name + pick(["=", "=", " = "]) + quote + spelling + quote;
      tree.attributes[name] = value;
    }
    const kind = depth ? below(depth < 3 ? 5 : 4) : 4;
    if (kind === 0) return { tree, source: source + pick(["/>", " />"]) };
    let content = pick(["", newLine, comment()]);
    if (kind === 2) [content, tree.text] = pick(SPELLINGS);
    if (kind === 3)
      [content, tree.text] = [`${pick(["", newLine])}<![CDATA[a < b${lineEnd}&c]]>`, "a < b\n&c"];
    if (kind === 4) {
      const gap = () =>
        pick([
          newLine + unit,
          newLine + unit,
          "",
          lineEnd + newLine + unit,
          ` ${comment()}${newLine}${unit}`,
        ]);
      const children = some(4, () => element(depth + 1));
      content = children.map((child) => gap() + child.source).join("") + pick([newLine, ""]);
      tree.children = children.map((child) => child.tree);
    }
    return { tree, source: `${source}>${content}</${tree.name}>` };
  };
  const { tree, source } = element(0);
  const prolog = pick(["", "\uFEFF"]) + pick(["", `<?xml version="1.0"?>${lineEnd}`]) + comment() + lineEnd;
  return { tree, lineEnd, text: prolog + source + pick(["", lineEnd]) };
}

function treeOf({ name, attributes, text, children }) {
  return {
    name,
    attributes: Object.fromEntries(attributes.map((each) => [each.name, each.value])),
    text,
    children: children.map(treeOf),
  };
}

function pathsOf(tree, path = []) {
  return [path, ...tree.children.flatMap((child, index) => pathsOf(child, [...path, index]))];
}

/** Makes an edit in the tree, and gives the same edit for a draft, with the element that it must stay within. */
function randomEdit({ below, pick }, tree) {
  const path = pick(pathsOf(tree));
  const at = (where) => where.reduce((node, index) => node.children[index], tree);
  const [node, outer, value] = [at(path), path.slice(0, -1), pick(VALUES)];
  const kind = below(path.length ? 6 : 4);
  const name = pick(["id", "from", "new"]);

  if (kind === 1) {
    Reflect.deleteProperty(node.attributes, name);
    return { path, name, make: (draft) => draft.set(path, name, null) };
  }
  if (kind === 2 && !node.children.length) {
    node.text = value;
    return { path, make: (draft) => draft.setText(path, value) };
  }
  if (kind === 3 && !node.text) {
    const index = below(node.children.length + 1);
    const fresh = {
      name: "new",
      attributes: { value },
      text: "",
      children: [{ name: "inner", attributes: {}, text: value, children: [] }],
    };
    node.children.splice(index, 0, JSON.parse(JSON.stringify(fresh)));
    return { path, make: (draft) => draft.insert(path, [fresh], index) };
  }
  if (kind === 4) {
    at(outer).children.splice(path.at(-1), 1);
    return { path: outer, loses: path, make: (draft) => draft.remove(path) };
  }
  if (kind === 5) {
    const { children } = at(outer);
    const index = below(children.length);
    children.splice(index, 0, ...children.splice(path.at(-1), 1));
    return { path: outer, make: (draft) => draft.move(path, index) };
  }
  node.attributes[name] = value;
  return { path, name, make: (draft) => draft.set(path, name, value) };
}

function forEachFile(check) {
  for (let seed = 1; seed <= SEEDS; seed++) {
    const random = dice(seed);
    const file = randomFile(random);
    try {
      check(file, random);
    } catch (error) {
      throw new Error(`seed ${seed}: ${JSON.stringify(file.text)}\n${error.message}`, { cause: error });
    }
  }
}

function edited(text, make) {
  const draft = new Draft(parse(text));
  make(draft);
  return draft.document.text;
}

const commentsIn = (text) => (text.match(/<!-- \d+/g) ?? []).sort();

test("reads the tree that a file stands for", () => {
  forEachFile(({ text, tree }) => assert.deepEqual(treeOf(parse(text).root), tree));
});

test("an edit has its effect, and changes only its own bytes", () => {
  forEachFile(({ text, tree, lineEnd }, random) => {
    for (let count = 0; count < 8; count++) {
      const { path, name, loses, make } = randomEdit(random, tree);
      const [before, after] = [parse(text), parse(edited(text, make))];
      assert.deepEqual(treeOf(after.root), tree);

      const [old, now] = [elementAt(before, path), elementAt(after, path)];
      assert.equal(after.text.slice(0, now.from), text.slice(0, old.from));
      assert.equal(after.text.slice(now.to), text.slice(old.to));
      const spelled = (source, element) =>
        element.attributes.filter((each) => each.name !== name).map(({ from, to }) => source.slice(from, to));
      assert.deepEqual(spelled(after.text, now), spelled(text, old));
      const inside = (source, { content }) => content && source.slice(content.from, content.to);
      if (name) assert.equal(inside(after.text, now), inside(text, old));

      const lost = loses ? elementAt(before, loses) : { from: 0, to: 0 };
      assert.deepEqual(commentsIn(after.text), commentsIn(text.slice(0, lost.from) + text.slice(lost.to)));
      assert.deepEqual([...new Set(after.text.match(/\r?\n/g))], [lineEnd]);
      text = after.text;
    }
  });
});

test("edits in one draft give what they give one at a time", () => {
  forEachFile(({ text, tree }, random) => {
    const edits = Array.from({ length: 10 }, () => randomEdit(random, tree));
    const together = edited(text, (draft) => edits.forEach(({ make }) => make(draft)));
    assert.equal(
      together,
      edits.reduce((sofar, { make }) => edited(sofar, make), text),
    );
  });
});

test("undo and redo give the same bytes", () => {
  forEachFile(({ text, tree }, random) => {
    loadJob({ path: "job.xml", saved: text, version: "", readOnly: false }, text);
    const texts = [text];
    for (let count = 0; count < 5; count++) {
      edit(randomEdit(random, tree).make);
      if (useDesigner.getState().text !== texts.at(-1)) texts.push(useDesigner.getState().text);
    }
    const after = (move) => () => (move(), useDesigner.getState().text);
    assert.deepEqual(texts.slice(1).map(after(undo)).reverse(), texts.slice(0, -1));
    assert.deepEqual(texts.slice(1).map(after(redo)), texts.slice(1));
  });
});

test("typing in the text view leaves the mark and the line ends as they are", () => {
  forEachFile(({ text, lineEnd }, { below }) => {
    const shown = shownText(text);
    const from = below(shown.length + 1);
    const to = Math.min(shown.length, from + below(30));
    const typed = applyShown(text, [{ from, to, insert: "a\nb" }]);
    assert.equal(toShown(text, fromShown(text, from)), from);
    assert.equal(
      typed,
      (text.match(/^\uFEFF/) ?? "") +
        `${shown.slice(0, from)}a\nb${shown.slice(to)}`.replaceAll("\n", lineEnd),
    );
  });
  assert.equal(applyShown("a\r\nb\nc", [{ from: 5, to: 5, insert: "d" }]), "a\r\nb\ncd");
});

test("writes in the manner of the file", () => {
  const text = "<job>\n\t<a x='1'/> <!-- of a -->\n\n\t<!-- of b -->\n\t<b><![CDATA[1]]></b>\n</job>";
  const change = (make) => difference(text, edited(text, make)).insert;
  assert.equal(
    change((draft) => draft.set([0], "x", "2")),
    "2",
  );
  assert.equal(
    change((draft) => draft.set([0], "y", 'k == "5"')),
    ` y='k == "5"'`,
  );
  assert.equal(
    change((draft) => draft.setText([1], "a < b")),
    "a < b",
  );
  assert.match(
    edited(text, (draft) => draft.insert([], [{ name: "n", children: [{ name: "c" }] }], 1)),
    /of a -->\n\t<n>\n\t\t<c\/>\n\t<\/n>\n\n\t<!-- of b/,
  );
  assert.equal(
    edited(text, (draft) => draft.remove(draft.insert([0], [{ name: "c" }]))),
    text,
  );
});

test("refuses what is not well formed, and says where", () => {
  const cases = [
    "|",
    "<job><a>|</job>",
    '<job a="1" |a="2"/>',
    '<job a="1 |< 2"/>',
    "<job>a |& b</job>",
    "<job>|&nbsp;</job>",
    "<job/>|<job/>",
    "<job/>|x",
    "|<!DOCTYPE job><job/>",
    '<job a="|&#x110000;"/>',
    "<job>|",
    `${"<a>".repeat(128)}|<a/>${"</a>".repeat(128)}`,
  ];
  for (const marked of cases)
    assert.throws(
      () => parse(marked.replace("|", "")),
      (error) => error instanceof XmlError && error.offset === marked.indexOf("|"),
      marked,
    );
});

test("finds steps again when they are moved, renamed, changed or removed", () => {
  const follow = follower(
    parse('<job><a id="x"/><b/><b n="1"/><c id="y"/><d/></job>'),
    parse('<job><c id="z"/><b n="1"/><b n="2"/><a id="x" n="1"/></job>'),
  );
  assert.deepEqual([[0, 7], [1], [2], [3], [4], []].map(follow), [[3, 7], [2], [1], [0], undefined, []]);
});
