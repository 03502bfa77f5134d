// Bundles the page into dist/, or into the folder given as the argument.
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

await build({
  absWorkingDir: fileURLToPath(new URL(".", import.meta.url)),
  entryPoints: { index: "src/index.html", viewer: "src/main.tsx" },
  outdir: process.argv[2] ?? "dist",
  loader: { ".html": "copy" },
  bundle: true,
  minify: true,
  target: "es2022",
  logLevel: "warning",
});
