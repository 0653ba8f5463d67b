import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "./support/fixtures";

test("every example opens without an error, says what to look at, and can be stepped", async ({ wavestep, page }) => {
  await wavestep.button("Examples").click();
  await wavestep.settled();
  const titles = await page.getByRole("option").locator("span:first-child").allTextContents();
  await page.keyboard.press("Escape");
  const compiled: { title: string }[] = JSON.parse(readFileSync("static/examples/compiled/menu.json", "utf8"));
  const inAssembly = readdirSync("static/examples").filter((name) => name.endsWith(".s"));
  expect(titles).toHaveLength(inAssembly.length + compiled.length);
  for (const title of titles) {
    await wavestep.openExample(title);
    await wavestep.button("Explore").click();
    if (compiled.some((example) => example.title === title)) {
      await expect(page.getByRole("textbox", { name: /^Text of/ })).toContainText(/\/\/ \w/);
    } else {
      await expect(wavestep.editor).toContainText(/^; \w/);
    }
    await expect(wavestep.state).toHaveText("ready");
    await expect(page.getByRole("group", { name: "Errors in the source" })).toBeHidden();
    await wavestep.step();
  }
});

test("a first visit has the copy loaded, whose second wave has a ragged tail", async ({ wavestep }) => {
  await expect(wavestep.reason).toContainText("Paste or drop");
  await wavestep.followWave(1);
  await wavestep.step(6);
  await expect(wavestep.mask("exec")).toHaveAccessibleName("exec: 36 of 64 lanes");
  await wavestep.run();
  await expect(await wavestep.memory("dst", 99)).toHaveText("99");
});

test("divergence counts the 111 rounds that 27 takes", async ({ wavestep }) => {
  await wavestep.openExample("Divergence");
  await wavestep.toggleBreakpoint("s_branch");
  await wavestep.step(1, "F5");
  await expect(wavestep.mask("exec")).toHaveAccessibleName("exec: 31 of 32 lanes");
  await wavestep.toggleBreakpoint("s_branch");
  await wavestep.run();
  await expect(await wavestep.memory("rounds", 26)).toHaveText("111");
});

test("the reduction shows LDS, and sums 0 to 255", async ({ wavestep }) => {
  await wavestep.openExample("LDS reduction");
  await expect(wavestep.button(/^LDS/)).toHaveAttribute("aria-pressed", "true");
  await wavestep.run();
  await expect(await wavestep.memory("sum", 0)).toHaveText(/^32640(\.0)?$/);
});

test("the matrix multiply gives the product", async ({ wavestep }) => {
  await wavestep.openExample("Matrix multiply");
  await wavestep.run();
  const [row, column] = [6, 11];
  const terms = Array.from({ length: 16 }, (_, k) => (16 * row + k) * (16 * k + column));
  const cell = await wavestep.memory("c", 16 * row + column);
  await expect(cell).toHaveText(new RegExp(`^${terms.reduce((sum, term) => sum + term)}(\\.0)?$`));
});

test("a call can be stepped into or over, and the far jump clears the trap", async ({ wavestep }) => {
  await wavestep.openExample("PC-relative calls");
  await wavestep.step(3, "F11");
  await expect(wavestep.nextInstruction).toContainText("v_mul_u32_u24");
  await wavestep.step(1, "Shift+F10");
  await wavestep.step(1, "F10");
  await expect(wavestep.nextInstruction).toContainText("s_get_pc_i64");
  await wavestep.run();
  await expect(await wavestep.memory("out", 7)).toHaveText("50");
});
