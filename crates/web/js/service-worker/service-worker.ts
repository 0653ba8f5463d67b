// Serves the site from a cache that holds one whole release.
//
// A new release fills a cache of its own. The old one goes on serving until the next page load, so that a page and its
// worker always come from the same release. That holds whichever release's service worker is in charge, so none has to
// wait for another.

declare const self: ServiceWorkerGlobalScope;
/** The site's files and a hash of their contents, from bundle.mjs. */
declare const FILES: string[];
declare const RELEASE: string;

/** Copies of the site under other paths of this origin have caches of their own. boot.ts knows this prefix too. */
const prefix = `wavestep ${self.registration.scope} `;

/** The oldest first. */
async function releases(): Promise<string[]> {
  return (await caches.keys()).filter((name) => name.startsWith(prefix));
}

async function fill(): Promise<void> {
  const name = `${prefix}${RELEASE} ${Date.now()}`;
  // "no-cache" asks the server, which answers 304 for what the first visit has just loaded.
  // A page is kept under its folder's address, because some servers redirect index.html there.
  const requests = FILES.map((file) => new Request(`./${file}`.replace(/index\.html$/, ""), { cache: "no-cache" }));
  try {
    await (await caches.open(name)).addAll(requests);
  } catch (error) {
    await caches.delete(name);
    throw error;
  }
  await self.skipWaiting();
}

/** `addAll` stores all or nothing, so a cache that has the page is whole. */
async function dropOlderReleases(): Promise<void> {
  const names = await releases();
  const pages = await Promise.all(names.map((cacheName) => caches.match("./", { cacheName, ignoreVary: true })));
  const older = names.slice(0, Math.max(pages.findLastIndex(Boolean), 0));
  await Promise.all(older.map((name) => caches.delete(name)));
}

async function answer(request: Request): Promise<Response> {
  const address = new URL(request.url).pathname.replace(/\/index\.html$/, "/");
  // The manual opens beside a page that still needs its release.
  if (request.mode === "navigate" && address === new URL(self.registration.scope).pathname) await dropOlderReleases();
  const [cacheName = prefix] = await releases();
  return (await caches.match(address, { cacheName, ignoreVary: true })) ?? fetch(request);
}

self.addEventListener("install", (event) => event.waitUntil(fill()));
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));
self.addEventListener("fetch", (event) => event.respondWith(answer(event.request)));

export {};
