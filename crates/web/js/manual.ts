// The manual's search. It reads the pages themselves when it is first used, so there is no index to download.

interface Section {
  address: string;
  title: string;
  /** The title of its page, unless it is the page's start. */
  page: string;
  text: string;
}

const MOST_RESULTS = 30;
/** How many characters are shown before a match, and from it on. */
const [BEFORE, AFTER] = [60, 180];
/** The page's palette sends a query this way, which no server sees. */
const QUERY = "#search=";

const field = document.getElementById("manual-search") as HTMLInputElement;
const results = document.getElementById("manual-results") as HTMLElement;
let sections: Promise<Section[]> | undefined;

async function fetchText(address: URL): Promise<string> {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response.text();
}

async function readPage(address: URL): Promise<Section[]> {
  const found: Section[] = [];
  const html = new DOMParser().parseFromString(await fetchText(address), "text/html");
  for (const part of html.querySelectorAll("article > *")) {
    const [text, last] = [(part.textContent ?? "").replace(/\s+/g, " "), found.at(-1)];
    if (part.id) found.push({ address: `${address}#${part.id}`, title: text, page: found[0]?.title ?? "", text: "" });
    else if (last) last.text += `${text} `;
  }
  return found;
}

async function readAll(): Promise<Section[]> {
  const contents: { place: string }[] = JSON.parse(await fetchText(new URL("contents.json", import.meta.url)));
  const pages = contents.filter(({ place }) => !place.includes("#"));
  return (await Promise.all(pages.map(({ place }) => readPage(new URL(place, import.meta.url))))).flat();
}

/** 0 unless the section holds every word. A title counts most, and then the words in a row. */
function score({ title, page, text }: Section, words: string[]): number {
  const [heading, body] = [title.toLowerCase(), `${page} ${text}`.toLowerCase()];
  const scores = words.map((word) => (heading.includes(word) ? 10 : 0) + Math.min(body.split(word).length - 1, 5));
  const together = `${heading} ${body}`.includes(words.join(" ")) ? 8 : 0;
  return scores.includes(0) ? 0 : scores.reduce((sum, one) => sum + one, together);
}

function element<K extends keyof HTMLElementTagNameMap>(tag: K, ...children: (Node | string)[]) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function excerpt(text: string, words: string[]): (Node | string)[] {
  const lower = text.toLowerCase();
  const match = [words.join(" "), ...words].find((word) => lower.includes(word)) ?? "";
  const [start, end] = [lower.indexOf(match), lower.indexOf(match) + match.length];
  const before = start > BEFORE ? text.slice(start - BEFORE, start).replace(/^\S*/, "…") : text.slice(0, start);
  const after = end + AFTER < text.length ? text.slice(end, end + AFTER).replace(/\S*$/, "…") : text.slice(end);
  return [before, element("mark", text.slice(start, end)), after];
}

function show(status: string, items: HTMLElement[] = []): void {
  results.hidden = status === "";
  results.querySelector("p")?.replaceChildren(status);
  results.querySelector("ol")?.replaceChildren(...items);
}

function showMatches(all: Section[]): void {
  const words = field.value.toLowerCase().split(/\s+/).filter(Boolean);
  const scored = all.map((section) => ({ ...section, score: words.length && score(section, words) }));
  const found = scored.filter((section) => section.score > 0).sort((a, b) => b.score - a.score);
  const item = ({ address, title, page, text }: Section): HTMLElement => {
    const link = Object.assign(element("a", page ? `${page}: ${title}` : title), { href: address });
    return element("li", link, element("p", ...excerpt(text, words)));
  };
  const count = found.length === 1 ? "1 section matches." : `${found.length || "No"} sections match.`;
  show(words.length > 0 ? count : "", found.slice(0, MOST_RESULTS).map(item));
  scrollTo(0, 0);
}

async function search(): Promise<void> {
  if (!sections) show("Searching…");
  sections ??= readAll();
  await sections.then(showMatches, (error: unknown) => {
    sections = undefined;
    show(`The pages to search did not load (${error}).`);
  });
}

field.addEventListener("input", search);
field.addEventListener("keydown", async ({ key }) => {
  if (key === "Enter") await search().then(() => results.querySelector("a")?.click());
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === field) return;
  event.preventDefault();
  field.focus();
});
// A link to a section of this page needs the page back.
addEventListener("click", ({ target }) => target instanceof Element && target.closest("a") && show(""));

// The page's own entry may lie below the fold of the contents.
const contents = document.getElementById("manual-contents");
const current = contents?.querySelector<HTMLElement>("[aria-current]");
if (contents && current) contents.scrollTop = current.offsetTop - contents.clientHeight / 3;

if (location.hash.startsWith(QUERY)) {
  field.value = new URLSearchParams(location.hash.slice(1)).get("search") ?? "";
  field.focus();
  await search();
}

export {};
