// The map editor, and renaming from it.
import assert from "node:assert/strict";
import { drag, pick, saved, stepNamed } from "./gestures.js";
import { designerTest, eventually } from "./harness.js";

const INPUTS = `
  <file-input-delimited id="orders" file="orders.csv">
    <column name="id" type="int"/>
    <column name="customer_id" type="int"/>
    <column name="price" type="int"/>
  </file-input-delimited>
  <file-input-delimited id="customers" file="customers.csv">
    <column name="id" type="int"/>
    <column name="name"/>
  </file-input-delimited>`;

function jobWith(map, after = "", inputs = INPUTS) {
  return {
    "job.xml": `<job name="test" format="1">${inputs}\n  <map id="m" from="orders">${map}</map>${after}\n</job>\n`,
  };
}

async function openMap(page) {
  await stepNamed(page, "m").dblclick();
  await page.getByRole("checkbox").first().waitFor();
  return {
    column: (name) => page.getByRole("checkbox", { name, exact: true }),
    button: (name) => page.getByRole("region", { name: "Map m" }).getByRole("button", { name, exact: true }),
    field: (name) => page.getByLabel(name, { exact: true }),
  };
}

/** What the map holds once it is saved, without the white space between its tags. */
async function mapOf(designer) {
  return /<map [^>]*>([^]*)<\/map>/.exec(await saved(designer))[1].replace(/\s*\n\s*/g, "");
}

function hasLines(page, count, which = ":not(.lit)") {
  return eventually(async () =>
    assert.equal(await page.locator(`.mapper-lines${which} path`).count(), count),
  );
}

designerTest(
  "maps, joins and inserts by dragging",
  jobWith('<lookup from="customers"/><output name="o"/>'),
  async (designer) => {
    const { page } = designer;
    const { column, button, field } = await openMap(page);

    await page.getByText("Passes the row of orders on as it is").waitFor();
    await drag(page, column("orders.customer_id"), column("customers.id"));
    await column("orders.id").click();
    await column("orders.price").click({ modifiers: ["Control"] });
    await drag(page, column("orders.id"), button("Add a column to o"));
    await drag(page, column("customers.name"), button("Add a variable"));
    await drag(page, column("Var.name_2"), button("New output"));
    await drag(page, column("orders.customer_id"), field("Filter of o"));
    await page.keyboard.type(" > 1");
    await field("Join of customers").selectOption("inner");
    await field("Rows that out catches").selectOption("unmatched");

    assert.equal(
      await mapOf(designer),
      '<lookup from="customers" join="inner"><key column="id" value="orders.customer_id"/></lookup>' +
        '<variable name="name_2" value="customers.name"/>' +
        '<output name="o" filter="orders.customer_id > 1"><column name="id" value="orders.id"/><column name="price"/></output>' +
        '<output name="out" catch="unmatched"><column name="name_2"/></output>',
    );
    await hasLines(page, 6);
    await column("orders.customer_id").click();
    await hasLines(page, 2, ".lit");
  },
);

designerTest("does the same by keyboard, and undoes it", jobWith('<output name="o"/>'), async (designer) => {
  const { page } = designer;
  const { column, button, field } = await openMap(page);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };

  await button("Add a lookup").press("Enter");
  await pick(page, "Look up in", "customers");
  await column("customers.id").waitFor();
  await column("orders.id").press("ArrowDown");
  await press("Enter");
  await pick(page, "Map orders.customer_id to", "customers.id");
  await column("orders.customer_id").press("Shift+ArrowDown");
  await press("Enter");
  await pick(page, "Map 2 columns to", "o");
  await button("Actions for o.price").press("Alt+ArrowUp");
  await press("ArrowDown", "Delete");
  await field("Name of o.customer_id").waitFor({ state: "detached" });

  const lookup = '<lookup from="customers"><key column="id" value="orders.customer_id"/></lookup>';
  assert.equal(await mapOf(designer), `${lookup}<output name="o"><column name="price"/></output>`);
  await press("Control+z", "Control+z");
  assert.equal(
    await mapOf(designer),
    `${lookup}<output name="o"><column name="customer_id"/><column name="price"/></output>`,
  );
});

designerTest(
  "keeps and marks what is broken, and maps by name",
  jobWith(
    '<output name="o"><column name="CustomerId"/><column name="x" value="gone + 1"/><column name="price"/></output>',
  ),
  async (designer) => {
    const { page } = designer;
    const { button, field } = await openMap(page);

    await page.getByRole("alert").getByText('Unknown name "gone"').waitFor();
    await button("2 problems").waitFor();
    await button("Map o by name").click();
    await button("1 problem").click();
    await page.keyboard.press("Control+a");
    await page.keyboard.type("id + 1");
    await button("1 problem").waitFor({ state: "detached" });
    await button("All settings of o").click();
    await field("Keep columns").check();
    assert.equal(
      await mapOf(designer),
      '<output name="o" keep-columns="true"><column name="CustomerId" value="orders.customer_id"/><column name="x" value="id + 1"/><column name="price"/></output>',
    );
  },
);

designerTest(
  "renames all uses in one step, and refuses a name that is taken",
  jobWith(
    '<variable name="total" value="orders.price * 2"/><output name="o" filter="total > 1"><column name="id"/><column name="total"/></output>',
    '\n  <sort from="m.o" by="total desc"/>',
  ),
  async (designer) => {
    const { page } = designer;
    const { field } = await openMap(page);
    const rename = async (name, to, result) => {
      await field(name).fill(to);
      await page.keyboard.press("Enter");
      await result.waitFor();
    };
    const before = designer.read("job.xml");

    await rename("Name of o.total", "id", page.getByText("Another column is called id already."));
    await rename("Name of total", "sum", field("Name of o.sum"));
    await rename("Name of the output o", "large", field("Filter of large"));
    await rename("Name of the row orders", "row", page.getByText("row.price * 2"));
    assert.equal(
      await saved(designer),
      before
        .replaceAll("total", "sum")
        .replace('"o"', '"large"')
        .replace("m.o", "m.large")
        .replace("orders.price", "row.price")
        .replace('from="orders"', '$& as="row"'),
    );
    for (let steps = 0; steps < 3; steps++) await page.keyboard.press("Control+z");
    assert.equal(await saved(designer), before);
  },
);

const WIDE = Array.from({ length: 2000 }, (_, number) => `<column name="c${number}"/>`).join("\n");

designerTest(
  "draws only what is in view of 2,000 columns",
  jobWith(
    '<output name="o"/>',
    "",
    `<file-input-delimited id="orders" file="orders.csv">${WIDE}</file-input-delimited>`,
  ),
  async (designer) => {
    const { page } = designer;
    const { column, button, field } = await openMap(page);

    await button("Map o by name").click();
    await column("orders.c0").press("End");
    await column("orders.c1999").waitFor();
    assert((await page.getByRole("checkbox").count()) < 60);
    await page.keyboard.press("Control+f");
    await page.keyboard.type("c1234");
    await field("Name of o.c1234").waitFor();
    await hasLines(page, 1);
  },
);
