// Serves the site from a cache that holds one whole release.
//
// The first service worker takes charge at once, and the page loads through it while it fills its cache.
//
// A later release fills a cache of its own. The old one goes on serving until the next page load, so that a page and its
// worker always come from the same release. That holds whichever release's service worker is in charge, so none has to
// wait for another.

import { Download } from "./download";

declare const self: ServiceWorkerGlobalScope;
/** A hash of the site's files, from bundle.mjs. */
declare const RELEASE: string;

const { scope } = self.registration;
/** Copies of the site under other paths of this origin have caches of their own. boot.ts knows this prefix too. */
const prefix = `wavestep ${scope} `;

/** While this release is being fetched. */
let filling: { download: Download; done: Promise<void> } | undefined;

/** The oldest first. */
async function releases(): Promise<string[]> {
  return (await caches.keys()).filter((name) => name.startsWith(prefix));
}

/** The page goes into a cache last, so one that has it is whole. */
async function wholeReleases(): Promise<string[]> {
  const names = await releases();
  const pages = await Promise.all(names.map((cacheName) => caches.match(scope, { cacheName, ignoreVary: true })));
  return names.filter((_, at) => pages[at]);
}

async function keep(download: Download): Promise<void> {
  const files = await download.all();
  const name = `${prefix}${RELEASE} ${Date.now()}`;
  const cache = await caches.open(name);
  try {
    const put = async (address: string): Promise<void> => cache.put(address, await download.get(address));
    await Promise.all(files.filter((address) => address !== scope).map(put));
    await put(scope);
  } catch (error) {
    await caches.delete(name);
    throw error;
  }
}

function fill(): Promise<void> {
  if (!filling) {
    const download = new Download(scope);
    filling = { download, done: keep(download).finally(() => (filling = undefined)) };
  }
  return filling.done;
}

async function install(): Promise<void> {
  const isFirst = (await wholeReleases()).length === 0;
  const filled = fill();
  if (isFirst) filled.catch(console.warn);
  else await filled;
  await self.skipWaiting();
}

/** On a load of the page: drops all before the newest release or, after a visit that was cut short, fetches one. */
async function takeNewestRelease(): Promise<void> {
  const [names, newest] = [await releases(), (await wholeReleases()).at(-1)];
  if (!newest) return void fill().catch(console.warn);
  await Promise.all(names.slice(0, Math.max(names.indexOf(newest), 0)).map((name) => caches.delete(name)));
}

async function answer(request: Request): Promise<Response> {
  const { origin, pathname } = new URL(request.url);
  const address = origin + pathname.replace(/\/index\.html$/, "/");
  // A page of the manual may open beside a page that still runs the old release.
  if (request.mode === "navigate" && address === scope) await takeNewestRelease();
  if (filling?.download.has(address)) return filling.download.get(address).catch(() => fetch(request));
  const [cacheName = prefix] = await wholeReleases();
  return (await caches.match(address, { cacheName, ignoreVary: true })) ?? fetch(request);
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));
self.addEventListener("fetch", (event) => {
  const response = answer(event.request);
  event.respondWith(response);
  // The browser would otherwise end this worker before its cache is filled.
  event.waitUntil(response.then(() => filling?.done).catch(() => {}));
});
