import type { Page } from "@playwright/test";
import { npy } from "./support/arrays";
import { expect, test } from "./support/fixtures";
import { bare } from "./support/kernels";
import { Wavestep } from "./support/wavestep";

/** c = a * b + 1 for 32 by 32 floats, a tile of 16 by 16 to a workgroup. The last tile has a path of its own. */
function tiledProduct(lastTile: string): string {
  return bare(
    "s_load_dwordx4 s[4:7], s[0:1], 0",
    "s_load_dwordx2 s[8:9], s[0:1], 16",
    "v_lshrrev_b32 v1, 4, v0",
    "v_and_b32 v2, 15, v0",
    "s_lshr_b32 s10, s2, 1",
    "s_and_b32 s11, s2, 1",
    "v_lshl_add_u32 v1, s10, 4, v1",
    "v_lshl_add_u32 v2, s11, 4, v2",
    "v_lshlrev_b32 v1, 7, v1",
    "v_lshlrev_b32 v2, 2, v2",
    "v_add_u32 v3, v1, v2",
    "v_mov_b32 v4, 0",
    "s_mov_b32 s12, 31",
    "s_waitcnt lgkmcnt(0)",
    "term:",
    "global_load_dword v5, v1, s[4:5]",
    "global_load_dword v6, v2, s[6:7]",
    "v_add_u32 v1, 4, v1",
    "v_add_u32 v2, 128, v2",
    "s_waitcnt vmcnt(0)",
    "v_fmac_f32 v4, v5, v6",
    "s_sub_u32 s12, s12, 1",
    "s_cbranch_scc0 term",
    "s_cmp_eq_u32 s2, 3",
    "s_cbranch_scc1 last_tile",
    "v_add_f32 v7, 1.0, v4",
    "s_branch store",
    "last_tile:",
    lastTile,
    "store:",
    "global_store_dword v3, v7, s[8:9]",
    "s_endpgm",
  );
}

const LAUNCH = JSON.stringify({
  workgroups: [4],
  workgroup: [256],
  buffers: [
    { name: "a", file: "data/a.npy" },
    { name: "b", file: "data/b.npy" },
    { name: "c", type: "f32", count: 1024 },
  ],
  args: [{ buffer: "a" }, { buffer: "b" }, { buffer: "c" }],
});
const a = (row: number, k: number): number => (row + 2 * k) % 7;
const b = (k: number, column: number): number => (3 * k + column) % 5;
const product = (row: number, column: number): number =>
  Array.from({ length: 32 }, (_, k) => a(row, k) * b(k, column)).reduce((sum, term) => sum + term);
const EXPECTED = npy([32, 32], (row, column) => product(row, column) + 1);

async function openProduct(wavestep: Wavestep): Promise<void> {
  const program = tiledProduct("v_subrev_f32 v7, 1.0, v4");
  await wavestep.choose({ "k.s": program, "k.json": LAUNCH, "a.npy": npy([32, 32], a), "b.npy": npy([32, 32], b) });
  await expect(wavestep.page).toHaveTitle(/k\.s/);
  await wavestep.drop("c_expected.npy", EXPECTED);
  await expect(wavestep.notices).toContainText("c_expected.npy is what c should hold.");
}

const status = (page: Page, name: string) => page.getByRole("status", { name, exact: true });

test("a wrong tile in the error map leads to the faulty instruction, and to its inputs", async ({ wavestep, page }) => {
  await openProduct(wavestep);
  const problems = await wavestep.tab("Problems");
  await expect(problems).toContainText("256 of the 1,024 elements of c differ from the expected values: c[16, 16] is");
  await problems.getByRole("button", { name: "Error map" }).click();
  await expect(status(page, "Results")).toHaveText("256 of 1,024 elements end up wrong, off by up to 2.0.");
  await expect(wavestep.state).toHaveText("ready");

  const map = page.getByRole("img", { name: "errors of c" });
  const click = async (row: number, column: number): Promise<void> => {
    await wavestep.settled();
    const { width, height } = (await map.boundingBox()) ?? { width: 0, height: 0 };
    await map.click({ position: { x: ((column + 0.5) * width) / 32, y: ((row + 0.5) * height) / 32 } });
  };
  await click(3, 27);
  await expect(status(page, "Selected element")).toHaveText(`c[3, 27] ends as ${product(3, 27) + 1}.0, as expected.`);
  await expect(wavestep.state).toHaveText("ready");
  const answers = page.getByRole("tabpanel", { name: "Who wrote" });
  for (const [row, column] of [
    [31, 16],
    [20, 27],
  ] as const) {
    await click(row, column);
    await expect(answers.getByRole("listitem")).toContainText([`c[${row}, ${column}] was written by lane`]);
    await expect(wavestep.nextInstruction).toContainText("global_store_dword");
  }
  await answers.getByRole("button", { name: "Who wrote v7 in lane 11?" }).click();
  await expect(wavestep.nextInstruction).toContainText("v_subrev_f32");
  await expect(answers).toContainText(`(${product(20, 27) - 1}.0)`);

  await wavestep.button("Follow it all back to the inputs").click();
  await expect(status(page, "Inputs").getByRole("button", { name: /\[/ })).toHaveText(["a[20, 0:32]", "b[0:32, 27]"]);
  await wavestep.expectAccessible();
  await wavestep.button("b[0:32, 27]").click();
  await expect(page.getByRole("img", { name: /with the inputs marked/ })).toBeVisible();
  await page.getByRole("checkbox", { name: "Heat map" }).uncheck();
  await wavestep.type("Go to index or address", "9, 27");
  await expect(page.locator(`[data-cell="${9 * 32 + 27}"]`)).toHaveClass(/input/);
  await expect(page.locator(`[data-cell="${9 * 32 + 26}"]`)).not.toHaveClass(/input/);

  await wavestep.retype("Source text", tiledProduct("v_add_f32 v7, 1.0, v4"));
  await expect(await wavestep.tab("Problems")).toContainText("The expected values are met in c.");
  await wavestep.run();
  await expect(await wavestep.memory("c", 1023)).toBeInViewport();
  const saved = await wavestep.download(() => wavestep.button("Download as .npy").click());
  expect([saved.includes("(32, 32"), saved.subarray(-4096)]).toEqual([true, EXPECTED.subarray(-4096)]);
});

test("the form edits tolerances and shapes, and a reload and a link keep them", async ({ wavestep, page, context }) => {
  await openProduct(wavestep);
  await wavestep.tab("Launch");
  await expect(wavestep.field("Buffer 3 shape")).toHaveAttribute("placeholder", "32, 32");
  await wavestep.select("Grid unit").selectOption("work-items");
  await expect(wavestep.field("Grid x")).toHaveValue("1024");
  await wavestep.select("Grid unit").selectOption("workgroups");
  await wavestep.type("Grid x", "3");
  await wavestep.type("Buffer 1 shape", "2x16x32");
  await wavestep.type("Buffer 3 rtol", "1e-6");
  await wavestep.expectAccessible();
  await wavestep.stored();
  await wavestep.reload();
  await expect(wavestep.field("Buffer 3 rtol")).toHaveValue("1e-6");

  const other = await Wavestep.visit(await context.newPage(), await wavestep.share());
  await other.memory("a", 1023);
  await expect(other.page.getByRole("group", { name: "Selected value" })).toContainText("a[1, 15, 31]");
  await expect(await other.memory("c", 1023)).toHaveClass(/wrong unwritten/);
  await expect(status(other.page, "Results")).toContainText("Nothing writes 256 elements.");
  await other.button("Next wrong element").click();
  await expect(other.reason).toContainText("Nothing has written c[16, 16] since the launch.");

  await page.bringToFront();
  await wavestep.memory("c", 0);
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), wavestep.button("Expect").click()]);
  await chooser.setFiles({ name: "small.npy", mimeType: "", buffer: npy([2, 2], a) });
  await expect(wavestep.notices).toContainText("it has 4 elements, and the buffer has 1024");
});
