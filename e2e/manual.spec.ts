// The manual on the site: its links, its search, and the ways into it from the page.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./support/fixtures";
import { siteFolder } from "./support/site";
import { Wavestep } from "./support/wavestep";

/** Stands for wherever the site is served. Nothing is fetched from it. */
const ROOT = "site://host/base/";

/** Whether a link on the page at `from` leads to a file of the site, and to an anchor that the file has. */
function leadsSomewhere(link: string, from: string): boolean {
  const [address = "", anchor] = new URL(link, ROOT + from).href.split("#");
  const file = join(siteFolder, address.slice(ROOT.length), address.endsWith("/") ? "index.html" : "");
  if (!address.startsWith(ROOT) || !existsSync(file)) return false;
  return !anchor || readFileSync(file, "utf8").includes(` id="${decodeURIComponent(anchor)}"`);
}

function filesIn(folder: string, ending: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(ending));
}

test("all of docs/ is in the manual, and no link or anchor is broken", () => {
  const pages = filesIn(join(siteFolder, "manual"), "index.html");
  const wanted = filesIn("docs", ".md").map((name) => name.replace(/README\.md$|\.md$/, ""));
  expect(pages).toEqual(expect.arrayContaining(wanted.map((name) => join(name, "index.html"))));
  const broken = pages.flatMap((page) => {
    const html = readFileSync(join(siteFolder, "manual", page), "utf8");
    const links = [...html.matchAll(/ (?:href|src)="(?!https:)([^"]*)"/g)].map(([, link = ""]) => link);
    return links.filter((link) => !leadsSomewhere(link, `manual/${page}`)).map((link) => `${page}: ${link}`);
  });
  expect(broken).toEqual([]);
  expect(["../tour/#none", "../none/"].map((link) => leadsSomewhere(link, "manual/links/"))).toEqual([false, false]);
});

test("the header leads to the manual, which can be browsed and searched", async ({ wavestep, page, site, context }) => {
  site.sent.length = 0;
  await wavestep.reload();
  expect(site.sent.filter((path) => path.includes("manual"))).toEqual([]);
  const [manual] = await Promise.all([
    context.waitForEvent("page"),
    page.getByRole("link", { name: "Manual", exact: true }).click(),
  ]);
  await manual.getByRole("navigation").getByRole("link", { name: "A tour of the page" }).click();
  await expect(manual.getByRole("article").getByRole("img")).not.toHaveJSProperty("naturalWidth", 0);
  await new Wavestep(manual).expectAccessible();

  await manual.keyboard.press("/");
  await manual.keyboard.type("readable addresses");
  await expect(manual.getByRole("status")).toContainText("match");
  await new Wavestep(manual).expectAccessible();
  await manual.keyboard.press("Enter");
  await expect(manual).toHaveURL(`${site.address}manual/links/#readable-addresses`);
  await expect(manual.getByRole("heading", { name: "Readable addresses" })).toBeInViewport();

  await manual.setViewportSize({ width: 360, height: 700 });
  expect(await manual.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});

test("each panel links to a section that exists", async ({ wavestep, page }) => {
  const expectLink = async (panel: string): Promise<void> => {
    const link = page.getByRole("link", { name: `${panel} in the manual` });
    await expect(link).toBeVisible();
    expect(leadsSomewhere((await link.getAttribute("href")) ?? "none", ""), panel).toBe(true);
  };
  const tabs = await page.getByRole("tab").allTextContents();
  expect(tabs).toContain("Registers");
  for (const name of tabs.map((text) => text.replace(/ \d+$/, ""))) {
    await wavestep.tab(name);
    await expectLink(name);
  }
  for (const panel of ["Source", "Waves"]) await expectLink(panel);
  await wavestep.openExample("A HIP transpose");
  await expectLink("Source");
  for (const mode of ["Compare", "Rewrite"]) {
    await wavestep.button(mode).click();
    await expectLink(mode);
  }
});
