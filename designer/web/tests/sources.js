// For tests of the parts of the page that need no browser.
import { Buffer } from "node:buffer";
import { URL, fileURLToPath } from "node:url";
import { build } from "esbuild";

/** All that the named modules of src export. */
export async function importSources(...names) {
  const { outputFiles } = await build({
    stdin: {
      contents: names.map((name) => `export * from "./${name}";`).join("\n"),
      resolveDir: fileURLToPath(new URL("../src", import.meta.url)),
    },
    bundle: true,
    format: "esm",
    write: false,
  });
  return import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`);
}

/** Random choices that are the same for the same seed. */
export function dice(seed) {
  let state = seed * 2654435761;
  const below = (count) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * count);
  };
  return {
    below,
    pick: (items) => items[below(items.length)],
    some: (most, make) => Array.from({ length: below(most + 1) }, make),
  };
}
