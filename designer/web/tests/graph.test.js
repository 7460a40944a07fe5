// Edits of a job in terms of its steps, with the engine's own descriptors and no browser.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import process from "node:process";
import { test } from "node:test";
import { URL } from "node:url";
import { importSources } from "./sources.js";

const graph = await importSources(
  ...["parse", "draft"].map((name) => `document/${name}`),
  ...["job", "geometry", "arrange", "rewrite", "links", "steps", "fragments", "routes", "balance"].map(
    (name) => `graph/${name}`,
  ),
  "canvas/search",
);

const ask = (name, question = {}) =>
  JSON.parse(
    execFileSync(process.env.MILLRACE, ["design", "--answer", name], {
      input: JSON.stringify(question),
      maxBuffer: 1 << 24,
    }),
  );
const catalogue = ask("components");
const component = (name) => catalogue.components.find((each) => each.name === name);
const jobText = (...lines) => `<job>\n${lines.map((line) => `  ${line}\n`).join("")}</job>\n`;
const read = (text) => graph.readJob(graph.parse(text), catalogue);
const port = (step, name) => ({ step, port: name });
const withoutLayout = (text) => text.replace(/ {2}<layout>[^]*<\/layout>\n/, "");

function rewritten(text, change) {
  const rewrite = new graph.Rewrite(new graph.Draft(graph.parse(text)), catalogue);
  change(rewrite);
  rewrite.finish();
  return rewrite.draft.document.text;
}

const EXAMPLES = new URL("../../../examples/", import.meta.url);
const examples = readdirSync(EXAMPLES)
  .filter((name) => !["bench", "c-library"].includes(name))
  .map((name) => readFileSync(new URL(`${name}/job.xml`, EXAMPLES), "utf8"));

test("knows each step by the engine's id, and arranges the examples with no overlap", () => {
  for (const text of [...examples, jobText("<sort/>", '<filter id="sort_2"/>', "<sort/>", "<log-row/>")]) {
    const job = read(text);
    assert.deepEqual(
      job.steps.map(({ id }) => id),
      ask("check", { path: "job.xml", text }).steps.map(({ id }) => id),
    );
    const boxes = job.steps.map((step) => graph.boxOf(step, graph.placesOf(job)));
    assert(!boxes.some((box, index) => boxes.slice(index + 1).some((other) => graph.overlap(box, other))));
    for (const { source, target } of job.links)
      assert(graph.placesOf(job).get(source.key).x < graph.placesOf(job).get(target.key).x);
  }
});

test("moving steps changes nothing but the layout", () => {
  for (const text of examples) {
    assert.equal(
      rewritten(text, () => undefined),
      text,
    );
    const { key } = read(text).steps.at(-1);
    const moved = rewritten(text, (rewrite) => rewrite.place(key, { x: -80, y: 800 }));
    assert.equal(withoutLayout(moved), text);
    assert.equal(
      rewritten(moved, (rewrite) => rewrite.place(key, { x: -88, y: 800 })),
      moved.replace('x="-80"', 'x="-88"'),
    );
  }
});

test("links by each kind of inlet, and writes an id once it is needed", () => {
  const text = rewritten(
    jobText("<filter/>", "<sort/>", '<map><output name="a"/></map>', "<unite/>", "<change-capture/>"),
    (rewrite) => {
      graph.link(rewrite, port("filter_1", "out"), port("map_1", "from"));
      graph.link(rewrite, port("filter_1", "else"), port("unite_1", "new input"));
      graph.link(rewrite, port("filter_1", "reject"), port("unite_1", "new input"));
      graph.link(rewrite, port("map_1", "a"), port("change_capture_1", "after"));
    },
  );
  assert.equal(
    text,
    jobText(
      '<filter id="filter_1"/>',
      "<sort/>",
      '<map id="map_1" from="filter_1"><output name="a"/></map>',
      "<unite>",
      '  <input from="filter_1.else"/>',
      '  <input from="filter_1.reject"/>',
      "</unite>",
      '<change-capture after="map_1.a"/>',
    ),
  );
  const job = read(text);
  assert(graph.whyNotLinked(job, job.byKey.get("change_capture_1"), job.byKey.get("filter_1")));
  assert(graph.whyNotTriggered(job, job.byKey.get("unite_1"), job.byKey.get("map_1")));
  assert.equal(graph.whyNotTriggered(job, job.byKey.get("unite_1"), job.byKey.get("sort_1")), undefined);
});

test("a step without an id keeps its place when the one before it goes", () => {
  const at = (step, x) => `  <at step="${step}" x="${x}" y="0"/>`;
  const text = jobText(
    '<sort by="a"/>',
    '<sort by="b"/>',
    "<layout>",
    at("sort_1", 0),
    at("sort_2", 400),
    "</layout>",
  );
  assert.equal(
    rewritten(text, (rewrite) => graph.remove(rewrite, [0], true)),
    jobText('<sort by="b"/>', "<layout>", at("sort_1", 400), "</layout>"),
  );
  assert.equal(
    rewritten(text, (rewrite) => graph.remove(rewrite, [0, 1], true)),
    jobText(),
  );
});

test("deleting reconnects rows but not rejects, and takes triggers along", () => {
  const rest = [
    '<log-row from="c"/>',
    '<log-row from="b.reject"/>',
    '<java id="j"/>',
    '<trigger from="c" on="ok" to="j"/>',
  ];
  const text = jobText('<loop id="a"/>', '<sort id="b" from="a"/>', '<sort id="c" from="b"/>', ...rest);
  const left = (from) => jobText('<loop id="a"/>', `<log-row${from}/>`, "<log-row/>", '<java id="j"/>');
  assert.equal(
    rewritten(text, (rewrite) => graph.remove(rewrite, [1, 2], true)),
    left(' from="a"'),
  );
  assert.equal(
    rewritten(text, (rewrite) => graph.remove(rewrite, [1, 2], false)),
    left(""),
  );
});

test("a step put into a link takes its turn, and code keeps its name for the row", () => {
  const text = jobText(
    '<loop id="a"/>',
    '<filter from="a" condition="1+a.value > 1"/>',
    '<log-row from="a"/>',
  );
  const spliced = rewritten(text, (rewrite) =>
    graph.splice(rewrite, graph.addStep(rewrite, component("sort")), "filter_1/from"),
  );
  assert.equal(
    withoutLayout(spliced),
    jobText(
      '<loop id="a"/>',
      '<sort id="sort_1" from="a"/>',
      '<filter from="sort_1" condition="1+a.value > 1" as="a"/>',
      '<log-row from="a"/>',
    ),
  );
  const places = graph.placesOf(read(spliced));
  assert(places.get("sort_1").x + graph.STEP_WIDTH < places.get("filter_1").x);
});

test("renaming reaches every reference, and no other step's", () => {
  const named = (id) =>
    jobText(
      `<loop id="${id}"/>`,
      '<loop id="ab"/>',
      `<map from="ab"><lookup from="${id}.reject"/></map>`,
      `<file-input-json schema-of="${id}" file="a"/>`,
      `<database-commit connection="${id}"/>`,
      `<trigger from="${id}" on="ok" to="ab"/>`,
      `<trigger from="ab" on="ok" to="${id}"/>`,
      `<note step="${id}" text="a"/>`,
    );
  const placed = rewritten(named("a"), (rewrite) => rewrite.place("a"));
  const renamed = rewritten(placed, (rewrite) => graph.rename(rewrite, "a", "z", []));
  assert.equal(withoutLayout(renamed), named("z"));
  assert.deepEqual(graph.placesOf(read(renamed)).get("z"), graph.placesOf(read(placed)).get("a"));
});

test("pasted steps get ids of their own, and keep only links that lead somewhere", () => {
  const steps = [
    '<loop id="a"/>',
    '<sort id="b" from="a"/>',
    '<log-row from="b"/>',
    '<java id="j"/>',
    '<trigger from="b" on="ok" to="j"/>',
  ];
  const text = jobText(...steps);
  const copied = graph.copy(read(text), [1, 2, 3]);
  const pasted = (into, what = copied) =>
    withoutLayout(rewritten(into, (rewrite) => graph.paste(rewrite, what)));
  assert.equal(
    pasted(text),
    jobText(
      ...steps,
      '<sort id="b_2" from="a"/>',
      '<log-row from="b_2"/>',
      '<java id="j_2"/>',
      '<trigger from="b_2" on="ok" to="j_2"/>',
    ),
  );
  assert.equal(pasted(jobText()), jobText('<sort id="b"/>', ...steps.slice(2)));
  assert.equal(pasted(jobText(), text), text);
  for (const other of ["plain words", "<p>markup</p>", "<sort"]) assert.equal(pasted(text, other), text);
});

test("a pasted step brings the contexts that it needs", () => {
  const [out, file] = ['<context name="out"/>', '<context name="file"/>'];
  const writer = '<file-output-json file="${out}/file"/>';
  const copied = graph.copy(read(jobText(file, out, writer)), [2]);
  const pasted = (into) => withoutLayout(rewritten(into, (rewrite) => graph.paste(rewrite, copied)));
  assert.equal(pasted(jobText("<sort/>")), jobText(out, "<sort/>", writer));
  assert.equal(pasted(jobText(out)), jobText(out, writer));
});

test("a trigger goes round the steps between its ends", () => {
  const at = (step, y) => `<at step="${step}" x="0" y="${y}"/>`;
  const steps = ["a", "b", "c"].map((id) => `<java id="${id}"/>`);
  const job = read(
    jobText(
      ...steps,
      '<trigger from="a" on="ok" to="c"/>',
      `<layout>${at("a", 0)}${at("b", 120)}${at("c", 240)}</layout>`,
    ),
  );
  const { points } = graph.routeTrigger(job, job.triggers[0], graph.placesOf(job));
  assert(points.find(({ y }) => y > 120).x < 0 && points.findLast(({ y }) => y < 120).x < 0);
});

test("counts add up, whatever a step does with its rows", () => {
  const job = read(
    jobText(
      '<loop id="a"/>',
      '<map id="m" from="a"/>',
      '<file-output-json id="w" from="m"/>',
      '<java id="j"/>',
    ),
  );
  const sum = (id, rows_in, rows_out, filtered, rejected) => {
    const { total, parts } = graph.balanceOf(job.byKey.get(id), {
      runs: 3,
      rows_in,
      rows_out,
      filtered,
      rejected,
    });
    return [total, ...parts.map(({ text }) => text)].join("; ");
  };
  assert.equal(sum("a", 0, { out: 9, reject: 1 }, 0, 1), "10 read; 9 out; 1 rejected");
  assert.equal(sum("m", 1200, { x: 3 }, 2, 0), "1,200 in; 3 out; 2 filtered; 1,195 absorbed");
  assert.equal(sum("m", 2, { x: 2, y: 1 }, 0, 0), "2 in + 1 made; 3 out");
  assert.equal(sum("j", 0, { out: 0 }, 0, 0), "ran 3 times");
  assert.equal(sum("w", 2, {}, 0, 0), "2 in; 2 written");
});

test("finds steps by the words that people use", () => {
  const wanted = {
    csv: "file-input-delimited",
    "write csv": "file-output-delimited",
    join: "map",
    group: "aggregate",
    where: "filter",
    copybook: "file-input-ebcdic",
    tLogRow: "log-row",
    distinct: "unique",
    sor: "sort",
  };
  for (const [query, name] of Object.entries(wanted))
    assert.equal(graph.findComponents(catalogue.components, query)[0]?.name, name, query);
  assert.deepEqual(graph.findComponents(catalogue.components, "zzz"), []);
});
