// The rows at an output, the rejects, and the way back to their bytes.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { stepNamed } from "./gestures.js";
import { designerTest, eventually } from "./harness.js";

const job = (steps) => `<job name="test" format="1">${steps}</job>`;
const cell = (page, name) => page.getByRole("gridcell", { name, exact: true });
const source = (page) => page.getByRole("complementary", { name: "Source" });
const clipboard = (page) => page.evaluate("navigator.clipboard.readText()");

async function preview(page, id) {
  await stepNamed(page, id).getByText(id, { exact: true }).click();
  await page.getByRole("tab", { name: "Preview", exact: true }).click();
}

designerTest(
  "follows the selection and the edits, and stops before an effect",
  {
    "a.csv": 'name,age\nAnn,31\n"",7\nCy,\n',
    "job.xml": job(`
      <file-input-delimited id="read" file="a.csv"><column name="name"/><column name="age" type="int"/></file-input-delimited>
      <filter id="grown" from="read" condition="age == null || age > 30"/>
      <file-touch id="mark" from="grown" file="mark"/>`),
  },
  async ({ page, folder }) => {
    await preview(page, "read");
    await page.getByRole("columnheader", { name: "age int" }).waitFor();
    await cell(page, "empty").waitFor();
    await cell(page, "null").waitFor();

    await preview(page, "grown");
    await page.getByRole("status").getByText("2 rows").waitFor();
    await page.getByLabel("Rows to preview").selectOption("Output else");
    await cell(page, "7").waitFor();
    await page.getByRole("complementary", { name: "Settings" }).getByLabel("Condition").click();
    await page.keyboard.press("End");
    await page.keyboard.type("0");
    await cell(page, "Ann").click();
    await source(page).getByText("name: 3 bytes at 0").waitFor();

    await preview(page, "mark");
    await page.getByText("A preview does not run mark").waitFor();
    await page.getByRole("button", { name: "Preview its input" }).click();
    await cell(page, "Cy").waitFor();
    assert(!existsSync(join(folder, "mark")));
  },
);

const WIDE = Array.from({ length: 300 }, (_, column) => `c${column}`);

designerTest(
  "moves and copies by keyboard, draws only what is in sight, and shows a long value whole",
  {
    "a.csv": [
      WIDE,
      [`${"x".repeat(3000)}end`, ...WIDE.slice(1)],
      ...Array(99).fill(WIDE.map((_, i) => i)),
    ].join("\n"),
    "job.xml": job('<file-input-delimited id="read" file="a.csv"/>'),
  },
  async ({ page }) => {
    await preview(page, "read");
    await page.getByRole("gridcell").first().click();
    await source(page).getByRole("button", { name: "Show all" }).click();
    await source(page).getByLabel("Value").getByText("xend").waitFor();
    await page.getByRole("gridcell").first().click();
    for (const key of ["Escape", "Control+End", "Shift+ArrowLeft", "Shift+ArrowUp", "Control+c"])
      await page.keyboard.press(key);
    await page.getByRole("columnheader", { name: "c299" }).waitFor();
    await eventually(async () => assert.equal(await clipboard(page), "298\t299\n298\t299"));
    assert((await page.getByRole("gridcell").count()) < 600);
    assert.equal(await source(page).count(), 0);
  },
);

designerTest(
  "leads from a computed value and from a reject to the bytes of a mainframe record",
  {
    "a.cpy": "       01 R.\n          05 CODE PIC X(2).\n          05 AMOUNT PIC S9(3) COMP-3.\n",
    "a.dat": Buffer.from("c1c2123cc3c44b4b", "hex"),
    "job.xml": job(`
      <file-input-ebcdic id="read" file="a.dat" copybook="a.cpy" record-format="fixed" die-on-error="false"/>
      <map id="twice" from="read"><output name="out"><column name="double" value="AMOUNT * 2"/></output></map>
      <sort id="order" from="twice" by="double"/>`),
  },
  async ({ page }) => {
    await preview(page, "twice");
    await cell(page, "246").click();
    await source(page).getByText("Computed from AMOUNT").waitFor();
    await source(page).getByText("record 1, offset 0").waitFor();
    await preview(page, "order");
    await source(page).getByText("The way back ends at order").waitFor();

    await page.getByRole("button", { name: "1 reject" }).click();
    await source(page).getByText("record 2, offset 4").waitFor();
    await source(page).getByText("AMOUNT: 2 bytes at 2").waitFor();

    await page.getByRole("button", { name: "Run", exact: true }).click();
    await page.getByText("Done in").waitFor();
    await page.getByRole("tab", { name: "Rejects" }).click();
    await page.getByRole("tab", { name: "Of the last run", selected: true }).waitFor();
    await cell(page, "AMOUNT").click();
    await source(page).getByRole("button", { name: "Workbench" }).click();
    await page.getByRole("heading", { name: /workbench/i }).waitFor();
  },
);

designerTest(
  "shows markup in data, in a column's name and in a reason as text",
  {
    "a.csv": "<i>name</i>,n\n<img src=x>,1\nplain,<b>2</b>\n",
    "job.xml": job(`<file-input-delimited id="read" file="a.csv">
      <column name="&lt;i>name&lt;/i>"/><column name="n" type="int"/></file-input-delimited>`),
  },
  async ({ page }) => {
    const markup = page.getByRole("tabpanel").locator("img, b, i:not(:empty)");
    await preview(page, "read");
    await page.getByRole("columnheader", { name: "<i>name</i>" }).waitFor();
    await cell(page, "<img src=x>").click();
    await source(page).getByLabel("Value").getByText("<img src=x>").waitFor();
    assert.equal(await markup.count(), 0);
    await page.getByRole("tab", { name: "Rejects" }).click();
    await source(page).getByText('"<b>2</b>"').waitFor();
    await page.getByText("A run stops at the first").waitFor();
    assert.equal(await markup.count(), 0);
  },
);

let asked = 0;
const server = createServer((_, response) => response.end(`v\nanswer ${++asked}\n`)).unref();
await once(server.listen(0, "127.0.0.1"), "listening");

designerTest(
  "asks a server only when the user does",
  {
    "job.xml": job(
      `<file-input-delimited id="read" file="http://127.0.0.1:${server.address().port}/a.csv"/>`,
    ),
  },
  async ({ page }) => {
    await preview(page, "read");
    await page.getByRole("button", { name: "Connect and preview" }).click();
    await cell(page, "answer 1").waitFor();
    await page.getByLabel("Records to read of each source").selectOption("Up to 100,000");
    await page.getByText("These rows are from before the last change").waitFor();
    assert.equal(asked, 1);
  },
);
