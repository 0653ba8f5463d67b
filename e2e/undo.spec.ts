// One history for every change, and changes that must not need it.

import { expect, test } from "./support/fixtures";
import { bare, HEADER } from "./support/kernels";
import type { Wavestep } from "./support/wavestep";

async function editAtStepThree(wavestep: Wavestep): Promise<void> {
  await wavestep.step(3);
  await wavestep.register("v1", 2).click();
  await wavestep.type("Value", "777");
  await expect(wavestep.register("v1", 2)).toHaveText("777");
}

test("typing, a launch field, a breakpoint and a paste are undone in order, and redone", async ({ wavestep, page }) => {
  await wavestep.editor.press("ControlOrMeta+Home");
  await page.keyboard.insertText("; mine\n");
  await wavestep.tab("Launch");
  await wavestep.type("Grid x", "256");
  await wavestep.toggleBreakpoint("s_endpgm");
  await wavestep.paste(bare("s_nop 7"));

  await wavestep.undo();
  await expect(wavestep.instruction("s_endpgm")).toHaveClass(/breakpoint/);
  await wavestep.button("Undo").click();
  await expect(wavestep.instruction("s_endpgm")).not.toHaveClass(/breakpoint/);
  await wavestep.field("Grid x").press("ControlOrMeta+z");
  await expect(wavestep.field("Grid x")).toHaveValue("128");
  await wavestep.editor.press("ControlOrMeta+z");
  await expect(wavestep.editor).not.toContainText("; mine");
  await expect(wavestep.button("Undo")).toBeDisabled();

  for (let step = 0; step < 4; step++) await page.keyboard.press("ControlOrMeta+Shift+z");
  await expect(wavestep.editor).toContainText("s_nop 7");
});

test("Edit as assembly leaves the header under Undo and under Open", async ({ wavestep }) => {
  await wavestep.paste(HEADER);
  await wavestep.button("Edit as assembly").click();
  await expect(wavestep.editor).toContainText("s_endpgm");
  await wavestep.undo();
  await expect(wavestep.editor).toContainText("kCopyBytes");
  await wavestep.button("Redo").click();
  await expect(wavestep.editor).toContainText("s_endpgm");
  await wavestep.stored();
  await wavestep.reload();
  await (await wavestep.recentWork()).getByRole("button", { name: /^kNothing/ }).click();
  await expect(wavestep.editor).toContainText("kCopyBytes");
});

test("cutting all and pasting it back keeps the target, launch, breakpoints and run", async ({ wavestep, page }) => {
  await wavestep.toggleBreakpoint("global_store");
  await editAtStepThree(wavestep);
  await wavestep.editor.press("ControlOrMeta+a");
  await page.keyboard.press("ControlOrMeta+x");
  await expect(await wavestep.tab("Breakpoints")).toContainText(
    "Gone with its instruction: breakpoint at global_store",
  );
  await wavestep.editor.press("ControlOrMeta+v");
  await expect(wavestep.register("v1", 2)).toHaveText("777");
  await expect(wavestep.instruction("global_store")).toHaveClass(/breakpoint/);
  await expect(wavestep.button("Target: gfx942")).toBeVisible();
});

test("a comment that is an error at first keeps the run and its edit", async ({ wavestep, page }) => {
  await editAtStepThree(wavestep);
  await wavestep.editor.press("ControlOrMeta+End");
  await page.keyboard.type("/");
  await expect(wavestep.state).toHaveText("not ready");
  await page.keyboard.type("/ note");
  await expect(wavestep.stepNumber).toHaveValue("3");
  await expect(wavestep.register("v1", 2)).toHaveText("777");
});

test("with All waves a step back and forth returns to an edit, and an earlier edit asks", async ({
  wavestep,
  page,
}) => {
  await page.getByLabel("All waves").check();
  await editAtStepThree(wavestep);
  await wavestep.step(1, "Shift+F10");
  await wavestep.step();
  await expect(wavestep.register("v1", 2)).toHaveText("777");
  await wavestep.step(1, "Shift+F10");
  await wavestep.type("Value", "5");
  await wavestep.button("Change it anyway").click();
  await expect(wavestep.register("v1", 2)).toHaveText("5");
  await wavestep.undo();
  await wavestep.step();
  await expect(wavestep.register("v1", 2)).toHaveText("777");
});

test("the user's handler is pasted or dropped whole, and nothing else overwrites it", async ({ wavestep, page }) => {
  const [editor, kinds] = [wavestep.field("Handler source"), wavestep.select("Trap handler")];
  await wavestep.tab("Traps");
  await wavestep.button("Handler").click();
  await expect(editor).toContainText("ttmp");
  await page.evaluate(() => navigator.clipboard.writeText("s_nop 5\ns_endpgm"));
  await editor.press("ControlOrMeta+v");
  await expect(editor).toHaveText("s_nop 5s_endpgm");
  await expect(kinds).toHaveValue("own:handler.txt");

  await kinds.focus();
  await kinds.selectOption("builtin");
  await expect(editor).toContainText("ttmp");
  await editor.press(";");
  await expect(kinds).toHaveValue("own:handler-2.txt");
  await wavestep.drop("mine.s", "s_nop 6\ns_endpgm", editor);
  await expect(editor).toHaveText("s_nop 6s_endpgm");
  await expect(wavestep.editor).toContainText("Copies 100 values");

  await kinds.focus();
  await kinds.selectOption("Your own handler");
  await wavestep.drop("launch.json", '{"grid": [640]}');
  await expect(wavestep.field("Grid x")).toHaveValue("640");
  await wavestep.tab("Traps");
  await expect(editor).toHaveText("s_nop 5s_endpgm");
});

test("each array keeps its own target, launch and breakpoints", async ({ wavestep }) => {
  await wavestep.paste(HEADER);
  await wavestep.pick("Kernel", "kCopyBytes");
  await wavestep.pick("Target", "gfx803");
  await wavestep.toggleBreakpoint("s_load_dwordx4");
  await wavestep.tab("Launch");
  await wavestep.type("Grid x", "192");
  await wavestep.pick("Kernel", "kNothing");
  await expect(wavestep.button(/^Target: \w+\?$/)).toBeVisible();
  await expect(wavestep.field("Grid x")).not.toHaveValue("192");
  await wavestep.pick("Kernel", "kCopyBytes");
  await expect(wavestep.instruction("s_load_dwordx4")).toHaveClass(/breakpoint/);
  const launch = JSON.parse(String(await wavestep.download(() => wavestep.pick("Export", "Launch file"))));
  expect([launch.entry, launch.grid]).toEqual(["kCopyBytes", [192, 1, 1]]);
});
