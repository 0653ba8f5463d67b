// The emulator's benchmark kernels in the page, as multiples of the command line's time.

import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "../support/fixtures";
import { Wavestep } from "../support/wavestep";
import { report, STATE, secondsInWorker, timeUntil } from "./measure";

/** Written by the emulator's half of the benchmark. */
const LINKS = "target/bench/links";
const WAVESTEP = "target/release/wavestep";
const TURNS = 5;

test.use({ viewport: { width: 1920, height: 1080 } });

function secondsNatively(link: string): number {
  return JSON.parse(execFileSync(WAVESTEP, ["run", "-", "--json"], { input: link, encoding: "utf8" })).seconds;
}

for (const file of existsSync(LINKS) ? readdirSync(LINKS) : []) {
  const [name, link] = [basename(file, ".txt"), readFileSync(join(LINKS, file), "utf8").trim()];
  test(`${name} in the browser`, async ({ page, site }) => {
    const wavestep = await Wavestep.visit(page, `${site.address}#${link.split("#").at(-1)}`);
    const [pressing, emulating, native]: [number[], number[], number[]] = [[], [], []];
    // They take turns, so that a machine whose speed drifts slows all three.
    while (native.length < TURNS) {
      await wavestep.settled();
      pressing.push((await timeUntil(page, { key: "F5" }, [STATE], "completed")) / 1000);
      await wavestep.button("Restart").click();
      await expect(wavestep.state).toHaveText("ready");
      emulating.push(await secondsInWorker(page, link));
      native.push(secondsNatively(link));
    }
    const ratio = (times: number[]): number => Math.min(...times) / Math.min(...native);
    report(`${name} natively`, 1000 * Math.min(...native), "ms");
    report(`${name} in the worker without history, as a multiple of that`, ratio(emulating), "x", 3);
    report(`${name} from key to status, likewise`, ratio(pressing), "x", 4);
    report(`${name} from key to status, the first time in a new page`, ratio(pressing.slice(0, 1)), "x");
  });
}
