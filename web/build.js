// Builds the site into dist. The WebAssembly, the worker and the examples all go into one classic script,
// because a page opened from a disk may fetch nothing and load no module.

import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync, rmSync } from "node:fs";
import { gzipAsync } from "@gfx/zopfli";
import { buildSync } from "esbuild";

const TARGET = "wasm32-unknown-unknown";
const cargo = ["build", "--package", "dagopt-web", "--profile", "web", "--target", TARGET, "--target-dir", "../target"];
execFileSync("cargo", cargo, { stdio: "inherit" });

// Zopfli writes gzip that is 5% smaller than zlib's best. More iterations gain almost nothing.
const wasm = await gzipAsync(readFileSync(`../target/${TARGET}/web/dagopt_web.wasm`), { numiterations: 3 });
const examples = readdirSync("../examples")
  .filter((name) => /\.(tac|bril|ll)$/.test(name))
  .map((name) => [name, readFileSync(`../examples/${name}`, "utf8")]);
const settings = { bundle: true, minify: true, target: "es2022" };
const worker = buildSync({ ...settings, entryPoints: ["src/worker.js"], write: false }).outputFiles[0].text;

rmSync("dist", { recursive: true, force: true });
buildSync({
  ...settings,
  entryPoints: ["src/index.html", "src/main.js", "src/style.css"],
  loader: { ".html": "copy" },
  outdir: "dist",
  logLevel: "info",
  define: {
    WASM_GZIP_BASE64: JSON.stringify(Buffer.from(wasm).toString("base64")),
    WORKER_SOURCE: JSON.stringify(worker),
    STEPS_STYLE: JSON.stringify(["theme", "page"].map((name) => readFileSync(`../crates/teach/src/explain/${name}.css`, "utf8")).join("")),
    EXAMPLES: JSON.stringify(Object.fromEntries(examples)),
  },
});
