// The site's WebAssembly comes compressed with xz, by xtask.

import { XzReadableStream } from "xz-decompress";

/** The module of this name, as a server would have sent it uncompressed. */
export async function fetchModule(name: string): Promise<Response> {
  const file = `${name}_bg.wasm.xz`;
  const { ok, status, body } = await fetch(new URL(file, import.meta.url));
  if (!ok || !body) throw new Error(`the server answered ${status} for ${file}`);
  return new Response(new XzReadableStream(body), { headers: { "Content-Type": "application/wasm" } });
}
