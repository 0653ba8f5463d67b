// What a stranger's link can and cannot do.

import { expect, test } from "./support/fixtures";
import { bare } from "./support/kernels";
import { forgeLink } from "./support/links";
import { Wavestep } from "./support/wavestep";

const MARKUP = "<img src=x onerror=alert(1)>";
const ENDLESS = bare("again: s_branch again");
const NO_LIMIT = JSON.stringify({ max_instructions: Number.MAX_SAFE_INTEGER });

test("names and settings stay text in every panel", async ({ page, site }) => {
  const buffers = [{ name: MARKUP, count: 4 }];
  const launch = JSON.stringify({ buffers, registers: { "s[8:9]": { buffer: MARKUP } } });
  const keys = ["row", "tab", "registers.format", "registers.selected", "memory.region", "memory.columns"];
  const view = Object.fromEntries([...keys, "buffers.registers", "traps.layout"].map((key) => [key, MARKUP]));
  const source = bare(`"${MARKUP}":`, "s_load_dword s0, s[8:9], 64", "s_endpgm");
  const link = forgeLink({ source: { name: MARKUP }, launch, view }, source);

  const wavestep = await Wavestep.visit(page, site.address + link);
  await expect(page).toHaveTitle(`${MARKUP} – Wavestep`);
  await expect(wavestep.instruction(MARKUP)).toBeVisible();
  await expect(wavestep.register("s[8:9]")).toContainText(MARKUP);
  await wavestep.run("halted");
  await expect(wavestep.reason).toContainText(MARKUP);
  for (const tab of ["Events", "Traps", "Buffers", "Memory"])
    await expect(await wavestep.tab(tab)).toContainText(MARKUP);
  await wavestep.tab("Launch");
  await expect(wavestep.field("Buffer 1 name")).toHaveValue(MARKUP);
  await wavestep.button("Rewrite").click();
  await expect(page.getByRole("grid", { name: "Before and after" })).toContainText(MARKUP);
  await expect(page.locator("img[src=x]")).toHaveCount(0);
});

test("the replay of an endless run has an end, shows its progress and can be paused", async ({ page, site }) => {
  const link = forgeLink({ launch: NO_LIMIT, run: { step: Number.MAX_SAFE_INTEGER } }, ENDLESS);
  const wavestep = await Wavestep.visit(page, site.address + link);
  const bar = page.getByRole("progressbar", { name: "Progress" });
  // Toward the step that the link asks for, it would never get this far.
  await expect.poll(() => bar.evaluate((it: HTMLProgressElement) => it.value)).toBeGreaterThan(1e-4);
  await page.keyboard.press("F6");
  await expect(wavestep.state).toHaveText("paused");
});

test("a pass that looks for findings in an endless run waits to be asked", async ({ page, site }) => {
  const link = forgeLink({ launch: NO_LIMIT, passes: ["insert-waits"], view: { mode: "rewrite" } }, ENDLESS);
  const wavestep = await Wavestep.visit(page, site.address + link);
  await expect(wavestep.button("Go on")).toBeVisible({ timeout: 90_000 });
  await wavestep.button("Stop").click();
  await expect(page.getByRole("status", { name: "Report" })).toContainText("No pass found anything");
});

test("a link does not unpack without limit", async ({ page, site }) => {
  const wavestep = await Wavestep.visit(page, site.address + forgeLink({}, Buffer.alloc(64 << 20, " ")));
  await expect(wavestep.notices).toContainText("more than 16 MB");
  await wavestep.step();
});

test("a link cannot have the page take all memory", async ({ page, site }) => {
  const launch = JSON.stringify({ buffers: [{ name: "all", type: "f64", count: 2 ** 32, init: "random" }] });
  const wavestep = await Wavestep.visit(page, site.address + forgeLink({ launch }, bare("s_endpgm")));
  await expect(wavestep.reason).toContainText("The launch cannot start");
});
