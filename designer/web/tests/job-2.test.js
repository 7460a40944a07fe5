// The example enrich-orders, built from an empty folder with mouse and keyboard, and run.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { URL } from "node:url";
import { drag, pick, rename, saved, stepNamed } from "./gestures.js";
import { designerTest } from "./harness.js";

const example = (name) =>
  readFileSync(new URL(`../../../examples/enrich-orders/${name}`, import.meta.url), "utf8");
const FILES = { "orders.csv": example("orders.csv"), "customers.csv": example("customers.csv") };
const ORDERS = {
  order_id: "long",
  customer_id: "int",
  order_date: "date",
  price: "decimal",
  quantity: "int",
};

designerTest("builds the job that enriches orders, and runs it", FILES, async ({ page, read }) => {
  const { keyboard } = page;
  const settings = page.getByRole("complementary", { name: "Settings" });
  const map = page.getByRole("region", { name: "Map enrich" });
  let within = settings;
  const named = (role, name) => within.getByRole(role, { name, exact: true });
  const type = async (label, text) => {
    await named("textbox", label).click();
    await keyboard.press("Control+a");
    await keyboard.type(text);
  };
  const choose = async (label, text) => {
    await named("combobox", label).click();
    await keyboard.type(`${text}\n`);
  };
  const add = async (keys, words, id, output) => {
    await keyboard.press(keys);
    if (output) await pick(page, "From which output", output);
    await pick(page, "Add a step", words);
    await rename(page, id);
  };
  const addAfter = async (step, words, id, output) => {
    await stepNamed(page, step).getByText(step, { exact: true }).click();
    await add(output ? "Shift+A" : "a", words, id, output);
  };
  const declare = async (columns) => {
    for (const [index, [name, kind]] of Object.entries(columns).entries()) {
      await named("button", "Add column").click();
      await type(`Name of column ${index + 1}`, name);
      await choose(`Type of column ${index + 1}`, kind);
      if (kind === "decimal") await type(/^Scale( of column 4)?$/, "2");
    }
  };

  await page.getByRole("main").getByRole("button", { name: "New job" }).click();
  await keyboard.type("enrich\n");
  for (const [index, [name, value]] of Object.entries({ in: ".", out: "out" }).entries()) {
    await named("button", "Add context").click();
    await type(`Name of context ${index + 1}`, name);
    await choose(`Type of context ${index + 1}`, "path");
    await type(`Default of context ${index + 1}`, value);
  }

  await page.getByRole("button", { name: "Add a step" }).click();
  await pick(page, "Add a step", "file-input-delimited");
  await rename(page, "customers");
  await declare({ id: "int", name: "string" });
  await type("File", "${in}/customers.csv");
  await addAfter("customers", "file-input-delimited", "orders");
  await declare(ORDERS);
  await type("File", "${in}/orders.csv");

  await addAfter("orders", "map", "enrich");
  await keyboard.press("Enter");
  within = map;
  await named("button", "Add a lookup").click();
  await pick(page, "Look up in", "customers");
  await drag(page, named("checkbox", "orders.customer_id"), named("checkbox", "customers.id"));
  await choose("Join of customers", "inner");
  await named("button", "Add a variable").click();
  await keyboard.type("total");
  await keyboard.press("Tab");
  await keyboard.type("price * quantity");
  await type(/^Name of the output/, "large\n");
  await type("Filter of large", "total >= 100");
  // Until the check has caught up, a problem of the half-typed filter may come and go, and move the rows.
  await map
    .getByRole("combobox", { name: "Type of total" })
    .getByText("decimal")
    .nth(1)
    .waitFor({ state: "attached" });
  await map.getByRole("alert").first().waitFor({ state: "detached" });
  for (const column of ["orders.order_id", "customers.name", "Var.total"]) {
    await drag(page, named("checkbox", column), named("button", "Add a column to large"));
    await named("textbox", column.replace(/^\w+/, "Name of large")).waitFor();
  }
  await type("Name of large.name", "customer\n");
  await type("Value of large.customer", "customers.name.toUpperCase()");
  await named("button", "Add an output").click();
  await keyboard.type("unknown\n");
  await choose("Rows that unknown catches", "Catch unmatched");
  await named("button", "Back").click();

  within = settings;
  await addAfter("enrich", "aggregate", "sums", "large");
  await type("By", "customer");
  for (const [index, [name, func]] of Object.entries({ orders: "count", total: "sum" }).entries()) {
    await named("button", "Add column").click();
    await type(`Name of column ${index + 1}`, name);
    await choose(`Function of column ${index + 1}`, func);
  }
  await type(/^Of( of column 2)?$/, "total");
  await addAfter("sums", "sort", "ranked");
  await type("By", "total desc, customer");

  const writers = [
    ["ranked", undefined, "file-output-delimited", "ranking.csv"],
    ["enrich", "unknown", "file-output-json", "unknown.jsonl"],
    ["orders", "reject", "file-output-delimited", "bad-rows.csv"],
  ];
  for (const [step, output, component, file] of writers) {
    await addAfter(step, component, `write_${step}`, output);
    await type("File", "${out}/" + file);
  }

  const job = await saved({ page, read }, "enrich.xml");
  assert.match(
    job,
    /<column name="orders" function="count"\/>\s*<column name="total" function="sum" of="total"\/>/,
  );
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await page
    .getByText("Done in")
    .waitFor()
    .catch(() => assert.fail(`This has not run:\n${job}`));
  for (const [, , , file] of writers) assert.equal(read(`out/${file}`), example(`expected/${file}`));
});
