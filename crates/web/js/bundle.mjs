// `node bundle.mjs SITE`, the last step of xtask's build: bundles the scripts, styles, examples and manual into
// the site, which already has the WebAssembly, and lists it for the service worker.

import { createHash } from "node:crypto";
import { copyFileSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { build } from "esbuild";
import { writeEmbed } from "./site/embed.mjs";
import { writeExamples } from "./site/examples.mjs";
import { writeManual } from "./site/manual.mjs";

const site = resolve(process.argv[2] ?? "dist");
const scripts = import.meta.dirname;
/** @type {import("esbuild").BuildOptions} */
const common = { bundle: true, minify: true, format: "esm", target: "es2022", logLevel: "warning" };
/** What a page loads before it has a service worker, with their types. They are built into that, not to come twice. */
const EARLY_FILES = {
  "index.html": "text/html",
  "icon.svg": "image/svg+xml",
  "splash.css": "text/css",
  "start.js": "text/javascript",
};
/** What else a first step needs. */
const FIRST_FILES = [
  "worker_bg.wasm.xz",
  "page_bg.wasm.xz",
  "boot.js",
  "worker-boot.js",
  "worker.js",
  "page.js",
  "style.css",
  "examples.json",
];

/**
 * @param {string} folder
 * @param {string} extension
 * @returns {string[]} The paths of such files within the folder, at any depth.
 */
function filesIn(folder, extension) {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return names
    .filter((name) => name.endsWith(extension))
    .map((name) => name.replaceAll(sep, "/"))
    .sort();
}

/**
 * @param {string[]} files Within the site.
 * @returns {string}
 */
function hashOf(files) {
  const hash = files.reduce((hash, file) => hash.update(readFileSync(join(site, file))), createHash("sha256"));
  return hash.digest("hex").slice(0, 16);
}

for (const file of ["index.html", "icon.svg", "splash.css"]) copyFileSync(join("static", file), join(site, file));
writeExamples(site);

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
  entryPoints: ["start.ts", "boot.ts", "worker-boot.ts", "graph.ts", "graph-layout.ts"],
  absWorkingDir: scripts,
  external: ["./boot.js", "./page.js", "./worker.js", "./viewer.js", "./graph.js"],
  define: { BUILD: JSON.stringify(hashOf(filesIn(site, ".wasm.xz"))) },
  outdir: site,
});

// With a CodeMirror of its own, since one that it shared with boot.js would be another request before the first step.
await build({ ...common, entryPoints: [join(scripts, "viewer.ts")], splitting: true, outdir: site });

await writeManual(site, common);
await writeEmbed(site, common);

const files = filesIn(site, "").filter((name) => statSync(join(site, name)).isFile());
const builtIn = Object.entries(EARLY_FILES).map(([file, type]) => [
  file,
  [`${type}; charset=utf-8`, readFileSync(join(site, file), "utf8")],
]);
await build({
  ...common,
  entryPoints: [join(scripts, "service-worker/service-worker.ts")],
  format: "iife",
  define: {
    FILES: JSON.stringify(files),
    FIRST_FILES: JSON.stringify(FIRST_FILES),
    BUILT_IN: JSON.stringify(Object.fromEntries(builtIn)),
    RELEASE: JSON.stringify(hashOf(files)),
  },
  outdir: site,
});
