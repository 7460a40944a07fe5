// Runs `millrace design` on a scratch folder, and a page of it in Chromium.
//
//     designerTest("saves a job", { "job.xml": "<job …>" }, async ({ page, read }) => { … });
//
// MILLRACE names the program. With MILLRACE_PAGE the page comes from that folder, and not from the program.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

const SECONDS_FOR_A_STEP = 60;

let browser;

function launchBrowser() {
  const paths = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = paths.find(existsSync);
  assert(executablePath, "chromium is not on the PATH");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

export async function closeBrowser() {
  await (await browser)?.close();
  browser = undefined;
}

/** `files` maps paths to text or bytes. `open` is the job to start with: by default job.xml, if it is there. */
export async function startDesigner(files, { open, viewport = { width: 1366, height: 768 }, ...more } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "millrace-"));
  const write = (path, content) => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  };
  for (const [path, content] of Object.entries(files)) write(path, content);

  const ownPage = process.env.MILLRACE_PAGE ? ["--page", process.env.MILLRACE_PAGE] : [];
  const place = open ?? ("job.xml" in files ? "job.xml" : ".");
  const server = spawn(process.env.MILLRACE, ["design", place, "--no-browser", ...ownPage], { cwd: folder });
  let complaints = "";
  server.stderr.on("data", (text) => (complaints += text));
  const ended = once(server, "close");
  const [url] = await Promise.race([once(createInterface(server.stdout), "line"), ended]);
  assert.equal(typeof url, "string", complaints);

  const context = await (await (browser ??= launchBrowser())).newContext({ viewport, ...more });
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  context.setDefaultTimeout(SECONDS_FOR_A_STEP * 1000);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => message.text().includes("Content Security") && faults.push(message.text()));
  page.on("request", (request) => {
    if (![url.split("#")[0], "data:", "blob:"].some((start) => request.url().startsWith(start)))
      faults.push(`the page has asked for ${request.url()}`);
  });
  await page.goto(url);

  return {
    page,
    folder,
    write,
    read: (path, encoding = "utf8") => readFileSync(join(folder, path), encoding),
    /** Fails if the page has thrown, broken its content policy, or turned to another server. */
    async stop() {
      await context.close();
      server.kill();
      const [status] = await ended;
      rmSync(folder, { recursive: true });
      assert.deepEqual(faults, []);
      assert.equal(status, 0, complaints);
    },
  };
}

let closesBrowser = false;

export function designerTest(name, files, body, options) {
  if (!closesBrowser) after(closeBrowser);
  closesBrowser = true;
  test(name, async () => {
    const designer = await startDesigner(files, options);
    try {
      await body(designer);
    } finally {
      await designer.stop();
    }
  });
}

/** Waits until `check` no longer throws, as when a file is being saved. */
export async function eventually(check) {
  const deadline = Date.now() + SECONDS_FOR_A_STEP * 1000;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  }
}
