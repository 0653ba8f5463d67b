// The user's work is not lost: to a reload, a link, another tab, full storage or a dead worker.

import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, test } from "./support/fixtures";
import { bare } from "./support/kernels";
import { Wavestep } from "./support/wavestep";

const kernel = (number: number): string => bare(`v_mov_b32 v1, ${number}`, "s_nop 0", "s_nop 1", "s_endpgm");

/** Does something, and waits until a save that began after it has reached the database. */
async function saved(page: Page, action: () => Promise<unknown>): Promise<void> {
  const since = await page.evaluate(() => Date.now());
  await action();
  const lastSave = (): Promise<number> =>
    new Promise((resolve) => {
      const opening = indexedDB.open("wavestep");
      opening.onsuccess = () => {
        const all = opening.result.transaction("work").objectStore("work").getAll();
        all.onsuccess = () => resolve(Math.max(...all.result.map((record) => record.savedAt)));
        opening.result.close();
      };
    });
  await expect.poll(() => page.evaluate(lastSave)).toBeGreaterThan(since);
}

test("work survives a reload, with its step, breakpoints and open tab", async ({ wavestep, page }) => {
  await wavestep.open("mine.s", kernel(11));
  await wavestep.toggleBreakpoint("s_endpgm");
  await wavestep.tab("Launch");
  await saved(page, () => wavestep.step());
  await wavestep.reload();
  await expect(wavestep.editor).toContainText("v_mov_b32 v1, 11");
  await expect(wavestep.stepNumber).toHaveValue("1");
  await expect(page.getByRole("tabpanel", { name: "Launch" })).toBeVisible();
  await expect(wavestep.instruction("s_endpgm")).toHaveClass(/breakpoint/);
});

// The fixture is never regenerated: every release must open it.
test("the storage of version 1 opens, with its step, edit, breakpoint and layout", async ({ page, site }) => {
  const stored: { localStorage: object; records: { file: string }[] } = JSON.parse(
    readFileSync("e2e/fixtures/storage-v1.json", "utf8"),
  );
  const blank = `${site.address}blank`;
  await page.route(blank, (route) =>
    route.fulfill({ contentType: "text/html", body: "<link rel=icon href=icon.svg>" }),
  );
  await page.goto(blank);
  await page.evaluate(async (stored) => {
    Object.assign(localStorage, stored.localStorage);
    const opening = indexedDB.open("wavestep", 1);
    opening.onupgradeneeded = () => {
      const store = opening.result.createObjectStore("work", { keyPath: "id" });
      for (const record of stored.records) {
        store.put({ ...record, file: new Blob([Uint8Array.from(atob(record.file), (byte) => byte.charCodeAt(0))]) });
      }
    };
    await new Promise((resolve) => opening.addEventListener("success", resolve));
    opening.result.close();
  }, stored);

  const wavestep = await Wavestep.visit(page, site.address);
  await expect(page).toHaveTitle("newer.s – Wavestep");
  await expect(wavestep.stepNumber).toHaveValue("2");
  await expect(wavestep.register("v1", 0)).toHaveText("22");
  await expect(wavestep.register("v1", 1)).toHaveText("777");
  await expect(wavestep.instruction("s_endpgm")).toHaveClass(/breakpoint/);
  await expect(page.getByRole("separator", { name: "Width of the source" })).toHaveAttribute("aria-valuenow", "41");
  await wavestep.pick("Open", "Recent work");
  await wavestep.button(/^older\.s/).click();
  await expect(wavestep.editor).toContainText("v_mov_b32 v1, 11");
});

test("opening a link leaves a way back, at once and later", async ({ wavestep, page }) => {
  const link = await wavestep.share();
  await wavestep.open("mine.s", kernel(11));
  await page.goto(link);
  await expect(wavestep.editor).toContainText("Copies 100 values");
  await wavestep.button("Back to it").click();
  await expect(wavestep.editor).toContainText("v_mov_b32 v1, 11");

  await page.goto("about:blank");
  await Wavestep.visit(page, link);
  await wavestep.reload();
  await expect(wavestep.editor).toContainText("Copies 100 values");
  await wavestep.pick("Open", "Recent work");
  await wavestep
    .button(/^mine\.s/)
    .first()
    .click();
  await expect(wavestep.editor).toContainText("v_mov_b32 v1, 11");
});

test("a damaged link is reported as damaged, and changes nothing", async ({ wavestep, page }) => {
  const link = await wavestep.share();
  await saved(page, () => wavestep.open("mine.s", kernel(11)));
  await page.goto("about:blank");
  await Wavestep.visit(page, link.slice(0, -40));
  await expect(wavestep.notices).toContainText("damaged");
  await expect(wavestep.editor).toContainText("v_mov_b32 v1, 11");
  await wavestep.openExample("A missing wait");
  await expect(wavestep.notices).not.toContainText("damaged");
});

test("two tabs keep their own work", async ({ wavestep, page, context, site }) => {
  await saved(page, () => wavestep.open("mine.s", kernel(11)));
  const second = await Wavestep.visit(await context.newPage(), site.address);
  await expect(second.editor).toContainText("v_mov_b32 v1, 11");
  await saved(second.page, () => second.retype("Source text", kernel(22)));
  await wavestep.reload();
  await saved(page, () => wavestep.step());
  await second.reload();
  await expect(wavestep.editor).toContainText("v_mov_b32 v1, 11");
  await expect(second.editor).toContainText("v_mov_b32 v1, 22");
});

test("with storage full the page says so, carries on, and survives a reload", async ({ page, context, site }) => {
  const devtools = await context.newCDPSession(page);
  await devtools.send("Storage.overrideQuotaForOrigin", { origin: new URL(site.address).origin, quotaSize: 1 });
  const wavestep = await Wavestep.visit(page, site.address);
  await wavestep.open("mine.s", kernel(11));
  await expect(wavestep.notices).toContainText("storage is full");
  const file = await wavestep.download(() => wavestep.button("Save as a file").click());
  await wavestep.reload();
  await expect(wavestep.editor).toContainText("v_mov_b32 v1, 11");
  await wavestep.openExample("Divergence");
  await wavestep.drop("work.wavestep", file);
  await expect(wavestep.editor).toContainText("v_mov_b32 v1, 11");
});

test("work too large for a link is offered as a file, which opens", async ({ wavestep, freshProfile, site }) => {
  const noise = randomBytes(3_000_000)
    .toString("base64")
    .replace(/.{100}/g, "; $&\n");
  await wavestep.open("large.s", kernel(11) + noise);
  await wavestep.step();
  await wavestep.button("Share").click();
  await expect(wavestep.page.getByRole("dialog", { name: "Share" })).toContainText(/too (large|long)/);
  const file = await wavestep.download(() => wavestep.button("Save as a file").click());
  const friend = await freshProfile(site.address);
  await friend.drop("large.wavestep", file);
  await expect(friend.stepNumber).toHaveValue("1");
});

test("a dead worker is reported and replaced, with the work intact", async ({ wavestep, page, faults }) => {
  await wavestep.open("mine.s", kernel(11));
  await saved(page, () => wavestep.step());
  await page.workers()[0]?.evaluate(() => reportError(new Error("out of memory")));
  await expect(wavestep.notices).toContainText(/The worker stopped .*out of memory/);
  await wavestep.step();
  await expect(wavestep.stepNumber).toHaveValue("2");
  await expect(wavestep.editor).toContainText("v_mov_b32 v1, 11");
  faults.length = 0;
});

test("work that stops the worker again and again is set aside, and can be saved", async ({ page, site, faults }) => {
  // Deaths count as a series by the page's clock, which now stands still.
  await page.addInitScript(() => Object.assign(performance, { now: () => 0 }));
  const wavestep = await Wavestep.visit(page, site.address);
  await saved(page, () => wavestep.open("mine.s", kernel(11)));
  let [worker] = page.workers();
  for (let deaths = 0; deaths < 3; deaths++) {
    const next = page.waitForEvent("worker");
    await worker?.evaluate(() => void setTimeout(() => reportError(new Error("out of memory"))));
    worker = await next;
  }
  await expect(wavestep.notices).toContainText("stops the worker each time");
  await wavestep.drop("work.wavestep", await wavestep.download(() => wavestep.button("Save it as a file").click()));
  await wavestep.step();
  await expect(wavestep.register("v1", 0)).toHaveText(/b$/);
  faults.length = 0;
});

test("a worker that no longer answers can be stopped", async ({ wavestep, page }) => {
  await saved(page, () => wavestep.step());
  await page.workers()[0]?.evaluate("self.onmessage = null");
  await page.keyboard.press("F10");
  await wavestep.button("Stop").click();
  await expect(wavestep.notices).toContainText("Stopped");
  await wavestep.step();
  await expect(wavestep.stepNumber).toHaveValue("2");
});
