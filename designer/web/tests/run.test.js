// Running and stopping a job.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { designerTest } from "./harness.js";

const job = (steps) => ({ "job.xml": `<job name="test" format="1">${steps}</job>` });
const stepRow = (page, id) =>
  page.getByRole("table", { name: "Steps of the run" }).getByRole("row", { name: id });

designerTest(
  "runs with the contexts that are typed, and shows what is printed as text",
  job(`<context name="word" default="usual"/>
       <generate-rows id="numbers" count="1200"><column name="v" value="context.word"/></generate-rows>
       <log-row id="show" from="numbers"/><file-output-json id="keep" from="numbers" file="out.jsonl"/>`),
  async ({ page, read }) => {
    await page.getByRole("tab", { name: "Run" }).click();
    await page.getByLabel("Value of word").click();
    await page.keyboard.type("<b>bold</b>");
    await page.keyboard.press("Control+Enter");
    await page.getByText("Done in").waitFor();
    assert.match(await stepRow(page, "keep").innerText(), /1,200/);
    assert.equal(read("out.jsonl"), '{"v":"<b>bold</b>"}\n'.repeat(1200));
    await page.getByRole("button", { name: "1,200 lines in the console" }).click();
    await page.getByRole("log").getByText("<b>bold</b>").last().waitFor();
  },
);

designerTest(
  "shows why a step has failed",
  job('<die id="refuse" message="no balance" code="4"/>'),
  async ({ page }) => {
    await page.getByRole("button", { name: "Run", exact: true }).click();
    await page.getByText("with exit code 4").waitFor();
    assert.match(await stepRow(page, "refuse").innerText(), /no balance/);
  },
);

designerTest(
  "counts while it runs, and stops with nothing written",
  job(`<generate-rows id="numbers" count="1000000000000"><column name="v" value="1"/></generate-rows>
       <filter id="few" from="numbers" condition="v == 2"/><file-output-json from="few" file="out.jsonl"/>`),
  async ({ page, folder }) => {
    await page.getByRole("button", { name: "Run", exact: true }).click();
    await stepRow(page, "few")
      .getByText(/\d,\d{3}/)
      .first()
      .waitFor();
    await stepRow(page, "out.jsonl").waitFor();
    await page.getByRole("button", { name: "Stop", exact: true }).click();
    await page.getByText("Stopped after").waitFor();
    assert(!existsSync(join(folder, "out.jsonl")));
  },
);
