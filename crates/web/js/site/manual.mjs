// The manual: docs/, and every Markdown file that it links to, as plain pages under manual/.

import { copyFileSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join, sep } from "node:path";
import { build } from "esbuild";
import { escaped, readPage, relative } from "./markdown.mjs";

/**
 * @typedef {import("./markdown.mjs").Page} Page
 * @typedef {{title: string, pages: Page[]}} Chapter
 */

const INDEX = "docs/README.md";
const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
  "base-uri 'none'; form-action 'none'";

/** @returns {Page[]} The index first. */
function readPages() {
  const names = readdirSync("docs", { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".md"));
  const files = new Set([INDEX, ...names.sort().map((name) => `docs/${name.replaceAll(sep, "/")}`)]);
  const pages = [];
  for (const file of files) {
    const page = readPage(file);
    for (const link of page.links) files.add(link);
    pages.push(page);
  }
  return pages;
}

/**
 * The index's headings, each with the pages that it links to there. Pages that it leaves out come last.
 * @param {Page[]} all
 * @returns {Chapter[]}
 */
function chaptersOf([index, ...pages]) {
  const chapters = (index?.html.split("<h2").slice(1) ?? []).map((html, place) => {
    const at = (/** @type {Page} */ page) => html.indexOf(`href="${page.folder}"`);
    const listed = pages.filter((page) => at(page) >= 0).sort((a, b) => at(a) - at(b));
    return { title: index?.headings[place]?.text ?? "", pages: listed };
  });
  const rest = pages.filter((page) => !chapters.some((chapter) => chapter.pages.includes(page)));
  return [...chapters, { title: "More", pages: rest }].filter((chapter) => chapter.pages.length > 0);
}

/**
 * @param {Page} page
 * @param {Chapter[]} chapters
 */
function navigation(page, chapters) {
  const section = (/** @type {import("./markdown.mjs").Heading} */ { id, text }) =>
    `<li><a href="#${id}">${escaped(text)}</a></li>`;
  const sections = page.headings.filter(({ depth }) => depth === 2).map(section);
  const item = (/** @type {Page} */ other) =>
    other === page
      ? `<li><a href="./" aria-current="page">${escaped(page.title)}</a><ul>${sections.join("")}</ul></li>`
      : `<li><a href="${relative(page.folder, other.folder)}">${escaped(other.title)}</a></li>`;
  return chapters.map(({ title, pages }) => `<b>${escaped(title)}</b><ul>${pages.map(item).join("")}</ul>`).join("\n");
}

/**
 * @param {Page} page
 * @param {Chapter[]} chapters
 */
function pageHtml(page, chapters) {
  const to = (/** @type {string} */ place) => relative(page.folder, place);
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="referrer" content="no-referrer">
<title>${escaped(page.title)} – Wavestep</title>
<link rel="icon" href="${to("../icon.svg")}">
<link rel="stylesheet" href="${to("manual.css")}">
<script type="module" src="${to("manual.js")}"></script>
</head>
<body>
<header>
<a class="brand" href="${to("")}"><img src="${to("../icon.svg")}" alt="" width="20" height="20"> Manual</a>
<input id="manual-search" type="search" aria-label="Search the manual" placeholder="Search (press /)" autocomplete="off">
<a class="to-contents" href="#manual-contents">Contents</a>
<a href="${to("../")}">Open Wavestep</a>
</header>
<main>
<section id="manual-results" aria-label="Search results" hidden><p role="status"></p><ol></ol></section>
<article>
${page.html}</article>
</main>
<nav id="manual-contents" aria-label="Contents">
${navigation(page, chapters)}
</nav>
</body>
</html>
`;
}

/**
 * @param {string} site
 * @param {import("esbuild").BuildOptions} options
 */
export async function writeManual(site, options) {
  const [root, pages] = [join(site, "manual"), readPages()];
  const chapters = chaptersOf(pages);
  for (const page of pages) {
    mkdirSync(join(root, page.folder), { recursive: true });
    writeFileSync(join(root, page.folder, "index.html"), pageHtml(page, chapters));
    for (const image of page.images) copyFileSync(image, join(root, basename(image)));
  }
  // For the manual's search and the page's palette. A section's `place` has a `#`.
  const contents = chapters
    .flatMap((chapter) => chapter.pages)
    .flatMap(({ folder, title, headings }) => [
      { place: folder, title, page: "" },
      ...headings.map(({ id, text }) => ({ place: `${folder}#${id}`, title: text, page: title })),
    ]);
  writeFileSync(join(root, "contents.json"), JSON.stringify(contents));
  const entryPoints = [join(import.meta.dirname, "../manual.ts"), "static/manual.css"];
  await build({ ...options, entryPoints, entryNames: "[name]", outdir: root });
}
