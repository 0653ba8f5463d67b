// The page's figures, for `cargo xtask bench`. Only the download size can fail, since only that is not a time.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { chromium as browserType } from "@playwright/test";
import { chromium } from "../support/browsers";
import { expect, test } from "../support/fixtures";
import { bare, countingKernel, longKernel } from "../support/kernels";
import { serve, siteFolder } from "../support/site";
import { Wavestep } from "../support/wavestep";
import { longestTask, percentile, report, scrollFrames, timeUntil, workerMegabytes } from "./measure";

const FRAME_MS = 16.7;
const STATE = '[aria-label="State"]';
const NEXT_INSTRUCTION = ".listing [aria-current]";
const VECTORS = ".registers .virtual-rows";
/** Written by the emulator's half of the benchmark. */
const KERNELS = "target/bench/kernels.json";

test.use({ viewport: { width: 1920, height: 1080 } });

test("the first visit", async () => {
  const site = await serve(siteFolder);
  // A profile on disk, since a private one's cache is too small to keep the worker for the service worker.
  const options = { ...chromium, serviceWorkers: "allow" } as const;
  const profile = await browserType.launchPersistentContext(test.info().outputPath("profile"), options);
  const { page } = await Wavestep.visit(await profile.newPage(), site.address);
  await page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  await profile.close();
  site.close();
  const sizes = site.sent.map((path) => gzipSync(readFileSync(siteFolder + path.replace(/\/$/, "/index.html"))).length);
  const megabytes = sizes.reduce((sum, size) => sum + size) / 1e6;
  report("first visit, with the offline copy, gzipped", megabytes, "MB", 1.5);
  expect(megabytes).toBeLessThanOrEqual(1.5);
});

test("a step with 256 VGPRs on wave64", async ({ wavestep, page }) => {
  const adds = Array.from({ length: 255 }, (_, at) => `v_add_u32 v${at + 1}, v${at}, v0`);
  await wavestep.open("wide.s", bare(...adds, "s_endpgm"));
  await wavestep.step();
  const times: number[] = [];
  while (times.length < 200) times.push(await timeUntil(page, { key: "F10" }, [NEXT_INSTRUCTION, VECTORS]));
  report("step with 256 VGPRs, key to layout: median", percentile(times, 0.5), "ms", FRAME_MS);
  report("step with 256 VGPRs, key to layout: 95th percentile", percentile(times, 0.95), "ms", FRAME_MS);
});

for (const [instructions, waves] of [
  [2000, 4096],
  [200_000, 65_536],
] as const) {
  test(`${instructions} instructions and ${waves} waves`, async ({ wavestep, page }) => {
    const path = test.info().outputPath("long.s");
    writeFileSync(path, longKernel(instructions));
    const longest = await longestTask(page, async () => {
      const [chooser] = await Promise.all([page.waitForEvent("filechooser"), wavestep.pick("Open", "A file")]);
      await chooser.setFiles(path);
      await expect(wavestep.editor).toContainText("v_mov_b32 v1, 0");
      await wavestep.setLaunch({ grid: [64 * waves], workgroup: [64] });
      await expect(page.getByRole("region", { name: "Waves" })).toContainText(waves.toLocaleString("en"));
      for (const grid of ["Instructions", "Workgroups"]) {
        const frames = await scrollFrames(page, grid);
        const size = grid === "Instructions" ? `${instructions} instructions` : `${waves} waves`;
        report(`scrolling ${size}: 95th percentile of frames`, percentile(frames, 0.95), "ms");
      }
      const times: number[] = [];
      for (let back = 1; back <= 9; back++) {
        const text = `v1, 0x${(instructions - 100 * back).toString(16)}`;
        const input = { field: "Search the listing", text, event: "input" } as const;
        times.push(await timeUntil(page, input, ['.listing [aria-selected="true"]'], text));
      }
      report(`search in ${instructions} instructions: median`, percentile(times, 0.5), "ms", 100);
      await wavestep.step(3);
    });
    report("longest task through all of that (0 is under 50)", longest, "ms", 100);
  });
}

test("time travel in a run of ten million instructions", async ({ wavestep, page }) => {
  await wavestep.open("count.s", countingKernel(2_500_000));
  await wavestep.setLaunch({
    grid: [64],
    buffers: [{ name: "out", type: "u32", count: 64 }],
    args: [{ buffer: "out" }],
  });
  await wavestep.run();
  const [jumps, stepsBack]: [number[], number[]] = [[], []];
  for (let count = 1; count <= 20; count++) {
    const text = String((count * 6_180_339) % 10_000_000);
    // v1 counts the rounds of four instructions, which follow three others.
    const rounds = Math.floor(Number(text) / 4).toString(16);
    jumps.push(await timeUntil(page, { field: "Step", text, event: "change" }, [VECTORS], rounds));
    stepsBack.push(await timeUntil(page, { key: "F10", shiftKey: true }, [NEXT_INSTRUCTION]));
  }
  report("jump in 10,000,000 instructions: slowest of 20", Math.max(...jumps), "ms", 100);
  report("step back in 10,000,000 instructions: slowest of 20", Math.max(...stepsBack), "ms", 100);
  report("the worker's whole memory, history included", await workerMegabytes(page), "MB", 256);
});

const kernels: { name: string; link: string; native_seconds: number }[] = existsSync(KERNELS)
  ? JSON.parse(readFileSync(KERNELS, "utf8"))
  : [];

for (const { name, link, native_seconds } of kernels) {
  test(`${name} in the browser`, async ({ page, site }) => {
    const wavestep = await Wavestep.visit(page, `${site.address}#${link.split("#").at(-1)}`);
    const times: number[] = [];
    while (times.length < 3) {
      await wavestep.button("Restart").click();
      await expect(wavestep.state).toHaveText("ready");
      times.push(await timeUntil(page, { key: "F5" }, [STATE], "completed"));
    }
    report(
      `${name} in the page, as a multiple of the native time: best of 3`,
      Math.min(...times) / 1000 / native_seconds,
      "x",
      3,
    );
  });
}
