import { expect, test } from "./support/fixtures";
import { bare } from "./support/kernels";

test("a key that follows a drop at once acts on the dropped program", async ({ wavestep, page }) => {
  await wavestep.open("earlier.s", bare("v_mov_b32 v1, 1"));
  await page.evaluate((text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "later.s"));
    window.dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));
    window.dispatchEvent(new KeyboardEvent("keydown", { key: "F11" }));
  }, bare("v_mov_b32 v1, 11"));
  await expect(page).toHaveTitle(/later\.s/);
  await expect(wavestep.register("v1", 0)).toHaveText("11");
});
