import { expect, test } from "./support/fixtures";
import { bare } from "./support/kernels";
import type { Wavestep } from "./support/wavestep";

const problems = (wavestep: Wavestep) => wavestep.page.getByRole("tabpanel", { name: "Problems" });
const selected = (wavestep: Wavestep) => wavestep.listing.getByRole("row", { selected: true });

test("a missing wait is found without a run, and leads to both instructions and to its moment", async ({
  wavestep,
  page,
}) => {
  await expect(problems(wavestep)).toContainText("No missing wait");
  await wavestep.openExample("A missing wait");
  const problem = problems(wavestep).getByRole("listitem");
  await expect(problem).toContainText("reads v3 before global_load_dword v3");
  await expect(problem).toContainText("Put s_waitcnt vmcnt(0) before it.");
  await expect(problem).toContainText("2 times");
  await expect(wavestep.instruction("v_add_u32")).toContainText("Missing wait");
  await wavestep.expectAccessible();

  await wavestep.button("line 16").click();
  await expect(selected(wavestep)).toContainText("global_load_dword v3");
  await wavestep.button("line 18").click();
  await expect(selected(wavestep)).toContainText("v_add_u32");
  await wavestep.button("Go there").click();
  await expect(wavestep.nextInstruction).toContainText("v_add_u32");

  await wavestep.button("Restart").click();
  await expect(wavestep.stepNumber).toHaveValue("0");
  await page.getByTitle("step 8: Missing wait at line 18").click();
  await expect(wavestep.stepNumber).toHaveValue("8");
});

test("Fix puts the wait in the editor, and keeps the comments and the launch", async ({ wavestep }) => {
  await wavestep.openExample("A missing wait");
  await wavestep.button("Fix").click();
  await expect(wavestep.editor).toContainText(/s_waitcnt vmcnt\(0\)\s*v_add_u32/);
  await expect(wavestep.editor).toContainText("; s[4:5] = a, s[6:7] = b, s[8:9] = sum");
  await expect(problems(wavestep)).toContainText("No missing wait");
  await expect(problems(wavestep).getByRole("listitem")).toHaveCount(0);
  await wavestep.run();
  await expect(await wavestep.memory("sum", 127)).toHaveText("1127");
});

test("each Fix mends its own row and keeps the earlier ones, and Fix all mends the rest", async ({ wavestep }) => {
  const unwaited = [2, 3, 4, 5].flatMap((at) => [`ds_read_b32 v${at}, v1`, `v_mov_b32 v9, v${at}`]);
  await wavestep.open("four.s", bare("v_mov_b32 v1, 0", ...unwaited, "s_endpgm"));
  await wavestep.setLaunch({ grid: [128] });
  const rows = problems(wavestep).getByRole("listitem");
  const waitBefore = (at: number) => new RegExp(`lgkmcnt\\(0\\)\\s*v_mov_b32 v9, v${at}`);
  for (const left of [4, 3]) {
    await expect(rows).toHaveCount(left);
    await wavestep.button("Fix").first().click();
  }
  await expect(rows).toHaveCount(2);
  for (const at of [2, 3]) await expect(wavestep.editor).toContainText(waitBefore(at));
  await expect(wavestep.editor).not.toContainText(waitBefore(4));
  await rows.first().getByRole("button", { name: "Go there" }).click();
  await expect(wavestep.nextInstruction).toContainText("v9, v4");
  await wavestep.button("Fix all").click();
  await expect(problems(wavestep)).toContainText("No missing wait");
  for (const at of [2, 3, 4, 5]) await expect(wavestep.editor).toContainText(waitBefore(at));
});

test("halted waves, an unsupported instruction and a bad launch are problems", async ({ wavestep }) => {
  const rows = problems(wavestep).getByRole("listitem");
  await wavestep.openExample("A null store");
  await expect(rows).toContainText([/Halted at line 17.*null pointer/]);
  await wavestep.button("Go there").click();
  await expect(wavestep.nextInstruction).toContainText("global_store_dword v[2:3]");

  await wavestep.open("export.s", bare("exp mrt0 v0, v0, v0, v0", "s_endpgm").replace("gfx942", "gfx900"));
  await wavestep.setLaunch({ grid: [4], workgroup: [64] });
  await expect(rows).toContainText(["Grid smaller than a workgroup", "Unsupported instruction at line 2"]);
  await wavestep.setLaunch({ workgroup: [2000] });
  await expect(rows).toContainText([/The launch cannot start.*2000 work-items/]);
  await expect(problems(wavestep)).not.toContainText("No missing wait");
  await wavestep.expectAccessible();
});

test("a global race leads to both accesses, and masked lanes are no problem", async ({ wavestep }) => {
  const rows = problems(wavestep).getByRole("listitem");
  const masked = "buffer_store_dword v0, v3, s[8:11], 0 offen";
  const [store, load] = ["global_store_dword v1, v0, s[8:9]", "global_load_dword v2, v1, s[8:9]"];
  await wavestep.open("race.s", bare("s_cmp_eq_u32 s2, 0", "s_cbranch_scc0 read", store, "read:", load, masked));
  const registers = { "s[8:9]": { buffer: "x" }, s10: 64, s11: "0x20000", v1: 24, v3: "0x80000000" };
  const launch = { workgroup: [64], buffers: [{ name: "x", shape: [4, 4] }], registers };
  await wavestep.setLaunch({ ...launch, grid: [128] });
  await expect(rows).toContainText([/Global race at line 6.*of workgroup 1 reads x\[1, 2\]/]);
  await wavestep.button("line 4").click();
  await expect(selected(wavestep)).toContainText("global_store_dword");
  await wavestep.button("Go there").click();
  await expect(wavestep.nextInstruction).toContainText("global_load_dword");

  await wavestep.setLaunch({ ...launch, grid: [64] });
  await expect(rows).toHaveCount(0);
  await expect(problems(wavestep)).toContainText("Masked lanes at line 7");
  await wavestep.expectAccessible();
});

test("a guessed launch is a problem and marks its findings, in a link too", async ({ wavestep, freshProfile }) => {
  await wavestep.open("guess.s", bare("v_mov_b32 v1, 0", "ds_read_b32 v2, v1", "v_mov_b32 v3, v2", "s_endpgm"));
  for (const view of [wavestep, await freshProfile(await wavestep.share())]) {
    const rows = problems(view).getByRole("listitem");
    await expect(rows).toContainText(["Guessed launch", /Missing wait.*rests on a guessed launch/]);
  }
  await wavestep.button("Open Launch").click();
  await expect(wavestep.page.getByRole("tabpanel", { name: "Launch" })).toBeVisible();
  await wavestep.setLaunch({ grid: [128] });
  await expect(problems(wavestep)).toContainText("1 problem in");
  await expect(problems(wavestep)).not.toContainText("guess");
});

test("the listing has live VGPRs, their peak, and an arrow from each load that is waited for", async ({ wavestep }) => {
  await wavestep.openExample("A missing wait");
  await expect(wavestep.instruction("global_store").getByTitle("2 live VGPRs")).toHaveText("2");
  await wavestep.button("Peak 3 VGPRs").click();
  await expect(selected(wavestep).getByTitle("3 live VGPRs, the peak")).toBeVisible();

  const chosenArrow = (text: string) => wavestep.instruction(text).locator(".to-waits path + path");
  await wavestep.instruction("global_load_dword v3").getByText("global_load_dword").click();
  await expect(wavestep.instruction("global_load_dword v3")).toHaveAttribute("aria-selected", "true");
  await expect(chosenArrow("vmcnt(1)")).toHaveCount(0);
  await wavestep.instruction("global_load_dword v2").getByText("global_load_dword").click();
  await expect(chosenArrow("vmcnt(1)")).toHaveCount(1);
});

test("the checks of an endless run stop by themselves, and never hold up a step", async ({ wavestep }) => {
  await wavestep.open("endless.s", '.amdgcn_target "amdgcn-amd-amdhsa--gfx900"\nagain: s_branch again\n');
  await expect(problems(wavestep)).toContainText("in the first 1,000,000 instructions", { timeout: 60_000 });
  await wavestep.button("Check to the end").click();
  await expect(problems(wavestep)).toContainText("Checking");
  await wavestep.step(2);
  await wavestep.button("Stop checking").click();
  await expect(wavestep.button("Check to the end")).toBeVisible();
});

/** It should store 3 * i + 1, but subtracts the 1. */
const WRONG_SIGN = `.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
  v_lshlrev_b32 v1, 2, v0
  v_mul_u32_u24 v2, 3, v0
  v_subrev_u32 v2, 1, v2
  v_mov_b32 v3, v2
  v_mov_b32 v2, 0
  global_store_dword v1, v3, s[8:9]
  s_endpgm
`;

test("from a wrong value in the output, clicks alone reach the faulty instruction", async ({ wavestep, page }) => {
  await wavestep.open("wrong.s", WRONG_SIGN);
  await wavestep.setLaunch({
    grid: [64],
    buffers: [{ name: "out", count: 64, type: "u32" }],
    registers: { "s[8:9]": { buffer: "out" } },
  });
  await wavestep.run();
  const memory = await wavestep.tab("Memory");
  await memory.getByRole("button", { name: "out", exact: true }).click();
  const wrong = memory.locator('[data-cell="5"]');
  await expect(wrong).toHaveText("14");
  await wrong.click();
  await wavestep.button("Who wrote this?").click();
  await wavestep.button(/^Who wrote v3/).click();
  await expect(wavestep.nextInstruction).toContainText("v_mov_b32_e32 v3, v2");
  await wavestep.button(/^Who wrote v2/).click();
  await expect(wavestep.nextInstruction).toContainText("v_subrev_u32");
  await expect(page.getByRole("tabpanel", { name: "Who wrote" })).toContainText("lane 5");
});

test("asked twice, who wrote an atomic's word has one answer, with its value and its lanes", async ({ wavestep }) => {
  await wavestep.open("count.s", bare("v_mov_b32 v1, 0", "global_atomic_add v1, v0, s[8:9]", "s_endpgm"));
  await wavestep.setLaunch({
    grid: [64],
    buffers: [{ name: "out", count: 4, type: "u32" }],
    registers: { "s[8:9]": { buffer: "out" } },
  });
  await wavestep.run();
  await (await wavestep.memory("out", 0)).click();
  const answer = wavestep.page.getByRole("tabpanel", { name: "Who wrote" });
  for (const _ of [1, 2]) {
    await wavestep.button("Who wrote this?").click();
    await expect(wavestep.state).toHaveText("paused");
    await expect(answer.getByRole("listitem")).toContainText([/^out\[0\] was written by lane 63.*0x7e0 \(2016\)/]);
    await expect(answer).toContainText("Lane 63 read 0x7a1 (1953) from out[0], after lanes 0–62");
  }
  await wavestep.button("Who wrote out[0] before the instruction?").click();
  await expect(answer).toContainText("Nothing has written out[0]");
  await expect(answer.getByRole("listitem")).toHaveCount(2);
});
