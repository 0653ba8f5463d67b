// The inspector's two panes, and the types and lanes of Registers.

import { expect, test } from "./support/fixtures";
import { bare } from "./support/kernels";
import { forgeLink } from "./support/links";
import type { Wavestep } from "./support/wavestep";

/** The names of the tabs that are shown, from the top down. */
const shown = (wavestep: Wavestep) => wavestep.page.locator(".side").getByRole("tab", { selected: true });

test("tabs move between the panes, and stay there through a reload and in a link", async ({
  wavestep,
  page,
  freshProfile,
}) => {
  const upper = page.getByRole("tablist", { name: "Upper pane" });
  await expect(shown(wavestep)).toHaveText(["Registers", "Memory"]);
  await wavestep.tab("Profile");
  await expect(shown(wavestep)).toHaveText(["Registers", "Profile"]);
  await wavestep.button("Move Profile to the upper pane").click();
  await expect(shown(wavestep)).toHaveText(["Profile", "Memory"]);
  await page.getByRole("tab", { name: "Registers" }).dragTo(page.getByRole("tablist", { name: "Lower pane" }));
  await expect(shown(wavestep)).toHaveText(["Profile", "Registers"]);
  await wavestep.stored();
  await wavestep.reload();
  await expect(upper.getByRole("tab")).toHaveText(["Variables", "Profile"]);
  await expect(shown(await freshProfile(await wavestep.share()))).toHaveText(["Profile", "Registers"]);

  await wavestep.button("Give Profile all the room").click();
  await expect(shown(wavestep)).toHaveText(["Profile"]);
  await wavestep.tab("Memory");
  await expect(shown(wavestep)).toHaveText(["Memory"]);
  await wavestep.button("Show both panes").click();
  await expect(shown(wavestep)).toHaveText(["Profile", "Memory"]);

  for (const tab of ["Profile", "Variables"]) await page.getByRole("tab", { name: tab }).press("Alt+ArrowDown");
  await expect(upper).toBeHidden();
  await expect(shown(wavestep)).toHaveText(["Variables"]);
});

test("a link that names one tab shows it", async ({ site, freshProfile }) => {
  const wavestep = await freshProfile(site.address + forgeLink({ view: { tab: "traps" } }, bare("s_endpgm")));
  await expect(shown(wavestep)).toHaveText(["Registers", "Traps"]);
  await wavestep.tab("Variables");
  await expect(shown(wavestep)).toHaveText(["Variables", "Traps"]);
});

test("registers keep their places, and have the type of what wrote them unless one is chosen", async ({
  wavestep,
  page,
}) => {
  const lines = ["v_cvt_f32_u32 v2, v0", "v_cvt_pkrtz_f16_f32 v1, v2, 0.5", "s_getpc_b64 s[4:5]", "s_endpgm"];
  await wavestep.open("types.s", bare(...lines));
  await wavestep.step(3);
  await expect(page.locator(".registers [role=rowheader]")).toHaveText(["v0", "v1f16", "v2f32"]);
  await expect(wavestep.register("v1", 3)).toHaveText("3.0 0.5");
  await expect(wavestep.register("s[4:5]")).toHaveText("→ offset 0010");

  await wavestep.register("v2", 1).click();
  await wavestep.select("Type of this register").selectOption("hex");
  await wavestep.stored();
  await wavestep.reload();
  await expect(wavestep.register("v2", 1)).toHaveText("3f800000");
  await expect(wavestep.register("v1", 3)).toHaveText("3.0 0.5");
  await wavestep.select("Type of this register").selectOption("auto");
  await wavestep.type("Value", "2.5");
  await expect(wavestep.register("v2", 1)).toHaveText("2.5");
});

test("empty room goes to lanes, and a step brings its result into view", async ({ wavestep, page }) => {
  await page.setViewportSize({ width: 1920, height: 1080 });
  for (const name of ["v0", "v3"]) await expect(wavestep.register(name, 63)).toBeInViewport();
  await wavestep.open("far.s", bare("s_nop 0", "v_mov_b32 v200, 7", "v_mov_b32 v1, 8", "s_endpgm"));
  await wavestep.step(2);
  await expect(wavestep.register("v200", 0)).toBeInViewport();
  await wavestep.step();
  await expect(wavestep.register("v1", 0)).toBeInViewport();
});

test("a map zooms in on the selected value, and follows it", async ({ wavestep, page }) => {
  await wavestep.memory("src", 77);
  await wavestep.type("Values in a row", "20");
  await page.getByLabel("Heat map").check();
  const [map, part] = [page.getByRole("group", { name: "Heat map" }), page.getByLabel("Rows and columns shown")];
  await wavestep.button("Zoom in").click();
  await expect(part).toHaveText("[0:5, 10:20]");
  await expect(map.getByRole("img")).toHaveAccessibleName("values from 10 to 99");
  await wavestep.type("Go to index or address", "2");
  await expect(part).toHaveText("[0:5, 0:10]");
  await map.press("-");
  await expect(map.getByRole("img")).toHaveAccessibleName("values from 0 to 99");
});
