// Waves, Registers, Memory and Launch.

import { expect, test } from "./support/fixtures";
import { bare, countingKernel } from "./support/kernels";

test("registers show formats, names, pointers and the last write", async ({ wavestep, page }) => {
  await wavestep.step(3);
  await expect(wavestep.register("s[4:5]")).toHaveText("→ src[0]");
  await expect(page.locator('[data-register="v1"]').first()).toContainText("vIndex");
  await expect(wavestep.register("v1", 3)).toHaveClass(/written/);
  await expect(wavestep.register("v0", 3)).not.toHaveClass(/written/);

  await wavestep.open("one.s", bare("v_mov_b32 v1, 0xc0003c00", "s_endpgm"));
  await wavestep.step();
  const shown = { hex: /^(0x)?c0003c00$/i, i32: /^-1073726464$/, f32: /^-2\.0036/, f16: /^1(\.0)?\W+-2(\.0)?$/ };
  for (const [format, value] of Object.entries(shown)) {
    await wavestep.select("Register format").selectOption(format);
    await expect(wavestep.register("v1", 0)).toHaveText(value);
  }
});

test("a change to more values than a frame can draw reaches them all", async ({ wavestep, page }) => {
  await page.setViewportSize({ width: 1920, height: 1080 });
  const moves = Array.from({ length: 60 }, (_, at) => `v_mov_b32 v${at}, 7`);
  await wavestep.open("sevens.s", bare(...moves, "s_endpgm"));
  await wavestep.select("Register format").selectOption("u32");
  await wavestep.button("Give Registers all the room").click();
  const cells = page.locator('.registers [role="gridcell"]');
  await expect.poll(() => cells.count()).toBeGreaterThan(1000);
  await wavestep.type("Step", "60");
  await expect.poll(async () => [...new Set(await cells.allTextContents())]).toEqual(["7"]);
  await expect.poll(() => cells.count()).toBeGreaterThan(1000);
});

test("the last lanes are reached by the mask or by wrapping, and inactive ones are marked", async ({
  wavestep,
  page,
}) => {
  await wavestep.followWave(1);
  await wavestep.step(6);
  await wavestep.settled();
  const { width, height } = (await wavestep.mask("exec").boundingBox()) ?? { width: 0, height: 0 };
  await wavestep.mask("exec").click({ position: { x: width - 2, y: height / 2 } });
  await expect(wavestep.register("v1", 63)).toBeInViewport();
  await page.getByLabel("All lanes").check();
  await expect(wavestep.register("v1", 0)).toHaveText("64");
  await expect(wavestep.register("v1", 35)).not.toHaveClass(/inactive/);
  await expect(wavestep.register("v1", 36)).toHaveClass(/inactive/);
});

test("a 64-bit mask and a pointer can be edited whole", async ({ wavestep }) => {
  await wavestep.step(3);
  await wavestep.register("exec").click();
  await wavestep.type("Value", "ff000000000000ff");
  await expect(wavestep.mask("exec")).toHaveAccessibleName("exec: 16 of 64 lanes");
  await wavestep.register("s[4:5]").click();
  await expect(wavestep.field("Value")).not.toHaveValue("ff000000000000ff");
  await wavestep.type("Value", "dst + 8");
  await expect(wavestep.register("s[4:5]")).toHaveText("→ dst[2]");
});

test("All waves steps each wave once", async ({ wavestep, page }) => {
  await page.getByLabel("All waves").check();
  await wavestep.step(3);
  await expect(wavestep.stepNumber).toHaveValue("6");
  await expect(wavestep.nextInstruction.getByRole("gridcell").first()).toHaveAttribute("title", /1 other wave/);
  await wavestep.run();
  await expect(page.getByRole("gridcell", { name: /^wave \d, ended$/ })).toHaveCount(2);
});

test("a wave far down a large launch can be followed", async ({ wavestep, page }) => {
  await wavestep.open("ids.s", bare("s_nop 0", "s_endpgm"));
  await wavestep.setLaunch({ grid: [64 * 5000], workgroup: [64] });
  await wavestep.type("Follow wave", "4321");
  await expect(page.getByRole("gridcell", { name: "wave 4321," })).toBeInViewport();
  await expect(wavestep.register("s2")).toHaveText("4321");
  expect(await page.getByRole("gridcell", { name: /^wave/ }).count()).toBeLessThan(500);
  await page.getByRole("grid", { name: "Workgroups" }).press("ArrowRight");
  await expect(wavestep.field("Follow wave")).toHaveValue("4,322");
});

test("memory marks the last access, and draws a heat map", async ({ wavestep, page }) => {
  await wavestep.step(9);
  await expect(await wavestep.memory("src", 63)).toHaveClass(/read/);
  await expect(await wavestep.memory("src", 64)).not.toHaveClass(/read/);
  await page.getByLabel("Heat map").check();
  await page.getByRole("img", { name: "values from 0 to 99" }).click({ position: { x: 2, y: 2 } });
  await expect(page.getByRole("group", { name: "Selected value" })).toContainText("src[0]");
});

test("an uploaded file becomes a buffer's contents", async ({ wavestep, page }) => {
  await wavestep.memory("src", 0);
  const values = Buffer.from(Uint32Array.from({ length: 100 }, (_, index) => 1000 - index).buffer);
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), wavestep.button("Upload").click()]);
  await chooser.setFiles({ name: "values.bin", mimeType: "application/octet-stream", buffer: values });
  await expect(await wavestep.memory("src", 1)).toHaveText("999");
  await wavestep.run();
  await expect(await wavestep.memory("dst", 99)).toHaveText("901");
});

test("the launch form and its JSON are one, and a wrong launch is kept to be mended", async ({ wavestep, page }) => {
  const panel = await wavestep.tab("Launch");
  await wavestep.type("Grid x", "256");
  await expect(page.getByRole("region", { name: "Waves" })).toContainText("4 waves");
  await wavestep.type("Argument 1 value", "nowhere");
  await expect(panel.getByRole("alert")).toContainText("nowhere");
  await expect(wavestep.field("Argument 1 value")).toHaveValue("nowhere");
  await page.getByLabel("As JSON").check();
  await expect(wavestep.field("Launch JSON")).toContainText("256");
  await wavestep.retype("Launch JSON", '{"grid": [192], "workgroup": [64]}');
  await expect(panel.getByRole("alert")).toBeHidden();
  await page.getByLabel("As JSON").uncheck();
  await expect(wavestep.field("Grid x")).toHaveValue("192");
});

test("a fault is told, and listed under Events", async ({ wavestep }) => {
  await wavestep.open("null.s", bare("v_mov_b64 v[2:3], 0", "global_store_dword v[2:3], v0, off", "s_endpgm"));
  await wavestep.run(/halted|faulted/);
  await expect(wavestep.reason.locator("code").first()).toHaveText("global_store_dword v[2:3], v0, off");
  await (await wavestep.tab("Events")).getByRole("button").first().click();
  await expect(wavestep.nextInstruction).toContainText("global_store_dword");
});

test("buffers, arguments and registers can be added to the launch and removed", async ({ wavestep }) => {
  await wavestep.tab("Launch");
  await wavestep.button("Add buffer").click();
  await wavestep.select("Buffer 3 contents").selectOption("fill");
  await wavestep.type("Buffer 3 value", "7");
  await wavestep.type("Argument 1 value", "buffer1 + 4");
  await wavestep.button("Remove buffer 1").click();
  await wavestep.button("Add register").click();
  await wavestep.type("Register 1 name", "s3");
  await wavestep.type("Register 1 value", "42");
  await wavestep.tab("Registers");
  await expect(wavestep.register("s3")).toHaveText("42");
  await wavestep.run();
  await expect(await wavestep.memory("dst", 99)).toHaveText("7");
  await expect(wavestep.button("src")).toBeHidden();
});

test("a program, its launch file and the launch's data open together", async ({ wavestep, page }) => {
  const buffers = [{ name: "out", type: "u8", file: "data/first.bin" }];
  await wavestep.choose({
    "first.bin": Buffer.alloc(512, 9),
    "launch.json": JSON.stringify({ grid: [64], buffers, args: [{ buffer: "out" }] }),
    "count.s": countingKernel(5),
  });
  await expect(page).toHaveTitle(/count\.s/);
  await expect(await wavestep.memory("out", 0)).toHaveText("9");
  await wavestep.run();
  await expect(await wavestep.memory("out", 0)).toHaveText("5");

  await wavestep.drop("other.json", '{"grid": [640]}');
  await expect(wavestep.field("Grid x")).toHaveValue("640");
  await wavestep.button("Undo").click();
  await expect(wavestep.field("Grid x")).toHaveValue("64");
});
