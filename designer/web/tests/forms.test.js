import assert from "node:assert/strict";
import { saved, stepNamed } from "./gestures.js";
import { designerTest, eventually } from "./harness.js";

const READ = `<file-input-delimited id="read" file="in.csv">
    <column name="name"/>
    <column name="total" type="decimal"/>
  </file-input-delimited>`;

function job(...steps) {
  return { "job.xml": `<job format="1">\n  ${steps.join("\n  ")}\n</job>\n` };
}

async function openForm(page, id) {
  await stepNamed(page, id).click();
  const settings = page.getByRole("complementary", { name: "Settings" });
  return { settings, field: (label) => settings.getByLabel(label, { exact: true }) };
}

async function take(page, name) {
  await page.getByRole("option", { name }).first().click();
}

designerTest(
  "completes an expression, and marks its mistake",
  job(READ, '<filter id="keep" from="read" colour="red"/>', '<sort id="order" from="read"/>'),
  async (designer) => {
    const { page } = designer;
    const { settings, field } = await openForm(page, "keep");
    await settings.getByRole("alert").getByText('no attribute "colour"').waitFor();
    await field("Remove colour").click();
    await field("Condition").click();
    await page.keyboard.type("name.isEm");
    await take(page, /^isEmpty/);
    await page.keyboard.type(" || totl > 1");
    await settings.getByRole("alert").getByText('Did you mean "total"').waitFor();
    assert.equal(await settings.locator(".cm-lintRange-error").textContent(), "totl");
    await settings.getByRole("list", { name: "Output columns" }).getByText("total").waitFor();

    await openForm(page, "order");
    await field("By").click();
    await take(page, /^total/);
    await page.keyboard.type(" d");
    await take(page, "desc");
    const text = await saved(designer);
    assert.match(text, /<filter id="keep" from="read" condition="name.isEmpty\(\) \|\| totl (>|&gt;) 1"\/>/);
    assert.match(text, /by="total desc"/);
    await page.keyboard.press("Control+z");
    await eventually(async () => assert.notEqual(await field("By").textContent(), "total desc"));
  },
);

designerTest(
  "edits columns by keyboard, and a new name is followed",
  job(READ, '<filter id="keep" from="read" condition="total > 1"/>'),
  async (designer) => {
    const { page } = designer;
    const { settings, field } = await openForm(page, "read");
    await field("Name of column 1").click();
    await page.keyboard.press("ArrowDown");
    await page.keyboard.type("amount\n");
    await settings.getByRole("list", { name: "Output columns" }).getByText("amount").waitFor();
    await page.keyboard.type("day");
    await page.keyboard.press("Tab");
    await page.keyboard.type("date");
    await page.keyboard.press("Alt+ArrowUp");
    await field("Type of column 2").and(page.locator(":focus")).waitFor();
    await field("Pattern").fill("dd/MM/yyyy");
    await field("Name of column 1").click();
    await page.keyboard.press("Alt+Delete");
    await eventually(async () => assert.equal(await field("Name of column 2").inputValue(), "amount"));
    assert.match(
      await saved(designer),
      /csv">\s*<column name="day" type="date" pattern="dd\/MM\/yyyy"\/>\s*<column name="amount"[^]*"amount (>|&gt;) 1"/,
    );
  },
);

designerTest(
  "proposes columns for a chosen file",
  {
    "job.xml": '<job format="1"><file-input-delimited id="read"/></job>',
    "data/in.csv": "zip;total;day;note\n01234;12,50;01/02/2024;<b>bold</b>\n",
  },
  async (designer) => {
    const { page } = designer;
    const { field } = await openForm(page, "read");
    await field("Choose the file").click();
    await take(page, "data/in.csv");
    const dialog = page.getByRole("dialog", { name: "Proposed columns" });
    await dialog.getByText("Day and month are ambiguous").waitFor();
    await dialog.getByText("<b>bold</b>").waitFor();
    await dialog.getByRole("checkbox", { name: "note" }).click();
    await dialog.getByRole("button", { name: "Use 3 columns" }).click();
    await field("Name of column 3").waitFor();
    const text = await saved(designer);
    assert.match(
      text,
      /file="data\/in.csv" separator=";">\s*<column name="zip"\/>\s*<column name="total" type="decimal"/,
    );
    assert.doesNotMatch(text, /note/);
  },
);

designerTest(
  "has rare settings, secrets, SQL and the job's contexts",
  job('<database-input id="query" url="sqlite:a.db" password="secret"/>'),
  async (designer) => {
    const { page } = designer;
    await page.getByRole("button", { name: "Add context" }).click();
    await page.keyboard.type("least");
    const { settings, field } = await openForm(page, "query");
    assert.equal(await field("Password").getAttribute("type"), "password");
    await field("Query").click();
    await page.keyboard.type("select * from t\nwhere a < ${le");
    await take(page, /^least/);
    await page.keyboard.type("}");
    await settings.getByRole("button", { name: "More settings" }).click();
    await field("Find a setting").fill("die on");
    await field("Die on error").click();
    assert.match(
      await saved(designer),
      /<context name="least"\/>[^]*die-on-error="false">select \* from t\nwhere a &lt; \$\{least\}</,
    );
  },
);

designerTest(
  "shows the password in a URL only when asked",
  job('<database-input id="query" url="postgresql://ann:sesame@db/shop?sslpassword=sesame" table="t"/>'),
  async ({ page }) => {
    const { settings, field } = await openForm(page, "query");
    assert.equal(await field("URL").inputValue(), "postgresql://ann:••••@db/shop?sslpassword=••••");
    assert.doesNotMatch(await page.locator("body").innerText(), /sesame/);
    await settings.getByRole("button", { name: "Show it to change it" }).click();
    await settings.getByText(/ann:sesame@db/).waitFor();
  },
);

designerTest(
  "finds a problem among 2,000 columns",
  job(
    '<file-input-delimited id="read" file="in.csv">',
    ...Array.from({ length: 2000 }, (_, n) => `<column name="c${n}"${n === 1500 ? ' scale="2"' : ""}/>`),
    "</file-input-delimited>",
  ),
  async ({ page }) => {
    const { settings, field } = await openForm(page, "read");
    await settings.getByRole("button", { name: "Show" }).click();
    await field("Scale of column 1501").and(page.locator(":focus")).waitFor();
    assert((await settings.getByRole("row").count()) < 30);
    await page.keyboard.press("Control+End");
    await field("Name of column 2000").and(page.locator(":focus")).waitFor();
  },
);
