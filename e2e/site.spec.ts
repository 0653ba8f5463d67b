// The site as a whole: offline use, new releases, its policy, accessibility, phones and Firefox.

import { appendFileSync, cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { launch } from "puppeteer-core";
import { firefoxPath } from "./support/browsers";
import { expect, test } from "./support/fixtures";
import { HEADER } from "./support/kernels";
import { NO_CACHING, offlineCopy, sentTwice, serve, siteFolder } from "./support/site";
import { Wavestep } from "./support/wavestep";

test.describe("with the service worker", () => {
  test.use({ serviceWorkers: "allow" });

  test("one visit fetches no file twice, even if none may be cached, and it then works offline", async ({ page }) => {
    const site = await serve(siteFolder, NO_CACHING);
    const wavestep = await Wavestep.visit(page, site.address);
    await wavestep.step();
    await offlineCopy(page);
    expect(site.sent).toContain("/worker_bg.wasm.xz");
    expect(sentTwice(site)).toEqual([]);
    site.close();
    await wavestep.reload();
    await wavestep.openExample("Divergence");
    await wavestep.run();
    await expect((await wavestep.tab("Graph")).getByRole("option").first()).toBeVisible();
    await page.goto(`${site.address}manual/#search=lds banks`);
    await page.getByRole("link", { name: /^Profile: LDS banks/ }).click();
    await expect(page.getByRole("heading", { name: "LDS banks" })).toBeInViewport();
  });

  test("a first visit that is cut short leaves no part of a release, and the next one keeps it", async ({ page }) => {
    const folder = test.info().outputPath("site");
    cpSync(siteFolder, folder, { recursive: true });
    rmSync(`${folder}/graph.js`);
    const site = await serve(folder);
    const wavestep = await Wavestep.visit(page, site.address);
    await wavestep.step();
    await expect.poll(() => site.missed).toContain("/graph.js");
    expect(await page.evaluate(() => caches.keys())).toEqual([]);
    cpSync(`${siteFolder}/graph.js`, `${folder}/graph.js`);
    await wavestep.reload();
    await offlineCopy(page);
    site.close();
  });

  test("a new release is announced, and taken on reloading", async ({ page }) => {
    const folder = test.info().outputPath("site");
    cpSync(siteFolder, folder, { recursive: true });
    const site = await serve(folder);
    const wavestep = await Wavestep.visit(page, site.address);
    await offlineCopy(page);

    const worker = readFileSync(`${folder}/service-worker.js`, "utf8");
    writeFileSync(`${folder}/service-worker.js`, worker.replace(/[0-9a-f]{16}/, "0123456789abcdef"));
    appendFileSync(`${folder}/style.css`, "h1::after{content:' the second'}");
    await wavestep.reload();
    await wavestep.notices.getByRole("button", { name: "Reload" }).click({ timeout: 90_000 });
    await expect(page.getByRole("heading", { name: "Wavestep the second" })).toBeVisible({ timeout: 90_000 });
    await expect.poll(() => page.evaluate(() => caches.keys())).toHaveLength(1);
    site.close();
  });
});

test("the policy forbids inline code and other origins", async ({ wavestep, page, faults }) => {
  const other = await serve(siteFolder);
  const outcomes = await page.evaluate(async (address) => {
    const script = document.createElement("script");
    script.text = "document.body.dataset.ran = 'yes'";
    document.body.append(script);
    const fetched = await fetch(address, { mode: "no-cors" }).then(Boolean, () => false);
    return { ran: "ran" in document.body.dataset, fetched };
  }, other.address);
  other.close();
  expect(outcomes).toEqual({ ran: false, fetched: false });
  await wavestep.step();
  faults.length = 0;
});

test("axe finds nothing serious in any panel, menu or dialog", async ({ wavestep, page }) => {
  test.slow();
  await wavestep.toggleBreakpoint("s_endpgm");
  await wavestep.followWave(1);
  await wavestep.step(9);
  await wavestep.register("v1", 1).click();
  await wavestep.expectAccessible();
  await wavestep.memory("src", 70);
  await wavestep.tab("Breakpoints");
  await wavestep.expectAccessible();
  await wavestep.tab("Variables");
  await wavestep.tab("Call stack");
  await page.getByLabel("Heat map").check();
  await wavestep.button("Zoom in").click();
  await wavestep.expectAccessible();
  await wavestep.tab("Launch");
  await wavestep.button("Give Launch all the room").click();
  await wavestep.button(/^Target/).click();
  await wavestep.expectAccessible();
  await wavestep.paste(HEADER);
  await wavestep.expectAccessible();
  await wavestep.button("Help").click();
  await expect(page.getByRole("dialog", { name: "Help" })).toContainText("F10");
  await wavestep.expectAccessible();
});

test("on a phone a link is readable and can be stepped", async ({ wavestep, browser }) => {
  await wavestep.step(2);
  const phone = await browser.newContext({ viewport: { width: 390, height: 780 }, isMobile: true, hasTouch: true });
  const friend = await Wavestep.visit(await phone.newPage(), await wavestep.share());
  await expect(friend.stepNumber).toHaveValue("2");
  await friend.button("Step over").tap();
  await expect(friend.nextInstruction.getByText("s_waitcnt")).toBeInViewport({ ratio: 1 });
  await expect(friend.mask("exec")).toBeInViewport();
  expect(await friend.page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  await phone.close();
});

// Playwright drives only its own build of Firefox. Puppeteer speaks WebDriver BiDi to the installed one.
test("Firefox opens a link and steps it", async ({ wavestep }) => {
  test.slow();
  await wavestep.step(2);
  const link = await wavestep.share();
  const firefox = await launch({ browser: "firefox", executablePath: firefoxPath, timeout: 120_000 });
  try {
    const page = await firefox.newPage();
    await page.setViewport({ width: 1280, height: 720 });
    await page.goto(link, { timeout: 120_000 });
    const text = (selector: string) => () => page.evaluate((it) => document.querySelector(it)?.textContent, selector);
    await expect.poll(text(".listing [aria-current]"), { timeout: 120_000 }).toContain("v_lshl_add_u32");
    await page.click('[aria-label="Step over"]');
    await expect.poll(text('[data-register="v1"] [data-lane="3"]')).toBe("3");
  } finally {
    await firefox.close();
  }
});
