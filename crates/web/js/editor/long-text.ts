// Between strings and CodeMirror's text, in pieces, so that a long one does not block the page.

import { Text } from "@codemirror/state";

/** In characters. */
export const SLICE = 500_000;

export async function readInSlices(text: string): Promise<Text> {
  let doc = Text.empty;
  for (let from = 0; ; await new Promise((resolve) => setTimeout(resolve))) {
    const to = text.indexOf("\n", from + SLICE) + 1 || text.length;
    doc = doc.append(Text.of(text.slice(from, to).split(/\r\n?|\n/)));
    if (to === text.length) return doc;
    from = to;
  }
}

/** An edit leaves most of the text's tree as it was, so most of these serve again. */
const blobs = new WeakMap<Text, Blob>();

export function blobOf(text: Text): Blob {
  const parts = (): BlobPart[] =>
    text.length > SLICE && text.children
      ? text.children.flatMap((child) => ["\n", blobOf(child)]).slice(1)
      : [text.toString()];
  const blob = blobs.get(text) ?? new Blob(parts());
  blobs.set(text, blob);
  return blob;
}
