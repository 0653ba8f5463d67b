// A first visit on a slow connection.

import { statSync } from "node:fs";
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

async function visit(browser: Browser): Promise<{ seconds: number; site: Site }> {
  const site = await serve(siteFolder, NO_CACHING);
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

test("the first visit", async ({ browser }) => {
  const { seconds, site } = await visit(browser);
  const times = [seconds];
  while (times.length < VISITS) times.push((await visit(browser)).seconds);
  report(`first visit at ${MEGABITS} Mbit/s, until its first step: median`, percentile(times, 0.5), "s", 2);
  const bytes = site.sent.reduce(
    (sum, path) => sum + statSync(siteFolder + path.replace(/\/$/, "/index.html")).size,
    0,
  );
  report("its download, with the offline copy and without gzip", bytes / 1e6, "MB");
  report("files that it fetches twice", sentTwice(site).length, "", 0);
});
