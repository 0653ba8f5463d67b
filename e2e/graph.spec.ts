import type { Locator, Page } from "@playwright/test";
import { expect, test } from "./support/fixtures";
import { bare } from "./support/kernels";

const graph = (page: Page): Locator => page.getByRole("listbox", { name: "Basic blocks" });
const block = (page: Page, name: string): Locator => graph(page).getByRole("option", { name: new RegExp(`^${name},`) });

test("the graph counts runs, follows the wave and leads to the listing", async ({ wavestep, page }) => {
  const loop = ["again: s_sub_u32 s0, s0, 1", "s_cmp_lg_u32 s0, 0", "s_cbranch_scc1 again"];
  await wavestep.open("loop.s", bare("s_mov_b32 s0, 3", ...loop, "done: s_endpgm"));
  await wavestep.tab("Graph");
  await wavestep.step();
  await expect(block(page, "again")).toHaveAttribute("aria-current", "step");
  await wavestep.run();
  await expect(block(page, "again")).toHaveAccessibleName(
    "again, 3 instructions, 3 runs, falls through to done, goes back to again",
  );
  await wavestep.expectAccessible();

  await block(page, "done").click();
  await expect(wavestep.instruction("s_endpgm")).toHaveAttribute("aria-selected", "true");
  await wavestep.tab("Graph");
  for (const key of ["p", "Enter"]) await graph(page).press(key);
  await expect(wavestep.instruction("s_sub_u32")).toHaveAttribute("aria-selected", "true");

  await wavestep.tab("Graph");
  await wavestep.retype("Source text", bare("only: s_endpgm"));
  await expect(graph(page).getByRole("option")).toHaveText(/only/);
});

test("a kernel of 500 blocks can be zoomed and panned", async ({ wavestep, page }) => {
  const steps = Array.from(
    { length: 249 },
    (_, n) => `at${n}: s_cbranch_execz ${n % 9 ? `at${n + 1}` : "end"}\ns_nop 0`,
  );
  await wavestep.open("many.s", bare(...steps, "at249: s_nop 0", "end: s_endpgm"));
  await wavestep.tab("Graph");
  await expect(page.getByRole("status", { name: "Blocks" })).toHaveText("500 blocks", { timeout: 60_000 });
  const [first, last] = [page.locator("#block-0"), page.locator("#block-499")];
  await expect(first).toBeInViewport();
  await expect(last).not.toBeInViewport();
  await graph(page).press("0");
  await expect(last).toBeInViewport();
  await graph(page).press("t");
  await expect(last).toHaveAttribute("aria-selected", "true");
  await expect(first).not.toBeInViewport();

  await last.hover();
  await page.mouse.down();
  await page.mouse.move(0, 2000);
  await page.mouse.up();
  await expect(last).not.toBeInViewport();
  await expect(graph(page)).toBeVisible();
});
