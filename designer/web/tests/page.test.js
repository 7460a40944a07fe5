// The page as the program serves it.
import assert from "node:assert/strict";
import { designerTest } from "./harness.js";

designerTest(
  "starts, and keeps the token out of its address",
  { "job.xml": '<job format="1"/>' },
  async ({ page }) => {
    await page.getByRole("tab", { name: "Preview" }).waitFor();
    assert.equal(new URL(page.url()).hash, "");
  },
);
