// Finding one's way: the first visit's tour, the palette, and readable addresses.

import { readFileSync } from "node:fs";
import { expect, test } from "./support/fixtures";
import { bare, HEADER } from "./support/kernels";
import { siteFolder } from "./support/site";
import { Wavestep } from "./support/wavestep";

test("the tour is out of the way, stays ended, and starts again from Help", async ({ page, site }) => {
  const wavestep = await Wavestep.visit(page, site.address, { withTour: true });
  const tour = page.getByRole("region", { name: "Tour" });
  await expect(tour).toContainText("1 of 5");
  await wavestep.step();
  await wavestep.expectAccessible();
  await wavestep.button("Next").click();
  await wavestep.stored();
  await wavestep.reload();
  await expect(tour).toContainText("2 of 5");
  await wavestep.button("Next").press("Escape");
  await expect(tour).toBeHidden();
  await wavestep.reload();
  await expect(tour).toBeHidden();

  await page.keyboard.press("?");
  await wavestep.button("Take the tour").press("Enter");
  await expect(wavestep.button("Next")).toBeFocused();
  for (const stop of [1, 2, 3, 4, 5]) {
    await expect(tour).toContainText(`${stop} of 5`);
    await page.keyboard.press("Enter");
  }
  await expect(tour).toBeHidden();
});

test("the palette finds each kind of thing", async ({ wavestep, page, context }) => {
  await wavestep.button("Commands").click();
  await expect(wavestep.select("Search")).toBeFocused();
  await expect(page.getByRole("option", { name: "Step over F10" })).toBeVisible();
  await wavestep.expectAccessible();
  await page.keyboard.press("Escape");
  await expect(wavestep.button("Commands")).toBeFocused();

  await wavestep.command("dvrgnce");
  await expect(page).toHaveTitle(/^Divergence/);
  await wavestep.command("compare");
  await expect(wavestep.button("Compare")).toHaveAttribute("aria-pressed", "true");
  await wavestep.command("step ov");
  await expect(wavestep.stepNumber).toHaveValue("1");
  await wavestep.command("memory");
  await expect(page.getByRole("tabpanel", { name: "Memory" })).toBeVisible();
  await wavestep.command("search the listing");
  await page.keyboard.type("s_endpgm");
  await expect(wavestep.instruction("s_endpgm")).toHaveAttribute("aria-selected", "true");
  await wavestep.command("mi300x");
  await expect(wavestep.button("Target: gfx942")).toBeVisible();
  await wavestep.command("mfma f32_32x32x8_f16");
  await expect(page.getByRole("region", { name: "Explanation" })).toContainText("v_mfma_f32_32x32x8_f16");
  await wavestep.paste(HEADER);
  await wavestep.command("kcopyb");
  await expect(wavestep.button(/^Kernel: kCopyBytes/)).toBeVisible();
  const [manual] = await Promise.all([context.waitForEvent("page"), wavestep.command("lds banks")]);
  await expect(manual).toHaveURL(/manual\/profile\/#lds-banks$/);
});

test("an example's address opens it with no tour, and Share offers it until it is changed", async ({ page, site }) => {
  const address = `${site.address}#example=transpose`;
  const wavestep = await Wavestep.visit(page, address, { withTour: true });
  await expect(page).toHaveTitle(/^A HIP transpose/);
  await expect(page.getByRole("region", { name: "Tour" })).toBeHidden();
  await wavestep.step();
  await wavestep.button("Share").click();
  await expect(wavestep.field("Short address")).toHaveValue(address);
  await wavestep.expectAccessible();
  await page.keyboard.press("Escape");
  await page.keyboard.press("F9");
  await wavestep.button("Share").click();
  await expect(wavestep.field("Link")).toBeVisible();
  await expect(wavestep.field("Short address")).toBeHidden();
});

test("addresses keep the reader's work, in an open tab too", async ({ wavestep, page, site }) => {
  const explanation = page.getByRole("region", { name: "Explanation" });
  await wavestep.open("mine.s", bare("v_mov_b32 v1, 11", "s_endpgm"));
  await wavestep.step();
  await wavestep.stored();
  await page.goto("about:blank");
  const address = `${site.address}#gfx1100/v_wmma_f32_16x16x16_f16`;
  await Wavestep.visit(page, address);
  await expect(explanation).toContainText("v_wmma_f32_16x16x16_f16");
  await expect(wavestep.editor).toContainText("v_mov_b32 v1, 11");
  await expect(wavestep.stepNumber).toHaveValue("1");
  await wavestep.button("Copy its address").click();
  await expect(wavestep.button("Copied")).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(address);

  await page.goto(`${site.address}#gfx900%2Fs_sleep`);
  await expect(explanation).toContainText("s_sleep");
  await page.goto(`${site.address}#example=divergance`);
  await expect(wavestep.notices).toContainText("There is no example divergance. Did you mean divergence?");
  await page.goto(`${site.address}#example=divergence`);
  await expect(page).toHaveTitle(/^Divergence/);
  await wavestep.button("Back to it").click();
  await expect(wavestep.editor).toContainText("v_mov_b32 v1, 11");
});

test("every name that an example's address has had is still there", () => {
  const released = `abort abort-gfx8 addtid bank-conflicts calls copy divergence lds-reduction matmul missing-wait
    null-store past-the-end past-the-end-gfx1250 reduction strided-load tiled-copy transpose wrong-results`;
  const examples: { name: string }[] = JSON.parse(readFileSync(`${siteFolder}/examples.json`, "utf8"));
  expect(examples.map(({ name }) => name)).toEqual(expect.arrayContaining(released.split(/\s+/)));
});
