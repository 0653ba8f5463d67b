// Run through `cargo xtask test e2e` and `cargo xtask bench`, which build the site and find the browsers.

import { defineConfig } from "@playwright/test";
import { chromium } from "./e2e/support/browsers";

export default defineConfig({
  testDir: "e2e",
  outputDir: "target/playwright",
  reporter: "list",
  forbidOnly: Boolean(process.env.CI),
  workers: 2,
  // Tests wait for what they expect and never for a time, so these only bound a failure on a loaded machine.
  timeout: 180_000,
  expect: { timeout: 30_000 },
  use: {
    launchOptions: chromium,
    viewport: { width: 1280, height: 720 },
    actionTimeout: 30_000,
    permissions: ["clipboard-read", "clipboard-write"],
    serviceWorkers: "block",
    screenshot: "only-on-failure",
  },
  projects: [
    { name: "tests", testMatch: "*.spec.ts" },
    { name: "bench", testMatch: "*.bench.ts", timeout: 900_000, workers: 1 },
  ],
});
