// Reads a saved file, as docs/links.md describes it.

import type { Page } from "@playwright/test";

/** The fields that tests look at. */
export interface SavedDocument {
  source: { name: string };
  launch: string | null;
  breakpoints: object[];
  watchpoints: object[];
  passes: string[] | null;
  run: { step: number; wave: number; hash: string | null; edits: object[] };
  view?: Record<string, string>;
}

export interface Saved {
  document: SavedDocument;
  /** The other parts, by name. */
  parts: Record<string, string>;
}

/** The magic and the envelope. */
const HEADER_BYTES = 24;

export function readSaved(file: Buffer): Saved {
  const pieces: string[] = [];
  for (let at = HEADER_BYTES; at < file.length; at += 4 + file.readUInt32LE(at)) {
    pieces.push(file.toString("utf8", at + 4, at + 4 + file.readUInt32LE(at)));
  }
  const entries = pieces.flatMap((name, at) => (at % 2 ? [] : [[name, pieces[at + 1] ?? ""] as const]));
  const { document = "", ...parts } = Object.fromEntries(entries);
  return { document: JSON.parse(document), parts };
}

/** The saved file that the browser's storage has of a tab's work. That of large work may lack its latest state. */
export async function storedFile(page: Page): Promise<Buffer> {
  const base64 = await page.evaluate(async () => {
    const result = <T>(request: IDBRequest<T>) =>
      new Promise<T>((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const database = await result(indexedDB.open("wavestep"));
    const id = sessionStorage.getItem("wavestep.record");
    const store = database.transaction("pieces").objectStore("pieces");
    const file = new Blob(await result(store.getAll(IDBKeyRange.bound([id, 0], [id, 1]))));
    database.close();
    return btoa(Array.from(new Uint8Array(await file.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""));
  });
  return Buffer.from(base64, "base64");
}
