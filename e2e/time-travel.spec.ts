import { expect, test } from "./support/fixtures";
import { countingKernel } from "./support/kernels";

test("a step back restores the registers, and Restart goes to the start", async ({ wavestep, page }) => {
  await wavestep.step(3);
  await expect(wavestep.register("v1", 2)).toHaveText("2");
  await wavestep.step(1, "Shift+F10");
  await expect(wavestep.register("v1", 2)).toHaveText("0");
  await page.keyboard.press("Control+Shift+F5");
  await expect(wavestep.stepNumber).toHaveValue("0");
});

test("the timeline scrubs, and a reverse run stops at a breakpoint", async ({ wavestep, page }) => {
  await wavestep.open("count.s", countingKernel(1000));
  await wavestep.setLaunch({
    grid: [64],
    buffers: [{ name: "out", count: 64, type: "u32" }],
    args: [{ buffer: "out" }],
  });
  await wavestep.select("Register format").selectOption("u32");
  await wavestep.run();
  // Three instructions come before the loop, and each round has four.
  await page.getByRole("slider", { name: "Timeline" }).fill(String(3 + 4 * 500));
  await expect(wavestep.register("v1", 0)).toHaveText("500");
  await wavestep.toggleBreakpoint("v_add_u32");
  await wavestep.button("Run back").click();
  await expect(wavestep.register("v1", 0)).toHaveText("499");
  await wavestep.type("Step", "43");
  await expect(wavestep.register("v1", 0)).toHaveText("10");
});

test("the timeline spans the whole run before it has been run", async ({ wavestep, page }) => {
  const timeline = page.getByRole("slider", { name: "Timeline" });
  // Two waves of twelve instructions.
  await expect(timeline).toHaveAttribute("max", "24");
  await timeline.press("End");
  await expect(wavestep.state).toHaveText("completed");
});

test("a watched value stops the run where it is written", async ({ wavestep, page }) => {
  await wavestep.memory("dst", 70);
  await page.getByLabel("Watch", { exact: true }).click();
  await wavestep.run("paused");
  await expect(page.getByRole("gridcell", { name: "wave 1," })).toHaveAttribute("aria-selected", "true");
  await expect(await wavestep.tab("Breakpoints")).toContainText("writes to dst");
});

test("from a value in the output, clicks lead back to where it came from", async ({ wavestep }) => {
  await wavestep.run();
  await (await wavestep.memory("dst", 70)).click();
  await wavestep.button("Who wrote this?").click();
  await expect(wavestep.nextInstruction).toContainText("global_store_dword");
  await expect(wavestep.page.getByRole("tabpanel", { name: "Who wrote" })).toContainText("lane 6 of wave 1");
  await wavestep.button(/^Who wrote v3/).click();
  await expect(wavestep.nextInstruction).toContainText("global_load_dword");

  await wavestep.button(/^dst\[70\] was written/).click();
  await expect(wavestep.nextInstruction).toContainText("global_store_dword");
  await wavestep.button(/^Who wrote v2/).click();
  await expect(wavestep.nextInstruction).toContainText("v_lshlrev_b32");
});

test("an edit changes the run, and travels in a link", async ({ wavestep, freshProfile }) => {
  await wavestep.step(10);
  await wavestep.register("v3", 2).dblclick();
  await wavestep.type("Value", "777");
  await expect(wavestep.register("v3", 2)).toHaveText("777");
  const friend = await freshProfile(await wavestep.share());
  await expect(friend.register("v3", 2)).toHaveText("777");
  await friend.run();
  await expect(await friend.memory("dst", 2)).toHaveText("777");
});
