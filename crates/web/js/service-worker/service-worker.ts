// Serves the site from a cache that holds one whole release.

declare const self: ServiceWorkerGlobalScope;
/** The site's files and a hash of their contents, from bundle.mjs. */
declare const FILES: string[];
declare const RELEASE: string;

// Copies of the site under other paths of this origin have caches of their own.
const prefix = `wavestep ${self.registration.scope} `;
const name = prefix + RELEASE;

async function fill(): Promise<void> {
  const cache = await caches.open(name);
  // "no-cache" asks the server, which answers 304 for what the first visit has just loaded.
  // The page is kept under its folder's address, because some servers redirect index.html there.
  await cache.addAll(FILES.map((file) => new Request(file === "index.html" ? "./" : file, { cache: "no-cache" })));
}

async function dropOlderReleases(): Promise<void> {
  const older = (await caches.keys()).filter((key) => key.startsWith(prefix) && key !== name);
  await Promise.all(older.map((key) => caches.delete(key)));
  await self.clients.claim();
}

async function answer(request: Request): Promise<Response> {
  const address = new URL(request.url).pathname.replace(/\/index\.html$/, "/");
  return (await caches.match(address, { cacheName: name, ignoreVary: true })) ?? fetch(request);
}

self.addEventListener("install", (event) => event.waitUntil(fill()));
self.addEventListener("activate", (event) => event.waitUntil(dropOlderReleases()));
self.addEventListener("message", () => self.skipWaiting());
self.addEventListener("fetch", (event) => event.respondWith(answer(event.request)));

export {};
