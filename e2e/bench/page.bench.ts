// The page's figures, for `cargo xtask bench`. Only the download size can fail, since only that is not a time.

import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gzipSync } from "node:zlib";
import { chromium as browserType } from "@playwright/test";
import { chromium } from "../support/browsers";
import { expect, test } from "../support/fixtures";
import { bare, countingKernel } from "../support/kernels";
import { serve, siteFolder } from "../support/site";
import { Wavestep } from "../support/wavestep";
import {
  longestTask,
  percentile,
  report,
  scroll,
  secondsInWorker,
  timeUntil,
  waitForText,
  workerMegabytes,
} from "./measure";

const FRAME_MS = 16.7;
const STATE = '[aria-label="State"]';
const NEXT_INSTRUCTION = ".listing [aria-current]";
const VECTORS = ".registers .virtual-rows";
/** Written by the emulator's half of the benchmark. */
const LINKS = "target/bench/links";
const WAVESTEP = "target/release/wavestep";
const TURNS = 7;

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
  report("step with 256 VGPRs, key to paint: median", percentile(times, 0.5), "ms", FRAME_MS);
  report("step with 256 VGPRs, key to paint: 95th percentile", percentile(times, 0.95), "ms", FRAME_MS);
});

/** Ten instructions at a time, with a label, a load, its wait and a branch: all that the listing draws marks for. */
function largeKernel(instructions: number): string {
  const block = (_: unknown, at: number): string => {
    const [a, b, c] = [0, 1, 2].map((offset) => `v${2 + ((3 * at + offset) % 240)}`);
    return `block${at}:
      v_lshlrev_b32 v1, 2, v0
      ds_read_b32 ${a}, v1
      v_mov_b32 ${b}, ${0x10000 + at}                ; as long as a compiler's or a generator's lines are
      s_cmp_eq_u32 s2, -1
      s_waitcnt lgkmcnt(0)
      s_cbranch_scc1 block${at + 1}
      v_add3_u32 ${c}, ${a}, ${b}, v0
      v_mul_lo_u32 ${c}, ${c}, ${b}
      v_xor_b32 ${c}, ${c}, ${a}
      ds_write_b32 v1, ${c}`;
  };
  return bare(Array.from({ length: instructions / 10 }, block).join("\n"), `block${instructions / 10}:`, "s_endpgm");
}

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

function secondsNatively(link: string): number {
  return JSON.parse(execFileSync(WAVESTEP, ["run", "-", "--json"], { input: link, encoding: "utf8" })).seconds;
}

for (const file of existsSync(LINKS) ? readdirSync(LINKS) : []) {
  const [name, link] = [basename(file, ".txt"), readFileSync(join(LINKS, file), "utf8").trim()];
  test(`${name} in the browser`, async ({ page, site }) => {
    const wavestep = await Wavestep.visit(page, `${site.address}#${link.split("#").at(-1)}`);
    const times: number[] = [];
    while (times.length < 3) {
      await wavestep.button("Restart").click();
      await expect(wavestep.state).toHaveText("ready");
      times.push(await timeUntil(page, { key: "F5" }, [STATE], "completed"));
    }
    // They alternate, so that a machine whose speed drifts slows both.
    let [emulating, native] = [Infinity, Infinity];
    for (let turn = 0; turn < TURNS; turn++) {
      emulating = Math.min(emulating, await secondsInWorker(page, link));
      native = Math.min(native, secondsNatively(link));
    }
    report(`${name} in the worker, as a multiple of the native time`, emulating / native, "x", 3);
    report(`${name} from key to status, with history, likewise`, Math.min(...times) / 1000 / native, "x");
  });
}
