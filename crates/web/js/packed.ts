// The site's WebAssembly comes compressed with xz, by xtask.

import { XzReadableStream } from "xz-decompress";

/** A module, as a server would have sent it uncompressed. */
export async function unpack(packed: Promise<Response>): Promise<Response> {
  const { ok, status, body, url } = await packed;
  if (!ok || !body) throw new Error(`the server answered ${status} for ${url}`);
  return new Response(new XzReadableStream(body), { headers: { "Content-Type": "application/wasm" } });
}
