import { readFile } from "node:fs/promises";
import type { Locator, Page } from "@playwright/test";
import { expect, test } from "./support/fixtures";
import { bare, countingKernel } from "./support/kernels";
import { Wavestep } from "./support/wavestep";

const diff = (page: Page): Locator => page.getByRole("grid", { name: "Before and after" });
const row = (page: Page, text: string): Locator => diff(page).getByRole("row").filter({ hasText: text }).first();
const report = (page: Page): Locator => page.getByRole("status", { name: "Report" });
const side = (page: Page, name: string): Locator => page.getByRole("group", { name, exact: true });
const figure = (page: Page, name: string): Locator =>
  page
    .getByRole("region", { name: "Resources and costs" })
    .getByRole("row")
    .filter({ has: page.getByRole("rowheader", { name, exact: true }) })
    .getByRole("cell");

const scale = (register: string, factor: string): string =>
  bare(
    "v_lshlrev_b32 v1, 2, v0",
    `v_mov_b32 ${register}, ${factor}`,
    `global_store_dword v1, ${register}, s[8:9]`,
    "s_endpgm",
  );

test("the cure that Profile names takes the bank conflicts to 0, with equal results", async ({ wavestep, page }) => {
  await wavestep.openExample("Transpose with bank conflicts");
  const advice = (await wavestep.tab("Profile")).getByRole("list", { name: "What costs most" });
  await expect(advice).toContainText("32-way bank conflict");
  const pitch = /a pitch of (\d+) has none/.exec((await advice.textContent()) ?? "")?.[1];
  expect(pitch).toBe("132");

  await wavestep.editor.getByText(".set PITCH, 128").click();
  for (const key of ["End", "Backspace", "Backspace", "Backspace"]) await page.keyboard.press(key);
  await page.keyboard.type(`${pitch}`);
  await wavestep.button("Compare").click();
  await expect(side(page, "Before")).toContainText("as it was opened");
  await expect(report(page)).toContainText("Equal: both complete");
  // 16 waves each read 4 times down a column, and each such read takes 62 cycles more than it need.
  await expect(figure(page, "LDS conflict cycles")).toHaveText(["3,968", "0", "−100%"]);
  await expect(row(page, "v_mul_u32_u24").locator("mark")).toHaveText(["0x80", "0x84"]);

  await wavestep.reload();
  await expect(figure(page, "LDS conflict cycles")).toHaveText(["3,968", "0", "−100%"]);
});

test("new versions are dropped on a baseline, and one ULP passes only with a tolerance", async ({
  wavestep,
  page,
  context,
}) => {
  await wavestep.open("one.s", scale("v2", "1.0"));
  const buffers = [{ name: "out", type: "f32", count: 64 }];
  await wavestep.setLaunch({ grid: [64], buffers, registers: { "s[8:9]": { buffer: "out" } } });
  await wavestep.button("Compare").click();
  await wavestep.expectAccessible();
  await wavestep.button("Keep as baseline").click();
  await wavestep.open("two.s", scale("v7", "2.0"));
  await expect(report(page)).toContainText("Different");
  await wavestep.open("three.s", scale("v7", "0x3f800001"));
  await expect(side(page, "Before")).toContainText("one.s, baseline");
  await expect(report(page)).toContainText("differ by at most 1 ULP");
  await expect(figure(page, "instructions")).toHaveText(["4", "4", ""]);
  await expect(diff(page).locator("mark")).toHaveText(["1.0", "0x3f800001"]);
  await page.getByLabel("Set renaming aside").click();
  await expect(row(page, "global_store_dword").locator("mark")).toHaveText(["v2", "v7"]);
  await wavestep.expectAccessible();

  await wavestep.button("Allow 1 ULP").click();
  await wavestep.button("Swap").click();
  const shared = await Wavestep.visit(await context.newPage(), await wavestep.share());
  await expect(report(shared.page)).toContainText("Within the tolerance of 1 ULP");
  await expect(side(shared.page, "Before")).toContainText("three.s");

  await wavestep.undo();
  await wavestep.undo();
  await expect(wavestep.field("Tolerance")).toHaveValue("");
  await expect(report(page)).toContainText("Nearly equal");
  await wavestep.button("Open in Explore").click();
  await expect(wavestep.editor).toContainText("v2, 1.0");
});

test("a pasted program runs in slices, and both sides step back from the difference", async ({ wavestep, page }) => {
  await wavestep.open("count.s", countingKernel(30_000));
  await wavestep.button("Compare").click();
  await page.evaluate((text) => navigator.clipboard.writeText(text), countingKernel(30_001));
  await wavestep.button("Compare").press("ControlOrMeta+v");
  await expect(row(page, "0x7530")).toContainText("0x7531");
  await wavestep.button("Verify").click();
  await expect(report(page)).toContainText("writes 0x00007531", { timeout: 60_000 });
  await wavestep.button("Step both from there").click();
  const next = diff(page).locator("[aria-current]").first();
  await expect(next).toBeVisible();
  await wavestep.settled();
  const atDifference = (await next.textContent()) ?? "";
  await wavestep.button("Back").click();
  await expect(next).not.toHaveText(atDifference);
});

test("a link of version 1 that compared two programs opens in Compare, at its row", async ({ page, site }) => {
  const link = await readFile("crates/cli/tests/fixtures/v1.compare.link", "utf8");
  await Wavestep.visit(page, site.address + new URL(link).hash);
  await expect(side(page, "After")).toContainText("renamed.s");
  await expect(row(page, "v_mul_lo_u32")).toHaveAttribute("aria-selected", "true");
  await expect(report(page)).toContainText("2 changes");
});
