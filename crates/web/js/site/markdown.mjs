// One Markdown file as a page of the manual.

import { existsSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import Slugger from "github-slugger";
import { Marked, Renderer } from "marked";

/**
 * @typedef {{depth: number, id: string, text: string}} Heading
 * @typedef {object} Page
 * @property {string} folder Where its index.html goes, within the manual: "tour/", or "" for the first page.
 * @property {string} title
 * @property {Heading[]} headings
 * @property {string} html
 * @property {string[]} links The Markdown files that it links to. Paths are from the repository's root.
 * @property {string[]} images
 */

/** @param {string} text */
export const escaped = (text) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

/**
 * A page is a folder, whose address no server redirects.
 * @param {string} file
 */
function folderOf(file) {
  const name = file === "README.md" ? "about.md" : file.replace(/^docs\//, "");
  return name
    .replace(/README\.md$/, "")
    .replace(/\.md$/, "/")
    .toLowerCase();
}

/**
 * The way from one folder of the manual to a place in it.
 * @param {string} from
 * @param {string} to
 */
export const relative = (from, to) => from.replace(/[^/]+/g, "..") + to || "./";

/**
 * @param {import("marked").Token[]} tokens
 * @returns {string}
 */
function plainText(tokens) {
  const textOf = (/** @type {import("marked").Tokens.Generic} */ it) => (it.tokens ? plainText(it.tokens) : it.text);
  return tokens.map(textOf).join("");
}

/**
 * @param {string} file
 * @returns {Page}
 */
export function readPage(file) {
  /** @type {Page} */
  const page = { folder: folderOf(file), title: file, headings: [], html: "", links: [], images: [] };
  const slugger = new Slugger();
  /** @param {string} path */
  const resolved = (path) => posix.join(posix.dirname(file), path);
  /** @type {import("marked").RendererObject} */
  const renderer = {
    heading({ tokens, depth }) {
      const text = plainText(tokens);
      const id = slugger.slug(text);
      if (depth === 1) page.title = text;
      else page.headings.push({ depth, id, text });
      return `<h${depth} id="${id}"><a href="#${id}">${this.parser.parseInline(tokens)}</a></h${depth}>\n`;
    },
    link(token) {
      const [path = "", anchor] = token.href.split(/(?=#)/);
      const target = resolved(path);
      // A broken link stays one, for e2e/manual.spec.ts to find.
      if (/^(#|\w+:)/.test(token.href) || !existsSync(target)) return false;
      if (!target.endsWith(".md")) {
        const name = this.parser.parseInline(token.tokens);
        const place = `<code>${escaped(target)}</code>`;
        return name === place ? name : `${name} (${place} in the repository)`;
      }
      page.links.push(target);
      const href = relative(page.folder, folderOf(target)) + (anchor ?? "");
      return Renderer.prototype.link.call(this, { ...token, href });
    },
    image(token) {
      page.images.push(resolved(token.href));
      return Renderer.prototype.image.call(this, { ...token, href: relative(page.folder, posix.basename(token.href)) });
    },
    // What may scroll sideways must be within the keyboard's reach.
    table(token) {
      return `<div class="table" tabindex="0">${Renderer.prototype.table.call(this, token)}</div>`;
    },
    code: ({ text }) => `<pre tabindex="0"><code>${escaped(text)}</code></pre>\n`,
    html: ({ text }) => (text.startsWith("<!--") ? "" : escaped(text)),
  };
  page.html = new Marked({ renderer }).parse(readFileSync(file, "utf8"), { async: false });
  return page;
}
