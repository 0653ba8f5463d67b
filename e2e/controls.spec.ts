// A control acts on what it shows, the second time too, and shows only what is so.

import { expect, test } from "./support/fixtures";
import { bare } from "./support/kernels";

test("breakpoints are removed one by one", async ({ wavestep }) => {
  await wavestep.open("nops.s", bare("s_nop 2", "s_nop 3", "s_nop 4", "s_endpgm"));
  for (const text of ["s_nop 2", "s_nop 3", "s_nop 4"]) await wavestep.toggleBreakpoint(text);
  const list = (await wavestep.tab("Breakpoints")).getByRole("listitem");
  await wavestep.button(/^Remove the breakpoint at line 2/).click();
  await expect(list).toHaveCount(2);
  await wavestep.button(/^Remove the breakpoint at line 3/).click();
  await expect(list).toHaveText([/s_nop 4/]);
});

test("a breakpoint moves with its line, and says when that is gone", async ({ wavestep, page }) => {
  await wavestep.open("moves.s", bare("v_mov_b32 v1, 1", "s_nop 3", "s_endpgm"));
  await wavestep.toggleBreakpoint("s_nop 3");
  const list = (await wavestep.tab("Breakpoints")).getByRole("listitem");
  await wavestep.editor.getByText("s_nop").click();
  await page.keyboard.press("Alt+ArrowUp");
  await expect(list).toHaveText(["line 2: s_nop 3"]);
  await wavestep.retype("Source text", bare("s_nop 0", "s_nop 3", "v_mov_b32 v1, 1", "s_nop 0", "s_endpgm"));
  await expect(list).toHaveText(["line 3: s_nop 3"]);
  await wavestep.retype("Source text", bare("s_nop 0", "v_mov_b32 v2, 2", "v_mov_b32 v1, 1", "s_nop 0", "s_endpgm"));
  await expect(list).toHaveText(["Gone with its instruction: breakpoint at s_nop 3"]);
});

test("Launch's rows stay where they are, and a name that is taken is refused", async ({ wavestep }) => {
  const panel = await wavestep.tab("Launch");
  for (const _ of [1, 2]) await wavestep.button("Add register").click();
  await wavestep.type("Register 1 name", "v9");
  await wavestep.stored();
  await wavestep.type("Register 1 value", "42");
  await wavestep.type("Register 2 name", "v9");
  await expect(panel.getByRole("alert")).toContainText("v9 has a row already");
  await expect(wavestep.field("Register 2 name")).toHaveValue("v2");

  await wavestep.type("Buffer 1 name", "dst");
  await expect(panel.getByRole("alert")).toContainText("There is a buffer dst already");
  await wavestep.type("Buffer 1 name", "src");
  await expect(wavestep.field("Argument 2 value")).toHaveValue("dst");
  await wavestep.tab("Registers");
  await expect(wavestep.register("v9", 0)).toHaveText("42");
});

test("Watch is ticked for the lane that is watched", async ({ wavestep, page }) => {
  const watch = page.getByLabel("Watch", { exact: true });
  const selected = page.getByRole("group", { name: "Selected register" });
  await wavestep.register("v0", 2).click();
  await watch.check();
  const list = (await wavestep.tab("Breakpoints")).getByRole("listitem");
  await expect(list).toHaveCount(1);
  await wavestep.register("v0", 4).click();
  await expect(selected).toContainText("lane 4");
  await expect(watch).not.toBeChecked();
  await watch.check();
  await expect(list).toHaveCount(2);
  await wavestep.register("v0", 2).click();
  await expect(selected).toContainText("lane 2");
  await watch.uncheck();
  await expect(list).toHaveText([/lane 4/]);
});

test("Run to cursor keeps the followed wave, and a mark leads to its own", async ({ wavestep, page }) => {
  await wavestep.open("late.s", bare("s_cmp_eq_u32 s2, 2", "s_cbranch_scc0 end", "s_trap 2", "end: s_endpgm"));
  await wavestep.setLaunch({ grid: [256], workgroup: [64] });
  await wavestep.followWave(1);
  await wavestep.instruction("s_cbranch_scc0").getByText("s_cbranch_scc0").click();
  await wavestep.step(1, "Control+F10");
  await expect(wavestep.nextInstruction).toContainText("s_cbranch_scc0");
  await expect(wavestep.field("Follow wave")).toHaveValue("1");
  await page.locator(".marks .trap").click();
  await expect(wavestep.field("Follow wave")).toHaveValue("2");
  await expect(wavestep.nextInstruction).toContainText("s_trap 2");
});

test("after a fault the status line names the wave that Registers shows", async ({ wavestep }) => {
  await wavestep.open("null.s", bare("s_barrier", "v_mov_b64 v[2:3], 0", "global_store_dword v[2:3], v0, off"));
  await wavestep.setLaunch({ grid: [256], workgroup: [256] });
  await wavestep.run("halted");
  await expect(wavestep.reason).toContainText(`Wave ${await wavestep.field("Follow wave").inputValue()},`);
  await wavestep.followWave(2);
  await expect(wavestep.reason).toContainText("Wave 2,");
});

test("with All waves, Step over passes a call", async ({ wavestep, page }) => {
  await wavestep.open("call.s", bare("s_call_b64 s[4:5], f", "s_nop 1", "s_endpgm", "f: s_setpc_b64 s[4:5]"));
  await wavestep.setLaunch({ grid: [128], workgroup: [64] });
  await page.getByLabel("All waves").check();
  await wavestep.step();
  await expect(wavestep.nextInstruction).toContainText("s_nop 1");
  await wavestep.step(1, "Shift+F10");
  await expect(wavestep.stepNumber).toHaveValue("0");
});

test("Step, Follow and the wave size go back to what is so", async ({ wavestep }) => {
  await wavestep.run();
  await wavestep.type("Step", "9999");
  await expect(wavestep.stepNumber).toHaveValue("24");
  await wavestep.type("Follow wave", "77");
  await expect(wavestep.notices).toContainText("There is no wave 77");
  await expect(wavestep.field("Follow wave")).toHaveValue("0");

  const descriptor = ["next_free_vgpr 1", "next_free_sgpr 1", "wavefront_size32 1"].map((it) => `.amdhsa_${it}`);
  const lines = ["k: s_endpgm", ".rodata", ".amdhsa_kernel k", ...descriptor, ".end_amdhsa_kernel"];
  await wavestep.open("narrow.s", bare(...lines).replace("gfx942", "gfx1100"));
  await wavestep.select("Wave size").selectOption("64");
  await expect(wavestep.notices).toContainText("descriptor says wave32");
  await expect(wavestep.select("Wave size")).toHaveValue("32");
});

test("the builder copies a value that is still being typed", async ({ wavestep, page }) => {
  await wavestep.tab("Buffers");
  await wavestep.button("Builder").click();
  await wavestep.field("num_records").fill("0x1234");
  await wavestep.button("Copy instructions").click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toContain("0x00001234");
});

test("typing over a selection that the editor has not heard of breaks no policy", async ({ wavestep }) => {
  await expect(wavestep.editor).toContainText("s_endpgm");
  await wavestep.editor.fill("s_nop 7");
  await expect(wavestep.editor).toHaveText("s_nop 7");
});
