// Makes docs/designer.png:  MILLRACE=$PWD/build/millrace node designer/web/tests/screenshot.js
import { readFileSync } from "node:fs";
import { URL, fileURLToPath } from "node:url";
import { stepNamed } from "./gestures.js";
import { closeBrowser, startDesigner } from "./harness.js";

const inProject = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));
const files = ["job.xml", "orders.csv", "customers.csv"].map((name) => [
  `enrich-orders/${name}`,
  readFileSync(inProject(`examples/enrich-orders/${name}`)),
]);
const { page, stop } = await startDesigner(Object.fromEntries(files), {
  open: "enrich-orders",
  viewport: { width: 1440, height: 760 },
});

await stepNamed(page, "sums").click();
await page.keyboard.press("Control+b");

await page.keyboard.press("p");
await page.getByRole("tabpanel").getByRole("gridcell").first().waitFor();
await page.keyboard.press("f");
await page.mouse.move(0, 0);
await page.screenshot({ path: inProject("docs/designer.png") });
await stop();
await closeBrowser();
