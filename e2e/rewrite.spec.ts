import type { Locator, Page } from "@playwright/test";
import { expect, test } from "./support/fixtures";
import { countingKernel } from "./support/kernels";
import { Wavestep } from "./support/wavestep";

const comparison = (page: Page): Locator => page.getByRole("grid", { name: "Before and after" });
const row = (page: Page, text: string): Locator => comparison(page).getByRole("row").filter({ hasText: text }).first();
const report = (page: Page): Locator => page.getByRole("status", { name: "Report" });
const pass = (page: Page, name: string): Locator => page.getByRole("checkbox", { name, exact: true });

test("the ADDTID erratum is seen, cured, verified, downloaded and shared", async ({ wavestep, page, context }) => {
  await wavestep.openExample("The ADDTID erratum");
  await wavestep.run();
  await expect(await wavestep.memory("out", 5)).toHaveText("0");

  await wavestep.button("Rewrite").click();
  await wavestep.button("None").click();
  await expect(report(page)).toContainText("No pass found anything");
  await pass(page, "addtid").click();
  await expect(row(page, "ds_load_addtid_b32 v4")).toContainText("s_branch");
  await expect(row(page, "v_mbcnt_lo_u32_b32 v4")).toContainText("in a sled");
  await expect(row(page, "addtid: A0 reads only 16 bits")).toHaveAttribute("aria-selected", "true");
  await expect(report(page)).toContainText("44 bytes of new code");
  await wavestep.button("Verify").click();
  await expect(report(page)).toContainText("Equal: before on B0 and after on A0");
  await wavestep.expectAccessible();

  const object = await wavestep.download(() => wavestep.button("Download code object").click());
  const shared = await Wavestep.visit(await context.newPage(), await wavestep.share());
  await expect(row(shared.page, "v_mbcnt_lo_u32_b32 v4")).toBeVisible();
  await expect(pass(shared.page, "clause")).not.toBeChecked();

  await wavestep.open("cured.co", object);
  const buffers = [{ name: "out", type: "u32", count: 32 }];
  await wavestep.setLaunch({ workgroup: [32], buffers, args: [{ buffer: "out" }], stepping: "a0" });
  await expect(wavestep.instruction("v_mbcnt_lo_u32_b32")).toBeVisible();
  await wavestep.run();
  await expect(await wavestep.memory("out", 5)).toHaveText("105");
});

test("without the pass, Verify finds the first difference, and both sides step over it", async ({ wavestep, page }) => {
  await wavestep.openExample("The ADDTID erratum");
  await wavestep.button("Rewrite").click();
  await pass(page, "addtid").click();
  await expect(report(page)).toContainText("No pass found anything");
  await wavestep.button("Verify").click();
  await expect(report(page)).toContainText("The first difference is in v4, wave 0, lane 0");
  await wavestep.button("Step both from there").click();
  await expect(row(page, "ds_load_addtid_b32").locator("[aria-current]")).toHaveCount(2);
  await page.keyboard.press("F10");
  const v4 = page.getByRole("region", { name: "Side by side" }).getByRole("row", { name: /^v4/ });
  await expect(v4).toHaveText(/0x00000064\s*0x00000000\s*differs in 32 lanes/);
  await wavestep.expectAccessible();
  await wavestep.button("Back").click();
  await expect(v4).not.toContainText("differs");
});

test("an assertion goes before the clicked instruction, and a false one stops the run", async ({ wavestep, page }) => {
  await wavestep.button("Rewrite").click();
  await row(page, "global_store_dword").click();
  await expect(wavestep.field("Place")).toHaveValue(/^line \d+$/);
  await wavestep.type("Condition", "v3 < 99");
  await wavestep.button("Add assertion").click();
  await expect(row(page, "s_trap 2")).toBeVisible();
  await wavestep.button("Verify").click();
  await expect(report(page)).toContainText("After did not complete");
});

test("passes can be put in another order", async ({ wavestep, page }) => {
  await wavestep.openExample("The ADDTID erratum");
  await wavestep.button("Rewrite").click();
  await wavestep.button("Move ds-2addr up").click();
  await expect(page.getByRole("region", { name: "Passes" }).getByRole("listitem").first()).toContainText("ds-2addr");
});

test("two programs are compared, and a long verification runs in slices", async ({ wavestep, page }) => {
  await wavestep.open("count.s", countingKernel(30_000));
  await wavestep.button("Rewrite").click();
  await page.evaluate((text) => navigator.clipboard.writeText(text), countingKernel(30_001));
  await wavestep.field("Paste the other program").press("ControlOrMeta+v");
  await expect(row(page, "0x7530")).toContainText("0x7531");
  await wavestep.button("Verify").click();
  await expect(report(page)).toContainText("writes 0x00007531", { timeout: 60_000 });
});
