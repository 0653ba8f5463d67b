import { expect, test } from "./support/fixtures";

test("the transpose's conflict is named, drawn and marked, and goes with the pitch that Profile gives", async ({
  wavestep,
  page,
}) => {
  await wavestep.openExample("Transpose with bank conflicts");
  const panel = page.getByRole("tabpanel", { name: "Profile" });
  const advice = panel.getByRole("list", { name: "What costs most" });
  await expect(advice).toContainText("32-way bank conflict, 62 extra cycles each of 64 times.");
  await expect(advice).toContainText("Lanes are 128 bytes apart; a pitch of 132 has none.");
  await expect(panel.getByRole("region", { name: "Occupancy" })).toContainText("4,096 bytes of LDS");
  await expect(panel.getByRole("region", { name: "One access" })).toContainText("Lanes 32–63: 32 cycles");
  await wavestep.expectAccessible();

  await advice.getByRole("button", { name: /^line \d+$/ }).click();
  const read = wavestep.instruction("ds_read_b32");
  await expect(read).toHaveAttribute("aria-selected", "true");
  await expect(read).toContainText("32-way");
  await expect(read.getByTitle("LDS conflict cycles: 3,968")).toBeVisible();

  await panel.getByRole("button", { name: "Go there" }).click();
  await expect(wavestep.nextInstruction).toContainText("ds_read_b32");
  const cost = (await wavestep.tab("Instruction")).getByRole("region", { name: "Cost" });
  await expect(cost).toContainText("next run takes 64 cycles of the banks, 62 of them for conflicts.");
  await expect(read.getByTitle("LDS conflict cycles: 3,968")).toBeHidden();
  await read.getByText("32-way").click();
  await expect(panel).toBeVisible();

  await wavestep.editor.press("ControlOrMeta+Home");
  await wavestep.editor.getByText("128", { exact: true }).dblclick();
  await page.keyboard.type("132");
  await expect(panel).toContainText("No bank conflict, scattered access, spill or stretch of idle lanes stands out.");
  await expect(panel).toContainText("4,224 bytes of LDS");
  await expect(read).not.toContainText("32-way");
  await wavestep.undo();
  await expect(advice).toContainText("32-way");
});

test("a strided load is drawn onto its lines, and the choice of bars lasts", async ({ wavestep, page }) => {
  await wavestep.openExample("Strided load");
  const access = page.getByRole("region", { name: "One access" });
  await expect(wavestep.instruction("global_load")).toContainText("6% used");
  await expect(wavestep.instruction("global_load").locator(".count[data-waste]")).toBeInViewport({ ratio: 1 });
  await expect(access).toContainText("moves 256 bytes in 32 cache lines, where 2 could hold them.");
  await expect(access.getByRole("img", { name: /^Lane 2 in bytes 0 to 3 .*; Lane 3 in bytes 64 to 67/ })).toBeVisible();
  await wavestep.instruction("global_store").click();
  await expect(access).toContainText("moves 256 bytes in 2 cache lines.");

  await wavestep.select("Bars").selectOption("FLOPs");
  await page.getByRole("checkbox", { name: "In every tab" }).check();
  await wavestep.tab("Memory");
  await wavestep.reload();
  await expect(wavestep.instruction("v_add_f32").getByTitle("FLOPs: 512")).toBeVisible();
  await expect(wavestep.instruction("global_load").getByTitle("4 live SGPRs")).toHaveText("4");
});

test("compiled kernels have bars beside their source, and each its own occupancy", async ({ wavestep, page }) => {
  await wavestep.openExample("Two kernels that print");
  const panel = await wavestep.tab("Profile");
  await expect(panel.getByText(/of the instructions, in 1 dispatch$/)).toHaveCount(2);
  await wavestep.select("Bars").selectOption("runs");
  await panel.getByRole("table", { name: "The costliest loops and lines" }).getByRole("button").last().click();
  const bars = page.getByRole("region", { name: "Source" }).getByTitle(/^runs: [\d,]+$/);
  await expect(bars.first()).toBeVisible();
  await wavestep.tab("Memory");
  await expect(bars).toHaveCount(0);
});
