import { expect, test } from "./support/fixtures";
import { bare, HEADER, longKernel } from "./support/kernels";

test("all errors are underlined as you type, with a suggestion, and lead to their lines", async ({
  wavestep,
  page,
}) => {
  await wavestep.retype("Source text", bare("v_mov_b23 v1, 0", "s_nop 0", "v_mov_b32 v1, s999"));
  await expect(page.locator(".cm-lintRange-error")).toHaveCount(2);
  const errors = page.getByRole("group", { name: "Errors in the source" }).getByRole("button");
  await expect(errors).toHaveText([/line 2: .*v_mov_b32/, /line 4: /]);
  await errors.last().click();
  await page.keyboard.press("End");
  await page.keyboard.press("Backspace");
  await expect(errors).toHaveCount(1);
});

test("included files are dropped with the source or after it", async ({ wavestep }) => {
  const source = bare('.include "parts/first.inc"');
  await wavestep.choose({ "second.inc": "s_sleep 1", "k.s": source, "first.inc": '.include "second.inc"' });
  await expect(wavestep.instruction("s_sleep 1")).toBeVisible();
  await wavestep.drop("second.inc", "s_sleep 2");
  await expect(wavestep.instruction("s_sleep 2")).toBeVisible();
  await expect(wavestep.editor).toContainText("parts/first.inc");
});

test("a paste that lost its line breaks is shown repaired", async ({ wavestep, page }) => {
  await wavestep.paste("// Naps twice s_sleep 1 // first s_sleep 2 s_endpgm");
  await expect(page.getByText("had lost its line breaks, and was repaired").first()).toBeVisible();
  await expect(wavestep.editor.locator(".cm-line")).toHaveText([/twice$/, /first$/, /s_sleep 2$/, /s_endpgm$/]);
});

test("completion offers the mnemonics of this target only", async ({ wavestep, page }) => {
  await wavestep.editor.press("ControlOrMeta+End");
  await page.keyboard.type("v_mfma_f32_16x16x4");
  await expect(page.getByRole("option", { name: "v_mfma_f32_16x16x4_f32" })).toBeVisible();
  await wavestep.pick("Target", "gfx1100");
  await expect(wavestep.button("Target: gfx1100")).toBeVisible();
  await wavestep.editor.press("ControlOrMeta+End");
  await page.keyboard.type("\nv_f32_16x16x");
  await expect(page.getByRole("option", { name: "v_wmma_f32_16x16x16_f16" })).toBeVisible();
  await expect(page.getByRole("option", { name: "v_mfma" })).toHaveCount(0);
});

test("the kernel picker can be searched and worked by keys", async ({ wavestep, page }) => {
  await wavestep.paste(HEADER);
  await wavestep.button(/^Kernel/).click();
  await expect(page.getByRole("listbox").getByRole("option")).toHaveCount(2);
  await page.keyboard.type("copy");
  await expect(page.getByRole("listbox").getByRole("option")).toHaveCount(1);
  await page.keyboard.press("Enter");
  await expect(wavestep.button("Kernel: kCopyBytes (2 of 2)")).toBeFocused();
  await expect(wavestep.instruction("s_load_dwordx4")).toBeVisible();
});

test("the chip says how a paste was read, and corrects it", async ({ wavestep }) => {
  await wavestep.paste("BF800000 BF810000");
  await expect(wavestep.button(/^Read as: .*hex/i)).toBeVisible();
  await expect(wavestep.instruction("BF810000")).toBeVisible();
  await wavestep.pick("Read as", /assembly/i);
  await expect(wavestep.instruction("BF810000")).toBeHidden();
  await wavestep.pick("Read as", "Detect");
  await expect(wavestep.instruction("BF810000")).toBeVisible();
});

test("Edit as assembly keeps the words, and marks those that are no instruction", async ({ wavestep }) => {
  await wavestep.paste("7E020280 FFFFFFFF BF810000");
  await wavestep.pick("Target", "gfx900");
  await expect(wavestep.instruction(".long 0xffffffff").locator(".remark")).toHaveText(/\w/);
  await wavestep.button("Edit as assembly").click();
  await expect(wavestep.editor).toContainText("v_mov_b32");
  await expect(wavestep.listing.locator("[role=row] .words:not(:empty)").first()).toHaveText("7E020280");
  await expect(wavestep.instruction("FFFFFFFF")).toBeVisible();
});

test("typing over a selection of several lines breaks no policy", async ({ wavestep, page }) => {
  await wavestep.editor.getByText("copy:").click();
  await page.keyboard.press("Home");
  for (const key of ["Shift+ArrowDown", "Shift+ArrowDown", "Shift+ArrowDown"]) await page.keyboard.press(key);
  await page.keyboard.type("copy: s_nop 7 ;");
  await expect(wavestep.instruction("s_nop 7")).toBeVisible();
});

test("an exported code object opens again, with its size in place of text", async ({ wavestep, page }) => {
  const object = await wavestep.download(() => wavestep.pick("Export", /code object/i));
  expect(object.subarray(0, 4).toString("latin1")).toBe("\x7fELF");
  await wavestep.open("again.hsaco", object);
  await expect(wavestep.editor).toBeHidden();
  await expect(page.getByRole("region", { name: "Source" })).toContainText(/Code\s*68 bytes/);
  await expect(wavestep.instruction("s_and_saveexec_b64")).toBeVisible();
});

test("pasting a new version of the program keeps its launch", async ({ wavestep, page }) => {
  await wavestep.editor.press("ControlOrMeta+a");
  await wavestep.editor.press("ControlOrMeta+c");
  const source = await page.evaluate(() => navigator.clipboard.readText());
  await wavestep.paste(
    source.replace("  global_store", "  v_add_u32 v3, 5, v3\n  global_store").replace("Copies", "Adds"),
  );
  await wavestep.run();
  await expect(await wavestep.memory("dst", 10)).toHaveText("15");
});

test("a file over the limit is refused at once, and the work stays", async ({ wavestep, page }) => {
  const dataTransfer = await page.evaluateHandle(() => {
    const data = new DataTransfer();
    data.items.add(new File(Array(257).fill(new Blob([new Uint8Array(2 ** 20)])), "huge.so"));
    return data;
  });
  await page.getByRole("banner").dispatchEvent("drop", { dataTransfer });
  await expect(wavestep.notices).toContainText("huge.so is over the page's limit of 256 MB");
  await wavestep.step();
});

test("a long paste, and typing in it, reach the assembler whole", async ({ wavestep, page }) => {
  const count = 60_000;
  await wavestep.open("long.s", longKernel(2000));
  await page.evaluate((text) => navigator.clipboard.writeText(text), longKernel(count).replaceAll("\n", "\r\n"));
  await wavestep.editor.press("ControlOrMeta+a");
  await wavestep.editor.press("ControlOrMeta+v");
  await expect(wavestep.editor).toContainText(`v1, ${count - 1}`);
  await page.keyboard.type("\ns_nop 7");
  await wavestep.button("Restart").focus();
  const words = await wavestep.download(() => wavestep.pick("Export", "Raw machine code"));
  // The numbers up to 64 need no literal.
  expect(words.length).toBe(4 * (65 + 2 * (count - 65) + 2));
  expect([words.readUInt32LE(words.length - 12), words.readUInt32LE(words.length - 4)]).toEqual([
    count - 1,
    0xbf800007,
  ]);
  await expect(page).toHaveTitle(/long.s/);
});

test("a target can be found by its product's name", async ({ wavestep, page }) => {
  await wavestep.button(/^Target/).click();
  await page.getByRole("combobox", { name: "Search" }).fill("mi250");
  await page.keyboard.press("Enter");
  await expect(wavestep.button(/^Target/)).toHaveText("gfx90a");
});
