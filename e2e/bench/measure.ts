// Timing inside the page, so that the test runner's own delays do not count.

import type { Page } from "@playwright/test";

declare const scheduler: { postTask<T>(task: () => T, options: { priority: string }): Promise<T> };

export const STATE = '[aria-label="State"]';

/** Prints a figure beside its budget. */
export function report(name: string, value: number, unit: string, budget?: number): void {
  const verdict = budget === undefined ? "" : `${value <= budget ? "within" : "OVER"} ${budget}`;
  console.log(`${name.padEnd(72)}${value.toFixed(2).padStart(10)} ${unit.padEnd(4)}${verdict}`);
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? Number.NaN;
}

/** A key press on the page, or text typed into a field and perhaps entered. */
export type Input = { key: string; shiftKey?: boolean } | { field: string; text: string; enters: boolean };

/**
 * Milliseconds from an input until each of these elements has changed its text to a match, plus those that the next
 * frame then takes for its callbacks, layout and paint. The wait for that frame to begin does not count.
 */
export function timeUntil(page: Page, input: Input, selectors: string[], pattern = ""): Promise<number> {
  return page.evaluate(
    async ({ input, selectors, pattern }) => {
      const texts = (): string[] => selectors.map((selector) => document.querySelector(selector)?.textContent ?? "");
      const before = texts();
      const isDone = (): boolean => texts().every((text, at) => text !== before[at] && new RegExp(pattern).test(text));
      const afterThisTask = (): Promise<number> =>
        scheduler.postTask(() => performance.now(), { priority: "user-blocking" });
      // This callback is always the first of its frame.
      let [frameStart, isOver] = [0, false];
      const noteFrame = (): void => {
        frameStart = performance.now();
        if (!isOver) requestAnimationFrame(noteFrame);
      };
      noteFrame();
      const start = performance.now();
      if ("key" in input) {
        dispatchEvent(new KeyboardEvent("keydown", input));
      } else {
        const field = document.querySelector(`[aria-label="${input.field}"]`) as HTMLInputElement;
        field.value = input.text;
        field.dispatchEvent(new Event("input", { bubbles: true }));
        if (input.enters) field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
      }
      await new Promise<void>((resolve, reject) => {
        setTimeout(() => reject(new Error(`${selectors} still show ${texts()}`.slice(0, 500))), 120_000);
        const observer = new MutationObserver(() => isDone() && resolve(observer.disconnect()));
        observer.observe(document.body, { subtree: true, childList: true, characterData: true, attributes: true });
      });
      await afterThisTask();
      // Under a mouse pointer, a frame would do its layout before its first callback, and so uncounted.
      document.body.getBoundingClientRect();
      const changed = performance.now();
      const drawn = await new Promise(requestAnimationFrame).then(afterThisTask);
      const took = changed - start + (drawn - Math.max(frameStart, changed));
      isOver = true;
      await new Promise(requestAnimationFrame);
      return took;
    },
    { input, selectors, pattern },
  );
}

export interface Scrolling {
  /** The times between frames. */
  frames: number[];
  /** The share of frames in which some row on screen was not drawn yet. */
  blank: number;
}

/** Scrolls a grid down from its middle, by 60 pixels a frame. */
export function scroll(page: Page, grid: string): Promise<Scrolling> {
  return page.evaluate(async (name) => {
    const list = document.querySelector(`[role="grid"][aria-label="${name}"]`) as HTMLElement;
    const isCovered = (): boolean => {
      const [view, rows] = [list, list.querySelector(".virtual-rows")].map((it) => it?.getBoundingClientRect());
      return Boolean(view && rows && rows.top <= view.top + 20 && rows.bottom >= view.top + list.clientHeight - 1);
    };
    list.scrollTop = list.scrollHeight / 2 - list.clientHeight;
    do await new Promise(requestAnimationFrame);
    while (!isCovered());
    const [stamps, frames] = [[] as number[], 120];
    let blank = 0;
    while (stamps.length <= frames) {
      list.scrollTop += 60;
      stamps.push(await new Promise(requestAnimationFrame));
      blank += isCovered() ? 0 : 1;
    }
    return { frames: stamps.slice(1).map((stamp, at) => stamp - (stamps[at] ?? 0)), blank: blank / stamps.length };
  }, grid);
}

/** Waits for an element to hold a text. Playwright's own search by role would be the page's longest task. */
export async function waitForText(page: Page, selector: string, text: string): Promise<void> {
  const holds = ([selector, text]: string[]) =>
    document.querySelector(selector ?? "")?.textContent?.includes(text ?? "");
  await page.waitForFunction(holds, [selector, text], { polling: 20, timeout: 300_000 });
}

/** The longest task of the page's thread during an action. The browser reports none under 50 ms, which gives 0. */
export async function longestTask(page: Page, action: () => Promise<void>): Promise<number> {
  const durations = await page.evaluateHandle(() => {
    const seen: number[] = [];
    const note = (list: PerformanceObserverEntryList) => seen.push(...list.getEntries().map((task) => task.duration));
    new PerformanceObserver(note).observe({ type: "longtask" });
    return seen;
  });
  await action();
  return Math.max(0, ...(await durations.jsonValue()));
}

/** The size of the worker's WebAssembly memory, which never shrinks. */
export async function workerMegabytes(page: Page): Promise<number> {
  const size = "import('./worker.js').then((module) => module.default()).then((it) => it.memory.buffer.byteLength)";
  return Number(await page.workers()[0]?.evaluate(size)) / 2 ** 20;
}

/** The worker's time for the run of a link, as the command line would make it. */
export async function secondsInWorker(page: Page, link: string): Promise<number> {
  const run = `import('./worker.js').then((module) => module.seconds_to_run(${JSON.stringify(link)}))`;
  return Number(await page.workers()[0]?.evaluate(run));
}
