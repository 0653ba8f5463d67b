import type { Locator, Page } from "@playwright/test";
import { expect, test } from "./support/fixtures";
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
  await expect(page.getByRole("region", { name: "Resources and costs" })).toContainText("vector ALU");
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

const ITEMS = `.set vItem, 3
v_lshl_add_u32 v[vItem], s2, 6, v0
v_lshlrev_b32 v1, 2, v[vItem]
global_store_dword v1, v[vItem], s[8:9]
s_endpgm`;

async function rewriteItems(wavestep: Wavestep): Promise<void> {
  await wavestep.open("items.s", `.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\n${ITEMS}`);
  const buffers = [{ name: "out", type: "u32", count: 128 }];
  await wavestep.setLaunch({ grid: [128], workgroup: [64], buffers, registers: { "s[8:9]": { buffer: "out" } } });
  await wavestep.button("Rewrite").click();
  await row(wavestep.page, "global_store_dword").click();
  await expect(wavestep.field("Place")).toHaveValue("line 5");
}

test("a mistyped assertion is not kept, and a false one is named with its lane", async ({ wavestep, page }) => {
  await rewriteItems(wavestep);
  const mistake = page.getByRole("group", { name: "New assertion" }).getByRole("alert");
  await wavestep.type("Condition", "vitem < 90");
  await expect(mistake).toContainText("vitem is no register");
  await expect(row(page, "global_store_dword")).toBeVisible();
  await expect(wavestep.button(/^Remove /)).toHaveCount(0);
  await wavestep.expectAccessible();

  await wavestep.field("Condition").fill("vItem < 90");
  await wavestep.button("Add assertion").click();
  await expect(mistake).toBeHidden();
  await wavestep.button("None").click();
  await expect(row(page, "s_trap 2")).toBeVisible();
  await wavestep.button("Verify").click();
  await expect(report(page)).toContainText("vItem < 90 failed at line 5, wave 1, lane 26");
  await wavestep.button("Step both from there").click();
  await expect(wavestep.field("Lane")).toHaveValue("26");
  const listing = await wavestep.download(() => wavestep.pick("Export", "Listing"));
  expect(listing.toString()).toContain("s_trap 2");
});

test("an assertion follows its instruction, or says that it is gone", async ({ wavestep, page }) => {
  await rewriteItems(wavestep);
  await wavestep.type("Condition", "v3 < 128");
  const edit = async (text: string) => {
    await wavestep.button("Explore").click();
    await wavestep.retype("Source text", `.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\n${text}`);
    await wavestep.button("Rewrite").click();
  };
  await expect(wavestep.button(/^Remove line 5, v3 < 128/)).toBeVisible();
  await edit(`s_nop 0\n${ITEMS}`);
  await expect(wavestep.button(/^Remove line 6, v3 < 128/)).toBeVisible();
  await edit(ITEMS.replace(/global_store.*\n/, ""));
  const passes = page.getByRole("region", { name: "Passes" });
  await expect(passes).toContainText("Its instruction is gone");
  await expect(row(page, "s_endpgm")).toBeVisible();
  await wavestep.button(/^Remove v3 < 128/).click();
  await expect(passes).not.toContainText("gone");
});

test("Verify passes no change that it never reached, and Show leads to each in turn", async ({ wavestep, page }) => {
  const lines = ["v_mov_b32 v1, 0", "s_cbranch_execnz done", "s_clause 1", "ds_load_addtid_b32 v1", "done: s_endpgm"];
  await wavestep.open("skip.s", ['.amdgcn_target "amdgcn-amd-amdhsa--gfx1250"', ...lines].join("\n"));
  await wavestep.button("Rewrite").click();
  await wavestep.button("Verify").click();
  await expect(report(page)).toContainText("Not verified: no wave reached 2 changes");
  for (const [index, text] of ["s_clause", "ds_load_addtid_b32"].entries()) {
    await wavestep.button("Show").nth(index).click();
    await expect(row(page, text)).toHaveAttribute("aria-selected", "true");
  }
  await pass(page, "clause").click();
  await wavestep.button("Verify").click();
  await expect(report(page)).toContainText("no wave reached 1 change.");
  await row(page, "v_mov_b32").click();
  await wavestep.button("Show").click();
  await expect(row(page, "ds_load_addtid_b32")).toHaveAttribute("aria-selected", "true");
});

test("a verdict shows names as code, without backticks", async ({ wavestep, page }) => {
  await rewriteItems(wavestep);
  await wavestep.button("Explore").click();
  const buffers = [{ name: "out", type: "u32", count: 8 }];
  await wavestep.setLaunch({ grid: [64], buffers, registers: { "s[8:9]": { buffer: "out" } } });
  await wavestep.button("Rewrite").click();
  await wavestep.button("Verify").click();
  await expect(report(page).locator("code").first()).toBeVisible();
  await expect(report(page)).not.toContainText("`");
});

test("a pass that is unticked and ticked again goes back to its place", async ({ wavestep, page }) => {
  await wavestep.openExample("The ADDTID erratum");
  await wavestep.button("Rewrite").click();
  await pass(page, "addtid").click();
  await expect(wavestep.button("Defaults")).toBeEnabled();
  await pass(page, "addtid").click();
  await expect(wavestep.button("Defaults")).toBeDisabled();
});

test("passes can be put in another order", async ({ wavestep, page }) => {
  await wavestep.openExample("The ADDTID erratum");
  await wavestep.button("Rewrite").click();
  await wavestep.button("Move ds-2addr up").click();
  await expect(page.getByRole("region", { name: "Passes" }).getByRole("listitem").first()).toContainText("ds-2addr");
});
