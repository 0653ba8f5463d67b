// `node bundle.mjs SITE`, the last step of xtask's build: bundles the scripts, styles and examples into the
// site, which already has the WebAssembly, and lists it for the service worker.

import { createHash } from "node:crypto";
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { build } from "esbuild";

const site = resolve(process.argv[2] ?? "dist");
const scripts = import.meta.dirname;
/** @type {import("esbuild").BuildOptions} */
const common = { bundle: true, minify: true, format: "esm", target: "es2022", logLevel: "warning" };

/**
 * @param {string} folder
 * @param {string} extension
 * @returns {string[]} The paths of such files within the folder, at any depth.
 */
function filesIn(folder, extension) {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return names.filter((name) => name.endsWith(extension)).sort();
}

/**
 * @param {string[]} files Within the site.
 * @returns {string}
 */
function hashOf(files) {
  const hash = files.reduce((hash, file) => hash.update(readFileSync(join(site, file))), createHash("sha256"));
  return hash.digest("hex").slice(0, 16);
}

/**
 * @param {object} launch
 * @returns {string} JSON with each innermost list or object on one line.
 */
function launchText(launch) {
  return JSON.stringify(launch, null, 2).replace(/[[{][^[\]{}]*[\]}]/g, (innermost) =>
    innermost.replace(/\n\s*/g, " "),
  );
}

/**
 * An example is assembly under a comment that holds its title and settings as JSON (static/examples/README.md).
 * @param {string} file
 * @returns {{order: number}}
 */
function readExample(file) {
  const parts = /^\/\*([\s\S]*?)\*\/\s*\n([\s\S]*)$/.exec(readFileSync(join("static/examples", file), "utf8"));
  try {
    const settings = JSON.parse(parts?.[1] ?? "");
    return { ...settings, launch: settings.launch && launchText(settings.launch), source: parts?.[2] };
  } catch (cause) {
    throw new Error(`static/examples/${file} must start with a /* comment */ that holds JSON`, { cause });
  }
}

/**
 * A compiled example is a code object and a launch file of one name. The page fetches the code object when it is picked.
 * @param {{name: string, order: number}} entry
 * @returns {{order: number}}
 */
function addCompiledExample({ name, ...settings }) {
  const [path, file] = [join("static/examples/compiled", name), `example-${name}.co`];
  copyFileSync(`${path}.co`, join(site, file));
  const compiled = { launch: readFileSync(`${path}.json`, "utf8"), file };
  return { ...settings, ...compiled };
}

for (const file of ["index.html", "icon.svg"]) copyFileSync(join("static", file), join(site, file));

const compiled = JSON.parse(readFileSync("static/examples/compiled/menu.json", "utf8")).map(addCompiledExample);
const examples = [...filesIn("static/examples", ".s").map(readExample), ...compiled];
writeFileSync(join(site, "examples.json"), JSON.stringify(examples.sort((a, b) => a.order - b.order)));

// Folders sort as base, kit, panels, so that the more particular rules come later.
const imports = filesIn("static/styles", ".css").map((name) => `@import ${JSON.stringify(`./${name}`)};`);
await build({
  ...common,
  stdin: { contents: imports.join("\n"), loader: "css", resolveDir: "static/styles" },
  // Flat selectors let the browser rule most of them out by an element's ancestors, so new rows are styled sooner.
  supported: { nesting: false, "is-pseudo-class": false },
  outfile: join(site, "style.css"),
});

await build({
  ...common,
  entryPoints: ["boot.ts", "worker-boot.ts", "graph.ts", "graph-layout.ts"],
  absWorkingDir: scripts,
  external: ["./page.js", "./worker.js", "./viewer.js", "./graph.js"],
  define: { BUILD: JSON.stringify(hashOf(filesIn(site, ".wasm.xz"))) },
  outdir: site,
});

// With a CodeMirror of its own, since one that it shared with boot.js would be another request before the first step.
await build({ ...common, entryPoints: [join(scripts, "viewer.ts")], splitting: true, outdir: site });

const files = readdirSync(site).sort();
await build({
  ...common,
  entryPoints: [join(scripts, "service-worker/service-worker.ts")],
  format: "iife",
  define: { FILES: JSON.stringify(files), RELEASE: JSON.stringify(hashOf(files)) },
  outdir: site,
});
