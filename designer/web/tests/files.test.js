// Opening, saving and importing jobs, and the text view.
import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { URL } from "node:url";
import { drag, middleOf, saved, stepNamed } from "./gestures.js";
import { designerTest, eventually } from "./harness.js";

const ODD = [
  "\uFEFF<?xml version='1.0'?>",
  "<!-- é <b>not bold</b> -->",
  "<job  format = '1'>",
  "\t<loop id='n' last='&#53;' />  <!-- five -->",
  "\t<java id='code' from='n'><![CDATA[ if (1 < 2) System.out.println(); ]]></java>",
  "</job>",
].join("\r\n");
const job = (id) => `<job format="1">\n  <loop id="${id}" last="1"/>\n</job>\n`;
const button = (page, name) => page.getByRole("button", { name, exact: true });

designerTest("changes no byte but those that are edited", { "job.xml": ODD }, async (designer) => {
  const { page, read } = designer;
  await stepNamed(page, "code").click();
  await page.getByRole("tab", { name: "Both" }).click();
  await saved(designer);
  assert.equal(read("job.xml"), ODD);

  await drag(
    page,
    stepNamed(page, "n"),
    await middleOf(stepNamed(page, "n")).then(({ x, y }) => ({ x, y: y + 100 })),
  );
  await saved(designer);
  assert.equal(read("job.xml").replace(/\t<layout>\r\n(\t\t<at .*\/>\r\n){2}\t<\/layout>\r\n/, ""), ODD);
  assert.notEqual(read("job.xml"), ODD);
  await page.keyboard.press("Control+z");

  await page.getByText("<!-- five -->").click();
  await page.keyboard.press("End");
  await page.keyboard.press("Enter");
  await page.keyboard.type("<branch id='b'");
  await page.getByRole("alert").getByText("The canvas shows the job as it last could be read").waitFor();
  await stepNamed(page, "code").waitFor();
  await page.keyboard.type("/>");
  await stepNamed(page, "b").waitFor();
  assert.equal(await saved(designer), ODD.replace("five -->", "five -->\r\n\t<branch id='b'/>"));
  await stepNamed(page, "n").click();
  await page.keyboard.press("Delete");
  await page
    .getByRole("textbox", { name: "Text of the job" })
    .getByText("loop")
    .waitFor({ state: "detached" });
});

const SECRETS = `<job format="1">
  <context name="db_password" default="sesame"/>
  <context name="day" default="monday"/>
  <ftp-exists id="a" url="ftp://ann:sesame@host" file="x"/>
  <http-request url="http://host/?a=1&amp;token=sesame" user="ann" password='sesame'/>
</job>`;

designerTest("masks passwords in the text, and saves them", { "job.xml": SECRETS }, async (designer) => {
  const { page } = designer;
  await page.getByRole("tab", { name: "Both" }).click();
  const masks = page.locator(".text-masked");
  await masks.first().waitFor();
  assert.deepEqual(await masks.allTextContents(), Array(4).fill("sesame"));
  assert.doesNotMatch(await page.locator("body").innerText(), /sesame/);
  await masks.last().click();
  await masks.nth(3).waitFor({ state: "detached" });
  await page.keyboard.press("End");
  await page.keyboard.type(" ");
  assert.equal(await saved(designer), SECRETS.replace("'/>", "'/> "));
});

designerTest(
  "picks up a change on disk, and never overwrites one unasked",
  { "job.xml": job("first") },
  async (designer) => {
    const { page, read, write, folder } = designer;
    await stepNamed(page, "first").waitFor();
    write("job.xml", job("second"));
    await stepNamed(page, "second").click();
    await page.keyboard.press("Control+d");
    write("job.xml", job("third"));
    await page.getByText("has changed on disk, and you have unsaved edits").waitFor();
    await page.keyboard.press("Control+s");
    await page.getByText("Not saved.").waitFor();
    assert.equal(read("job.xml"), job("third"));

    await button(page, "Load the file").click();
    await stepNamed(page, "third").waitFor();
    await page.keyboard.press("Control+z");
    await stepNamed(page, "second_2").waitFor();
    write("job.xml", job("fourth"));
    await button(page, "Replace it with mine").click();
    await button(page, "Saved").waitFor();
    assert.match(read("job.xml"), /second_2/);

    rmSync(`${folder}/job.xml`);
    await button(page, "Write it again").click();
    await button(page, "Write it again").waitFor({ state: "detached" });
    assert.match(read("job.xml"), /second_2/);
  },
);

designerTest(
  "asks before unsaved work is left, and makes new jobs",
  { "job.xml": job("n") },
  async ({ page, read }) => {
    await stepNamed(page, "n").click();
    await page.keyboard.press("Delete");
    const warned = page.waitForEvent("dialog");
    await page.close({ runBeforeUnload: true });
    await (await warned).dismiss();

    await page.keyboard.press("Alt+n");
    await button(page, "Discard edits").click();
    await page.getByRole("textbox", { name: "Name of the job" }).waitFor();
    await page.keyboard.type("job");
    await page.keyboard.press("Enter");
    await page.getByText("job.xml is there already.").waitFor();
    await page.keyboard.type("s/<b>");
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "jobs/<b>.xml" }).waitFor();
    assert.equal(read("job.xml"), job("n"));
    assert.equal(read("jobs/<b>.xml"), '<job name="&lt;b>" format="1">\n</job>\n');
  },
);

const example = (name) =>
  readFileSync(new URL(`../../../examples/talend-job/${name}`, import.meta.url), "utf8");
/** The example with each step at a place of its own, from right to left, as no arrangement would have them. */
let placed = 0;
const ITEM = example("Invoices_0.1.item").replaceAll(
  "<node ",
  () => `<node posX="${1000 - 250 * placed++}" posY="64" `,
);

designerTest(
  "opens a Talend job with its positions, and saves it as a Millrace job",
  { "t/Invoices_0.1.item": ITEM, "t/sales.csv": example("sales.csv") },
  async ({ page, read }) => {
    const [input, map] = [stepNamed(page, "tFileInputDelimited_1"), stepNamed(page, "tMap_1")];
    assert((await middleOf(map)).x < (await middleOf(input)).x);
    await map.click();
    await page.keyboard.press("Delete");
    await page.getByText("A Talend job is read-only.").waitFor();

    await button(page, "Save as a Millrace job").click();
    await page.keyboard.press("Enter");
    await button(page, "Saved").waitFor();
    assert.match(read("t/Invoices.xml"), /<at step="tFileInputDelimited_1" x="1000" y="64"\/>/);
    assert.equal(read("t/Invoices_0.1.item"), ITEM);
    await button(page, "Run").click();
    await page.getByText("Done in").waitFor();
  },
);

designerTest("follows the system's theme until one is chosen", {}, async ({ page }) => {
  const scheme = (name) =>
    eventually(async () =>
      assert.equal(await page.evaluate("getComputedStyle(document.body).colorScheme"), name),
    );
  await page.getByText("Make your first job").waitFor();
  await page.emulateMedia({ colorScheme: "dark" });
  await scheme("dark");
  await button(page, "Theme").click();
  await page.getByRole("menuitem", { name: "Light" }).click();
  await page.reload();
  await scheme("light");
});
