// Building a job on the canvas.
import assert from "node:assert/strict";
import { drag, middleOf, pick, portOf, rename, saved, stepNamed } from "./gestures.js";
import { designerTest } from "./harness.js";

const job = (...lines) => `<job format="1">\n${lines.map((line) => `  ${line}\n`).join("")}</job>\n`;
const LOOP = '<loop id="n" last="5"/>';
const SHOW = '<log-row id="show" from="n"/>';
const JAVA = '<java id="done">System.out.println(globalMap.get("n_NB_LINE"));</java>';
const linkNamed = (page, name) => page.getByRole("img", { name, exact: true });

designerTest(
  "links, splices and triggers with the mouse",
  { "job.xml": job(LOOP, '<log-row id="show"/>', JAVA) },
  async (designer) => {
    const { page } = designer;
    await drag(
      page,
      stepNamed(page, "show"),
      await middleOf(stepNamed(page, "n")).then(({ x, y }) => ({ x: x + 240, y })),
    );
    await drag(page, portOf(page, "n", "Output out"), stepNamed(page, "show"));
    await stepNamed(page, "n").hover();
    await drag(page, portOf(page, "n", "Trigger"), stepNamed(page, "done"));
    await page.getByRole("menuitem", { name: "When the subjob has failed" }).click();
    const trigger = '<trigger from="n" on="subjob-error" to="done"/>';
    assert.equal(await saved(designer), job(LOOP, SHOW, JAVA, trigger));

    await page.getByRole("combobox", { name: "Search steps" }).fill("where");
    await drag(page, page.getByRole("option", { name: "filter" }), linkNamed(page, "Link from n to show"));
    await stepNamed(page, "filter_1").waitFor();
    await drag(
      page,
      portOf(page, "filter_1", "Output else"),
      await middleOf(stepNamed(page, "filter_1")).then(({ x, y }) => ({ x, y: y + 200 })),
    );
    await pick(page, "Add a step", "csv");
    const filtered = [
      '<filter id="filter_1" from="n"/>',
      '<log-row id="show" from="filter_1"/>',
      '<file-output-delimited from="filter_1.else"/>',
    ];
    assert.equal(await saved(designer), job(LOOP, ...filtered, JAVA, trigger));

    await stepNamed(page, "filter_1").click({ button: "right" });
    await page.getByRole("menuitem", { name: "Delete and reconnect" }).click();
    assert.equal(await saved(designer), job(LOOP, SHOW, '<file-output-delimited from="n"/>', JAVA, trigger));
  },
);

designerTest(
  "a loose step that is let go on a link goes into it",
  { "job.xml": job(LOOP, SHOW, '<sort id="s" by="value"/>') },
  async (designer) => {
    const { page } = designer;
    await drag(page, stepNamed(page, "s"), linkNamed(page, "Link from n to show"));
    assert.equal(
      await saved(designer),
      job(LOOP, '<sort id="s" by="value" from="n"/>', '<log-row id="show" from="s"/>'),
    );
    await drag(page, portOf(page, "s", "Output out"), stepNamed(page, "s"));
    await page.keyboard.press("Control+z");
    await page.getByRole("button", { name: "Undo" }).and(page.locator(":disabled")).waitFor();
  },
);

designerTest(
  "selects with a box, and moves the selection as one",
  { "job.xml": job(LOOP, SHOW, JAVA) },
  async (designer) => {
    const { page, read } = designer;
    const [first, second] = [await middleOf(stepNamed(page, "n")), await middleOf(stepNamed(page, "show"))];
    await page.keyboard.down("Shift");
    await drag(page, { x: first.x, y: first.y - 60 }, second);
    await page.keyboard.up("Shift");
    await drag(page, first, { x: first.x, y: first.y - 100 });
    assert.equal(await saved(designer), job(LOOP, SHOW, JAVA));
    assert.match(
      read("job.xml"),
      /"n" x="0" y="(-\d+)".*\n.*"show" x="224" y="\1".*\n.*"done" x="0" y="120"/,
    );
    await page.keyboard.press("Shift+F10");
    await page.getByRole("menuitem", { name: "Delete with its links" }).click();
    assert.equal(await saved(designer), job(JAVA));
  },
);

designerTest("builds by keyboard alone, and undoes every bit", { "job.xml": job() }, async (designer) => {
  const { page } = designer;
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await page.getByText("Start with a step").waitFor();
  for (const words of ["loop", "join", "loop"]) {
    await press("a");
    await pick(page, "Add a step", words);
  }
  await press("l");
  await pick(page, "From which output", "out");
  await pick(page, "Link to", "lookup");
  await press("ArrowLeft", "t");
  await pick(page, "Trigger which step", "new");
  await pick(page, "Add a step", "java");
  const steps = [
    '<loop id="loop_1"/>',
    '<map from="loop_1">',
    '  <lookup from="loop_2"/>',
    '  <output name="out"/>',
    "</map>",
    '<loop id="loop_2"/>',
  ];
  const built = job(...steps, '<java id="java_1"/>', '<trigger from="loop_1" on="subjob-ok" to="java_1"/>');
  assert.equal(await saved(designer), built);

  await press("/");
  await pick(page, "Go to a step", "loop_1");
  await press("e", "e", "Delete");
  assert.equal(await saved(designer), job(...steps, '<java id="java_1"/>'));
  await press(...Array(6).fill("Control+z"));
  await saved(designer);
  assert.equal(designer.read("job.xml"), job());
  await press(...Array(5).fill("Control+Shift+z"));
  assert.equal(await saved(designer), built);
});

designerTest(
  "renames a step in links, triggers and code",
  { "job.xml": job(LOOP, SHOW, JAVA, '<trigger from="n" on="ok" to="done"/>') },
  async (designer) => {
    const { page, read } = designer;
    const before = read("job.xml");
    await stepNamed(page, "n").click();
    await page.keyboard.press("F2");
    await page.keyboard.type("show");
    await page.keyboard.press("Enter");
    await page.getByText("Another step is called show.").waitFor();
    await rename(page, "numbers");
    assert.equal(await saved(designer), before.replaceAll(/"n(?=["_])/g, '"numbers'));
    await page.keyboard.press("Control+z");
    assert.equal(await saved(designer), before);
  },
);

designerTest(
  "copies steps into another job, and changes their order",
  { "job.xml": job(LOOP, SHOW, JAVA), "other.xml": job(LOOP) },
  async (designer) => {
    const { page } = designer;
    await stepNamed(page, "n").click();
    await stepNamed(page, "show").click({ modifiers: ["Shift"] });
    await page.keyboard.press("Control+c");
    await page.keyboard.press("Control+o");
    await pick(page, "Search files", "other");
    await stepNamed(page, "show").waitFor({ state: "detached" });
    await stepNamed(page, "n").click();
    await page.keyboard.press("Control+v");
    const pasted = ['<loop id="n_2" last="5"/>', '<log-row id="show" from="n_2"/>'];
    assert.equal(await saved(designer, "other.xml"), job(LOOP, ...pasted));
    await page.getByRole("tab", { name: "Order" }).click();
    await page.getByRole("button", { name: "Move subjob 2 earlier" }).click();
    assert.equal(await saved(designer, "other.xml"), job(...pasted, LOOP));
  },
);

designerTest(
  "marks problems as the text is typed, and shows counts that add up",
  { "job.xml": job(LOOP, '<filter id="f" from="n" condition="valu > 3"/>', '<log-row from="f"/>') },
  async ({ page }) => {
    await stepNamed(page, "f").getByRole("button", { name: "1 problem" }).click();
    await page.getByRole("tab", { name: "Both" }).click();
    await page.getByRole("tabpanel").getByRole("button", { name: /valu/ }).click();
    await page.keyboard.press("Control+e");
    await page.getByRole("textbox", { name: "Text of the job" }).and(page.locator(":focus")).waitFor();
    for (let count = 0; count < 'condition="valu'.length; count++) await page.keyboard.press("ArrowRight");
    await page.keyboard.type("e");
    await page.getByRole("tab", { name: "Both" }).click();
    await page.getByText("No problems").waitFor();

    await page.getByRole("button", { name: "Run", exact: true }).click();
    await stepNamed(page, "f").getByText("5 in = 2 out + 3 filtered").waitFor();
    await linkNamed(page, "Link from n to f").getByText("5").waitFor();
  },
);
