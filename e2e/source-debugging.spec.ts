// Debugging in the user's own source: steps by line, the call stack, variables and conditions.

import { readFileSync } from "node:fs";
import type { Locator } from "@playwright/test";
import { expect, test } from "./support/fixtures";
import { bare } from "./support/kernels";
import type { Wavestep } from "./support/wavestep";

const example = (name: string): Buffer => readFileSync(`static/examples/compiled/${name}`);

async function openTranspose(wavestep: Wavestep): Promise<void> {
  await wavestep.open("buggy.co", example("transpose.co"));
  await wavestep.drop("launch.json", example("transpose.json"));
  await expect(wavestep.select("Step by")).toHaveValue("line");
}

const frames = (wavestep: Wavestep): Locator =>
  wavestep.page.getByRole("tabpanel", { name: "Call stack" }).getByRole("listitem");

const variable = (wavestep: Wavestep, name: string): Locator =>
  wavestep.page
    .getByRole("treegrid", { name: "Variables" })
    .getByRole("row")
    .filter({ has: wavestep.page.locator(".label").getByText(name, { exact: true }) });

const sourceLine = (wavestep: Wavestep, text: string): Locator =>
  wavestep.page
    .getByRole("textbox", { name: /^Text of/ })
    .locator(".cm-line")
    .filter({ hasText: text });

async function press(wavestep: Wavestep, key: string, ...lines: number[]): Promise<void> {
  await wavestep.settled();
  await wavestep.page.keyboard.press(key);
  await expect(wavestep.state).toHaveText("paused");
  await expect(frames(wavestep)).toHaveText(lines.map((line) => new RegExp(`transpose.hip:${line}\\b`)));
}

test("a fault leads to its line, back to the wrong index, and into a link", async ({ wavestep, freshProfile }) => {
  test.slow();
  await openTranspose(wavestep);
  await wavestep.run("halted");
  await expect(sourceLine(wavestep, "out[target] = tile[x][y];")).toHaveAttribute("aria-current", "step");
  await wavestep.tab("Call stack");
  await expect(frames(wavestep)).toHaveText(["transpose transpose.hip:40"]);
  const panel = await wavestep.tab("Variables");
  // The first wave to fault is that of workgroup (3, 0), whose first work-item has row 48 and column 0.
  await expect(panel).toContainText("lane 0 faulted");

  await press(wavestep, "Shift+F10", 40);
  await press(wavestep, "Shift+F10", 39);
  await expect(sourceLine(wavestep, "int target")).toHaveAttribute("aria-current", "step");
  await press(wavestep, "F10", 40);
  await expect(variable(wavestep, "target").locator(".culprit")).toHaveText("3840");
  await expect(variable(wavestep, "columns").getByRole("gridcell")).toHaveText(["80"]);
  await variable(wavestep, "to").getByRole("rowheader").click();
  await expect(variable(wavestep, "row").locator(".culprit")).toHaveText("48");
  await wavestep.expectAccessible();

  const friend = await freshProfile(await wavestep.share());
  await expect(sourceLine(friend, "out[target] = tile[x][y];")).toHaveAttribute("aria-current", "step");
  await expect(frames(friend)).toHaveText(["transpose transpose.hip:40"]);
  await expect(variable(friend, "row").getByRole("gridcell").first()).toHaveText("48");
  await variable(friend, "target").getByRole("gridcell", { name: "3840" }).click();
  await friend.button("Who wrote this?").click();
  await expect(friend.page.getByRole("tabpanel", { name: "Variables" })).toContainText("transpose.hip:39");
});

test("steps go into and out of an inlined call, and a frame shows its own variables", async ({ wavestep }) => {
  await openTranspose(wavestep);
  await wavestep.tab("Call stack");
  await wavestep.tab("Variables");
  for (const line of [28, 29, 30, 31, 33, 34]) await press(wavestep, "F10", line);
  await press(wavestep, "F11", 23, 34);
  await expect(variable(wavestep, "width")).toContainText("80");
  await frames(wavestep).last().getByRole("button").click();
  await expect(variable(wavestep, "rows")).toContainText("48");
  await expect(sourceLine(wavestep, "int source")).toHaveClass(/selected/);

  await press(wavestep, "Shift+F11", 34);
  await press(wavestep, "Alt+F11", 23, 34);
  await expect(variable(wavestep, "width")).toBeVisible();
  await press(wavestep, "Alt+Shift+F11", 34);

  const step = Number(await wavestep.stepNumber.inputValue());
  await wavestep.select("Step by").selectOption("instruction");
  await wavestep.step();
  await expect(wavestep.stepNumber).toHaveValue(String(step + 1));
});

test("a breakpoint on a line stops once for a wave, where a variable meets its condition", async ({ wavestep }) => {
  await openTranspose(wavestep);
  await wavestep.run("halted");
  await expect(sourceLine(wavestep, "out[target] = tile[x][y];")).toHaveAttribute("aria-current", "step");
  await wavestep.button("Restart").press("F9");
  await wavestep.button("Restart").click();
  await expect((await wavestep.tab("Breakpoints")).getByRole("listitem")).toHaveText(["transpose.hip:40"]);
  // Row 18 and column 5 are those of lane 37 in the first wave of the second workgroup.
  await wavestep.type("Condition for transpose.hip:40", "target == 18 * 80 + 5");
  const stop = "Wave 4 is at the breakpoint at transpose.hip:40. Its condition holds in lane 37.";
  await wavestep.run("paused");
  await expect(wavestep.reason).toHaveText(stop);
  await wavestep.tab("Variables");
  await wavestep.button("Give Variables all the room").click();
  await expect(variable(wavestep, "target").locator(".culprit")).toBeInViewport();
  await wavestep.run("halted");
  await wavestep.button("Run back").click();
  await expect(wavestep.reason).toHaveText(stop);
});

test("a condition says what is wrong with it, picks its wave, and outlasts a reload", async ({ wavestep }) => {
  await wavestep.open("nops.s", bare("s_nop 2", "s_nop 3", "s_endpgm"));
  await wavestep.setLaunch({ grid: [256], workgroup: [256] });
  await wavestep.toggleBreakpoint("s_nop 3");
  const panel = await wavestep.tab("Breakpoints");
  const field = "Condition for line 3: s_nop 3";
  await wavestep.type(field, "wave = 2");
  await expect(panel.getByRole("alert")).toHaveText("To compare, write ==.");
  await wavestep.type(field, "wave == 2 && lane == 5");
  await expect(panel.getByRole("alert")).toBeHidden();
  await expect(wavestep.field(field)).toBeFocused();
  await wavestep.stored();
  await wavestep.reload();
  await wavestep.run("paused");
  await expect(wavestep.reason).toHaveText("Wave 2 is at the breakpoint at line 3. Its condition holds in lane 5.");
  await wavestep.run();
});

test("the run goes to the first infinity, and on to the NaN that comes of it", async ({ wavestep }) => {
  await wavestep.open("nan.s", bare("v_cvt_f32_u32 v1, v0", "v_rcp_f32 v2, v1", "v_mul_f32 v3, v2, v1", "s_endpgm"));
  await wavestep.tab("Breakpoints");
  for (const text of ["infinity to v2 in lane 0", "a NaN to v3 in lane 0", "No NaN or infinity"]) {
    await wavestep.button("Run to the first NaN or infinity").click();
    await expect(wavestep.reason).toContainText(text);
  }
});
