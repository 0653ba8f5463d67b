// Starts the app with what it needs of JavaScript, and tells it when a new release has arrived.

import { Editor } from "./editor/editor";
import type { Graph } from "./graph";
import { unpack } from "./packed";
import start from "./page.js";
import { claim, claimed } from "./records";
import type { Viewer } from "./viewer";

/** A hash of the WebAssembly, from `bundle.mjs`. */
declare const BUILD: string;

/** What `start.ts` has under way. */
interface Started {
  module: Promise<Response>;
  takeWorker(): Worker;
  registration: Promise<ServiceWorkerRegistration | undefined> | undefined;
}

async function watchForReleases(registration: ServiceWorkerRegistration | undefined): Promise<void> {
  if (!registration) return;
  const announce = async (): Promise<void> => {
    const releases = (await caches.keys()).filter((name) => name.startsWith(`wavestep ${registration.scope} `));
    if (releases.length > 1 && !registration.installing) dispatchEvent(new Event("wavestep-release"));
  };
  const watch = (): void => registration.installing?.addEventListener("statechange", announce);
  registration.addEventListener("updatefound", watch);
  watch();
  await announce();
  // A tab may stay open for weeks. Offline, the check fails and the release at hand goes on.
  const check = (): void => void registration.update().catch(() => {});
  document.addEventListener("visibilitychange", check);
  // A page that came from the server has only just fetched the service worker.
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  if (navigation?.workerStart) check();
}

const openViewer: typeof Viewer.open = async (...what) => (await import("./viewer.js")).Viewer.open(...what);
const openGraph = async (...what: ConstructorParameters<typeof Graph>): Promise<Graph> =>
  new (await import("./graph.js")).Graph(...what);

export async function boot({ module, takeWorker, registration }: Started): Promise<void> {
  Object.assign(globalThis, {
    WavestepEditor: Editor,
    Wavestep: { build: BUILD, claim, claimed, openViewer, openGraph, takeWorker },
  });
  addEventListener("wavestep-ready", () => registration?.then(watchForReleases).catch(console.warn), { once: true });
  await start({ module_or_path: unpack(module) });
}
