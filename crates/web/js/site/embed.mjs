// embed/index.html: the page's own HTML, marked as an embed. It uses the same files as the page.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

/** @type {[string, string][]} */
const CHANGES = [
  ["<html", "<html data-embed"],
  ["base-uri 'none'", "base-uri 'self'"],
  // For a sandboxed frame: see embed.ts.
  ["worker-src 'self'", "worker-src 'self' data:"],
  ["<title>", '<base href="../" /><script src="embed/embed.js"></script><title>'],
];

/**
 * @param {string} site It has its index.html already.
 * @param {import("esbuild").BuildOptions} options
 */
export async function writeEmbed(site, options) {
  const folder = join(site, "embed");
  const html = CHANGES.reduce(
    (html, [from, to]) => {
      if (!html.includes(from)) throw new Error(`the embed is made from index.html, which no longer has ${from}`);
      return html.replace(from, to);
    },
    readFileSync(join(site, "index.html"), "utf8"),
  );
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "index.html"), html);
  await build({ ...options, entryPoints: [join(import.meta.dirname, "../embed.ts")], format: "iife", outdir: folder });
}
