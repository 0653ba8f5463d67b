// Between strings and CodeMirror's text, in slices, so that a long one does not block the page.

import { Text } from "@codemirror/state";

/** In characters. */
export const SLICE = 250_000;

function pause(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve));
}

export async function readInSlices(text: string): Promise<Text> {
  let doc = Text.empty;
  const isLong = text.length > SLICE;
  for (let from = 0, to = 0; from < text.length; from = to) {
    if (isLong) await pause();
    to = text.indexOf("\n", from + SLICE) + 1 || text.length;
    doc = doc.append(Text.of(text.slice(from, to).split(/\r\n?|\n/)));
  }
  if (isLong) await pause();
  return doc;
}

export async function areEqual(one: Text, other: Text): Promise<boolean> {
  let isEqual = one.length === other.length;
  for (let from = 0; isEqual && from < one.length; from += SLICE) {
    if (from > 0) await pause();
    isEqual = one.slice(from, from + SLICE).eq(other.slice(from, from + SLICE));
  }
  return isEqual;
}

/** The one change that turns the old text into the new. */
export function difference(old: Text, text: Text): { from: number; to: number; insert: Text } {
  const [before, after] = [old.toString(), text.toString()];
  let [from, to, end] = [0, before.length, after.length];
  while (from < Math.min(to, end) && before[from] === after[from]) from++;
  while (from < Math.min(to, end) && before[to - 1] === after[end - 1]) [to, end] = [to - 1, end - 1];
  return { from, to, insert: text.slice(from, end) };
}

/** Runs of whole lines. An edit leaves most of them as they were. */
function piecesOf(text: Text): Text[] {
  return text.length > SLICE && text.children ? text.children.flatMap(piecesOf) : [text];
}

const blobs = new WeakMap<Text, Blob>();

function blobOfPiece(piece: Text): Blob {
  const blob = blobs.get(piece) ?? new Blob([piece.toString()]);
  blobs.set(piece, blob);
  return blob;
}

export function blobOf(text: Text): Blob {
  const parts = piecesOf(text).flatMap((piece) => ["\n", blobOfPiece(piece)]);
  return new Blob(parts.slice(1));
}

/** Does most of the work of `blobOf` ahead. */
export async function prepareBlob(text: Text): Promise<void> {
  for (const piece of text.length > SLICE ? piecesOf(text) : []) {
    await pause();
    blobOfPiece(piece);
  }
}
