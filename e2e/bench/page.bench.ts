// Stepping, scrolling, searching and time travel, for `cargo xtask bench`. No figure can fail, since all are times.

import { writeFileSync } from "node:fs";
import { test } from "../support/fixtures";
import { bare, countingKernel } from "../support/kernels";
import { largeKernel } from "./large-kernel";
import { longestTask, percentile, report, STATE, scroll, timeUntil, waitForText, workerMegabytes } from "./measure";

const FRAME_MS = 16.7;
const NEXT_INSTRUCTION = ".listing [aria-current]";
const VECTORS = ".registers .virtual-rows";

test.use({ viewport: { width: 1920, height: 1080 } });

test("a step with 256 VGPRs on wave64", async ({ wavestep, page }) => {
  const adds = Array.from({ length: 255 }, (_, at) => `v_add_u32 v${at + 1}, v${at}, v0`);
  await wavestep.open("wide.s", bare(...adds, "s_endpgm"));
  await wavestep.step();
  const times: number[] = [];
  while (times.length < 200) times.push(await timeUntil(page, { key: "F10" }, [NEXT_INSTRUCTION, VECTORS]));
  report("step with 256 VGPRs, key to paint: median", percentile(times, 0.5), "ms", FRAME_MS);
  report("step with 256 VGPRs, key to paint: 95th percentile", percentile(times, 0.95), "ms", FRAME_MS);
});

for (const [instructions, waves] of [
  [2000, 8192],
  [200_000, 65_536],
] as const) {
  test(`${instructions} instructions and ${waves} waves`, async ({ wavestep, page }) => {
    const [source, launch] = [test.info().outputPath("large.s"), test.info().outputPath("launch.json")];
    writeFileSync(source, largeKernel(instructions));
    writeFileSync(launch, JSON.stringify({ grid: [64 * waves], workgroup: [64], lds_bytes: 256 }));
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), wavestep.pick("Open", "A file")]);
    const size = `${instructions} instructions`;

    const longest = await longestTask(page, async () => {
      const start = performance.now();
      await chooser.setFiles([source, launch]);
      await waitForText(page, ".waves", waves.toLocaleString("en"));
      await waitForText(page, ".listing .toolbar", "Peak");
      report(`opening ${size}, until the listing has its marks`, performance.now() - start, "ms");

      for (const [grid, what] of Object.entries({ Instructions: size, Workgroups: `${waves} waves` })) {
        const { frames, blank } = await scroll(page, grid);
        report(`scrolling ${what}: 95th percentile of frames`, percentile(frames, 0.95), "ms");
        report(`scrolling ${what}: frames with a row missing`, 100 * blank, "%");
      }

      const searches: number[] = [];
      for (let back = 1; back <= 9; back++) {
        const text = `, 0x${(0x10000 + instructions / 10 - 10 * back).toString(16)}`;
        const input = { field: "Search the listing", text, enters: false } as const;
        searches.push(await timeUntil(page, input, ['.listing [aria-selected="true"]'], text));
      }
      report(`search in ${size}: the first`, searches[0] ?? Number.NaN, "ms");
      report(`search in ${size}: median`, percentile(searches, 0.5), "ms", 100);

      const steps: number[] = [];
      while (steps.length < 50) steps.push(await timeUntil(page, { key: "F10" }, [NEXT_INSTRUCTION]));
      report(`step in ${size}: median`, percentile(steps, 0.5), "ms", FRAME_MS);

      await timeUntil(page, { key: "F5" }, [STATE], "running");
      report(`Pause in a run of ${size}`, await timeUntil(page, { key: "F6" }, [STATE], "paused|completed"), "ms", 100);
    });
    report("longest task through all of that (0 is under 50)", longest, "ms", 100);

    await page.evaluate((text) => navigator.clipboard.writeText(text), `s_nop 7\n${largeKernel(instructions)}`);
    await page.locator(".source .cm-content").focus();
    const edit = async (keys: string[], listed: string): Promise<void> => {
      for (const key of keys) await page.keyboard.press(key);
      await waitForText(page, ".listing", listed);
    };
    const pasting = await longestTask(page, () => edit(["ControlOrMeta+a", "ControlOrMeta+v"], "s_nop 7"));
    report(`longest task in pasting a new version of ${size}`, pasting, "ms", 100);
    const typing = await longestTask(page, () => edit(["ControlOrMeta+Home", "End", "7"], "s_nop 0x4d"));
    report(`longest task in typing into ${size}`, typing, "ms", 100);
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
    const rounds = Math.floor(Number(text) / 4).toString();
    jumps.push(await timeUntil(page, { field: "Step", text, enters: true }, [VECTORS], rounds));
    stepsBack.push(await timeUntil(page, { key: "F10", shiftKey: true }, [NEXT_INSTRUCTION]));
  }
  report("jump in 10,000,000 instructions: slowest of 20", Math.max(...jumps), "ms", 100);
  report("step back in 10,000,000 instructions: slowest of 20", Math.max(...stepsBack), "ms", 100);
  report("the worker's whole memory, history included", await workerMegabytes(page), "MB", 256);
});
