// The main job from end to end, as a new user does it.

import { readFileSync, writeFileSync } from "node:fs";
import { wavestepCli } from "./support/cli";
import { expect, test } from "./support/fixtures";
import { countingKernel, HEADER } from "./support/kernels";
import { Wavestep } from "./support/wavestep";

test("paste a header, pick a kernel, give it buffers, step, run and share", async ({
  wavestep,
  page,
  freshProfile,
}) => {
  await wavestep.paste(HEADER);
  await expect(wavestep.button(/^Read as: .*array/)).toBeVisible();
  await wavestep.pick("Kernel", "kCopyBytes");
  await wavestep.button(/^Use gfx8/).click();
  await expect(wavestep.button(/^Target: gfx8\d\d$/)).toBeVisible();

  await wavestep.tab("Launch");
  await wavestep.type("Grid x", "64");
  // Without metadata, the launch starts with a few buffers as its arguments.
  for (const [index, name] of ["from", "to"].entries()) {
    await wavestep.type(`Buffer ${index + 1} name`, name);
    await wavestep.select(`Buffer ${index + 1} type`).selectOption("u8");
    await wavestep.type(`Buffer ${index + 1} count`, "64");
    await expect(wavestep.field(`Argument ${index + 1} value`)).toHaveValue(name);
  }
  await wavestep.select("Buffer 1 contents").selectOption("iota");
  await wavestep.select("Buffer 2 contents").selectOption("zero");
  await wavestep.select("Argument 3 kind").selectOption("u32");
  await wavestep.type("Argument 3 value", "40");

  await wavestep.tab("Registers");
  await wavestep.select("Register format").selectOption("u32");
  await wavestep.step(6);
  await expect(wavestep.mask("exec")).toHaveAccessibleName("exec: 64 of 64 lanes");
  await wavestep.step();
  await expect(wavestep.mask("exec")).toHaveAccessibleName("exec: 40 of 64 lanes");
  await expect(wavestep.register("v1", 2)).toHaveText("0");
  await wavestep.step(4);
  await expect(wavestep.register("v1", 2)).toHaveText("2");
  const link = await wavestep.share();
  await wavestep.settled();
  const registers = await page.getByRole("tabpanel", { name: "Registers" }).textContent();

  await wavestep.run();
  await expect(await wavestep.memory("to", 39)).toHaveText("39");
  const copied = await wavestep.download(() => wavestep.button("Download").click());
  expect([...copied]).toEqual(Array.from({ length: 64 }, (_, index) => (index < 40 ? index : 0)));

  const friend = await freshProfile(link);
  await expect(friend.stepNumber).toHaveValue("11");
  await expect(friend.page.getByRole("tabpanel", { name: "Registers" })).toHaveText(registers ?? "");
});

test("a link from the command line opens in the page", async ({ page, site }) => {
  test.slow();
  const wavestep = await Wavestep.visit(page, wavestepCli(["link", "-", "--base", site.address], countingKernel(5)));
  await wavestep.run();
  await expect(await wavestep.memory("out", 3)).toHaveText(/^0*5$/);
});

test("a link from the page runs on the command line", async ({ wavestep }, { outputDir }) => {
  test.slow();
  const report = JSON.parse(wavestepCli(["run", await wavestep.share(), "--json", "--out", outputDir]));
  expect(report.status).toBe("completed");
  expect(readFileSync(`${outputDir}/dst.bin`).readUInt32LE(4 * 99)).toBe(99);
});

test("a dropped code object runs at once, shows progress and can be paused", async ({ wavestep, page }) => {
  test.slow();
  const path = test.info().outputPath("count.hsaco");
  writeFileSync(`${path}.s`, countingKernel(200_000_000));
  wavestepCli(["asm", `${path}.s`, "-o", path]);
  await wavestep.open("count.hsaco", readFileSync(path));
  await expect(wavestep.button("Target: gfx942")).toBeVisible();
  await wavestep.run("running");
  await expect(page.getByRole("progressbar", { name: "Progress" })).toBeVisible();
  await expect(wavestep.stepNumber).not.toHaveValue(await wavestep.stepNumber.inputValue());
  await wavestep.button("Pause").click();
  await expect(wavestep.state).toHaveText("paused");
  await expect(page.getByRole("progressbar", { name: "Progress" })).toBeHidden();
  await wavestep.step();
});

test("the main job can be done by keyboard alone", async ({ wavestep, page }) => {
  const tabTo = async (name: string | RegExp, role: "button" | "grid" | "tab" = "button"): Promise<void> => {
    const control = page.getByRole(role, { name, exact: true });
    await expect(control).toBeVisible();
    const isReached = async (): Promise<boolean> => {
      await page.keyboard.press("Tab");
      await wavestep.settled();
      return control.evaluate((element) => element === document.activeElement);
    };
    await expect.poll(isReached, { intervals: [0], timeout: 120_000 }).toBe(true);
  };
  await page.evaluate((text) => navigator.clipboard.writeText(text), countingKernel(5));
  await page.keyboard.press("ControlOrMeta+v");
  await expect(wavestep.instruction("s_cbranch_scc1")).toBeVisible();
  await page.keyboard.press("/");
  await page.keyboard.type("global_store");
  await expect(wavestep.instruction("global_store")).toHaveAttribute("aria-selected", "true");
  await page.keyboard.press("F9");
  await wavestep.step(1, "F5");
  await expect(wavestep.nextInstruction).toContainText("global_store");

  await tabTo("Vector registers", "grid");
  await page.keyboard.press("ArrowRight");
  await expect(page.getByRole("group", { name: "Selected register" })).toContainText("lane 1");
  await tabTo("Memory", "tab");
  await page.keyboard.press("Alt+ArrowUp");
  await expect(page.getByRole("tablist", { name: "Upper pane" }).getByRole("tab", { name: "Memory" })).toBeFocused();
  await tabTo("Values", "grid");
  await page.keyboard.press("ArrowRight");
  await expect(page.getByRole("group", { name: "Selected value" })).toContainText("out[1]");
  await tabTo("Share");
  await page.keyboard.press("Enter");
  await expect(wavestep.field("Link")).toHaveValue(/#/);
});
