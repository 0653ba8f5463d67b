// What a user may do, each with whatever the page shows at the time. One that the page does not offer does nothing.

import type { Locator } from "@playwright/test";
import { bare, countingKernel, HEADER } from "../support/kernels";
import type { Wavestep } from "../support/wavestep";

export class Dice {
  constructor(private state: number) {}

  /** A whole number from 0 up to `limit`, exclusive. */
  below(limit: number): number {
    this.state = (Math.imul(this.state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * limit);
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)] as T;
  }
}

export type Action = (wavestep: Wavestep, dice: Dice) => Promise<unknown>;

const PROGRAMS = [
  HEADER,
  countingKernel(3),
  bare("s_call_b64 s[4:5], f", "v_mov_b32 v1, 2", "s_trap 3", "s_endpgm", "f: s_barrier", "s_setpc_b64 s[4:5]"),
  bare(".macro m", "s_nop 1", "v_add_u32 v0, 1, v0", ".endm", "m", "ds_read_b32 v1, v0", "m", "v_mov_b32 v2, v1"),
  "7E020280 BF800001\r\nFFFFFFFF BF810000",
  "größe <b>\n",
];
const LINES = ["s_nop 0", "v_mov_b32 v1, 9", "// note", "s_barrier", "s_trap 2", "oops", "l: ; label", "s_waitcnt 0"];
const TABS = [
  "Registers",
  "Instruction",
  "Profile",
  "Traps",
  "Buffers",
  "Memory",
  "Launch",
  "Problems",
  "Events",
  "Who wrote",
];

/** Acts on one of the elements that are shown, if there is any. */
async function withAny(all: Locator, dice: Dice, act: (one: Locator) => Promise<unknown>): Promise<boolean> {
  const shown = all.filter({ visible: true });
  const count = await shown.count();
  if (count > 0) await act(shown.nth(dice.below(Math.min(count, 12))));
  return count > 0;
}

/** Rows may go or scroll away as the page catches up, so this waits for nothing. */
function clickAny(all: Locator, dice: Dice): Promise<boolean> {
  return withAny(all, dice, (one) => one.evaluateAll((found) => found.map((it) => (it as HTMLElement).click())));
}

async function pickAny(wavestep: Wavestep, dice: Dice, menu: string): Promise<void> {
  if (!(await withAny(wavestep.button(new RegExp(`^${menu}(:|$)`)), dice, (button) => button.click()))) return;
  const options = wavestep.page.getByRole("listbox", { name: menu }).getByRole("option");
  await wavestep.settled();
  await options.first().waitFor();
  await options.nth(dice.below(await options.count())).click();
}

function inEditor(act: Action): Action {
  return (wavestep, dice) =>
    withAny(wavestep.editor, dice, async (editor) => {
      await editor.press("ControlOrMeta+End");
      for (let lines = dice.below(8); lines > 0; lines--) await wavestep.page.keyboard.press("ArrowUp");
      await wavestep.page.keyboard.press("End");
      await act(wavestep, dice);
    });
}

function inTab(tab: string, act: (panel: Locator, wavestep: Wavestep, dice: Dice) => Promise<unknown>): Action {
  return async (wavestep, dice) => {
    const panel = await wavestep.tab(tab);
    await wavestep.stored();
    await act(panel, wavestep, dice);
  };
}

async function enter(field: Locator, text: string): Promise<void> {
  await field.fill(text);
  await field.press("Enter");
}

function onValue(act: (panel: Locator, wavestep: Wavestep, dice: Dice) => Promise<unknown>): Action {
  return async (wavestep, dice) => {
    const panel = await wavestep.tab(dice.pick(["Registers", "Registers", "Memory"]));
    await wavestep.stored();
    await clickAny(panel.locator("[data-lane], [data-cell], .numbered button"), dice);
    await wavestep.stored();
    if (await panel.getByLabel("Value", { exact: true }).isVisible()) await act(panel, wavestep, dice);
  };
}

async function handlerPart(wavestep: Wavestep, part: string): Promise<void> {
  await wavestep.button(part).click();
  await wavestep.stored();
}

function inCompare(act: Action): Action {
  return async (wavestep, dice) => {
    await wavestep.button("Compare").click();
    await wavestep.stored();
    await act(wavestep, dice);
  };
}

/** Each makes at most a few steps of the undo history. */
export const CHANGES: Record<string, Action> = {
  paste: async (wavestep, dice) => {
    await wavestep.page.evaluate((text) => navigator.clipboard.writeText(text), dice.pick(PROGRAMS));
    await wavestep.button("Restart").focus();
    await wavestep.page.keyboard.press("ControlOrMeta+v");
  },
  "type a line": inEditor((wavestep, dice) => wavestep.page.keyboard.type(`\n${dice.pick(LINES)}`)),
  "delete a line": inEditor((wavestep) => wavestep.page.keyboard.press("ControlOrMeta+Shift+k")),
  "move a line": inEditor((wavestep) => wavestep.page.keyboard.press("Alt+ArrowUp")),
  "cut all and paste": inEditor(async (wavestep) => {
    for (const key of ["a", "x"]) await wavestep.page.keyboard.press(`ControlOrMeta+${key}`);
    await wavestep.stored();
    await wavestep.page.keyboard.press("ControlOrMeta+v");
  }),
  "pick an example": (wavestep, dice) => pickAny(wavestep, dice, "Examples"),
  "pick a kernel": (wavestep, dice) => pickAny(wavestep, dice, "Kernel"),
  "pick a target": (wavestep, dice) => wavestep.pick("Target", dice.pick(["gfx803", "gfx942", "gfx1100", "From the"])),
  "edit as assembly": (wavestep, dice) => clickAny(wavestep.button("Edit as assembly"), dice),
  "toggle a breakpoint": (wavestep, dice) => clickAny(wavestep.listing.locator("[data-gutter]"), dice),
  "remove a stop": inTab("Breakpoints", (panel, _, dice) => clickAny(panel.locator("li > button:first-child"), dice)),
  "edit a value": onValue(async (panel, wavestep, dice) => {
    await enter(panel.getByLabel("Value", { exact: true }), String(dice.below(9)));
    await wavestep.stored();
    if (dice.below(2)) await clickAny(wavestep.button("Change it anyway"), dice);
  }),
  watch: onValue((panel) => panel.getByLabel("Watch", { exact: true }).click()),
  "edit the launch": inTab("Launch", (panel, _, dice) =>
    withAny(panel.locator("input[type=text]"), dice, (field) => enter(field, dice.pick(["64", "2", "1", "dst", ""]))),
  ),
  "add or remove a row": inTab("Launch", (panel, _, dice) =>
    clickAny(panel.getByRole("button", { name: /^(Add|Remove|Reset)/ }), dice),
  ),
  "inject a trap": inTab("Traps", async (panel, wavestep, dice) => {
    await handlerPart(wavestep, "Wave");
    await clickAny(panel.getByRole("button", { name: /^(Inject|Resume)$/ }), dice);
  }),
  "pick a handler": inTab("Traps", async (_, wavestep, dice) => {
    await handlerPart(wavestep, "Handler");
    await wavestep.select("Trap handler").selectOption({ index: dice.below(3) });
  }),
  fix: inTab("Problems", async (panel, wavestep, dice) => {
    await clickAny(panel.getByRole("button", { name: /^Fix/ }), dice);
    await wavestep.stored();
  }),
  "pick what to compare": inCompare((wavestep, dice) =>
    clickAny(wavestep.button(/^(Keep as baseline|Compare with .|Swap|Open in Explore|Remove the second)/), dice),
  ),
  "paste a new version": inCompare(async (wavestep, dice) => {
    await wavestep.page.evaluate((text) => navigator.clipboard.writeText(text), dice.pick(PROGRAMS));
    await wavestep.button("Compare").press("ControlOrMeta+v");
  }),
  "change how to compare": inCompare((wavestep, dice) =>
    dice.below(2)
      ? clickAny(wavestep.page.getByLabel("Set renaming aside"), dice)
      : withAny(wavestep.field("Tolerance"), dice, (field) => enter(field, dice.pick(["2 ulp", "", "some"]))),
  ),
  restart: (wavestep) => wavestep.page.keyboard.press("Control+Shift+F5"),
};

/** These leave the work as it is, or go through the history themselves. */
export const MOVES: Record<string, Action> = {
  step: (wavestep, dice) => wavestep.page.keyboard.press(dice.pick(["F10", "F11"])),
  "step back": (wavestep) => wavestep.page.keyboard.press("Shift+F10"),
  run: async (wavestep, dice) => {
    await wavestep.page.keyboard.press(dice.pick(["F5", "F5", "Shift+F5", "Control+F10"]));
    await wavestep.page.keyboard.press("F6");
  },
  seek: (wavestep, dice) => enter(wavestep.stepNumber, String(dice.below(40))),
  "select a row": (wavestep, dice) => clickAny(wavestep.listing.locator(".address[role]"), dice),
  follow: (wavestep, dice) => clickAny(wavestep.page.locator("[data-wave]"), dice),
  "all waves": (wavestep) => wavestep.page.getByLabel("All waves").click(),
  "open a tab": (wavestep, dice) => wavestep.tab(dice.pick(TABS)),
  "arrange the panes": (wavestep, dice) => clickAny(wavestep.button(/^(Move \w+ to the|Give \w+ all|Show both)/), dice),
  "open a fold": (wavestep, dice) => clickAny(wavestep.listing.locator("[data-fold]"), dice),
  "go to a mark": (wavestep, dice) => clickAny(wavestep.page.locator(".marks span"), dice),
  "who wrote": onValue((panel) => panel.getByRole("button", { name: "Who wrote this?" }).click()),
  "look at Rewrite": async (wavestep) => {
    await wavestep.page.getByRole("banner").getByRole("button", { name: "Rewrite" }).click();
  },
  "look at Compare": inCompare((wavestep, dice) => clickAny(wavestep.button(/^(Next change|Step both|Show)/), dice)),
  "use the graph": inTab("Graph", async (panel, wavestep, dice) => {
    await withAny(panel.getByRole("listbox"), dice, (graph) => graph.press(dice.pick(["n", "t", "h", "-", "Enter"])));
    await wavestep.tab("Listing");
  }),
  undo: (wavestep) => wavestep.button("Undo").click({ force: true }),
  redo: (wavestep) => wavestep.button("Redo").click({ force: true }),
  "open or delete recent work": async (wavestep, dice) => {
    const records = await wavestep.recentWork();
    await wavestep.settled();
    await records.or(wavestep.page.getByText("There is none yet")).first().waitFor();
    const isOpening = dice.below(2) === 0 && (await clickAny(records.locator("button.item"), dice));
    if (!isOpening) await clickAny(records.getByRole("button", { name: /^Delete/ }), dice);
    if (!isOpening) await wavestep.page.keyboard.press("Escape");
    await wavestep.page.getByRole("dialog").waitFor({ state: "hidden" });
  },
};
