// A plain static file server on a free loopback port, with no special headers, and with the site under a sub-path.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, type Page } from "@playwright/test";
import sirv from "sirv";

export const siteFolder: string = process.env.WAVESTEP_SITE ?? "dist";
export const NO_CACHING = { "Cache-Control": "no-store" };
const PATH = "/some/where";

export interface Site {
  address: string;
  /** The paths within the site that were sent whole, once for each time. */
  sent: string[];
  /** Those that were not found. */
  missed: string[];
  close(): void;
}

/** With a `Cache-Control` among the headers, files come without an ETag. A file that has a `.gz` beside it comes as that. */
export async function serve(folder: string, headers: Record<string, string> = {}): Promise<Site> {
  const files = sirv(folder, { dev: true, gzip: true, etag: !("Cache-Control" in headers) });
  const [sent, missed]: [string[], string[]] = [[], []];
  const server = createServer((request, response) => {
    if (!request.url?.startsWith(`${PATH}/`)) return void response.writeHead(404).end();
    const path = request.url.slice(PATH.length);
    request.url = path;
    response.setHeaders(new Map(Object.entries(headers)));
    response.on("finish", () => ({ 200: sent, 404: missed })[response.statusCode]?.push(path));
    files(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    address: `http://127.0.0.1:${(server.address() as AddressInfo).port}${PATH}/`,
    sent,
    missed,
    close: () => server.close().closeAllConnections(),
  };
}

/** Waits until the service worker has a whole release. */
export async function offlineCopy(page: Page): Promise<void> {
  const hasPage = async (): Promise<boolean> => Boolean(await caches.match("./"));
  await expect.poll(() => page.evaluate(hasPage), { timeout: 90_000 }).toBe(true);
}

/** The browser itself looks at the service worker's few kilobytes again, for a new release, whenever a worker starts. */
export function sentTwice({ sent }: Site): string[] {
  return sent.filter((path, at) => sent.indexOf(path) !== at && path !== "/service-worker.js");
}
