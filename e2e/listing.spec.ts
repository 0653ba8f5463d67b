import type { Page } from "@playwright/test";
import { expect, test } from "./support/fixtures";
import { bare, longKernel } from "./support/kernels";

/** The text of the source's line that a bar lies behind. */
function lineOver(page: Page, bar: string) {
  return page.locator(`.source .line-bar.${bar}`).evaluate((element) => {
    const { top, height } = element.getBoundingClientRect();
    const lines = [...(element.parentElement?.querySelectorAll(".cm-line") ?? [])];
    return lines.find((line) => height > 0 && Math.abs(line.getBoundingClientRect().top - top) < 1)?.textContent ?? "";
  });
}

test("the listing and the source lead to each other, and both show the PC", async ({ wavestep, page }) => {
  await expect.poll(() => lineOver(page, "current")).toContain("s_load_dwordx4");
  await wavestep.editor.getByText("v_cmp_gt_u32").click();
  await expect(wavestep.instruction("v_cmp_gt_u32")).toHaveAttribute("aria-selected", "true");
  await wavestep.instruction("global_store_dword").getByText("global_store_dword").click();
  await expect.poll(() => lineOver(page, "selected")).toContain("global_store_dword");
  await expect(page.locator(".line-bar.selected")).toBeInViewport();
});

test("the source follows the PC line by line, and to a far place and back", async ({ wavestep, page }) => {
  const moves = Array.from({ length: 2000 }, (_, at) => `v_mov_b32 v1, ${at}`);
  await wavestep.open("moves.s", bare(...moves, "s_endpgm"));
  const expectAt = async (text: string) => {
    await expect.poll(() => lineOver(page, "current")).toBe(text);
    await expect(page.locator(".line-bar.current")).toBeInViewport({ ratio: 0.95 });
  };
  for (let step = 1; step <= 70; step++) {
    await wavestep.step();
    await expectAt(`v_mov_b32 v1, ${step}`);
  }
  for (const step of [1500, 1480, 3]) {
    await wavestep.type("Step", String(step));
    await expectAt(`v_mov_b32 v1, ${step}`);
  }
});

test("a branch has an arrow, and its target is a link", async ({ wavestep }) => {
  const arrow = (text: string) => wavestep.instruction(text).locator(".arrows:not(.to-waits) path").first();
  await expect(arrow("global_load_dword")).toHaveAttribute("d", /V20/);
  await expect(arrow("s_load_dwordx4")).toHaveCount(0);
  await wavestep.instruction("s_cbranch_execz").getByText("done").click();
  await expect(wavestep.listing.getByRole("row", { selected: true })).toContainText(/done:|s_endpgm/);
});

test("a run stops at a breakpoint, and at the cursor", async ({ wavestep }) => {
  await wavestep.toggleBreakpoint("v_cmp_gt_u32");
  await wavestep.run("paused");
  await expect(wavestep.nextInstruction).toContainText("v_cmp_gt_u32");
  await expect(wavestep.instruction("v_lshl_add_u32")).toContainText("1×");
  await (await wavestep.tab("Breakpoints")).getByRole("button", { name: "Remove the breakpoint" }).click();
  await wavestep.instruction("global_store_dword").getByText("global_store_dword").click();
  await wavestep.step(1, "Control+F10");
  await expect(wavestep.nextInstruction).toContainText("global_store_dword");
});

test("a click on a line's number sets a breakpoint, which both views show", async ({ wavestep, page }) => {
  await page.locator(".cm-gutterElement", { hasText: /^16$/ }).click();
  await expect(wavestep.instruction("v_lshl_add_u32")).toHaveClass(/breakpoint/);
  await expect(page.locator(".cm-gutterElement.breakpoint")).toHaveText("16");
  await wavestep.run("paused");
  await expect(wavestep.reason).toContainText("breakpoint at line 16");
});

test("hovering a register shows its value and marks its other uses", async ({ wavestep, page }) => {
  await wavestep.step(4);
  await wavestep.instruction("v_cmp_gt_u32").getByText("s8", { exact: true }).hover();
  await expect(page.getByRole("tooltip")).toContainText("100");
  await expect(wavestep.instruction(/s_load_dword /).locator(".marked")).toHaveText("s8");
});

test("a long listing draws only what is on screen, and can be searched", async ({ wavestep, page }) => {
  await wavestep.open("long.s", longKernel(20_000));
  await page.getByRole("searchbox").fill("v1, 0x4e1");
  await expect(page.getByRole("status", { name: "Matches" })).toHaveText("1 of 17");
  await page.getByRole("searchbox").press("Shift+Enter");
  await expect(wavestep.listing.getByRole("row", { selected: true })).toContainText("0x4e1f");
  await expect(wavestep.instruction("0x4e1f")).toBeInViewport();
  expect(await wavestep.listing.getByRole("row").count()).toBeLessThan(60);
  await wavestep.listing.press("Home");
  await expect(wavestep.nextInstruction).toBeInViewport();
});

test("search finds an offset as messages write it, and its count follows the program", async ({ wavestep, page }) => {
  const matches = page.getByRole("status", { name: "Matches" });
  await wavestep.open("moves.s", bare(...Array.from({ length: 20 }, (_, at) => `v_mov_b32 v200, ${at}`)));
  await page.getByRole("searchbox").fill("0x2c");
  await expect(wavestep.listing.getByRole("row", { selected: true })).toContainText("v200, 11");
  await page.getByRole("searchbox").fill("v200");
  await expect(matches).toHaveText("12 of 20");
  await wavestep.open("other.s", bare("s_endpgm"));
  await expect(matches).toHaveText("no match");
});

test("padding and the built-in handler are folded until they are opened, found or entered", async ({
  wavestep,
  page,
}) => {
  await wavestep.open("padded.s", bare("s_trap 2", "s_endpgm", ".rept 9", "s_nop 0", ".endr"));
  const rows = wavestep.listing.getByRole("row");
  await expect(rows).toHaveText([/s_trap/, /s_endpgm/, /s_nop 08 more of padding/, /Trap handlerbuilt in/]);
  await wavestep.listing.getByText("8 more of padding").click();
  await expect(rows).toHaveCount(12);
  await wavestep.listing.press("ArrowLeft");
  await expect(rows).toHaveCount(4);
  await wavestep.listing.press("ArrowDown");
  await expect(rows.last()).toHaveAttribute("aria-selected", "true");

  await page.getByRole("searchbox").fill("s_rfe");
  await expect(wavestep.listing.getByRole("row", { selected: true })).toBeInViewport();
  await wavestep.listing.press("Home");
  await wavestep.listing.getByText("built in").click();
  await expect(rows).toHaveCount(4);
  await wavestep.step(1, "F11");
  await expect(wavestep.nextInstruction).toContainText("ttmp");
});
