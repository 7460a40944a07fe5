// The example split-by-record-type, built from an empty folder with mouse and keyboard, and run.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { URL } from "node:url";
import { drag, middleOf, pick, portOf, rename, saved, stepNamed } from "./gestures.js";
import { designerTest, eventually } from "./harness.js";

const example = (name) =>
  readFileSync(new URL(`../../../examples/split-by-record-type/${name}`, import.meta.url));
const FILES = { "transactions.dat": example("transactions.dat"), "layout.cpy": example("layout.cpy") };
const KINDS = [
  { id: "header", digit: 1, record: "HEADER", skip: "HDRRECID" },
  { id: "detail", digit: 5, record: "PAYMENT", skip: "PAYRECID" },
  { id: "trailer", digit: 9, record: "TRAILER", skip: "TRLRECID" },
];

designerTest("builds the job that routes record types, and runs it", FILES, async (designer) => {
  const { page } = designer;
  const settings = page.getByRole("complementary", { name: "Settings" });
  const press = (name) => settings.getByRole("button", { name, exact: true }).click();
  const showMore = () => settings.getByRole("button", { name: "More settings" }).last().click();
  const type = async (label, text) => {
    await settings.getByRole("textbox", { name: label, exact: true }).click();
    await page.keyboard.press("Control+a");
    await page.keyboard.type(text);
  };
  const choose = async (label, text) => {
    await settings.getByRole("combobox", { name: label, exact: true }).click();
    await page.keyboard.type(text);
    await page.keyboard.press("Enter");
  };
  const addAfter = async (step, words, id) => {
    await stepNamed(page, step).click();
    await page.keyboard.press("a");
    await pick(page, "Add a step", words);
    await rename(page, id);
  };

  await page.getByRole("main").getByRole("button", { name: "New job" }).click();
  await page.keyboard.type("split\n");
  await press("Add context");
  await type("Name of context 1", "data");
  await choose("Type of context 1", "path");
  await type("Default of context 1", "transactions.dat");

  await page.getByRole("button", { name: "Add a step" }).click();
  await pick(page, "Add a step", "read mainframe");
  await rename(page, "read");
  await type("File", "${data}");
  await press("Add column");
  await type("Name of column 1", "recid");
  await type("Picture of column 1", "X");
  await press("Add column");
  await type("Name of column 2", "filler");
  await choose("Type of column 2", "bytes");
  await type("Picture of column 2", "X(1099)");

  await addAfter("read", "map", "route");
  await showMore();
  await type("As", "row1");
  for (const [index, { digit }] of KINDS.entries()) {
    if (index) await press("Add output");
    await type(`Name of output ${index + 1}`, `rec${digit}`);
    await type(`Filter of output ${index + 1}`, index ? `recid == "${digit}"` : 'row1.recid.equals("1")');
  }

  // Each is added after the map, which gives it the next output that is free.
  for (const { id, record, skip } of KINDS) {
    await addAfter("route", "extract ebcdic", id);
    await type("Field", "filler");
    await type("Copybook", "layout.cpy");
    await type("Record", record);
    await type("Skip", skip);
    await addAfter(id, "print", `show_${id}`);
    await showMore();
    await settings.getByRole("checkbox", { name: "Print name" }).click();
  }

  await stepNamed(page, "read").hover();
  const { x, y } = await middleOf(portOf(page, "read", "Trigger"));
  await drag(page, { x, y }, { x, y: y + 160 });
  await pick(page, "Add a step", "java");
  await rename(page, "done");
  await type("Code", 'System.out.println(globalMap.get("read_NB_LINE") + " records");');
  assert.match(await saved(designer, "split.xml"), /<trigger from="read" on="subjob-ok" to="done"\/>/);

  await page.getByRole("button", { name: "Run", exact: true }).click();
  await page.getByText("Done in").waitFor();
  await page.getByRole("img", { name: "Link from route.rec5 to detail" }).getByText("5").waitFor();
  await page.getByRole("tab", { name: "Console" }).click();
  const expected = example("expected/stdout").toString().trim();
  await eventually(async () => assert((await page.getByRole("tabpanel").innerText()).includes(expected)));
});
