import { expect, test } from "./support/fixtures";
import type { Wavestep } from "./support/wavestep";

const problems = (wavestep: Wavestep) => wavestep.page.getByRole("tabpanel", { name: "Problems" });
const selected = (wavestep: Wavestep) => wavestep.listing.getByRole("row", { selected: true });

test("a missing wait is found without a run, and leads to both instructions and to its moment", async ({
  wavestep,
  page,
}) => {
  await expect(problems(wavestep)).toContainText("No missing wait");
  await wavestep.openExample("A missing wait");
  const problem = problems(wavestep).getByRole("listitem");
  await expect(problem).toContainText("reads v3 before global_load_dword v3");
  await expect(problem).toContainText("Put s_waitcnt vmcnt(0) before it.");
  await expect(problem).toContainText("2 times");
  await expect(wavestep.instruction("v_add_u32")).toContainText("Missing wait");
  await wavestep.expectAccessible();

  await wavestep.button("line 16").click();
  await expect(selected(wavestep)).toContainText("global_load_dword v3");
  await wavestep.button("line 18").click();
  await expect(selected(wavestep)).toContainText("v_add_u32");
  await wavestep.button("Go there").click();
  await expect(wavestep.nextInstruction).toContainText("v_add_u32");

  await wavestep.button("Restart").click();
  await expect(wavestep.stepNumber).toHaveValue("0");
  await page.getByTitle("step 8: Missing wait at line 18").click();
  await expect(wavestep.stepNumber).toHaveValue("8");
});

test("Fix opens the comparison with the wait put in", async ({ wavestep, page }) => {
  await wavestep.openExample("A missing wait");
  await wavestep.button("Fix").click();
  await expect(wavestep.button("Rewrite")).toHaveAttribute("aria-pressed", "true");
  await expect(page.getByRole("main").getByRole("row").filter({ hasText: "s_waitcnt vmcnt(0)" })).toBeVisible();
});

test("the listing has live VGPRs, their peak, and an arrow from each load that is waited for", async ({ wavestep }) => {
  await wavestep.openExample("A missing wait");
  await expect(wavestep.instruction("global_store").getByTitle("2 live VGPRs")).toHaveText("2");
  await wavestep.button("Peak 3 VGPRs").click();
  await expect(selected(wavestep).getByTitle("3 live VGPRs, the peak")).toBeVisible();

  const chosenArrow = (text: string) => wavestep.instruction(text).locator(".to-waits path + path");
  await wavestep.instruction("global_load_dword v3").getByText("global_load_dword").click();
  await expect(wavestep.instruction("global_load_dword v3")).toHaveAttribute("aria-selected", "true");
  await expect(chosenArrow("vmcnt(1)")).toHaveCount(0);
  await wavestep.instruction("global_load_dword v2").getByText("global_load_dword").click();
  await expect(chosenArrow("vmcnt(1)")).toHaveCount(1);
});

test("the checks of an endless run stop by themselves, and never hold up a step", async ({ wavestep }) => {
  await wavestep.open("endless.s", '.amdgcn_target "amdgcn-amd-amdhsa--gfx900"\nagain: s_branch again\n');
  await expect(problems(wavestep)).toContainText("in the first 1,000,000 instructions", { timeout: 60_000 });
  await wavestep.button("Check to the end").click();
  await expect(problems(wavestep)).toContainText("Checking");
  await wavestep.step(2);
  await wavestep.button("Stop checking").click();
  await expect(wavestep.button("Check to the end")).toBeVisible();
});

/** It should store 3 * i + 1, but subtracts the 1. */
const WRONG_SIGN = `.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
  v_lshlrev_b32 v1, 2, v0
  v_mul_u32_u24 v2, 3, v0
  v_subrev_u32 v2, 1, v2
  v_mov_b32 v3, v2
  v_mov_b32 v2, 0
  global_store_dword v1, v3, s[8:9]
  s_endpgm
`;

test("from a wrong value in the output, clicks alone reach the faulty instruction", async ({ wavestep, page }) => {
  await wavestep.open("wrong.s", WRONG_SIGN);
  await wavestep.setLaunch({
    grid: [64],
    buffers: [{ name: "out", count: 64, type: "u32" }],
    registers: { "s[8:9]": { buffer: "out" } },
  });
  await wavestep.run();
  const memory = await wavestep.tab("Memory");
  await memory.getByRole("button", { name: "out", exact: true }).click();
  const wrong = memory.locator('[data-cell="5"]');
  await expect(wrong).toHaveText("14");
  await wrong.click();
  await wavestep.button("Who wrote this?").click();
  await wavestep.button(/^Who wrote v3/).click();
  await expect(wavestep.nextInstruction).toContainText("v_mov_b32_e32 v3, v2");
  await wavestep.button(/^Who wrote v2/).click();
  await expect(wavestep.nextInstruction).toContainText("v_subrev_u32");
  await expect(page.getByRole("tabpanel", { name: "Who wrote" })).toContainText("lane 5");
});
