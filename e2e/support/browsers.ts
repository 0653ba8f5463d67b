// The installed browsers. xtask finds them, and names them in the environment.

import type { LaunchOptions } from "@playwright/test";

export const chromium: LaunchOptions = {
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-quic"],
};

export const firefoxPath: string | undefined = process.env.FIREFOX;
