// The embed in someone else's page, and the full page where storage is denied.

import { mkdirSync, writeFileSync } from "node:fs";
import type { FrameLocator, Page } from "@playwright/test";
import { expect, test } from "./support/fixtures";
import { bare } from "./support/kernels";
import { serve, siteFolder } from "./support/site";
import { Wavestep } from "./support/wavestep";

/** Shows an article, from a server of its own, that has a field at its top and this HTML far below. */
async function article(page: Page, html: string): Promise<FrameLocator> {
  const folder = test.info().outputPath("article");
  mkdirSync(folder, { recursive: true });
  const top = '<link rel="icon" href="data:,"><input autofocus><p style="height: 900px"></p>';
  writeFileSync(`${folder}/index.html`, `<!doctype html><meta charset="utf-8">${top}${html}`);
  const host = await serve(folder);
  await page.goto(host.address);
  host.close();
  return page.frameLocator("iframe");
}

function denyStorage(): void {
  const get = (): never => {
    throw new DOMException("Access is denied for this document.", "SecurityError");
  };
  for (const name of ["localStorage", "sessionStorage", "indexedDB", "caches"]) {
    Object.defineProperty(window, name, { get });
  }
  for (const name of ["locks", "serviceWorker", "storage"]) Object.defineProperty(navigator, name, { get });
}

test("Share's snippet shows the step, leaves its host alone, and leads to the full page", async ({
  wavestep,
  context,
  freshProfile,
}) => {
  const name = `<b>"a" &amp; b.s`;
  await wavestep.open(name, bare("v_mov_b32 v1, 7", "v_mov_b32 v1, 8", "s_endpgm"));
  await wavestep.step();
  await wavestep.button("Share").click();
  const snippet = await wavestep.field("Embed").inputValue();

  const host = await context.newPage();
  await host.addInitScript(denyStorage);
  const frame = await article(host, snippet.replace("lazy", "eager"));
  await expect(host.locator("iframe")).toHaveAttribute("title", `${name} in Wavestep`);
  const lane = frame.locator('[data-register="v1"] [data-lane="0"]');
  await expect(lane).toHaveText(/^0*7$/);
  await expect(host.getByRole("textbox")).toBeFocused();
  expect(await host.evaluate(() => scrollY)).toBe(0);

  await frame.getByRole("button", { name: "Step over" }).click();
  await expect(lane).toHaveText(/^0*8$/);
  await expect(frame.locator("body")).not.toHaveAttribute("data-busy");
  await expect(frame.getByRole("region", { name: "Notices" })).toBeEmpty();
  const full = await freshProfile((await frame.getByRole("link", { name: "Open in" }).getAttribute("href")) ?? "");
  await expect(full.stepNumber).toHaveValue("2");
  await expect(full.button("Share")).toBeVisible();
});

test("an embed fits 700 by 400, and neither shows nor stores the reader's work", async ({
  wavestep,
  context,
  site,
}) => {
  await wavestep.open("mine.s", bare("s_endpgm"));
  await wavestep.stored();
  const page = await context.newPage();
  await page.setViewportSize({ width: 700, height: 400 });
  const embed = await Wavestep.visit(page, `${site.address}embed/#example=divergence`);
  await embed.step(3);
  await embed.button("Listing").click();
  await embed.toggleBreakpoint("s_cbranch");
  await expect(embed.nextInstruction).toBeInViewport();
  await expect(embed.register("v1", 1)).toBeInViewport();
  await embed.expectAccessible();
  const traces = () => [document.documentElement.scrollHeight, sessionStorage.length];
  expect([await page.evaluate(traces), await embed.wouldAsk()]).toEqual([[400, 0], false]);

  await page.goto(`${site.address}embed/#gfx942/s_sleep`);
  await expect(page.getByRole("region", { name: "Explanation" })).toContainText("s_sleep");
  await page.goto(`${site.address}embed/#example=none`);
  await embed.reload();
  await expect(embed.notices).toContainText("There is no example");
  await expect(embed.state).not.toHaveText("ready");
  await expect(await wavestep.recentWork()).toHaveCount(0);
});

test("a frame with no origin runs if the server allows it, and else says why not", async ({ browser, site }) => {
  // It is not watched for faults, since all its requests are to another origin than its own.
  const page = await browser.newPage();
  const sandboxed = (address: string) =>
    article(page, `<iframe sandbox="allow-scripts" width="700" height="400" src="${address}embed/"></iframe>`);
  await expect((await sandboxed(site.address)).getByText("allow-same-origin")).toBeVisible();
  const open = await serve(siteFolder, { "Access-Control-Allow-Origin": "*" });
  const frame = await sandboxed(open.address);
  await expect(frame.getByRole("status", { name: "State" })).toHaveText("ready", { timeout: 120_000 });
  await frame.getByRole("button", { name: "Run", exact: true }).click();
  await expect(frame.getByRole("status", { name: "State" })).toHaveText("completed");
  await page.close();
  open.close();
});

test("the full page starts where storage is denied, and says so", async ({ page, site }) => {
  await page.addInitScript(denyStorage);
  const wavestep = await Wavestep.visit(page, site.address);
  await expect(wavestep.notices).toContainText("storage is full or turned off");
  await wavestep.step();
});
