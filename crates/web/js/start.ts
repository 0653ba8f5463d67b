// The only script that index.html names. It starts all the downloads of a first step at once.
//
// On a first visit they go through the service worker, which keeps them for offline use. Fetched directly, they would
// come a second time wherever the browser's own cache is off or too small.

/** A service worker that is slower to start than this is not waited for. */
const PATIENCE_MS = 10_000;
const ADVICE = "Check the connection, and reload. The browser needs WebAssembly with SIMD.";

/** Ends when the service worker answers this page's requests, or is not going to. */
async function registerServiceWorker(): Promise<ServiceWorkerRegistration> {
  const { serviceWorker } = navigator;
  const isControlled = new Promise((resolve) => serviceWorker.addEventListener("controllerchange", resolve));
  const registration = await serviceWorker.register("service-worker.js");
  const { active, installing } = registration;
  if (installing && !active) {
    await new Promise((resolve) => {
      void isControlled.then(resolve);
      installing.addEventListener("statechange", () => installing.state === "redundant" && resolve(null));
    });
  }
  return registration;
}

function addLink(rel: string, href: string): Promise<unknown> {
  const link = Object.assign(document.createElement("link"), { rel, href });
  document.head.append(link);
  return new Promise((resolve, reject) => {
    link.addEventListener("load", resolve);
    link.addEventListener("error", () => reject(new Error(`${href} did not load`)));
  });
}

/** Starts a worker now. Gives that one when first called, unless it has failed meanwhile, and after that new ones. */
function startWorker(): () => Worker {
  const create = (): Worker => new Worker("worker-boot.js", { type: "module" });
  const early = [create()];
  early[0]?.addEventListener("error", () => early.pop()?.terminate());
  return () => early.pop() ?? create();
}

/** Ends at once on a later visit, which has a service worker already. */
async function patience(): Promise<void> {
  if (!navigator.serviceWorker.controller) await new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
}

async function start(): Promise<void> {
  // An embed keeps nothing. There are no service workers outside HTTPS and loopback, where the site works only online.
  const registration =
    "embed" in document.documentElement.dataset ? undefined : registerServiceWorker().catch(() => undefined);
  await Promise.race([registration, patience().catch(() => {})]);
  const [module, takeWorker] = [fetch("page_bg.wasm.xz"), startWorker()];
  // boot.js imports it, and reports its failure.
  addLink("modulepreload", "page.js").catch(() => {});
  const [{ boot }] = await Promise.all([import("./boot.js"), addLink("stylesheet", "style.css")]);
  await boot({ module, takeWorker, registration });
}

start().catch((error: unknown) => {
  document.getElementById("splash")?.replaceChildren(`Wavestep could not start (${error}). ${ADVICE}`);
});

export {};
