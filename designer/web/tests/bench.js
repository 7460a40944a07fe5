// How fluid the designer is on large jobs, as a Markdown table: `make bench-designer`.
//
// A gesture is repeated, each time until the next frame is drawn. Its cost is the processor time of the page's
// main thread for each repeat: script, style, layout and paint. Under 17 ms it keeps up with 60 frames a second.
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

process.stdout.write("| Designer | ms |\n|---|--:|\n");
for (const bench of [benchCanvas]) await bench();
await closeBrowser();
