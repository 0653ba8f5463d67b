// A fast user on a slow machine: whatever is done before the page has caught up has the same result as after.

import { expect, test } from "./support/fixtures";
import { bare, longKernel } from "./support/kernels";

test("the page is marked busy for as long as an answer is due", async ({ wavestep, page }) => {
  const body = page.locator("body");
  const release = await wavestep.holdWorker();
  await expect(body).not.toHaveAttribute("data-busy");
  await page.keyboard.press("F10");
  await expect(body).toHaveAttribute("data-busy");
  await release();
  await wavestep.settled();
  expect(await wavestep.stepNumber.inputValue()).toBe("1");
});

test("keys that are typed while a text is on its way go into that text", async ({ wavestep, page }) => {
  await page.evaluate((text) => navigator.clipboard.writeText(text), bare("s_nop 1"));
  const release = await wavestep.holdWorker();
  for (const key of ["a", "v", "End"]) await wavestep.editor.press(`ControlOrMeta+${key}`);
  await page.keyboard.type("s_nop 23");
  for (const key of ["Backspace", "Enter"]) await page.keyboard.press(key);
  await page.evaluate(() => navigator.clipboard.writeText("s_sleep 4"));
  await page.keyboard.press("ControlOrMeta+v");
  await release();
  await expect(wavestep.editor.locator(".cm-line")).toHaveText([/gfx942/, "s_nop 1", "s_nop 2", "s_sleep 4"]);
  await expect(wavestep.instruction("s_sleep 4")).toBeVisible();
});

test("completion opens when its words arrive, and drops those of the old target", async ({ wavestep, page }) => {
  await wavestep.editor.press("ControlOrMeta+End");
  const release = await wavestep.holdWorker();
  await wavestep.pick("Target", "gfx1100");
  await wavestep.editor.press("ControlOrMeta+End");
  await page.keyboard.type("v_f32_16x16x");
  await expect(page.getByRole("option", { name: "v_mfma" }).first()).toBeVisible();
  await release();
  await expect(page.getByRole("option", { name: "v_wmma_f32_16x16x16_f16" })).toBeVisible();
  await expect(page.getByRole("option", { name: "v_mfma" })).toHaveCount(0);
});

test("a key is not lost while the browser's caret lies among the lines that are not drawn", async ({
  wavestep,
  page,
}) => {
  await wavestep.open("long.s", longKernel(2000));
  await wavestep.editor.focus();
  await wavestep.editor.evaluate((content) => {
    const root = content.getRootNode() as Document;
    // This is where a new text leaves the caret. It is put there so late that CodeMirror cannot move it first.
    const misplace = (): void => root.getSelection()?.collapse(content.querySelector(".cm-gap"), 0);
    content.addEventListener("keypress", misplace, { once: true });
  });
  await page.keyboard.press(";");
  await expect(wavestep.editor).toContainText(";.amdgcn_target");
});

test("a step that follows a drop is a step of the dropped file", async ({ wavestep, page }) => {
  const release = await wavestep.holdWorker();
  await wavestep.drop("first.s", bare("s_nop 1", "s_endpgm"));
  await wavestep.drop("second.s", bare("s_nop 1", "s_nop 2", "s_endpgm"));
  await page.keyboard.press("F10");
  await release();
  await expect(page).toHaveTitle(/second/);
  await expect(wavestep.nextInstruction).toContainText("s_nop 2");
});

test("a tab that is chosen while an example opens stays chosen", async ({ wavestep, page }) => {
  const release = await wavestep.holdWorker();
  await wavestep.pick("Examples", "Divergence");
  const panel = await wavestep.tab("Launch");
  await release();
  await expect(page).toHaveTitle(/Divergence/);
  await expect(panel).toBeVisible();
});

test("a field whose text is selected is typed over, though its value has changed since", async ({ wavestep, page }) => {
  const release = await wavestep.holdWorker();
  await page.keyboard.press("F10");
  await wavestep.stepNumber.selectText();
  await release();
  await expect(wavestep.stepNumber).toHaveValue("1");
  await page.keyboard.type("5");
  await expect(wavestep.stepNumber).toHaveValue("5");
});

test("steps that are asked for while a large program opens are taken in that program", async ({ wavestep, page }) => {
  const source = bare("s_mov_b32 s4, 5", "s_add_u32 s4, s4, 2", "v_add_u32 v1, v1, v0\n".repeat(60_000), "s_endpgm");
  const release = await wavestep.holdWorker();
  await wavestep.drop("large.s", source);
  for (let step = 0; step < 2; step++) await page.keyboard.press("F10");
  await release();
  await expect(page).toHaveTitle(/large/);
  await expect(wavestep.stepNumber).toHaveValue("2");
  await expect(wavestep.register("s4")).toHaveText("7");
});

test("steps wait for a large buffer to be filled, and a reload comes back to them", async ({ wavestep, page }) => {
  const last = 3_999_999;
  const load = [`s_mov_b32 s0, ${4 * last}`, "s_load_dword s4, s[8:9], s0", "s_waitcnt 0"];
  const buffers = [{ name: "big", type: "u32", count: last + 1, init: "iota" }];
  const launch = JSON.stringify({ grid: [64], buffers, registers: { "s[8:9]": { buffer: "big" } } });
  const release = await wavestep.holdWorker();
  await wavestep.choose({ "last.s": bare(...load, "s_add_u32 s4, s4, 1", "s_endpgm"), "launch.json": launch });
  for (let step = 0; step < 4; step++) await page.keyboard.press("F10");
  await release();
  const expectLoaded = async () => {
    await expect(wavestep.stepNumber).toHaveValue("4");
    await expect(wavestep.register("s4")).toHaveText(String(last + 1));
  };
  await expectLoaded();
  await wavestep.settled();
  await wavestep.reload();
  await expectLoaded();
});
