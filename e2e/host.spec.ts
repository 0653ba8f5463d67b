import { readFile } from "node:fs/promises";
import { expect, test } from "./support/fixtures";
import type { Wavestep } from "./support/wavestep";

const example = (name: string) => readFile(`static/examples/compiled/${name}`);

async function openReduction(wavestep: Wavestep): Promise<void> {
  await wavestep.open("reduction.co", await example("reduction.co"));
  await wavestep.setLaunch(JSON.parse(String(await example("reduction.json"))));
}

test("printed lines follow time travel, and lead to their dispatch and wave", async ({
  wavestep,
  page,
  freshProfile,
}) => {
  await openReduction(wavestep);
  await wavestep.run();
  const output = await wavestep.tab("Output");
  const total = output.getByRole("button", { name: /523776/ });
  await expect(total).toContainText("dispatch 1, wave 0, lane 0");
  expect(String(await wavestep.download(() => wavestep.button("Save as text").click()))).toContain("523776");
  await wavestep.expectAccessible();

  await wavestep.type("Step", "0");
  await expect(page.getByRole("region", { name: "Waves" })).toContainText("dispatch 0: partial_sums");
  await expect(output.getByRole("button", { name: /not yet/ }).first()).toBeVisible();
  await wavestep.run();
  await total.click();
  await expect(wavestep.state).toHaveText("paused");
  await expect(total).not.toContainText("not yet");

  const opened = await freshProfile(await wavestep.share());
  await expect(opened.page.getByRole("region", { name: "Waves" })).toContainText("dispatch 1: total");
  await expect(opened.page.getByRole("button", { name: /523776/ })).toBeVisible();
});

test("the form edits each dispatch, and adds and removes them", async ({ wavestep, page }) => {
  await openReduction(wavestep);
  await wavestep.tab("Launch");
  await page.getByLabel("As JSON").uncheck();
  const dispatches = page.getByRole("group", { name: "Dispatches" }).getByRole("button");
  await expect(dispatches).toHaveText(["0 partial_sums", "1 total"]);
  await dispatches.nth(1).click();
  await expect(wavestep.field("Argument 3 value")).toHaveValue("8");
  await wavestep.button("Add dispatch").click();
  await expect(dispatches).toHaveText(["0 partial_sums", "1 total", "2 total"]);
  await wavestep.type("Argument 3 value", "1");
  await dispatches.nth(1).click();
  await expect(wavestep.field("Argument 3 value")).toHaveValue("8");
  await wavestep.button("Remove dispatch").click();
  await expect(dispatches).toHaveCount(2);
  await wavestep.run();
  // The sum of 0 to 127.
  await expect(await wavestep.memory("result", 0)).toHaveText(/^8128/);
});
