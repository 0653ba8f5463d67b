import type { Locator } from "@playwright/test";
import { expect, test } from "./support/fixtures";
import type { Wavestep } from "./support/wavestep";

function tile({ page }: Wavestep): Locator {
  return page.getByRole("img", { name: /^The tile covers/ });
}

test("the ragged tile is drawn, and editing its descriptor changes the copy", async ({ wavestep, page }) => {
  await wavestep.openExample("A tiled copy");
  await wavestep.run();
  await expect(await wavestep.memory("dst", 311)).toHaveText("311");

  await wavestep.tab("Buffers");
  await wavestep.followWave(3);
  await wavestep.button(/tensor_load/).click();
  await expect(tile(wavestep)).toHaveAccessibleName("The tile covers 16 × 8 elements, and 8 × 5 are in the tensor");
  await expect(page.getByText("The corner is at src[208]")).toBeVisible();
  await wavestep.expectAccessible();

  await wavestep.type("tensor_dim1", "4");
  await expect(tile(wavestep)).toHaveAccessibleName(/8 × 4 are in the tensor/);
  await wavestep.run();
  await expect(await wavestep.memory("dst", 311)).toHaveText("0");
});

test("the tensor builder draws each change, and keeps it through a reload", async ({ wavestep, page }) => {
  await wavestep.tab("Buffers");
  await wavestep.button("Tensor builder").click();
  await wavestep.button("Padded rows").click();
  await expect(page.getByRole("img", { name: "128 bytes copied, 16 bytes padding" })).toHaveCount(8);
  await wavestep.type("tile_dim0", "65536");
  await expect(page.getByRole("alert")).toContainText("overflows tile_dim0");
  await wavestep.type("gather_mode", "1");
  await wavestep.type("row_index_2", "7");
  await wavestep.stored();
  await wavestep.reload();
  await expect(wavestep.field("row_index_2")).toHaveValue("7");
  await wavestep.expectAccessible();
});

test("the Launch form sets a cluster, and Waves shows who waits for it", async ({ wavestep, page }) => {
  await wavestep.openExample("A tiled copy");
  await wavestep.editor.press("ControlOrMeta+a");
  await page.keyboard.insertText("s_barrier_signal -3\ns_barrier_wait -3\ns_endpgm");
  await wavestep.tab("Launch");
  await wavestep.type("Cluster y", "2");
  await expect(page.getByText("2 clusters of 1 × 2 workgroups")).toBeVisible();
  await wavestep.step(2);
  await expect(page.getByRole("gridcell", { name: "wave 0, at its cluster's barrier" })).toBeVisible();
  await wavestep.expectAccessible();
});
