// The command line of this checkout.

import { execFileSync } from "node:child_process";

/** What `wavestep` prints. The first call may have to build it. */
export function wavestepCli(args: string[], input = ""): string {
  const cargo = ["run", "--quiet", "--package", "wavestep", "--"];
  return execFileSync("cargo", [...cargo, ...args], { input, encoding: "utf8", stdio: "pipe" }).trim();
}
