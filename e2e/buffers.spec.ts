import type { Locator } from "@playwright/test";
import { expect, test } from "./support/fixtures";
import type { Wavestep } from "./support/wavestep";

function why({ page }: Wavestep): Locator {
  return page.getByRole("status", { name: "Why" });
}

for (const example of ["A buffer load past its end", "Past the end on gfx1250"]) {
  test(`${example}: the panel says why lane 17 loaded 0, after a link too`, async ({ wavestep, freshProfile }) => {
    await wavestep.openExample(example);
    await wavestep.button(/buffer_load/).click();
    await wavestep.button("lane 17, out of range").click();
    await wavestep.run();
    for (const view of [wavestep, await freshProfile(await wavestep.share())]) {
      await expect(why(view)).toContainText("Lane 17: Out of range, so it loads 0.");
      await expect(why(view)).toContainText("size (72) > num_records (64)");
      await expect(why(view)).toContainText("(src[17])");
      await expect(view.field("num_records")).toHaveValue("64");
    }

    await wavestep.button(/buffer_load/).click();
    await wavestep.type("num_records", "256");
    await expect(why(wavestep)).toContainText("Lane 17: In range: it reads 0x7");
    await wavestep.run();
    await expect(await wavestep.memory("dst", 17)).toHaveText("7");
  });
}

test("a descriptor for another generation gets a warning", async ({ wavestep, page }) => {
  await wavestep.openExample("A buffer load past its end");
  await wavestep.button(/buffer_load/).click();
  await expect(why(wavestep)).toBeVisible();
  await wavestep.type("Descriptor's words", "0 7000 100 31014fac");
  await expect(page.getByText("It may be built for another generation")).toBeVisible();
  await wavestep.expectAccessible();
});

test("the builder works with no kernel, both ways, and flags an overflow", async ({ wavestep, page }) => {
  await wavestep.editor.press("ControlOrMeta+a");
  await wavestep.editor.press("Delete");
  await wavestep.pick("Target", "gfx1100");
  await wavestep.tab("Buffers");
  await wavestep.button("rocRoller's defaults").click();
  const words = wavestep.field("Descriptor's words");
  await expect(words).toHaveValue("0x00000000 0x00000000 0x7fffff9c 0x10005000");
  await wavestep.type("base_address", "0xffffff00");
  await expect(words).toHaveValue(/^0xffffff00/);
  await wavestep.type("Bytes to advance", "512");
  await wavestep.button("Advance the base").click();
  await expect(words).toHaveValue(/^0x00000100 0x00000001/);

  await wavestep.type("stride", "16384");
  await expect(page.getByRole("alert")).toContainText("overflows stride");
  await wavestep.type("Descriptor's words", "0x100, 0x00100001, 0x40, 0x30005000");
  await expect(wavestep.field("stride")).toHaveValue("16");
  await wavestep.type("Offset to try", "64");
  await expect(page.getByRole("status", { name: "Trial" })).toContainText("Out of range");

  await wavestep.button("Copy instructions").click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toContain("s_mov_b32 s10, 0x00000040");
  await wavestep.expectAccessible();
});
