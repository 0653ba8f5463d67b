// The command line of this checkout.

import { execFileSync } from "node:child_process";
import { test } from "@playwright/test";

const BUILD_MILLISECONDS = 600_000;

/** What `wavestep` prints. The first call may have to build it. */
export function wavestepCli(args: string[], input = ""): string {
  test.setTimeout(test.info().timeout + BUILD_MILLISECONDS);
  const cargo = ["run", "--quiet", "--package", "wavestep", "--"];
  return execFileSync("cargo", [...cargo, ...args], {
    input,
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 1 << 26,
  }).trim();
}
