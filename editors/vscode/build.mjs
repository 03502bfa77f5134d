// Bundles the extension and its pages into dist/.
import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const common = { outdir: "dist", bundle: true, target: "es2022", logLevel: "warning" };

await build({
  ...common,
  entryPoints: ["src/extension.ts"],
  platform: "node",
  external: ["vscode"],
});
await build({ ...common, entryPoints: { pages: "src/pages/main.tsx" }, minify: true });
await build({ ...common, entryPoints: ["src/pages/pages.css"], minify: true });

const read = (path) => readFileSync(path, "utf8");
const bundled = Object.keys(JSON.parse(read("package.json")).dependencies).map(
  (name) => `==== ${name} ====\n\n${read(`node_modules/${name}/LICENSE`)}`,
);
writeFileSync("LICENSE.txt", [read("../../LICENSE"), ...bundled].join("\n"));
