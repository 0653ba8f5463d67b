// For each long job, the longest that the worker goes without looking for another request.

import { writeFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, test } from "../support/fixtures";
import { bare } from "../support/kernels";
import type { Wavestep } from "../support/wavestep";
import { largeKernel } from "./large-kernel";
import { report, waitForText } from "./measure";

const GOAL_MS = 100;
const REPORT = '[aria-label="Report"]';

/** Times each message from now on. The result reports the longest of a job, and the requests that it had. */
async function timeSlices(page: Page): Promise<(job: string, action: () => Promise<unknown>) => Promise<void>> {
  const slices = await page.workers()[0]?.evaluateHandle(() => {
    const [answer, slices] = [self.onmessage, [] as { took: number; end: number; names: string }[]];
    self.onmessage = (request) => {
      const start = performance.now();
      answer?.call(self, request);
      const [end, names] = [performance.now(), request.data.map(([name]: string[]) => name)];
      slices.push({ took: end - start, end, names: names.length > 1 ? "views" : names[0] });
    };
    return slices;
  });
  return async (job, action) => {
    await action();
    // The job includes what it leaves to the background.
    const taken = await slices?.evaluate(async (slices) => {
      do await new Promise((resolve) => setTimeout(resolve, 50));
      while (performance.now() - (slices.at(-1)?.end ?? 0) < 300);
      return slices.splice(0).sort((a, b) => b.took - a.took);
    });
    const longest = taken?.filter((it, at) => at === 0 || it.took > GOAL_MS) ?? [];
    for (const { took, names } of longest) report(`slice in ${job} (${names})`, took, "ms", GOAL_MS);
  };
}

async function chooseFiles(wavestep: Wavestep, source: string, launch: object, others = {}): Promise<void> {
  const contents = Object.entries({ "large.s": source, "launch.json": JSON.stringify(launch), ...others });
  const files = contents.map(([name, content]) => {
    writeFileSync(test.info().outputPath(name), content);
    return test.info().outputPath(name);
  });
  const [chooser] = await Promise.all([wavestep.page.waitForEvent("filechooser"), wavestep.pick("Open", "A file")]);
  await chooser.setFiles(files);
  await expect(wavestep.page).toHaveTitle(/large/);
}

async function shareAndSave(wavestep: Wavestep): Promise<void> {
  await wavestep.button("Share").click();
  await wavestep.download(() => wavestep.button("Save as a file").click());
  await wavestep.page.keyboard.press("Escape");
}

for (const instructions of [20_000, 200_000]) {
  test(`slices with ${instructions} instructions`, async ({ wavestep, page }) => {
    const [job, size] = [await timeSlices(page), `${instructions} instructions`];
    const launch = { grid: [64], workgroup: [64], lds_bytes: 256 };
    await job(`opening and checking ${size}`, () => chooseFiles(wavestep, largeKernel(instructions), launch));
    await job(`running ${size}`, () => wavestep.run());
    await job(`sharing and saving ${size}`, () => shareAndSave(wavestep));
    await job(`editing ${size}`, async () => {
      await wavestep.editor.press("ControlOrMeta+Home");
      await page.keyboard.insertText("s_nop 7\n");
      await waitForText(page, ".listing", "s_nop 7");
    });
    await job(`comparing ${size}`, async () => {
      await wavestep.button("Compare").click();
      await wavestep.button("Verify").click();
      await waitForText(page, REPORT, "The runs complete");
    });
    await job(`rewriting ${size}`, async () => {
      await wavestep.button("Rewrite").click();
      await waitForText(page, REPORT, "No pass");
    });
  });
}

test("slices in checking MFMAs whose inputs are undefined", async ({ wavestep, page }) => {
  const job = await timeSlices(page);
  const mfmas = bare(
    "s_movk_i32 s0, 2000",
    "again: v_mfma_f32_32x32x8_f16 v[16:31], v[2:3], v[4:5], 0",
    "s_sub_u32 s0, s0, 1",
    "s_cbranch_scc0 again",
    "s_endpgm",
  );
  await job("checking MFMAs of undefined values", () => chooseFiles(wavestep, mfmas, { grid: [64] }));
});

/** One wave adds up the first million elements of the buffer in s[8:9], into the one in s[10:11]. */
const SUM = bare(
  "v_lshlrev_b32 v1, 2, v0",
  "s_movk_i32 s0, 16384",
  "v_mov_b32 v2, 0",
  "again: global_load_dword v3, v1, s[8:9]",
  "v_add_u32 v1, 256, v1",
  "s_sub_u32 s0, s0, 1",
  "s_cmp_lg_u32 s0, 0",
  "s_waitcnt vmcnt(0)",
  "v_xor_b32 v2, v2, v3",
  "s_cbranch_scc1 again",
  "v_mov_b32 v1, 0",
  "global_atomic_xor v1, v2, s[10:11]",
  "s_endpgm",
);

test("slices with large buffers", async ({ wavestep, page }) => {
  const job = await timeSlices(page);
  const buffers = [
    { name: "big", type: "f32", shape: [4096, 4096], init: "random", expect: { file: "zeros.bin" } },
    { name: "sum", type: "u32", count: 1 },
  ];
  const launch = { grid: [64], buffers, registers: { "s[8:9]": { buffer: "big" }, "s[10:11]": { buffer: "sum" } } };
  const zeros = { "zeros.bin": Buffer.alloc(64 << 20) };
  await job("opening 64 MB of expected values for random floats", () => chooseFiles(wavestep, SUM, launch, zeros));
  await job("their error map", async () => {
    await (await wavestep.tab("Problems")).getByRole("button", { name: "Error map" }).click();
    await expect(page.getByRole("img", { name: "errors of big" })).toBeVisible();
  });
  await wavestep.run();
  await job("sharing and saving them", () => shareAndSave(wavestep));
  await job("finding the million inputs of a value", async () => {
    await wavestep.tab("Memory");
    await page.getByRole("checkbox", { name: "Error map" }).uncheck();
    await (await wavestep.memory("sum", 0)).click();
    await wavestep.button("Which inputs fed this?").click();
    await waitForText(page, '[aria-label="Inputs"]', "big[0:256, 0:4096]");
  });
});
