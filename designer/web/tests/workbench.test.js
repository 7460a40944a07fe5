// The copybook workbench.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { truncateSync } from "node:fs";
import { join } from "node:path";
import { saved, stepNamed } from "./gestures.js";
import { designerTest, eventually } from "./harness.js";

function copybook(...entries) {
  return entries.map((entry) => `       ${entry}.\n`).join("");
}

function job(options) {
  const step = `<file-input-ebcdic id="read" file="pay.dat" copybook="pay.cpy"${options}/>`;
  return `<job name="pay" format="1">\n  <!-- kept -->\n  ${step}\n</job>\n`;
}

const PAY = copybook(
  "01 PAY",
  "05 ID PIC 9(6)",
  "05 NAME PIC X(24)",
  "05 AMOUNT PIC 9(5)V99",
  "05 FEE PIC 999",
);

function pay(number, { name = "ANN", amount = "0012345", fee = "010" } = {}) {
  return String(number).padStart(6, "0") + name.padEnd(24) + amount + fee;
}

function many(count, recordOf) {
  return Buffer.from(Array.from({ length: count }, (_, index) => recordOf(index + 1)).join(""), "latin1");
}

async function openStep(page) {
  await stepNamed(page, "read").dblclick();
  await page.getByRole("grid", { name: "Fields" }).waitFor();
}

function fieldRow(page, name) {
  return page.getByRole("grid", { name: "Fields" }).getByRole("row").filter({ hasText: name });
}

function says(page, label, words) {
  return page.getByRole("status", { name: label }).filter({ hasText: words }).waitFor();
}

async function isAt(page, record, field) {
  await page.getByRole("heading", { name: `Record ${record}`, exact: true }).waitFor();
  await fieldRow(page, field)
    .and(page.getByRole("row", { selected: true }))
    .waitFor();
}

designerTest(
  "puts a wrong code page and framing right, in the job's text",
  {
    "job.xml": job(' record-format="fixed"'),
    "pay.cpy": PAY,
    "pay.dat": many(30, (n) => `\0,\0\0${pay(n)}`),
  },
  async (designer) => {
    const { page } = designer;
    await openStep(page);
    await says(page, "Bad fields", /^\d+ bad fields/);
    await page.getByRole("button", { name: "Read with encoding" }).click();
    await page.getByRole("button", { name: "Read with record format rdw" }).click();
    await says(page, "Bad fields", "No bad field in 30 records");
    await fieldRow(page, "AMOUNT").getByText("123.45").waitFor();
    await page.getByRole("grid", { name: "Records" }).getByText("00 2C 00 00").first().waitFor();

    await page.keyboard.press("Control+z");
    await says(page, "Bad fields", /^\d+ bad fields/);
    await page.getByRole("combobox", { name: "Record format" }).focus();
    await page.keyboard.press("ArrowDown");
    await says(page, "Bad fields", "No bad field");
    await page.getByRole("combobox", { name: "Encoding" }).focus();
    await page.keyboard.press("Control+a");
    await page.keyboard.type("ASCII");
    await page.getByText("as ASCII").waitFor();
    assert.equal(await saved(designer), job(' record-format="rdw" encoding="ASCII"'));
  },
);

designerTest(
  "jumps from one bad field to the next, with the bytes lit",
  {
    "job.xml": job(' encoding="ASCII"'),
    "pay.cpy": PAY,
    "pay.dat": many(5000, (n) => pay(n, { 70: { amount: "00x2345", fee: "0y0" }, 4321: { fee: "z10" } }[n])),
  },
  async ({ page }) => {
    await openStep(page);
    await says(page, "Bad fields", "2 bad fields in 1 of the first 1,000 records");
    await page.keyboard.press("n");
    await isAt(page, "70", "AMOUNT");
    await page.getByRole("alert").filter({ hasText: "AMOUNT (9(5)V99) holds" }).last().waitFor();
    await says(page, "Selected bytes", "Offset 30 (column 31), 7 bytes");
    await page.keyboard.press("n");
    await isAt(page, "70", "FEE");
    await page.keyboard.press("n");
    await isAt(page, "4,321", "FEE");
    await page
      .getByRole("grid", { name: "Records" })
      .getByRole("row", { selected: true })
      .getByText("004321")
      .waitFor();
    await page.keyboard.press("n");
    await page.getByText("There is no bad field after record 4,321.").waitFor();
    await page.keyboard.press("Shift+N");
    await isAt(page, "70", "FEE");
    await page.getByRole("button", { name: "Count in all" }).click();
    await says(page, "Bad fields", "3 bad fields in 2 of 5,000 records");

    await page.keyboard.press("g");
    await page.keyboard.type("1234\n");
    await isAt(page, "1,234", "FEE");
    await page.keyboard.press("End");
    await isAt(page, "5,000", "FEE");

    await page.getByRole("group", { name: "Bytes of the record" }).getByText("41").click();
    await isAt(page, "5,000", "NAME");
    await page.keyboard.press("Shift+ArrowRight");
    await page.keyboard.press("Control+c");
    await eventually(async () =>
      assert.equal(await page.evaluate("navigator.clipboard.readText()"), "41 4E"),
    );
    await page.getByRole("tab", { name: "Three lines" }).click();
    await page.getByRole("group", { name: "Bytes of the record" }).focus();
    await page.keyboard.press("Home");
    await isAt(page, "5,000", "ID");

    await page.keyboard.press("/");
    await page.keyboard.type("amo\n");
    await isAt(page, "5,000", "AMOUNT");
    await fieldRow(page, "NAME").waitFor({ state: "detached" });
  },
);

designerTest(
  "goes to the end of a huge file, stops a search, and takes a rule in the job",
  { "job.xml": job(' encoding="ASCII" record-format="fixed"'), "pay.cpy": PAY, "pay.dat": many(5000, pay) },
  async (designer) => {
    const { page, folder } = designer;
    truncateSync(join(folder, "pay.dat"), 40 * 10 ** 10);
    await openStep(page);
    await page.keyboard.press("n");
    await page.getByRole("progressbar", { name: "Looking for a bad field" }).waitFor();
    await page.keyboard.press("Escape");
    await page.getByRole("progressbar").waitFor({ state: "detached" });
    const records = page.getByRole("grid", { name: "Records" });
    await records.getByText("000002").click();
    await page.keyboard.press("End");
    await records.getByRole("row", { selected: true }).getByText("399,999,999,960").waitFor();

    await page.getByRole("button", { name: "Add a rule" }).click();
    await page.getByRole("textbox", { name: "When" }).click();
    await page.keyboard.type("ID != 7");
    await says(page, "Bad fields", "1 bad field in 1 of the first 1,000 records");
    assert.match(await saved(designer), /<record name="PAY" when="ID != 7"\/>/);
  },
);

const MARKUP = "<img src=x alt=hit><b>";

designerTest(
  "makes a job of a file with two types of record, and shows markup as text",
  {
    "pay.cpy": copybook("01 HEAD", "05 TITLE PIC X(40)") + PAY,
    "pay.dat": many(4, (n) => (n === 1 ? "PAYMENTS".padEnd(40) : pay(n, { name: MARKUP }))),
  },
  async ({ page, read }) => {
    await page.keyboard.press("Control+o");
    await page.getByRole("option", { name: "pay.dat" }).click();
    await page.getByRole("button", { name: "Read with encoding" }).click();
    await page.getByRole("button", { name: "Add a rule" }).click();
    await page.getByRole("group", { name: "Rule 1" }).getByRole("combobox", { name: "Position" }).focus();
    await page.keyboard.press("ArrowDown");
    await page.getByRole("button", { name: "Add a rule" }).click();
    await page.getByRole("group", { name: "Rule 2" }).getByRole("textbox", { name: "When" }).click();
    await page.keyboard.type("ID > 2");
    await says(page, "Bad fields", "1 bad field in 1 of 4 records");
    await page.keyboard.press("Backspace");
    await page.keyboard.type("1");
    await says(page, "Bad fields", "No bad field in 4 records");

    await page.getByRole("grid", { name: "Records" }).getByText(`000003${MARKUP}`).click();
    await fieldRow(page, "NAME").getByText(MARKUP).waitFor();
    assert.equal(await page.getByRole("img", { name: "hit" }).count(), 0);

    await page.getByRole("button", { name: "Make a job" }).click();
    await page.keyboard.press("Enter");
    await stepNamed(page, "read").waitFor();
    assert.match(
      read("pay.xml"),
      /file="pay.dat" copybook="pay.cpy"\s+encoding="UTF-8"\s+record-format="fixed"/,
    );
    assert.match(
      read("pay.xml"),
      /<record name="HEAD" position="first"\/>\s+<record name="PAY" when="ID > 1"\/>/,
    );
  },
);

designerTest(
  "shows the line of a copybook's error, and the bytes all the same",
  { "job.xml": job(""), "pay.cpy": PAY.replace("X(24)", "Q(24)"), "pay.dat": Buffer.from([0xc8, 0xc9]) },
  async ({ page }) => {
    await stepNamed(page, "read").dblclick();
    await page.getByRole("group", { name: "pay.cpy" }).getByText("05 NAME PIC Q(24).").waitFor();
    await page.getByRole("group", { name: "Bytes of the record" }).getByText("C8").waitFor();
    await page.keyboard.press("Escape");
    await page.getByRole("group", { name: "Bytes of the record" }).waitFor({ state: "detached" });
  },
);
