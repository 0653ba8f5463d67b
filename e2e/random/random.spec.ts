// Drives the page through seeded random sequences of a user's actions. Nothing may panic, a reload and a link must
// restore the same work, and Undo and Step back must be exact inverses.
//
// WAVESTEP_SEED is the first seed. With WAVESTEP_MINUTES, seeds follow each other for that long.

import { expect, test } from "../support/fixtures";
import { readSaved, type Saved, storedFile } from "../support/saved";
import type { Wavestep } from "../support/wavestep";
import { CHANGES, Dice, MOVES } from "./actions";

const FIRST_SEED = Number(process.env.WAVESTEP_SEED ?? 1);
const END = Date.now() + 60_000 * Number(process.env.WAVESTEP_MINUTES ?? 0);
const ACTIONS = Number(process.env.WAVESTEP_ACTIONS ?? 120);
/** Typing on a busy machine may fall into several bursts, and each is a step of the history. */
const MOST_STEPS_IN_A_CHANGE = 6;
/** An edit may have made a loop endless. */
const LONGEST_MOTION_MS = 3000;
const ELF_MAGIC = "\x7fELF";

/** All of the work once the page is at rest, as it is stored. */
async function look(wavestep: Wavestep): Promise<Saved> {
  const { page } = wavestep;
  const isAtRest = (timeout?: number) => page.locator("[data-state=running]").waitFor({ state: "detached", timeout });
  await wavestep.stored();
  await isAtRest(LONGEST_MOTION_MS).catch(() => page.keyboard.press("F6"));
  await isAtRest();
  await wavestep.stored();
  expect((await page.locator("#splash, .notices").allTextContents()).join()).not.toMatch(
    /bug of its own|worker stopped/,
  );
  return readSaved(await storedFile(page));
}

function withoutView({ document: { view: _, ...document }, parts }: Saved): Saved {
  return { document, parts };
}

/** What the undo history covers. Where the run stands is no part of that. */
function setUp(saved: Saved): string {
  const { document, parts } = withoutView(saved);
  return JSON.stringify({ ...document, run: document.run.edits, suspended: null, parts });
}

function isExploring({ document }: Saved): boolean {
  return !["rewrite", "compare"].includes(document.view?.mode ?? "");
}

async function expectShown(wavestep: Wavestep, saved: Saved): Promise<void> {
  if (!isExploring(saved)) return;
  const { document, parts } = saved;
  await expect(wavestep.stepNumber).toHaveValue(document.run.step.toLocaleString("en"));
  await expect(wavestep.page.getByText("does not arrive at")).toBeHidden();
  if (parts.source?.startsWith(ELF_MAGIC)) return expect(wavestep.editor).toBeHidden();
  // Only the lines near the screen are drawn.
  const [lines, text] = [wavestep.editor.locator(".cm-line:not(:has(.cm-placeholder))"), parts.source ?? ""];
  const isShown = async () => {
    const shown = await lines.allTextContents();
    return shown.length === 0 ? text === "" : shown.every((line) => text.includes(line));
  };
  await expect.poll(isShown).toBe(true);
}

async function expectUndone(wavestep: Wavestep, before: Saved, after: Saved): Promise<void> {
  let [steps, now] = [0, after];
  while (setUp(now) !== setUp(before) && steps++ < MOST_STEPS_IN_A_CHANGE) {
    await wavestep.button("Undo").click({ force: true });
    now = await look(wavestep);
  }
  expect(withoutView(now)).toEqual(withoutView(before));
  await expectShown(wavestep, now);
  while (steps-- > 0) await wavestep.button("Redo").click({ force: true });
  expect(withoutView(await look(wavestep))).toEqual(withoutView(after));
}

async function expectSteppedBack(wavestep: Wavestep, { document: before }: Saved, key: string): Promise<void> {
  const place = ({ step, wave, hash, edits }: typeof before.run) => ({ step, wave, hash, edits });
  await wavestep.page.keyboard.press(key);
  const { run } = (await look(wavestep)).document;
  expect(run.edits).toEqual(before.run.edits);
  if (run.step === before.run.step && run.wave === before.run.wave) return;
  await wavestep.page.keyboard.press("Shift+F10");
  expect(place((await look(wavestep)).document.run)).toEqual(place(before.run));
}

async function expectStoredAndReload(wavestep: Wavestep, stored: Saved): Promise<void> {
  const saved = readSaved(await wavestep.download(() => wavestep.page.keyboard.press("ControlOrMeta+s")));
  // Storage leaves out the hash of a large memory.
  if (stored.document.run.hash === null) saved.document.run.hash = null;
  expect(stored).toMatchObject({ ...saved });
  await wavestep.reload();
}

async function expectShared(wavestep: Wavestep, friend: Wavestep, own: Saved): Promise<void> {
  await friend.page.goto(await wavestep.share());
  await expect(friend.page).toHaveURL(/^[^#]*$/);
  // A link writes guesses down, so the launch and the target show in the run's hash.
  const shared = ({ document: { breakpoints, watchpoints, passes, run, view }, parts }: Saved) => [
    { breakpoints, watchpoints, passes, run, view },
    parts.source,
  ];
  expect(shared(await look(friend))).toEqual(shared(own));
}

async function wander(wavestep: Wavestep, friend: Wavestep, dice: Dice, log: string[]): Promise<void> {
  let now = await look(wavestep);
  const kinds = ["change", "change", "change", "change", "move", "move", "move", "move", "step", "step"];
  for (let count = 0; count < ACTIONS; count++) {
    const kind = dice.below(12) ? dice.pick(kinds) : dice.pick(["reload", "share"]);
    const [name, act] = dice.pick(Object.entries(kind === "change" ? CHANGES : MOVES));
    log.push(["change", "move"].includes(kind) ? name : kind.toUpperCase());
    const before = now;
    if (kind === "step") await expectSteppedBack(wavestep, now, dice.pick(["F10", "F11"]));
    if (kind === "step") await wavestep.page.keyboard.press("F11");
    else if (kind === "share") await expectShared(wavestep, friend, now);
    else if (kind === "reload") await expectStoredAndReload(wavestep, now);
    else await act(wavestep, dice);
    now = await look(wavestep);
    await expectShown(wavestep, now);
    if (kind === "reload") expect(now).toEqual(before);
    if (kind === "change" && setUp(now) !== setUp(before)) await expectUndone(wavestep, before, now);
    if (!isExploring(now)) await wavestep.button("Explore").click();
    if (!isExploring(now) || kind === "change") now = await look(wavestep);
  }
}

test("random actions lose nothing and break nothing", async ({ freshProfile, site, faults }) => {
  test.setTimeout(Math.max(END - Date.now(), 0) + 900_000);
  let seed = FIRST_SEED;
  do {
    const [wavestep, friend] = [await freshProfile(site.address), await freshProfile(site.address)];
    const log: string[] = [];
    await wander(wavestep, friend, new Dice(Math.imul(seed, 0x9e3779b1)), log).catch((error: Error) => {
      faults.push(`seed ${seed}, action ${log.length}, after ${log.slice(-12).join(", ")}:\n${error.stack}`);
      if (END > Date.now()) console.log(faults.at(-1));
    });
    await Promise.all([wavestep, friend].map(({ page }) => page.context().close()));
    seed++;
  } while (Date.now() < END);
  console.log(`${seed - FIRST_SEED} seeds of ${ACTIONS} actions, from seed ${FIRST_SEED}`);
});
