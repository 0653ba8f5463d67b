// Links made by hand, as docs/links.md describes them, to hold what the page itself would never write.

import { crc32, deflateRawSync } from "node:zlib";

const VERSION = 1;

function u32(value: number): Buffer {
  return Buffer.from(Uint32Array.of(value).buffer);
}

/** The fragment of a link to this source, with `document` as its first part. */
export function forgeLink(document: object, source: Buffer | string): string {
  const parts = ["document", JSON.stringify(document), "source", source].map((part) => Buffer.from(part));
  const body = deflateRawSync(Buffer.concat(parts.flatMap((part) => [u32(part.length), part])));
  const checked = Buffer.concat([u32(body.length), u32(VERSION), body]);
  const sealed = Buffer.concat([u32(crc32(checked)), checked], Math.ceil((4 + checked.length) / 3) * 3);
  return `#ws=${sealed.toString("base64url")}z`;
}
