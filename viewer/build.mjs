// Bundles the page into dist/, or into the folder given as the argument.
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const here = fileURLToPath(new URL(".", import.meta.url));
const outdir = resolve(here, process.argv[2] ?? "dist");

const { metafile } = await build({
  absWorkingDir: here,
  entryPoints: { index: "src/index.html", viewer: "src/main.tsx", worker: "src/worker/main.ts" },
  outdir,
  loader: { ".html": "copy" },
  bundle: true,
  minify: true,
  metafile: true,
  target: "es2022",
  logLevel: "warning",
});

/** dockview-core's package names the MIT licence and lacks the file. Preact's has the same terms. */
function licenceOf(name) {
  if (name !== "dockview-core")
    return readFileSync(resolve(here, "node_modules", name, "LICENSE"), "utf8");
  return licenceOf("preact").replace(/^Copyright .*/m, "Copyright (c) 2021 mathuo");
}

const packages = Object.keys(metafile.inputs).flatMap(
  (path) => /node_modules\/((@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? [],
);
const notice = (name) => `==== ${name} ====\n\n${licenceOf(name).trim()}\n`;
writeFileSync(
  resolve(outdir, "licences.txt"),
  [...new Set(packages)].sort().map(notice).join("\n"),
);
