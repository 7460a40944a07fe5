// Bundles the page into index.html, app.js, app.css and licences.txt.
//
//     node build.js [--watch] [FOLDER]      the folder is dist unless given
import { copyFileSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { context } from "esbuild";

const here = dirname(fileURLToPath(import.meta.url));
const { values, positionals } = parseArgs({
  options: { watch: { type: "boolean" } },
  allowPositionals: true,
});
const folder = resolve(positionals[0] ?? join(here, "dist"));

/** The licence of each package that has code in the bundle. */
function licences(inputs) {
  const names = inputs.flatMap((path) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []);
  return [...new Set(names)].sort().map((name) => {
    const home = join(here, "node_modules", name);
    const file = readdirSync(home).find((entry) => /^licen[cs]e/i.test(entry));
    const { version, license } = JSON.parse(readFileSync(join(home, "package.json"), "utf8"));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(join(home, file), "utf8") : ""}`;
  });
}

function finish({ metafile }) {
  if (!metafile) return;
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
  writeFileSync(join(folder, "licences.txt"), licences(inputs).join(`\n${"-".repeat(72)}\n\n`));
  copyFileSync(join(here, "src/index.html"), join(folder, "index.html"));
}

const bundler = await context({
  absWorkingDir: here,
  entryPoints: { app: "src/main.tsx" },
  outdir: folder,
  bundle: true,
  loader: { ".woff2": "dataurl" },
  minify: !values.watch,
  sourcemap: values.watch ? "inline" : false,
  define: { "process.env.NODE_ENV": values.watch ? '"development"' : '"production"' },
  target: ["chrome111", "firefox121", "safari17"],
  legalComments: "none",
  metafile: true,
  logLevel: "warning",
  plugins: [{ name: "finish", setup: (build) => build.onEnd(finish) }],
});

if (values.watch) {
  await bundler.watch();
} else {
  await bundler.rebuild().catch(() => (process.exitCode = 1));
  await bundler.dispose();
}
