// Specs import `test` from here. Any test fails on an uncaught error, a breach of the Content-Security-Policy, or a
// request to another origin.

import { type BrowserContext, test as base, expect } from "@playwright/test";
import { type Site, serve, siteFolder } from "./site";
import { Wavestep } from "./wavestep";

interface Fixtures {
  /** The page after a first visit. */
  wavestep: Wavestep;
  /** Opens an address in a browser profile that has never seen the site. */
  freshProfile: (address: string) => Promise<Wavestep>;
  /** What went wrong in the browser. A test that provokes a fault empties it. */
  faults: string[];
}

function watchForFaults(context: BrowserContext, faults: string[]): void {
  context.on("weberror", (error) => faults.push(String(error.error())));
  context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  context.on("request", (request) => {
    // The first request of a new tab has no frame yet.
    if (request.isNavigationRequest()) return;
    const own = request.serviceWorker()?.url() ?? request.frame().url();
    if (new URL(request.url()).origin !== new URL(own).origin) {
      faults.push(`request to ${request.url()}`);
    }
  });
}

export const test = base.extend<Fixtures, { site: Site }>({
  site: [
    async ({ browserName: _ }, use) => {
      const site = await serve(siteFolder);
      await use(site);
      site.close();
    },
    { scope: "worker" },
  ],
  faults: [
    async ({ context }, use) => {
      const faults: string[] = [];
      watchForFaults(context, faults);
      await use(faults);
      expect(faults).toEqual([]);
    },
    { auto: true },
  ],
  wavestep: async ({ page, site }, use) => use(await Wavestep.visit(page, site.address)),
  freshProfile: async ({ browser, faults }, use) => {
    const contexts: BrowserContext[] = [];
    await use(async (address) => {
      const context = await browser.newContext();
      contexts.push(context);
      watchForFaults(context, faults);
      return Wavestep.visit(await context.newPage(), address);
    });
    await Promise.all(contexts.map((context) => context.close()));
  },
});

export { expect };
