import { expect, test } from "./support/fixtures";

const ADDITION = `.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
v_mov_b32 v1, 5
v_add_u32 v1, v0, v1
s_endpgm
`;

test("the next instruction is explained, with its operands before and after", async ({ wavestep }) => {
  await wavestep.open("add.s", ADDITION);
  await wavestep.step();
  const panel = await wavestep.tab("Instruction");
  await expect(panel).toContainText("Adds two integers.");
  await wavestep.select("Lane").selectOption("3");
  await expect(panel.getByRole("row", { name: /^v1 / })).toContainText(/0x5 \(5\)\s*0x8 \(8\)/);
  await expect(panel.getByRole("group", { name: "Encoding" }).getByTitle("vdst = v1, bits 24:17")).toBeVisible();
  await expect(panel.getByRole("table", { name: "On each target" })).toContainText("v_add_nc_u32_e32 v1, v0, v1");
  await wavestep.expectAccessible();

  await wavestep.instruction("v_mov_b32").click();
  await expect(panel).toContainText("Wave 0 ran this last");
  await wavestep.button("Follow the next instruction").click();
  await expect(panel).toContainText("Wave 0 runs this next");
});

test("operands are shown in their own type", async ({ wavestep }) => {
  const lines = ["v_mov_b32 v2, 1.0", "v_mov_b32 v3, 2.0", "v_pk_add_f32 v[4:5], v[2:3], v[2:3]", "s_endpgm"];
  await wavestep.open("packed.s", ['.amdgcn_target "amdgcn-amd-amdhsa--gfx942"', ...lines].join("\n"));
  await wavestep.step(2);
  const panel = await wavestep.tab("Instruction");
  await expect(panel.getByRole("row", { name: /^v\[2:3\] / })).toContainText("(1.0, 2.0)");
  await expect(panel.getByRole("row", { name: /^v\[4:5\] / })).toContainText("(2.0, 4.0)");
});

test("an MFMA is drawn as matrices whose cells name their register and lane", async ({ wavestep, page }) => {
  await wavestep.open(
    "mfma.s",
    `.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
v_cvt_f32_u32 v1, v0
v_mov_b32 v2, 1.0
v_mfma_f32_16x16x4_f32 a[0:3], v1, v2, 0
s_endpgm
`,
  );
  await wavestep.step(2);
  const panel = await wavestep.tab("Instruction");
  // Row 5 of A is 5, 21, 37 and 53, and B is all ones.
  const cell = panel.getByTitle("D[5][2] = 116: a1, lane 18");
  await expect(cell).toHaveText("116");
  await panel.getByRole("group", { name: "Matrix A" }).press("ArrowDown");
  await page.keyboard.press("ArrowRight");
  await expect(panel.getByRole("status", { name: "Element" })).toHaveText("A[0][1] = 16: v1, lane 16");
  await page.getByLabel("Show registers and lanes").check();
  await expect(cell).toHaveText("a1{18}");
  await wavestep.expectAccessible();
});

test("the reference needs no kernel, knows old names, and is shared", async ({ wavestep, page, freshProfile }) => {
  await wavestep.editor.fill("");
  const panel = await wavestep.tab("Instruction");
  await wavestep.button("Reference").click();
  await wavestep.select("Target of the reference").selectOption("gfx1100");
  await page.getByLabel("Search the instructions").fill("v_mov_b32_e32");
  await expect(panel.getByRole("grid").getByRole("row").first()).toContainText(/^v_mov_b32/);
  await page.getByLabel("Search the instructions").fill("ds_read_b32");
  await expect(panel.getByRole("grid").getByRole("row").first()).toContainText("ds_load_b32");
  await page.keyboard.press("Enter");
  await expect(panel.getByRole("table", { name: "On each target" })).toContainText("ds_read_b32");
  await wavestep.expectAccessible();

  const other = await freshProfile(await wavestep.share());
  await expect(other.page.getByRole("region", { name: "Explanation" })).toContainText("ds_load_b32");
});
