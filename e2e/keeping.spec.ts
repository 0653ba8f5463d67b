// The user's work is not lost: to a reload, a link, another tab, full storage or a dead worker.

import { randomBytes } from "node:crypto";
import type { Page } from "@playwright/test";
import { expect, test } from "./support/fixtures";
import { bare, HEADER } from "./support/kernels";
import { forgeLink } from "./support/links";
import { readSaved } from "./support/saved";
import { Wavestep } from "./support/wavestep";

const kernel = (number: number): string => bare(`v_mov_b32 v1, ${number}`, "s_nop 0", "s_nop 1", "s_endpgm");

async function saved(wavestep: Wavestep, action: () => Promise<unknown>): Promise<void> {
  await action();
  await wavestep.stored();
}

/** Waits until the database holds a change that the worker has not answered. */
async function journaled(page: Page, count: number): Promise<void> {
  const longestJournal = (): Promise<number> =>
    new Promise((resolve) => {
      const opening = indexedDB.open("wavestep");
      opening.onsuccess = () => {
        const all = opening.result.transaction("since").objectStore("since").getAll();
        all.onsuccess = () => resolve(Math.max(...all.result.map((record) => record.journal.length)));
        opening.result.close();
      };
    });
  await expect.poll(() => page.evaluate(longestJournal)).toBeGreaterThanOrEqual(count);
}

test("work survives a reload, with its step, breakpoints and open tab", async ({ wavestep, page }) => {
  await wavestep.open("mine.s", kernel(11));
  await wavestep.toggleBreakpoint("s_endpgm");
  await wavestep.tab("Launch");
  await saved(wavestep, () => wavestep.step());
  await wavestep.reload();
  await expect(wavestep.editor).toContainText("v_mov_b32 v1, 11");
  await expect(wavestep.stepNumber).toHaveValue("1");
  await expect(page.getByRole("tabpanel", { name: "Launch" })).toBeVisible();
  await expect(wavestep.instruction("s_endpgm")).toHaveClass(/breakpoint/);
});

test("opening a link leaves a way back, at once and later", async ({ wavestep, page }) => {
  const link = await wavestep.share();
  await wavestep.open("mine.s", kernel(11));
  await wavestep.settled();
  await page.goto(link);
  await expect(wavestep.editor).toContainText("Copies 100 values");
  await wavestep.button("Back to it").click();
  await expect(wavestep.editor).toContainText("v_mov_b32 v1, 11");

  await wavestep.stored();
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
  await saved(wavestep, () => wavestep.open("mine.s", kernel(11)));
  await page.goto("about:blank");
  await Wavestep.visit(page, link.slice(0, -40));
  await expect(wavestep.notices).toContainText("damaged");
  await expect(wavestep.editor).toContainText("v_mov_b32 v1, 11");
  await wavestep.openExample("A missing wait");
  await expect(wavestep.notices).not.toContainText("damaged");
});

test("two tabs keep their own work", async ({ wavestep, context, site }) => {
  await saved(wavestep, () => wavestep.open("mine.s", kernel(11)));
  const second = await Wavestep.visit(await context.newPage(), site.address);
  await expect(second.editor).toContainText("v_mov_b32 v1, 11");
  await saved(second, () => second.retype("Source text", kernel(22)));
  await wavestep.reload();
  await saved(wavestep, () => wavestep.step());
  await second.reload();
  await expect(wavestep.editor).toContainText("v_mov_b32 v1, 11");
  await expect(second.editor).toContainText("v_mov_b32 v1, 22");
});

test("with storage full the page says so, carries on, and survives a reload", async ({ page, context, site }) => {
  const devtools = await context.newCDPSession(page);
  await devtools.send("Storage.overrideQuotaForOrigin", { origin: new URL(site.address).origin, quotaSize: 1 });
  const wavestep = await Wavestep.visit(page, site.address);
  await saved(wavestep, () => wavestep.open("mine.s", kernel(11)));
  await expect(wavestep.notices).toContainText("storage is full");
  const file = await wavestep.download(() => wavestep.button("Save as a file").click());
  await wavestep.reload();
  await expect(wavestep.editor).toContainText("v_mov_b32 v1, 11");
  await wavestep.openExample("Divergence");
  await wavestep.drop("work.wavestep", file);
  await expect(wavestep.editor).toContainText("v_mov_b32 v1, 11");
});

test("with storage full, work that is left is not said to be kept, and leaving asks", async ({
  page,
  context,
  site,
}) => {
  const devtools = await context.newCDPSession(page);
  await devtools.send("Storage.overrideQuotaForOrigin", { origin: new URL(site.address).origin, quotaSize: 1 });
  const wavestep = await Wavestep.visit(page, site.address);
  await wavestep.paste(kernel(11));
  await wavestep.openExample("Divergence");
  await expect(wavestep.notices).toContainText("could not be stored");
  expect(await wavestep.wouldAsk()).toBe(true);
  await expect(await wavestep.recentWork()).toHaveText([/v_mov_b32 v1, 11 not stored/]);
});

test("a comment is stored after a run, and during an endless one", async ({ wavestep, page, site }) => {
  for (const [code, state] of [
    ["s_nop 0", "completed"],
    ["again: s_branch again", "running"],
  ] as const) {
    await wavestep.stored();
    await page.goto(site.address + forgeLink({ source: { name: state } }, bare(code, "s_endpgm")));
    await expect(page).toHaveTitle(new RegExp(state));
    await wavestep.run(state);
    await wavestep.editor.press("ControlOrMeta+End");
    await saved(wavestep, () => page.keyboard.type(`; once ${state}`));
    await expect(wavestep.state).toHaveText(state);
    await wavestep.reload();
    await expect(wavestep.editor).toContainText(`; once ${state}`);
  }
});

test("where blobs are refused, as in Safari's private windows, large work is stored too", async ({ page, site }) => {
  await page.addInitScript(() => {
    const { put } = IDBObjectStore.prototype;
    const hasBlob = (value: unknown): boolean =>
      value instanceof Blob || (value instanceof Object && Object.values(value).some(hasBlob));
    IDBObjectStore.prototype.put = function (value, key) {
      if (hasBlob(value)) throw new DOMException("Error preparing Blob/File data", "UnknownError");
      return put.call(this, value, key);
    };
  });
  const wavestep = await Wavestep.visit(page, site.address);
  // More than one piece. A saved file has a checksum, so it opens only if all are there and in order.
  await saved(wavestep, () => wavestep.open("mine.s", `${kernel(11)}${`; ${"padding ".repeat(100)}\n`.repeat(6000)}`));
  await saved(wavestep, () => wavestep.step());
  await wavestep.reload();
  await expect(wavestep.stepNumber).toHaveValue("1");
  await wavestep.holdWorker();
  await wavestep.drop("unanswered.s", kernel(22));
  await journaled(page, 1);
  await wavestep.reload();
  await expect(wavestep.editor).toContainText("v_mov_b32 v1, 22");
  await expect(await wavestep.recentWork()).toHaveText([/mine\.s/]);
  await expect(wavestep.notices).not.toContainText("storage");
});

test("changes that a hung worker never answers are stored, and leaving asks", async ({ wavestep, page }) => {
  await saved(wavestep, () => wavestep.tab("Launch"));
  await expect(wavestep.field("Grid x")).toHaveValue("128");
  await wavestep.holdWorker();
  await wavestep.type("Grid x", "192");
  await wavestep.editor.press("ControlOrMeta+Home");
  await page.keyboard.insertText("; unanswered\n");
  await wavestep.editor.blur();
  await journaled(page, 2);
  expect(await wavestep.wouldAsk()).toBe(true);
  await wavestep.reload();
  await expect(wavestep.editor).toContainText("; unanswered");
  await expect(wavestep.field("Grid x")).toHaveValue("192");
});

test("a value that is still being typed survives a reload, and is in a saved file", async ({ wavestep, page }) => {
  await saved(wavestep, () => wavestep.tab("Launch"));
  await wavestep.field("Grid x").fill("320");
  await journaled(page, 1);
  await wavestep.reload();
  await expect(wavestep.field("Grid x")).toHaveValue("320");
  await wavestep.field("Grid x").fill("448");
  const file = await wavestep.download(() => page.keyboard.press("ControlOrMeta+s"));
  expect(JSON.parse(readSaved(file).document.launch ?? "").grid).toEqual([448, 1, 1]);
});

test("a header's array, target and launch survive a reload, and so does large work", async ({ wavestep }) => {
  await wavestep.paste(`${HEADER}${"// padding\n".repeat(40_000)}`);
  await wavestep.pick("Kernel", "kCopyBytes");
  await wavestep.pick("Target", "gfx803");
  await wavestep.tab("Launch");
  await saved(wavestep, () => wavestep.type("Grid x", "192"));
  await saved(wavestep, () => wavestep.type("Buffer 1 count", "77"));
  await wavestep.reload();
  await expect(wavestep.button("Kernel: kCopyBytes (2 of 2)")).toBeVisible();
  await expect(wavestep.button("Target: gfx803")).toBeVisible();
  await expect(wavestep.field("Grid x")).toHaveValue("192");
  await expect(wavestep.field("Buffer 1 count")).toHaveValue("77");
});

test("a new tab stays with what it showed, whatever other tabs do", async ({ wavestep, context, site }) => {
  await saved(wavestep, () => wavestep.open("mine.s", kernel(11)));
  const second = await Wavestep.visit(await context.newPage(), site.address);
  await second.stored();
  await saved(wavestep, () => wavestep.open("later.s", kernel(22)));
  await second.reload();
  await expect(second.editor).toContainText("v_mov_b32 v1, 11");
});

test("pastes have names, reopening makes no copies, and Back goes to the last", async ({ wavestep, page }) => {
  const pasted = (number: number): string => `v_mov_b32 v1, ${number}\ns_nop ${number}`;
  for (const number of [1, 2, 3, 4]) await wavestep.paste(pasted(number));
  await expect(wavestep.notices).toContainText("v_mov_b32 v1, 3");
  await wavestep.button("Back to it").click();
  await expect(page).toHaveTitle(/v1, 3/);
  for (const number of [1, 2, 1, 2]) {
    await (await wavestep.recentWork()).getByRole("button", { name: new RegExp(`^v_mov_b32 v1, ${number}`) }).click();
    await expect(page).toHaveTitle(new RegExp(`v1, ${number}`));
    await wavestep.step();
  }
  await expect(await wavestep.recentWork()).toHaveText([/v1, 1/, /v1, 3/, /v1, 4/]);
});

test("each Delete takes its own record, and can be undone", async ({ wavestep }) => {
  for (const number of [1, 2, 3, 4]) await wavestep.open(`k${number}.s`, kernel(number));
  const records = await wavestep.recentWork();
  await wavestep.button("Delete k3.s").click();
  await wavestep.button("Delete k2.s").click();
  await expect(records).toHaveText([/k1/]);
  await wavestep.button("Undo the deletion").click();
  await expect(records).toHaveText([/k2/, /k1/]);
  await wavestep.page.keyboard.press("ControlOrMeta+z");
  await expect(records).toHaveText([/k3/, /k2/, /k1/]);
  await wavestep.button(/^k3/).click();
  await expect(wavestep.editor).toContainText("v_mov_b32 v1, 3");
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
  await saved(wavestep, () => wavestep.step());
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
  await saved(wavestep, () => wavestep.open("mine.s", kernel(11)));
  let [worker] = page.workers();
  for (let deaths = 0; deaths < 3; deaths++) {
    const next = page.waitForEvent("worker");
    await worker?.evaluate(() => void setTimeout(() => reportError(new Error("out of memory"))));
    worker = await next;
  }
  await expect(wavestep.notices).toContainText("stops the worker each time");
  await expect(page).not.toHaveTitle(/mine/);
  await wavestep.drop("work.wavestep", await wavestep.download(() => wavestep.button("Save it as a file").click()));
  await expect(page).toHaveTitle(/mine/);
  await wavestep.step();
  await expect(wavestep.register("v1", 0)).toHaveText("11");
  faults.length = 0;
});

test("a worker that no longer answers can be stopped", async ({ wavestep, page }) => {
  await saved(wavestep, () => wavestep.step());
  await wavestep.holdWorker();
  await page.keyboard.press("F10");
  await wavestep.button("Stop").click();
  await expect(wavestep.notices).toContainText("Stopped");
  await wavestep.step();
  await expect(wavestep.stepNumber).toHaveValue("2");
});
