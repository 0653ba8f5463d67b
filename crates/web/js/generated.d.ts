// The modules that wasm-bindgen writes beside the bundles.

declare module "*/page.js" {
  export default function start(options: { module_or_path: Promise<Response> }): Promise<unknown>;
}

declare module "*/worker.js" {
  export default function start(options: { module_or_path: Promise<Response> }): Promise<unknown>;
}
