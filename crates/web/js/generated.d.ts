// The modules that wasm-bindgen writes beside the bundles.

declare module "*/page.js" {
  export default function start(): Promise<unknown>;
}

declare module "*/worker.js" {
  export default function start(): Promise<unknown>;
}
