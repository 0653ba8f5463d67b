// The worker's entry. It holds the requests that come while the core loads; a failure to load becomes an error event.

import { unpack } from "./packed";
import start from "./worker.js";

const early: MessageEvent[] = [];
self.onmessage = (event): void => void early.push(event);

start({ module_or_path: unpack(fetch(new URL("worker_bg.wasm.xz", import.meta.url))) }).then(() => {
  for (const event of early.splice(0)) self.onmessage?.(event);
}, reportError);
