// The page's entry: starts the app, keeps the site for offline use, and moves to a new release when one has arrived.

import { Editor } from "./editor/editor";
import start from "./page.js";

Object.assign(globalThis, { WavestepEditor: Editor });

// Absent outside HTTPS and loopback, where the site works but only online.
const workers: ServiceWorkerContainer | undefined = navigator.serviceWorker;

/** A release takes over only before the app starts, so that page and worker always come from the same one. */
async function switchToWaitingRelease(): Promise<boolean> {
  const waiting = workers?.controller && (await workers.getRegistration())?.waiting;
  if (!waiting) return false;
  workers.addEventListener("controllerchange", () => location.reload());
  waiting.postMessage("take over");
  return true;
}

async function keepOffline(container: ServiceWorkerContainer): Promise<void> {
  const registration = await container.register("service-worker.js");
  const announce = (): void => {
    if (container.controller && registration.waiting) dispatchEvent(new Event("wavestep-release"));
  };
  const watch = (): void => registration.installing?.addEventListener("statechange", announce);
  registration.addEventListener("updatefound", watch);
  watch();
  announce();
  // A tab may stay open for weeks. Offline, the check fails and the release at hand goes on.
  const check = (): void => void registration.update().catch(() => {});
  document.addEventListener("visibilitychange", check);
  check();
}

try {
  if (!(await switchToWaitingRelease().catch(() => false))) {
    await start();
    if (workers) addEventListener("wavestep-ready", () => keepOffline(workers).catch(console.warn), { once: true });
  }
} catch (error) {
  const splash = document.getElementById("splash");
  if (splash) splash.textContent = `Wavestep could not start (${error}). It needs WebAssembly with SIMD.`;
}
