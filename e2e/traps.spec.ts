import type { Locator } from "@playwright/test";
import { expect, test } from "./support/fixtures";
import type { Wavestep } from "./support/wavestep";

/** Parks the wave as the runtime's V2 handler does, but spoils s7 on its way. */
const CARELESS_HANDLER = `
  s_mov_b32 s7, 1
  s_mov_b32 ttmp7, ttmp0
  s_and_b32 ttmp2, ttmp1, 0xffff
  s_lshl_b32 ttmp11, ttmp2, 7
  s_bitset1_b32 ttmp6, 30
  s_getpc_b64 ttmp[0:1]
  s_add_u32 ttmp0, ttmp0, 12
  s_sethalt 1
  s_rfe_b64 ttmp[0:1]
  s_trap 2`;

function story({ page }: Wavestep): Locator {
  return page.getByRole("status", { name: "Story" });
}

function fact({ page }: Wavestep, label: string): Locator {
  return page.locator(`.traps dt:text-is("${label}") + dd`);
}

test("a null store is followed through the handler, and the stop survives a link", async ({
  wavestep,
  freshProfile,
}) => {
  await wavestep.openExample("A null store");
  await wavestep.run("halted");
  await wavestep.button("Back to the trap").click();
  await expect(wavestep.nextInstruction).toContainText("global_store_dword v[2:3]");
  await wavestep.step(1, "F11");
  await expect(wavestep.nextInstruction).toContainText("s_getreg_b32");
  await expect(story(wavestep)).toHaveText("bad address 0x0 in lane 0 at line 17: the handler is running");
  await wavestep.step(3, "F11");
  await wavestep.run("halted");
  await expect(wavestep.register("ttmp6")).toHaveText("0x40000000");
  await wavestep.button(/^ttmp6.*stopped/).click();

  for (const view of [wavestep, await freshProfile(await wavestep.share())]) {
    await expect(story(view)).toContainText("memory violation, interrupt to doorbell 5, wave halted");
    await expect(fact(view, "Cause")).toHaveText("memory violation: access to an unmapped page");
    await expect(fact(view, "Saved PC")).toContainText("line 17");
    await expect(view.page.getByText("left the kernel's state as it was")).toBeVisible();
    await expect(view.page.getByRole("row", { name: /^stopped 1/ })).toBeVisible();
  }
  await wavestep.expectAccessible();
});

test("a pasted handler parks the wave, and its damage shows", async ({ wavestep, page }) => {
  await wavestep.openExample("A null store");
  await wavestep.button("Handler").click();
  await expect(wavestep.field("Handler source")).toContainText("built-in trap handler");
  await page.evaluate((text) => navigator.clipboard.writeText(text), CARELESS_HANDLER);
  await wavestep.field("Handler source").press("ControlOrMeta+a");
  await wavestep.field("Handler source").press("ControlOrMeta+v");
  await expect(wavestep.select("Trap handler").locator("option:checked")).toHaveText("Your own handler");
  await wavestep.button("Wave").click();
  await wavestep.run("halted");
  await expect(story(wavestep)).toContainText("wave parked");
  await expect(fact(wavestep, "Parked at")).toContainText("line 11 of the trap handler");
  await expect(page.getByText("The handler damaged the kernel's state")).toContainText("s7: 0x0 → 0x1");
  await fact(wavestep, "Saved PC").getByRole("button").click();
  await expect(wavestep.instruction("global_store_dword v[2:3]")).toHaveAttribute("aria-selected", "true");
  await expect(await wavestep.tab("Problems")).toContainText(/Handler damage.*s7: 0x0 → 0x1/);
});

test("an injected trap skips nothing, and is not blamed on the kernel", async ({ wavestep, page }) => {
  await wavestep.tab("Traps");
  await wavestep.select("Trap to inject").selectOption("debug");
  await wavestep.button("Inject").click();
  await expect(story(wavestep)).toContainText("s_trap 3 injected before line");
  await wavestep.run();
  await expect(page.getByText("left the kernel's state as it was")).toBeVisible();
  await expect(await wavestep.memory("dst", 17)).toHaveText("17");

  await wavestep.button("Restart").click();
  await wavestep.tab("Traps");
  await wavestep.select("Trap to inject").selectOption("illegal");
  await wavestep.button("Inject").click();
  await wavestep.run("halted");
  await expect(wavestep.reason).toContainText("illegal instruction injected by you, before");
});

test("an aborted wave is resumed, and so is one that got an injected trap", async ({ wavestep }) => {
  await wavestep.openExample("s_trap 2");
  await wavestep.run("halted");
  await expect(story(wavestep)).toHaveText("s_trap 2 at line 19: abort, interrupt to doorbell 5, wave halted");
  await wavestep.button("Resume").click();
  await wavestep.button("Inject").click();
  await expect(story(wavestep)).toHaveText("host trap injected before line 21: the handler is running");
  await wavestep.run("halted");
  await wavestep.button("Resume").click();
  await wavestep.run();
  await expect(await wavestep.memory("x", 63)).toHaveText("126");
});

test("pasted values are decoded with no run, in either layout", async ({ wavestep }) => {
  await wavestep.openExample("A null store");
  await wavestep.button("Pasted values").click();
  await wavestep.field("Register values").fill("ttmp6=0x1010 ttmp7=0xce000000 ttmp11=0x3f8000");
  await expect(story(wavestep)).toHaveText("s_trap 7: the handler stopped the wave at 0x7f0000001010 and parked it");
  await expect(wavestep.select("Record layout")).toHaveValue("v1");
  await wavestep.select("Record layout").selectOption("v2");
  await expect(wavestep.button(/^ttmp7/)).toContainText("parked_pc_lo 0xce000000");
  await wavestep.expectAccessible();
});

test("a crash dump in the source fills Registers and Traps", async ({ wavestep }) => {
  await wavestep.paste(`wave_7: pc=0x7f0000001010
    exec: 0000000000000005 trapsts: 00000800
    s0: 0000002a ttmp0: 00001010 ttmp1: 00007f00
    v0: [0] 00000011 [1] 00000022`);
  await expect(wavestep.register("s0")).toHaveText("0000002a");
  await expect(wavestep.register("v0", 1)).toHaveText("00000022");
  const problems = await wavestep.tab("Problems");
  await expect(problems).toContainText("Nothing is checked in a dump");
  await problems.getByRole("button", { name: "Open Traps" }).click();
  await expect(story(wavestep)).toHaveText("illegal instruction, with the PC saved as 0x7f0000001010");
});
