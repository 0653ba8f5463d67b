// The page as a user sees it. Controls are found by their names. A panel's spec keeps its own helpers.

import { readFile } from "node:fs/promises";
import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Locator, type Page } from "@playwright/test";

/** The page has not caught up with the last action. A long run, which shows its progress, is not waited for. */
const BUSY = "body[data-busy]:not(:has(.status-line [data-long-run]))";

/** The pages whose actions and assertions wait while they are busy. */
const patient = new WeakSet<Page>();

export class Wavestep {
  readonly editor: Locator;
  readonly listing: Locator;
  /** The listing's row that the followed wave executes next. */
  readonly nextInstruction: Locator;
  /** ready, paused, completed and so on. */
  readonly state: Locator;
  /** Why it stopped, or cannot run. */
  readonly reason: Locator;
  readonly stepNumber: Locator;
  readonly notices: Locator;

  constructor(readonly page: Page) {
    this.editor = this.field("Source text");
    this.listing = page.getByRole("grid", { name: "Instructions" });
    this.nextInstruction = this.listing.locator("[aria-current]");
    this.state = page.getByRole("status", { name: "State" });
    this.reason = page.getByRole("status", { name: "Reason" });
    this.stepNumber = this.field("Step");
    this.notices = page.getByRole("region", { name: "Notices" });
  }

  /** As someone who has ended the tour, unless `withTour`. */
  static async visit(page: Page, address: string, { withTour = false } = {}): Promise<Wavestep> {
    if (!withTour) await page.addInitScript('try { localStorage.setItem("wavestep.tour", "over") } catch {}');
    await page.goto(address);
    return new Wavestep(page).loaded();
  }

  /**
   * Waits until the page shows all that comes of the actions so far. Every action and assertion on a locator does so
   * first, so call it only before `page.keyboard`, `evaluate` and reading a value.
   */
  async settled(): Promise<void> {
    if (!patient.has(this.page)) return;
    await this.page.evaluate(
      (busy) =>
        new Promise<void>((resolve) => {
          const look = (): void => void (document.querySelector(busy) || resolve(observer.disconnect()));
          const observer = new MutationObserver(look);
          observer.observe(document.body, { subtree: true, attributeFilter: ["data-busy", "data-long-run"] });
          look();
        }),
      BUSY,
    );
  }

  /**
   * Keeps the worker from answering, as on a very slow machine, until the result is called or the page is loaded again.
   * Nothing waits for the page meanwhile.
   */
  async holdWorker(): Promise<() => Promise<void>> {
    await this.settled();
    patient.delete(this.page);
    await this.page.removeLocatorHandler(this.page.locator(BUSY));
    const held = await this.page.workers()[0]?.evaluateHandle(() => {
      const [answer, requests] = [self.onmessage, [] as MessageEvent[]];
      self.onmessage = (request) => requests.push(request);
      return (): void => {
        self.onmessage = answer;
        for (const request of requests) self.onmessage?.(request);
      };
    });
    return async () => {
      await held?.evaluate((release) => release());
      await this.beginWaiting();
    };
  }

  /** Whether leaving now would bring up the browser's question. */
  wouldAsk(): Promise<boolean> {
    return this.page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
  }

  /** Waits until the page has stored all that was done. */
  async stored(): Promise<void> {
    await this.settled();
    await expect.poll(() => this.wouldAsk(), { intervals: [20, 50] }).toBe(false);
  }

  /** Leaves whether or not the page asks. */
  async reload(): Promise<void> {
    await this.page.reload();
    await this.loaded();
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  field(name: string): Locator {
    return this.page.getByRole("textbox", { name, exact: true });
  }

  select(name: string): Locator {
    return this.page.getByRole("combobox", { name, exact: true });
  }

  async type(field: string, text: string): Promise<void> {
    await this.field(field).fill(text);
    await this.field(field).press("Enter");
  }

  /** Types over all of an editor. `fill` would reach only the lines that are drawn. */
  async retype(editor: string, text: string): Promise<void> {
    await this.field(editor).press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
  }

  /** Opens a tab, and gives its panel. */
  async tab(name: string): Promise<Locator> {
    await this.page.getByRole("tab", { name }).click();
    return this.page.getByRole("tabpanel", { name });
  }

  /** Picks from the Target, Examples, Open, Export, Read as or Kernel menu. */
  async pick(menu: string, option: string | RegExp): Promise<void> {
    await this.button(new RegExp(`^${menu}(:|$)`)).click();
    await this.page.getByRole("listbox", { name: menu }).getByRole("option", { name: option }).first().click();
  }

  async openExample(title: string): Promise<void> {
    await this.pick("Examples", title);
    await expect(this.page).toHaveTitle(new RegExp(title));
  }

  /** Types into the palette, and takes its first match. */
  async command(query: string): Promise<void> {
    await this.settled();
    await this.page.keyboard.press("ControlOrMeta+k");
    await this.select("Search").fill(query);
    await this.select("Search").press("Enter");
  }

  /** Pastes over all of the source. */
  async paste(text: string): Promise<void> {
    await this.settled();
    const before = await this.editor.textContent();
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await this.editor.press("ControlOrMeta+a");
    await this.editor.press("ControlOrMeta+v");
    await expect(this.editor).not.toHaveText(before ?? "");
    await this.editor.blur();
  }

  async drop(name: string, contents: Buffer | string, on = this.page.getByRole("banner")): Promise<void> {
    const dataTransfer = await this.page.evaluateHandle(
      ([name, base64]) => {
        const data = new DataTransfer();
        data.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name));
        return data;
      },
      [name, Buffer.from(contents).toString("base64")] as const,
    );
    await this.settled();
    await on.dispatchEvent("drop", { dataTransfer });
  }

  /** Opens files, each a name and its contents, through the browser's file chooser. */
  async choose(files: Record<string, Buffer | string>): Promise<void> {
    const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), this.pick("Open", "A file")]);
    const entries = Object.entries(files);
    await chooser.setFiles(entries.map(([name, contents]) => ({ name, mimeType: "", buffer: Buffer.from(contents) })));
  }

  /** Drops a file, and waits until it is the open one. */
  async open(name: string, contents: Buffer | string): Promise<void> {
    await this.drop(name, contents);
    await expect(this.page).toHaveTitle(`${name} – Wavestep`);
  }

  /** Presses a key that moves the run, and waits for each move. */
  async step(times = 1, key = "F10"): Promise<void> {
    for (let done = 0; done < times; done++) {
      await this.settled();
      const before = await this.stepNumber.inputValue();
      await this.page.keyboard.press(key);
      await expect(this.stepNumber).not.toHaveValue(before);
    }
  }

  async undo(): Promise<void> {
    await this.settled();
    await this.page.keyboard.press("ControlOrMeta+z");
    await expect(this.notices).toContainText("Undid");
  }

  /** The names under Open, Recent work. The dialog stays open. */
  async recentWork(): Promise<Locator> {
    await this.pick("Open", "Recent work");
    return this.page.getByRole("dialog", { name: "Recent work" }).getByRole("listitem");
  }

  async run(until: string | RegExp = "completed"): Promise<void> {
    await this.button("Run").click();
    await expect(this.state).toHaveText(until);
  }

  /** The listing's first row with this text, among those on screen. */
  instruction(text: string | RegExp): Locator {
    return this.listing.getByRole("row").filter({ hasText: text }).first();
  }

  async toggleBreakpoint(text: string | RegExp): Promise<void> {
    await this.instruction(text).getByRole("gridcell").first().click();
  }

  async followWave(wave: number): Promise<void> {
    const cell = this.page.getByRole("gridcell", { name: `wave ${wave},` });
    await cell.click();
    await expect(cell).toHaveAttribute("aria-selected", "true");
  }

  /** A value in the Registers panel: a scalar's, or one lane's. */
  register(name: string, lane?: number): Locator {
    const value = lane === undefined ? ".value" : `[data-lane="${lane}"]`;
    return this.page.locator(`.registers [data-register="${name}"] ${value}`).first();
  }

  /** The strip of exec or vcc, whose name is like "exec: 36 of 64 lanes". */
  mask(name: "exec" | "vcc"): Locator {
    return this.page.getByRole("img", { name: `${name}:` });
  }

  /** Shows a buffer in the Memory panel, and gives the cell of this index. */
  async memory(buffer: string, index: number): Promise<Locator> {
    const panel = await this.tab("Memory");
    const region = panel.getByRole("button", { name: buffer, exact: true });
    await region.click();
    await expect(region).toHaveAttribute("aria-pressed", "true");
    await this.type("Go to index or address", String(index));
    return panel.locator(`[data-cell="${index}"]`);
  }

  async setLaunch(launch: object): Promise<void> {
    await this.tab("Launch");
    await this.page.getByLabel("As JSON").check();
    await expect(this.field("Launch JSON")).not.toBeEmpty();
    await this.retype("Launch JSON", JSON.stringify(launch));
    await this.tab("Memory");
  }

  /** The link that Share puts on the clipboard. */
  async share(): Promise<string> {
    await this.button("Share").click();
    await expect(this.page.getByText("The link is on your clipboard")).toBeVisible();
    await this.page.keyboard.press("Escape");
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** The file that an action downloads. */
  async download(action: () => Promise<unknown>): Promise<Buffer> {
    await this.settled();
    const [download] = await Promise.all([this.page.waitForEvent("download"), action()]);
    return readFile(await download.path());
  }

  /** Fails on any serious or critical finding of axe, in the light and the dark theme. */
  async expectAccessible(): Promise<void> {
    for (const colorScheme of ["dark", "light"] as const) {
      await this.page.emulateMedia({ colorScheme });
      await this.settled();
      const { violations } = await new AxeBuilder({ page: this.page })
        .options({ resultTypes: ["violations"] })
        .analyze();
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      expect(
        serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)),
      ).toEqual([]);
    }
  }

  private async loaded(): Promise<this> {
    await expect(this.page.getByText("Loading Wavestep")).toBeHidden({ timeout: 120_000 });
    await expect(this.page.getByRole("banner")).toBeVisible();
    await this.beginWaiting();
    await this.settled();
    return this;
  }

  private async beginWaiting(): Promise<void> {
    if (patient.has(this.page)) return;
    patient.add(this.page);
    // The wait ends with an error if the page is left or closed, and then there is nothing to wait for.
    const wait = (): Promise<void> => this.settled().catch(() => {});
    await this.page.addLocatorHandler(this.page.locator(BUSY), wait, { noWaitAfter: true });
  }
}
