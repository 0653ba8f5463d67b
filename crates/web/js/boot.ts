// The page's entry: starts the app, keeps the site for offline use, and tells the app when a new release has arrived.

import { Editor } from "./editor/editor";
import type { Graph } from "./graph";
import { fetchModule } from "./packed";
import start from "./page.js";
import { claim, claimed } from "./records";
import type { Viewer } from "./viewer";

/** A hash of the WebAssembly, from `bundle.mjs`. */
declare const BUILD: string;

async function keepOffline(): Promise<void> {
  const registration = await navigator.serviceWorker.register("service-worker.js");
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
  check();
}

const openViewer: typeof Viewer.open = async (...what) => (await import("./viewer.js")).Viewer.open(...what);
const openGraph = async (...what: ConstructorParameters<typeof Graph>): Promise<Graph> =>
  new (await import("./graph.js")).Graph(...what);

Object.assign(globalThis, {
  WavestepEditor: Editor,
  Wavestep: { build: BUILD, claim, claimed, openViewer, openGraph },
});
// There are no service workers outside HTTPS and loopback. The site then works, but only online.
// An embed leaves its reader's browser as it is.
if (!("embed" in document.documentElement.dataset)) {
  addEventListener("wavestep-ready", () => keepOffline().catch(console.warn), { once: true });
}

start({ module_or_path: fetchModule("page") }).catch((error: unknown) => {
  const splash = document.getElementById("splash");
  if (splash) splash.textContent = `Wavestep could not start (${error}). It needs WebAssembly with SIMD.`;
});
