// How fluid the designer is on large jobs, as a Markdown table: `make bench-designer`.
//
// A gesture is repeated, each time until the next frame is drawn. Its cost is the processor time of the page's
// main thread for each repeat: script, style, layout and paint. Under 17 ms it keeps up with 60 frames a second.
import { Buffer } from "node:buffer";
import { truncateSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { middleOf, stepNamed } from "./gestures.js";
import { closeBrowser, startDesigner } from "./harness.js";

const REPEATS = 30;

function report(what, milliseconds) {
  process.stdout.write(`| ${what} | ${milliseconds.toFixed(1)} |\n`);
}

async function measure(page, what, gesture) {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const seconds = async () =>
    (await session.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration").value;
  const before = await seconds();
  for (let count = 0; count < REPEATS; count++) {
    await gesture(count);
    await page.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))");
  }
  report(what, (((await seconds()) - before) * 1000) / REPEATS);
  await session.detach();
}

/** Twenty subjobs of ten steps, each triggered by the one before. It has no positions. */
function largeJob() {
  const subjob = (s) => [
    `<loop id="s${s}_0" last="100"/>`,
    ...[1, 2, 3, 4, 5, 6, 7].map(
      (k) => `<filter id="s${s}_${k}" from="s${s}_${k - 1}" condition="value > ${k}"/>`,
    ),
    `<file-output-json id="s${s}_8" from="s${s}_7" file="out/${s}.jsonl"/>`,
    `<log-row id="s${s}_9" from="s${s}_3.else"/>`,
    s ? `<trigger from="s${s - 1}_0" on="subjob-ok" to="s${s}_0"/>` : "",
  ];
  return ['<job format="1">', ...Array.from({ length: 20 }, (_, s) => subjob(s)).flat(), "</job>"].join("\n");
}

async function benchCanvas() {
  const { page, stop } = await startDesigner({ "job.xml": largeJob() });
  const step = stepNamed(page, "s0_1");
  await step.waitFor();
  await page.reload();
  await page.locator(".canvas:not([style*=opacity])").waitFor();
  report("200 steps: load the page and arrange them, by the clock", await page.evaluate("performance.now()"));

  await page.keyboard.press("f");
  const { x, y } = await middleOf(step);
  await page.mouse.move(x, y);
  await page.mouse.down();
  await measure(page, "200 steps, all in view: drag one", (count) =>
    page.mouse.move(x + count * 3, y + count),
  );
  await page.mouse.up();
  await measure(page, "200 steps: pan", (count) => page.mouse.wheel(count % 2 ? 20 : -20, 0));
  await measure(page, "200 steps: select the next, with its form", (count) =>
    page.keyboard.press(count % 2 ? "ArrowLeft" : "ArrowRight"),
  );
  await measure(page, "200 steps: move one by a key", () => page.keyboard.press("Control+ArrowUp"));
  await page.keyboard.press("Enter");
  await measure(page, "200 steps: type in a form", () => page.keyboard.type("1"));
  await page.getByRole("tab", { name: "Both" }).click();
  await page.getByRole("textbox", { name: "Text of the job" }).getByText('"value > 3"').first().click();
  await measure(page, "200 steps: type in the text beside the canvas", () => page.keyboard.type("1"));
  await stop();
}

async function benchMap() {
  const columns = Array.from({ length: 2000 }, (_, k) => `<column name="c${k}"/>`).join("\n");
  const { page, stop } = await startDesigner({
    "job.xml": `<job format="1"><file-input-delimited id="wide" file="wide.csv">${columns}</file-input-delimited>
      <map id="m" from="wide"><output name="o">${columns}</output></map></job>`,
  });
  await stepNamed(page, "m").dblclick();
  await page.locator(".mapper-lines path").first().waitFor({ state: "attached" });
  await page.getByRole("checkbox", { name: "wide.c0" }).click();
  await measure(page, "A map of 2,000 columns: go to the next", () => page.keyboard.press("ArrowDown"));
  await page.getByLabel("Value of o.c1", { exact: true }).click();
  await measure(page, "A map of 2,000 columns: type an expression", () => page.keyboard.type("1"));
  await measure(page, "A map of 2,000 columns: scroll the output", () => page.mouse.wheel(0, 60));
  await stop();
}

const HUGE = 5e9;
const TEN = Array.from({ length: 10 }, (_, k) => `c${k}`);
const DECLARED = TEN.map((name, k) => `<column name="${name}" type="${k % 2 ? "string" : "long"}"/>`).join(
  "",
);
const cellOf = (row, k) => (k % 2 ? `name ${row % 9973}` : (row * 7919 + k) % 1e9);

/** For each format: its component, its parameters, what comes before the records, and one of them. */
const FORMATS = {
  delimited: ["file-input-delimited", "", `${TEN}\n`, (row) => `${TEN.map((_, k) => cellOf(row, k))}\n`],
  EBCDIC: [
    "file-input-ebcdic",
    'copybook="huge.cpy"',
    "",
    (row) =>
      TEN.map((_, k) => String(row + k).padStart(10, "0"))
        .join("")
        .replace(/\d/g, (digit) => String.fromCharCode(0xf0 + +digit)),
  ],
  XML: [
    "file-input-msxml",
    'loop="/all/r"',
    "<all>",
    (row) => `<r>${TEN.map((c, k) => `<${c}>${cellOf(row, k)}</${c}>`).join("")}</r>\n`,
  ],
  JSON: [
    "file-input-json",
    "",
    "[",
    (row) => `{${TEN.map((c, k) => `"${c}":${JSON.stringify(cellOf(row, k))}`)}},\n`,
  ],
};

/** In the page: from the next click until a frame has been drawn with a new grid. */
const TIME_TO_ROWS = `window.timeToRows = new Promise((done) => addEventListener("pointerdown", ({ timeStamp }) => {
  const old = document.querySelector(".preview-row");
  const look = () => [null, old].includes(document.querySelector(".preview-row"))
    ? requestAnimationFrame(look) : setTimeout(() => done(performance.now() - timeStamp));
  look();
}, { once: true, capture: true })); 0`;

/** Past its first 200,000 records a file is a hole, so a reader that went on would be slow, or fail. */
async function benchPreview() {
  const ids = ["a", "b", "c", "d", "e"];
  for (const [format, [component, params, head, record]] of Object.entries(FORMATS)) {
    const columns = format === "EBCDIC" ? "" : DECLARED;
    const { page, folder, stop } = await startDesigner({
      huge: Buffer.from(head + Array.from({ length: 200_000 }, (_, row) => record(row)).join(""), "latin1"),
      "huge.cpy": `       01 R.\n${TEN.map((c, k) => `          05 ${c} PIC ${k % 2 ? "X" : "9"}(10).\n`).join("")}`,
      "job.xml": `<job format="1">${ids.map((id) => `<${component} id="${id}" file="huge" ${params}>${columns}</${component}>`).join("")}</job>`,
    });
    truncateSync(join(folder, "huge"), HUGE);
    await page.getByRole("tab", { name: "Preview" }).click();
    const times = [];
    for (const id of ids) {
      await page.evaluate(TIME_TO_ROWS);
      await stepNamed(page, id).getByText(id, { exact: true }).click();
      await page.getByRole("status").getByText("First 1,000 of").waitFor();
      times.push(await page.evaluate("timeToRows"));
    }
    report(
      `5 GB, ${format}: from a click on the step to its rows, by the clock`,
      times.sort((a, b) => a - b)[2],
    );
    await stop();
  }
}

async function benchWorkbench() {
  const fields = Array.from({ length: 2000 }, (_, k) => `          05 F${k} PIC ${k % 2 ? "X" : "9"}(5).\n`);
  const { page, folder, stop } = await startDesigner({
    huge: Buffer.alloc(10_000 * 1000, 0xf1),
    "huge.cpy": `       01 R.\n${fields.join("")}`,
    "job.xml": '<job format="1"><file-input-ebcdic id="read" file="huge" copybook="huge.cpy"/></job>',
  });
  truncateSync(join(folder, "huge"), HUGE);
  await stepNamed(page, "read").dblclick();
  await page.getByRole("grid", { name: "Fields" }).getByRole("row").nth(1).click();
  await measure(page, "Workbench, 5 GB of 2,000 fields: a page of fields down", () =>
    page.keyboard.press("PageDown"),
  );
  await measure(page, "Workbench: the next record", async (count) => {
    await page.keyboard.press("j");
    await page.locator(".workbench-fields h3", { hasText: `Record ${count + 2}` }).waitFor();
  });
  await stop();
}

async function benchColumns() {
  const columns = Array.from({ length: 2000 }, (_, n) => `<column name="c${n}" type="decimal" scale="2"/>`);
  const reader = `<file-input-delimited id="read" file="wide.csv">\n${columns.join("\n")}\n</file-input-delimited>`;
  const { page, stop } = await startDesigner({
    "job.xml": `<job format="1">${reader}<filter id="keep" from="read" condition="c1999 > 0"/></job>`,
  });
  await stepNamed(page, "read").click();
  await page.getByLabel("Scale of column 1", { exact: true }).click();
  await measure(page, "2,000 columns: go down the grid", () => page.keyboard.press("ArrowDown"));
  await measure(page, "2,000 columns: type in a cell", (count) =>
    page.keyboard.press(count % 2 ? "Backspace" : "1"),
  );
  await measure(page, "2,000 columns: move one", () => page.keyboard.press("Alt+ArrowDown"));
  await measure(page, "2,000 columns: scroll the grid", () => page.mouse.wheel(0, 100));
  await stop();
}

process.stdout.write("| Designer | ms |\n|---|--:|\n");
for (const bench of [benchCanvas, benchColumns, benchMap, benchPreview, benchWorkbench]) await bench();
await closeBrowser();
