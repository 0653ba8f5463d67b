// Runs before the page in an embed, for the sake of a frame that is sandboxed without allow-same-origin.
//
// Such a frame has no origin, so the site's own files are foreign to it. It can load modules only from a server that
// allows that, and can start a worker only from a data: address. This is a classic script, which loads in any case.

const REFUSED = "Wavestep cannot load in this frame. Its sandbox needs allow-scripts and allow-same-origin.";

if (origin === "null") {
  globalThis.Worker = class extends Worker {
    constructor(script: string | URL, options?: WorkerOptions) {
      const code = `import ${JSON.stringify(new URL(script, document.baseURI))}`;
      super(`data:text/javascript,${encodeURIComponent(code)}`, options);
    }
  };
  const explain = (event: Event): void => {
    if (event.target instanceof HTMLScriptElement) document.getElementById("splash")?.replaceChildren(REFUSED);
  };
  addEventListener("error", explain, { capture: true });
}

export {};
