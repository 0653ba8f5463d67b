// A first visit on a slow connection.

import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { type Browser, test } from "@playwright/test";
import { NO_CACHING, offlineCopy, type Site, sentTwice, serve, siteFolder } from "../support/site";
import { throttle } from "./line";
import { percentile, report } from "./measure";

const MEGABITS = 20;
const ROUND_TRIP_MS = 20;
const VISITS = 5;

/** Runs in the page: presses F10 once there is an instruction, and gives the time at which the step is painted. */
function stepAtOnce(): void {
  const next = () => document.querySelector(".listing [aria-current]")?.textContent;
  const until = async (holds: () => unknown): Promise<void> => {
    while (!holds()) await new Promise(requestAnimationFrame);
  };
  const step = async (): Promise<number> => {
    await until(next);
    const first = next();
    dispatchEvent(new KeyboardEvent("keydown", { key: "F10" }));
    await until(() => next() && next() !== first);
    await new Promise((resolve) => setTimeout(resolve));
    return performance.now();
  };
  Object.assign(globalThis, { firstStep: step() });
}

/** A copy of the site whose text is compressed, as GitHub Pages and most servers send it. */
function gzipped(): string {
  const folder = test.info().outputPath("site");
  cpSync(siteFolder, folder, { recursive: true });
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => `${folder}/${name}`);
  for (const file of files.filter((file) => /\.(js|css|html|json|svg)$/.test(file))) {
    writeFileSync(`${file}.gz`, gzipSync(readFileSync(file)));
  }
  return folder;
}

async function visit(browser: Browser, folder: string): Promise<{ seconds: number; site: Site }> {
  const site = await serve(folder, NO_CACHING);
  const [address, closeLine] = await throttle(site.address, MEGABITS, ROUND_TRIP_MS);
  const context = await browser.newContext({ serviceWorkers: "allow" });
  const page = await context.newPage();
  await page.addInitScript(stepAtOnce);
  await page.goto(address);
  const seconds = Number(await page.evaluate("firstStep")) / 1000;
  await offlineCopy(page);
  await context.close();
  closeLine();
  site.close();
  return { seconds, site };
}

for (const [server, folderOf] of Object.entries({ "with gzip": gzipped, "without gzip": () => siteFolder })) {
  test(`the first visit ${server}`, async ({ browser }) => {
    const folder = folderOf();
    const { seconds, site } = await visit(browser, folder);
    const times = [seconds];
    while (times.length < VISITS) times.push((await visit(browser, folder)).seconds);
    report(`first visit at ${MEGABITS} Mbit/s ${server}, until its first step: median`, percentile(times, 0.5), "s", 2);
    const files = site.sent.map((path) => folder + path.replace(/\/$/, "/index.html"));
    const sizes = files.map((file) => statSync(existsSync(`${file}.gz`) ? `${file}.gz` : file).size);
    report("its download, with the offline copy", sizes.reduce((sum, size) => sum + size) / 1e6, "MB");
    report("files that it fetches twice", sentTwice(site).length, "", 0);
  });
}
